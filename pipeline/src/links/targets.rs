//! A reference may mean thousands of files, so they are kept as ranges.

use std::ops::Range;

/// Some files that a reference means.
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

    /// The files at these ascending positions, with neighbours in one range.
    pub fn runs(positions: impl Iterator<Item = usize>) -> Vec<Self> {
        let mut runs = Vec::new();
        for at in positions {
            match runs.last_mut() {
                Some(Self::Files(run)) if run.end == at => run.end += 1,
                _ => runs.push(Self::file(at)),
            }
        }
        runs
    }

    pub fn is_empty(&self) -> bool {
        let (Self::Files(range) | Self::Completions(range)) = self;
        range.is_empty()
    }
}
