//! Finds the pack in a file: at its start, before a footer, or in an executable or a zip.

pub(crate) mod elf;
pub(crate) mod macho;
pub(crate) mod pe;
mod zip;

use std::ops::Range;

use crate::Source;
use crate::error::Fault;
use crate::wire::Fields;

pub(crate) const MAGIC: &[u8; 4] = b"RPAK";
pub(crate) const ZIP_MAGIC: &[u8; 4] = b"PK\x03\x04";
/// The pack's size, [`MAGIC`], and the length of the padding between the pack and the footer.
pub(crate) const FOOTER_LEN: u64 = 16;

/// The range of `file` that a pack takes, if there is one.
pub(crate) fn locate(file: &Source) -> Result<Option<Range<u64>>, Fault> {
    let magic = file.get(0, file.len().min(4))?;
    if *magic == *MAGIC {
        return Ok(Some(0..file.len()));
    }
    if let Some(pack) = before_footer(file, 0..file.len())? {
        return Ok(Some(pack));
    }
    if *magic == *ZIP_MAGIC {
        return zip::find(file);
    }
    for image in macho::images(file)? {
        if let Some(pack) = before_footer(file, image.strings(file)?)? {
            return Ok(Some(pack));
        }
    }
    let section = match pe::Pe::read(file)? {
        Some(pe) => pe.ours().map(|at| pe::raw_range(&pe.sections[at])),
        None => elf::Elf::read(file)?.and_then(|elf| Some(elf.range(elf.ours()?))),
    };
    section.map(|range| in_section(file, range)).transpose()
}

/// The pack in a section that is there only to hold one.
pub(crate) fn in_section(file: &Source, section: Range<u64>) -> Result<Range<u64>, Fault> {
    before_footer(file, section)?
        .ok_or_else(|| Fault::corrupt("the embedded pack's section does not end in a footer"))
}

/// The pack in `within`, if that ends in a footer.
pub(crate) fn before_footer(
    file: &Source,
    within: Range<u64>,
) -> Result<Option<Range<u64>>, Fault> {
    let end = within.end.checked_sub(FOOTER_LEN);
    let Some(end) = end.filter(|end| *end >= within.start) else {
        return Ok(None);
    };
    let footer = file.get(end, FOOTER_LEN)?;
    let mut fields = Fields(&footer);
    let (size, magic, gap) = (fields.u64()?, fields.array()?, fields.u32()?);
    if magic != *MAGIC {
        return Ok(None);
    }
    match end.checked_sub(size.saturating_add(gap.into())) {
        Some(start) if start >= within.start && *file.get(start, 4)? == *MAGIC => {
            Ok(Some(start..start + size))
        }
        _ => Err(Fault::corrupt(
            "the footer of the embedded pack points to no pack",
        )),
    }
}

/// What a file that holds no pack seems to be, and what to do.
pub(crate) fn hint(file: &Source) -> (Option<&'static str>, &'static str) {
    let start = file.get(0, file.len().min(32)).unwrap_or_default();
    if start.is_empty() {
        (
            Some("the file is empty"),
            "download or build the pack again",
        )
    } else if start.starts_with(b"version https://git-lfs") {
        (Some("it is a Git LFS pointer"), "run `git lfs pull`")
    } else if start.starts_with(ZIP_MAGIC) {
        (
            Some("the zip has no assets/game.rpak or Payload/*.app/game.rpak"),
            "give one made by `rpak export`",
        )
    } else {
        (
            None,
            "give a file made by `rpak build`, `rpak pack` or `rpak embed`",
        )
    }
}

/// Where an integer is in a header, and how wide.
#[derive(Clone, Copy)]
pub(crate) struct Field(pub usize, pub usize);

/// A header or a row of a table in an executable or a zip.
#[derive(Clone)]
pub(crate) struct Record {
    /// Where it is in the file.
    pub at: u64,
    pub bytes: Vec<u8>,
    pub big_endian: bool,
}

impl Record {
    pub fn little(file: &Source, at: u64, len: u64) -> Result<Self, Fault> {
        Ok(Self {
            at,
            bytes: file.get(at, len)?.into_owned(),
            big_endian: false,
        })
    }

    pub fn big(file: &Source, at: u64, len: u64) -> Result<Self, Fault> {
        let mut record = Self::little(file, at, len)?;
        record.big_endian = true;
        Ok(record)
    }

    /// The rows of a table. They are never empty.
    pub fn rows(&self, len: usize) -> impl Iterator<Item = Self> {
        let rows = self.bytes.chunks_exact(len).zip((self.at..).step_by(len));
        rows.map(|(bytes, at)| Self {
            at,
            bytes: bytes.into(),
            big_endian: self.big_endian,
        })
    }

    /// Zero for a field that a short header leaves out.
    pub fn get(&self, Field(at, width): Field) -> u64 {
        let bytes = self.bytes.get(at..at + width).unwrap_or_default().iter();
        let push = |value: u64, byte: &u8| value << 8 | u64::from(*byte);
        if self.big_endian {
            bytes.fold(0, push)
        } else {
            bytes.rev().fold(0, push)
        }
    }

    /// The range whose start and length these fields hold.
    pub fn range(&self, start: Field, len: Field) -> Range<u64> {
        self.get(start)..self.get(start).saturating_add(self.get(len))
    }

    #[cfg(feature = "write")]
    pub fn set(&mut self, Field(at, width): Field, value: u64) {
        if let Some(bytes) = self.bytes.get_mut(at..at + width) {
            bytes.copy_from_slice(&value.to_le_bytes()[..width]);
            if self.big_endian {
                bytes.reverse();
            }
        }
    }
}
