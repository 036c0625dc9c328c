//! Follows references from the roots. Each file is visited once, however many ranges hold it.

use std::collections::{BTreeSet, VecDeque};

use super::targets::Targets;
use super::{Links, Reason};
use crate::shipped::Shipped;

impl Links {
    /// For each of `files`, the last step of its shortest chain from a root.
    pub fn reach(&self, files: &[Shipped]) -> Vec<Option<Reason>> {
        let mut unseen_files = BTreeSet::from_iter(0..self.edges.len());
        let mut unseen_completions = BTreeSet::from_iter(0..self.completed_files.len());
        let mut take = |targets: &Targets| {
            let mut new: Vec<_> = match targets {
                Targets::Files(range) => unseen_files.extract_if(range.clone(), |_| true).collect(),
                Targets::Completions(range) => {
                    let new = unseen_completions.extract_if(range.clone(), |_| true);
                    new.map(|it| self.completed_files[it]).collect()
                }
            };
            // Of chains that are equally short, the first in path order is given.
            new.sort_unstable();
            new
        };

        let mut reached = vec![None; self.edges.len()];
        let mut queue = VecDeque::new();
        for (targets, reason) in &self.roots {
            queue.extend(take(targets).into_iter().map(|at| (at, *reason)));
        }
        while let Some((at, reason)) = queue.pop_front() {
            if reached[at].is_some() {
                continue;
            }
            reached[at] = Some(reason);
            for (targets, line) in &self.edges[at] {
                queue.extend(
                    take(targets)
                        .into_iter()
                        .map(|to| (to, Reason::From(at, *line))),
                );
            }
        }
        for (licence, covered) in super::licences::covering(files, &reached) {
            reached[licence] = Some(Reason::From(covered, None));
        }
        reached
    }
}
