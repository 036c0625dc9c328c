//! Finds the loops that a sound names, and tells whether a loss makes one click.

use std::ops::Range;

/// The loops in the `smpl` chunks of a WAV file.
pub(super) fn in_wav(wav: &[u8]) -> Vec<Range<usize>> {
    const SAMPLER_HEAD: usize = 36;
    const LOOP_LEN: usize = 24;
    let number = |it: &[u8]| u32::from_le_bytes([it[0], it[1], it[2], it[3]]) as usize;
    let (mut loops, mut rest) = (Vec::new(), wav.get(12..).unwrap_or_default());
    while let Some((head, body)) = rest.split_first_chunk::<8>() {
        let len = number(&head[4..]).min(body.len());
        if head.starts_with(b"smpl") && len >= SAMPLER_HEAD {
            let entries = body[SAMPLER_HEAD..len].as_chunks::<LOOP_LEN>().0;
            for entry in entries.iter().take(number(&body[28..])) {
                // It names the last sample that is played.
                loops.push(number(&entry[8..])..number(&entry[12..]).saturating_add(1));
            }
        }
        rest = body.get(len.next_multiple_of(2)..).unwrap_or_default();
    }
    loops
}

/// The loop that the comments of a FLAC or Ogg file name. Without an end, it reaches the sound's.
pub(super) fn in_comments<'a>(comments: impl Iterator<Item = (&'a str, &'a str)>) -> Range<usize> {
    let (mut start, mut length, mut end) = (0, None, usize::MAX);
    for (name, value) in comments {
        let Ok(value) = value.trim().parse::<usize>() else {
            continue;
        };
        match name.to_ascii_uppercase().as_str() {
            "LOOPSTART" | "LOOP_START" => start = value,
            "LOOPLENGTH" | "LOOP_LENGTH" => length = Some(value),
            "LOOPEND" | "LOOP_END" => end = value,
            _ => {}
        }
    }
    start..length.map_or(end, |length| start.saturating_add(length))
}

/// Whether a channel that looped smoothly over `span` as `old` clicks as `new`. It does if the loss adds
/// a larger step at the seam than anywhere else.
pub(super) fn starts_to_click(old: &[f32], new: &[f32], span: &Range<usize>) -> bool {
    const INAUDIBLE: f32 = 0.001;
    let end = span.end.min(old.len()).min(new.len());
    if span.start >= end {
        return false;
    }
    // The step at the seam, and the largest within the loop.
    let steps = |sample: &dyn Fn(usize) -> f32| {
        let within = (span.start + 1..end).map(|at| (sample(at) - sample(at - 1)).abs());
        (
            (sample(span.start) - sample(end - 1)).abs(),
            within.fold(INAUDIBLE, f32::max),
        )
    };
    let (old_seam, old_within) = steps(&|at| old[at]);
    let (added_seam, added_within) = steps(&|at| new[at] - old[at]);
    old_seam <= 2.0 * old_within && added_seam > added_within
}
