//! Tells from a file's first bytes which filter suits it. Its name plays no part.

use crate::v3::filter::Filter;

/// The filter for a texture, and where its records start.
#[derive(Clone, Copy)]
pub(super) struct Texture {
    pub filter: Filter,
    data: u64,
}

impl Texture {
    pub fn sniff(start: &[u8]) -> Option<Self> {
        let (filter, data) = Filter::for_file(start)?;
        Some(Self { filter, data })
    }

    /// Where records start in the frame at `start`. Frames are a whole number of records long.
    pub fn skip(self, start: u64) -> u16 {
        match start {
            0 => self.data as u16,
            _ => (self.data % self.filter.record_len() as u64) as u16,
        }
    }
}
