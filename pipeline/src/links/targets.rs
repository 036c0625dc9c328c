//! A reference may mean thousands of files, so they are kept as ranges.

use std::collections::BTreeSet;
use std::ops::Range;

/// Some files that a reference means.
#[derive(Clone)]
pub(super) enum Targets {
    /// Positions in the list of files.
    Files(Range<usize>),
    /// Positions in the list of completed files.
    Completions(Range<usize>),
}

impl Targets {
    pub fn file(at: usize) -> Self {
        Self::Files(at..at + 1)
    }

    /// Adds a file that comes after those in `runs`, with neighbours in one range.
    pub fn append(runs: &mut Vec<Self>, at: usize) {
        match runs.last_mut() {
            Some(Self::Files(run)) if run.end == at => run.end += 1,
            _ => runs.push(Self::file(at)),
        }
    }

    pub fn is_empty(&self) -> bool {
        let (Self::Files(range) | Self::Completions(range)) = self;
        range.is_empty()
    }
}

/// Turns targets into files, and takes no longer for a range that it has had before.
pub(super) struct Unseen<'a> {
    files: BTreeSet<usize>,
    completions: BTreeSet<usize>,
    completed_files: &'a [usize],
}

impl<'a> Unseen<'a> {
    pub fn new(count: usize, completed_files: &'a [usize]) -> Self {
        Self {
            files: BTreeSet::from_iter(0..count),
            completions: BTreeSet::from_iter(0..completed_files.len()),
            completed_files,
        }
    }

    /// The files of `targets` that no earlier range of its kind had, in path order.
    pub fn take(&mut self, targets: &Targets) -> Vec<usize> {
        let mut new: Vec<_> = match targets {
            Targets::Files(range) => self.files.extract_if(range.clone(), |_| true).collect(),
            Targets::Completions(range) => {
                let new = self.completions.extract_if(range.clone(), |_| true);
                new.map(|it| self.completed_files[it]).collect()
            }
        };
        new.sort_unstable();
        new
    }
}
