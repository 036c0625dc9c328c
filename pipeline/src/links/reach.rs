//! Follows references from the roots. A reference may mean thousands of files, so it is kept as a range,
//! and each file is visited once however many ranges hold it.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use super::{Links, Reason};

/// Some files that a reference means.
pub(super) enum Targets {
    /// Positions in the list of files.
    Files(Range<usize>),
    /// Positions in [`Links::completed_files`].
    Completions(Range<usize>),
}

impl Targets {
    pub fn file(at: usize) -> Self {
        Self::Files(at..at + 1)
    }

    pub fn is_empty(&self) -> bool {
        let (Self::Files(range) | Self::Completions(range)) = self;
        range.is_empty()
    }
}

/// Removes from `unseen` what lies in `range`, and gives it in order.
fn take(unseen: &mut BTreeSet<usize>, range: &Range<usize>) -> Vec<usize> {
    unseen.extract_if(range.clone(), |_| true).collect()
}

impl Links {
    /// For each file, the last step of its shortest chain from a root.
    pub fn reach(&self) -> Vec<Option<Reason>> {
        let mut reached = vec![None; self.edges.len()];
        let mut unseen_files = BTreeSet::from_iter(0..self.edges.len());
        let mut unseen_completions = BTreeSet::from_iter(0..self.completed_files.len());
        let mut queue =
            VecDeque::from_iter(self.roots.iter().map(|&(at, why)| (at, Reason::Root(why))));
        while let Some((at, reason)) = queue.pop_front() {
            if reached[at].is_some() {
                continue;
            }
            reached[at] = Some(reason);
            for (targets, line) in &self.edges[at] {
                let mut files = match targets {
                    Targets::Files(range) => take(&mut unseen_files, range),
                    Targets::Completions(range) => {
                        let new = take(&mut unseen_completions, range).into_iter();
                        new.map(|it| self.completed_files[it]).collect()
                    }
                };
                // Of chains that are equally short, the first in path order is given.
                files.sort_unstable();
                queue.extend(files.into_iter().map(|to| (to, Reason::From(at, *line))));
            }
        }
        reached
    }
}
