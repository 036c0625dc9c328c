//! Reads a file that is put together from runs of others: by a patch, or from its shared parts.

use std::sync::Arc;

use crate::entry::Delta;
use crate::v3::page::Spliced;
use crate::v3::plan::Run;
use crate::{Entry, EntryReader, Error};

pub(crate) struct Joined {
    runs: Arc<[Run]>,
    /// By the number that a run gives.
    sources: Vec<EntryReader>,
}

impl Joined {
    pub fn of_delta(delta: &Delta) -> Self {
        let sources = [&delta.data].into_iter().chain(&delta.old);
        Self {
            runs: delta.runs.clone(),
            sources: sources.map(Entry::reader).collect(),
        }
    }

    pub fn of_parts(entry: &Entry, spliced: &Spliced) -> Self {
        let (mut runs, mut start) = (Vec::new(), 0);
        let mut add = |source: usize, offset: u64, len: u64| {
            runs.push(Run {
                start,
                len,
                source: source as u8,
                offset,
            });
            start += len;
        };
        let (rest, mut used) = (spliced.shared.len(), 0);
        for (number, (place, part)) in spliced.shared.iter().enumerate() {
            add(rest, used, place - used);
            add(number, 0, part.size);
            used = *place;
        }
        add(rest, used, spliced.rest.size - used);
        runs.retain(|run| run.len > 0);
        let parts = spliced.contents().map(|content| entry.part(content));
        Self {
            runs: runs.into(),
            sources: parts.map(EntryReader::new).collect(),
        }
    }

    /// One or more bytes from `position` on, which is in the file.
    pub fn bytes_at(&mut self, position: u64) -> Result<&[u8], Error> {
        let run = self.runs[self.runs.partition_point(|run| run.start <= position) - 1];
        let within = position - run.start;
        let bytes = self.sources[usize::from(run.source)].bytes_at(run.offset + within)?;
        Ok(&bytes[..(run.len - within).min(bytes.len() as u64) as usize])
    }
}
