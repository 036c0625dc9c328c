//! Narrows thousands of patterns down to the few that a path may match, in one pass over the path.

use std::collections::{BTreeMap, HashMap};

use aho_corasick::AhoCorasick;

/// Each pattern is filed under one piece of its fixed text: the piece that the fewest others have.
#[derive(Clone, Debug, Default)]
pub(crate) struct Shortlist {
    pieces: Option<AhoCorasick>,
    /// For each piece, the numbers of the patterns that are filed under it.
    numbers: Vec<Vec<usize>>,
}

impl Shortlist {
    /// Takes each pattern with a number, which several may share. In a pattern, `*` stands for any text.
    pub fn new<P: AsRef<str>>(patterns: impl IntoIterator<Item = (usize, P)>) -> Self {
        // The slashes tie a piece to the start or the end of a name, and give every pattern a piece.
        let patterns = patterns.into_iter();
        let patterns = patterns.map(|(at, it)| (at, format!("/{}/", it.as_ref())));
        Self::of_enclosed(patterns.collect())
    }

    /// Apart from `new`, so that it is compiled once.
    fn of_enclosed(patterns: Vec<(usize, String)>) -> Self {
        let mut counts = HashMap::<&str, usize>::new();
        for piece in patterns.iter().flat_map(|(_, it)| it.split('*')) {
            *counts.entry(piece).or_default() += 1;
        }
        let mut filed = BTreeMap::<&str, Vec<usize>>::new();
        for (number, pattern) in &patterns {
            let pieces = pattern.split('*').filter(|piece| piece.len() > 1);
            let rarest = pieces.min_by_key(|piece| (counts[piece], usize::MAX - piece.len()));
            let numbers = filed.entry(rarest.unwrap_or("/")).or_default();
            numbers.push(*number);
        }
        let pieces = AhoCorasick::builder()
            .kind(Some(aho_corasick::AhoCorasickKind::ContiguousNFA))
            .prefilter(false)
            .build(filed.keys());
        Self {
            pieces: Some(pieces.expect("only gigabytes of patterns are too many")),
            numbers: filed.into_values().collect(),
        }
    }

    /// The numbers, in order, of the patterns that may match `path` or a folder above it.
    pub fn of(&self, path: &str) -> Vec<usize> {
        let Some(pieces) = self.pieces.as_ref().filter(|_| !self.numbers.is_empty()) else {
            return Vec::new();
        };
        let mut numbers = Vec::new();
        for found in pieces.find_overlapping_iter(&format!("/{path}/")) {
            numbers.extend(&self.numbers[found.pattern().as_usize()]);
        }
        numbers.sort_unstable();
        numbers.dedup();
        numbers
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_tried_against_one_pattern_of_thousands() {
        for shape in [
            "d#/*.txt",
            "*/d#/*",
            "*d#/item_*",
            "a/long/folder/that/all/share/*_#.txt",
        ] {
            let patterns = (0..5000).map(|it| (it, shape.replace('#', &it.to_string())));
            let found = Shortlist::new(patterns).of("a/long/folder/that/all/share/d77/item_77.txt");
            assert_eq!(found, [77], "{shape}");
        }
    }
}
