//! Finds the parts of a new file that an old one has too.

use std::ops::Range;

/// The old bytes are indexed at every multiple of this, so any match of twice its length can be found.
const BLOCK: usize = 16;
/// A reader decodes a frame to follow a jump, which a short match does not pay for.
const JUMP: usize = 1 << 17;
const SHORTEST_AFTER_JUMP: usize = 256;

pub(super) struct Match {
    pub new: Range<usize>,
    pub old_start: usize,
}

/// The matches, in the order of `new`.
pub(super) fn matches(old: &[u8], new: &[u8]) -> Vec<Match> {
    let bits = (old.len() / BLOCK).max(2).next_power_of_two().ilog2();
    let slot = |block: &[u8; BLOCK]| {
        let wide = u128::from_le_bytes(*block);
        let mixed = (wide as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) ^ (wide >> 64) as u64;
        (mixed.wrapping_mul(0xff51_afd7_ed55_8ccd) >> (64 - bits)) as usize
    };
    let mut table = vec![0; 1 << bits];
    // Of equal blocks the first stays, since it has the longest match.
    for (number, block) in old.as_chunks().0.iter().enumerate().rev() {
        table[slot(block)] = (number * BLOCK) as u32;
    }

    let mut found = Vec::new();
    // Where the last match ended, in both.
    let (mut at, mut new_end, mut old_end) = (0, 0, 0);
    while let Some(block) = new.get(at..).and_then(<[u8]>::first_chunk) {
        let extend = |from: usize| {
            if !old.get(from..)?.starts_with(block) {
                return None;
            }
            let before = old[..from].iter().rev().zip(new[new_end..at].iter().rev());
            let before = before.take_while(|(a, b)| a == b).count();
            let new = at - before..at + shared_len(&old[from..], &new[at..]);
            let pays = new.len() >= SHORTEST_AFTER_JUMP || from.abs_diff(old_end) < JUMP;
            pays.then_some(Match {
                new,
                old_start: from - before,
            })
        };
        // Bytes that were overwritten, bytes that were put in, or a move.
        let guesses = [old_end + at - new_end, old_end, table[slot(block)] as usize];
        match guesses
            .into_iter()
            .filter_map(extend)
            .max_by_key(|it| it.new.len())
        {
            Some(best) => {
                (at, new_end, old_end) =
                    (best.new.end, best.new.end, best.old_start + best.new.len());
                found.push(best);
            }
            // Quicker through what is all new. An odd step still meets a block's start.
            None => at += 1 + 2 * ((at - new_end) >> 12).min(8),
        }
    }
    found
}

fn shared_len(a: &[u8], b: &[u8]) -> usize {
    let chunks = a.as_chunks::<32>().0.iter().zip(b.as_chunks::<32>().0);
    let whole = 32 * chunks.take_while(|(a, b)| a == b).count();
    let rest = a[whole..].iter().zip(&b[whole..]);
    whole + rest.take_while(|(a, b)| a == b).count()
}
