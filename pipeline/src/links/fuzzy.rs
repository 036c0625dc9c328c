//! Finds a misspelt name in a sorted list, without comparing it with every entry.
//!
//! Entries that start alike lie together, so one row of the edit distance table serves them all, and
//! they are skipped together once their start is too far from the name.

use std::ops::Range;

/// The search for one name. An edit adds, drops or replaces a letter, or swaps two neighbours.
pub(super) struct FuzzySearch<F> {
    /// The entry at a position.
    entry: F,
    name: Vec<char>,
    bytes: usize,
    /// No entry ends in more of the name than its letters from here on.
    known_from: usize,
}

/// What some neighbouring entries start with.
struct Start<'a> {
    bytes: usize,
    /// The edits between it and each start of the name.
    row: &'a [usize],
    /// Its last letter, and the row before that.
    last: Option<(char, &'a [usize])>,
}

impl<'a, F: Fn(usize) -> &'a str> FuzzySearch<F> {
    /// No entry may share more than `shared_end` bytes of its end with `name`.
    pub fn new(name: &str, shared_end: usize, entry: F) -> Self {
        let unknown = name.len().saturating_sub(shared_end);
        Self {
            entry,
            name: name.chars().collect(),
            bytes: name.len(),
            known_from: name.char_indices().filter(|it| it.0 < unknown).count(),
        }
    }

    /// The first of `entries` that is at most `edits` away, and within two bytes of the name's length.
    pub fn first(&self, entries: Range<usize>, edits: usize) -> Option<usize> {
        let start = Start {
            bytes: 0,
            row: &Vec::from_iter(0..=self.name.len()),
            last: None,
        };
        self.search(entries, &start, edits)
    }

    fn search(&self, mut entries: Range<usize>, start: &Start, edits: usize) -> Option<usize> {
        while !entries.is_empty() {
            let Some(letter) = self.letter(entries.start, start) else {
                if start.row[self.name.len()] <= edits && start.bytes.abs_diff(self.bytes) <= 2 {
                    return Some(entries.start);
                }
                entries.start += 1;
                continue;
            };
            let longer = Start {
                bytes: start.bytes + letter.len_utf8(),
                row: &self.next_row(start, letter),
                last: Some((letter, start.row)),
            };
            if !self.can_match(longer.row, edits) {
                // No edit is free here, so only a letter of the name can do better.
                let next = self.next_own_letter(start, letter, edits)?;
                entries.start = self.end_of_run(entries.clone(), start, |it| it < next);
                continue;
            }
            let end = self.end_of_run(entries.clone(), start, |it| it == letter);
            if let Some(found) = self.search(entries.start..end, &longer, edits) {
                return Some(found);
            }
            entries.start = end;
        }
        None
    }

    /// The lowest letter above `after` with which the name may go on from `start`.
    fn next_own_letter(&self, start: &Start, after: char, edits: usize) -> Option<char> {
        // A letter leads one place on, or two where it completes a swap.
        let is_open = |at: &usize| start.row[*at] + self.owed(at + 2) <= edits;
        let letters = (0..self.name.len()).filter(is_open).map(|at| self.name[at]);
        letters.filter(|own| *own > after).min()
    }

    fn letter(&self, at: usize, after: &Start) -> Option<char> {
        (self.entry)(at)[after.bytes..].chars().next()
    }

    /// The end of the first `entries`, which go on with a letter that `belongs`.
    fn end_of_run(
        &self,
        entries: Range<usize>,
        start: &Start,
        belongs: impl Fn(char) -> bool,
    ) -> usize {
        let is_inside = |at| self.letter(at, start).is_some_and(&belongs);
        let (mut inside, mut outside) = (entries.start, entries.end);
        if is_inside(outside - 1) {
            return outside;
        }
        while outside - inside > 1 {
            let middle = inside.midpoint(outside);
            if is_inside(middle) {
                inside = middle;
            } else {
                outside = middle;
            }
        }
        outside
    }

    fn next_row(&self, start: &Start, letter: char) -> Vec<usize> {
        let mut row = Vec::with_capacity(start.row.len());
        row.push(start.row[0] + 1);
        for (at, &own) in self.name.iter().enumerate() {
            let replaced = start.row[at] + usize::from(own != letter);
            let mut edits = replaced.min(start.row[at + 1] + 1).min(row[at] + 1);
            if let Some((last, before)) = start.last
                && at > 0
                && (last, letter) == (own, self.name[at - 1])
            {
                edits = edits.min(before[at - 1] + 1);
            }
            row.push(edits);
        }
        row
    }

    fn can_match(&self, row: &[usize], edits: usize) -> bool {
        (row.iter().enumerate()).any(|(at, spent)| spent + self.owed(at) <= edits)
    }

    /// An end that no entry has will cost an edit, which is then not free to be tried on every digit
    /// of a numbered series. The one letter of slack is for a swap that is half done.
    fn owed(&self, at: usize) -> usize {
        usize::from(at + 1 < self.known_from)
    }
}

/// How many bytes two texts share at their ends.
pub(super) fn shared_end(a: &str, b: &str) -> usize {
    let pairs = a.bytes().rev().zip(b.bytes().rev());
    pairs.take_while(|(a, b)| a == b).count()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// The result, and how often an entry was looked at.
    fn first(entries: &[String], name: &str, edits: usize) -> (Option<usize>, usize) {
        let end = entries.iter().map(|it| shared_end(it, name)).max().unwrap();
        let looks = Cell::new(0);
        let search = FuzzySearch::new(name, end, |at| {
            looks.set(looks.get() + 1);
            &*entries[at]
        });
        (search.first(0..entries.len(), edits), looks.get())
    }

    #[test]
    fn it_finds_what_comparing_with_every_entry_finds() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut word = || {
            let length = random.usize(1..8);
            String::from_iter((0..length).map(|_| ['a', 'b', 'c', 'é', '/'][random.usize(..5)]))
        };
        for _ in 0..2000 {
            let mut entries = Vec::from_iter((0..12).map(|_| word()));
            entries.sort();
            let name = word();
            for edits in [1, 2] {
                let expected = entries.iter().position(|it| {
                    it.len().abs_diff(name.len()) <= 2 && strsim::osa_distance(it, &name) <= edits
                });
                let found = first(&entries, &name, edits).0;
                assert_eq!(found, expected, "{name} in {entries:?}");
            }
        }
    }

    #[test]
    fn ten_times_the_entries_take_about_twice_the_work() {
        let series = |count| Vec::from_iter((0..count).map(|it| format!("tile_{it:05}.png")));
        let (few, many) = (series(1000), series(10_000));
        for name in [
            "gone_00123.png",
            "tile_00123.wav",
            "tile_00123_old.png",
            "tlie_00123.png",
            "tile_99123.png",
        ] {
            let [few, many] = [&few, &many].map(|entries| first(entries, name, 2).1);
            // The work follows the number of digits that vary, which goes from three to four.
            assert!(2 * many < 5 * few, "{name}: {few} and {many}");
        }
    }
}
