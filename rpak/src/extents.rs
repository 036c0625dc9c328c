//! Which bytes a file needs, for a caller that fetches them before it reads.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::entry::Stored;
use crate::{ContentHash, Entry, Error};

/// Stored bytes that follow each other.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Extent {
    /// The name of the file that holds them. In a split pack it is a part's.
    pub file: String,
    /// Where they are in that file.
    pub range: Range<u64>,
    /// The same for these bytes in any pack.
    pub key: ContentHash,
    /// Whether reading them may wait for a network.
    pub is_remote: bool,
}

impl Entry {
    /// What it is read from, each stored by itself.
    fn stored_files(&self) -> Vec<Self> {
        match &self.stored {
            Stored::V2(_) => Vec::new(),
            Stored::V3(_) => vec![self.clone()],
            Stored::Spliced(spliced) => spliced.contents().map(|it| self.part(it)).collect(),
            Stored::Delta(delta) => {
                let sources = delta.old.iter().chain([&delta.data]);
                sources.flat_map(Self::stored_files).collect()
            }
        }
    }

    /// All bytes that reading it needs, beyond the index. A file of a version 2 pack has none.
    pub fn extents(&self) -> Vec<Extent> {
        let extent = |file: Self| {
            let (Stored::V3(content), source) = (&file.stored, file.source()) else {
                return None;
            };
            let start = source.absolute(content.offset, content.stored).ok()?;
            Some(Extent {
                file: file.pack.name().into(),
                range: start..start + content.stored,
                key: content.check,
                is_remote: source.is_remote(),
            })
        };
        let mut extents = Vec::from_iter(self.stored_files().into_iter().filter_map(extent));
        let mut seen = BTreeSet::new();
        extents.retain(|extent| !extent.range.is_empty() && seen.insert(extent.key));
        extents
    }

    /// Reads its [`extents`](Self::extents) and checks them, and decodes nothing. `progress` hears the
    /// stored size of each frame.
    pub fn check_extents(&self, mut progress: impl FnMut(u64)) -> Result<(), Error> {
        for file in self.stored_files() {
            let Some(mut frames) = file.frames() else {
                continue;
            };
            for number in 0..frames.count() {
                let frame = frames.get(file.source(), number);
                let stored = frame.and_then(|frame| frame.stored(file.source()));
                progress(stored.map_err(|fault| file.error(fault))?.len() as u64);
            }
        }
        Ok(())
    }
}
