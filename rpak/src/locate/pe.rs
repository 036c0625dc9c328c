//! The headers of a Windows executable.

use std::ops::Range;

use super::{Field, Record};
use crate::Source;
use crate::error::Fault;

pub(crate) const SECTION: &[u8; 8] = b".rpak\0\0\0";
pub(crate) const ROW_LEN: u64 = 40;
pub(crate) const SECTION_COUNT: Field = Field(6, 2);
pub(crate) const RAW_SIZE: Field = Field(16, 4);
pub(crate) const RAW_OFFSET: Field = Field(20, 4);

#[cfg_attr(not(feature = "write"), expect(dead_code, reason = "for `embed`"))]
pub(crate) struct Pe {
    /// From the `PE` signature to the end of the optional header.
    pub header: Record,
    pub sections: Vec<Record>,
}

/// Where the bytes of the section with this row are in the file.
pub(crate) fn raw_range(row: &Record) -> Range<u64> {
    row.range(RAW_OFFSET, RAW_SIZE)
}

impl Pe {
    pub fn read(file: &Source) -> Result<Option<Self>, Fault> {
        let dos = Record::little(file, 0, file.len().min(64))?;
        let at = dos.get(Field(60, 4));
        if !dos.bytes.starts_with(b"MZ") || at + 24 > file.len() {
            return Ok(None);
        }
        let start = Record::little(file, at, 24)?;
        if !start.bytes.starts_with(b"PE\0\0") {
            return Ok(None);
        }
        let len = 24 + start.get(Field(20, 2));
        let table = Record::little(file, at + len, start.get(SECTION_COUNT) * ROW_LEN)?;
        Ok(Some(Self {
            header: Record::little(file, at, len)?,
            sections: table.rows(ROW_LEN as usize).collect(),
        }))
    }

    pub fn ours(&self) -> Option<usize> {
        (self.sections.iter()).position(|section| section.bytes.starts_with(SECTION))
    }
}
