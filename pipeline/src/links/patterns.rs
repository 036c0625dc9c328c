//! The files that fit a path in which `*` stands for any text.

use std::collections::{BTreeSet, HashMap};

use rpak_references::{Kind, Reference};

use super::lookup::Lookup;
use super::targets::Targets;
use crate::shortlist::Shortlist;

pub(super) struct Patterns<'a> {
    lookup: &'a Lookup<'a>,
    known: HashMap<String, Vec<Targets>>,
}

impl<'a> Patterns<'a> {
    /// Answers the patterns among `references` ahead, all in one pass over the files.
    pub fn new<'r>(
        lookup: &'a Lookup<'a>,
        references: impl IntoIterator<Item = &'r Reference>,
    ) -> Self {
        let mut patterns = BTreeSet::new();
        for reference in references {
            if reference.kind == Kind::Pattern {
                for place in &reference.places {
                    patterns.extend([place.to_string(), in_any_folder(place.as_str())]);
                }
            }
        }
        let patterns = Vec::from_iter(patterns);
        let shortlist = Shortlist::new(patterns.iter().enumerate());
        let mut fitting = vec![Vec::new(); patterns.len()];
        for (at, file) in lookup.files.iter().enumerate() {
            for number in shortlist.of(file.path.as_str()) {
                if fits(&patterns[number], file.path.as_str()) {
                    Targets::append(&mut fitting[number], at);
                }
            }
        }
        let known = patterns.into_iter().zip(fitting).collect();
        Self { lookup, known }
    }

    pub fn fitting(&self, pattern: &str) -> Vec<Targets> {
        if let Some(known) = self.known.get(pattern) {
            return known.clone();
        }
        let start = pattern.split('*').next().unwrap_or_default();
        let mut fitting = Vec::new();
        for at in self.lookup.starting_with(start) {
            if fits(pattern, self.lookup.files[at].path.as_str()) {
                Targets::append(&mut fitting, at);
            }
        }
        fitting
    }
}

pub(super) fn in_any_folder(pattern: &str) -> String {
    format!("*/{pattern}")
}

pub(super) fn fits(pattern: &str, path: &str) -> bool {
    let Some((start, others)) = pattern.split_once('*') else {
        return pattern == path;
    };
    let (middle, end) = others.rsplit_once('*').unwrap_or(("", others));
    let Some(mut rest) = path.strip_prefix(start).and_then(|it| it.strip_suffix(end)) else {
        return false;
    };
    for piece in middle.split('*') {
        match rest.split_once(piece) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    true
}
