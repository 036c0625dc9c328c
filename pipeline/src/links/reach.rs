//! Follows references from the roots. Each file is visited once, however many ranges hold it.

use std::collections::VecDeque;

use super::targets::Unseen;
use super::{Links, Reason};
use crate::shipped::Shipped;

impl Links {
    /// For each of `files`, the last step of its shortest chain from a root.
    pub fn reach(&self, files: &[Shipped]) -> Vec<Option<Reason>> {
        // Of chains that are equally short, the first in path order is given.
        let mut unseen = Unseen::new(self.edges.len(), &self.completed_files);
        let mut reached = vec![None; self.edges.len()];
        let mut queue = VecDeque::new();
        for (targets, reason) in &self.roots {
            queue.extend(unseen.take(targets).into_iter().map(|at| (at, *reason)));
        }
        while let Some((at, reason)) = queue.pop_front() {
            if reached[at].is_some() {
                continue;
            }
            reached[at] = Some(reason);
            for (targets, line) in &self.edges[at] {
                let reason = Reason::From(at, *line);
                queue.extend(unseen.take(targets).into_iter().map(|to| (to, reason)));
            }
        }
        for (licence, covered) in super::licences::covering(files, &reached) {
            reached[licence] = Some(Reason::From(covered, None));
        }
        reached
    }
}
