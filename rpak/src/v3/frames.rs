//! A file's frames: where each is, and its bytes once they have passed their check.

use std::borrow::Cow;
use std::ops::Range;

use super::cipher::{Cipher, OVERHEAD};
use super::coding::Coding;
use super::index::Index;
use super::page::{Block, Content};
use crate::bytes::reserve;
use crate::error::{Fault, require};
use crate::wire::Fields;
use crate::{Bytes, ContentHash, Piece, Source};

pub(crate) const ROW_LEN: u64 = 48;
/// Rows of the frame table are checked in groups, so that a seek does not hash the whole table.
pub(crate) const GROUP_ROWS: u64 = 128;

/// Remote storage is told to expect the rest of a file that is no larger than this.
const FETCHED_WHOLE: u64 = 8 << 20;

#[derive(Clone)]
pub(crate) struct Frame {
    /// Where its stored bytes are in the pack.
    pub offset: u64,
    pub stored: u64,
    pub coding: Coding,
    pub check: ContentHash,
    /// Where its content is in the file.
    pub start: u64,
    pub len: usize,
    pub file_size: u64,
    /// What is best fetched with it.
    around: Range<u64>,
    cipher: Option<Cipher>,
}

impl Frame {
    /// Whether its stored bytes are its content.
    pub fn is_plain(&self) -> bool {
        self.coding == Coding::Raw && self.cipher.is_none()
    }

    pub fn check(&self, stored: &[u8]) -> Result<(), Fault> {
        let found = if self.is_plain() {
            ContentHash::of_frame(stored, self.start, self.file_size)
        } else {
            ContentHash::of(stored)
        };
        require(found.passes(self.check), "a frame does not match its hash")
    }

    /// Its stored bytes, once they have passed their check.
    pub fn stored<'a>(&self, source: &'a Source) -> Result<Cow<'a, [u8]>, Fault> {
        let piece = Piece {
            offset: self.offset,
            key: self.check,
            around: self.around.clone(),
            is_sound: &|bytes| self.check(bytes).is_ok(),
        };
        let stored = source.piece(piece, self.stored)?;
        self.check(&stored).map(|()| stored)
    }

    pub fn read(&self, source: &Source) -> Result<Bytes, Fault> {
        if self.is_plain() && !source.lends() {
            return Ok(self.stored(source)?.into_owned().into());
        }
        if self.is_plain() {
            let bytes = source.lend(self.offset, self.stored)?;
            return self.check(&bytes).map(|()| bytes);
        }
        let mut bytes = Vec::with_capacity(self.len);
        self.append_to(source, &mut bytes)?;
        Ok(bytes.into())
    }

    fn append_to(&self, source: &Source, out: &mut Vec<u8>) -> Result<(), Fault> {
        let stored = self.stored(source)?;
        let opened = self.cipher.map(|cipher| cipher.open(&stored)).transpose()?;
        self.coding
            .decode(opened.as_deref().unwrap_or(&stored), self.len, out)
    }
}

/// Finds the frames of one file, keeping the part of its table that was last used.
pub(crate) struct Frames {
    content: Content,
    shift: u8,
    cipher: Option<Cipher>,
    summary: Vec<u8>,
    group: Option<u64>,
    rows: Vec<u8>,
}

impl Frames {
    pub fn new(index: &Index, content: &Content) -> Self {
        let shift = index.header.frame_shift;
        Self {
            content: *content,
            shift,
            cipher: index.cipher,
            summary: Vec::new(),
            group: None,
            rows: Vec::new(),
        }
    }

    pub fn count(&self) -> u64 {
        self.content.size.div_ceil(1 << self.shift).max(1)
    }

    /// The number of the frame that holds the byte at `position`.
    pub fn number_at(&self, position: u64) -> u64 {
        position >> self.shift
    }

    /// How many of the stored bytes are frames. The table follows them.
    pub fn data_len(&self) -> Result<u64, Fault> {
        let count = self.count();
        let table = match self.content.coding {
            Some(_) => 0,
            None => count * ROW_LEN + count.div_ceil(GROUP_ROWS) * 32,
        };
        let data = self.content.stored.checked_sub(table);
        let data = data.filter(|_| (table == 0) == (count == 1));
        data.ok_or_else(|| Fault::corrupt("its size does not fit its frames"))
    }

    pub fn get(&mut self, source: &Source, number: u64) -> Result<Frame, Fault> {
        let Content { size, offset, .. } = self.content;
        let data_len = self.data_len()?;
        let (within, stored, coding, check) = match self.content.coding {
            Some(coding) => (0, self.content.stored, coding, self.content.check),
            None => {
                let mut row = Fields(self.row(source, offset + data_len, number)?);
                let (within, stored) = (row.u64()?, row.u32()?.into());
                (within, stored, Coding::read(&mut row)?, row.hash()?)
            }
        };
        let start = number << self.shift;
        let len = (size - start).min(1 << self.shift);
        let most = len + self.cipher.map_or(0, |_| OVERHEAD as u64);
        let fits = within.saturating_add(stored) <= data_len
            && if coding == Coding::Raw {
                stored == most
            } else {
                stored < most
            };
        require(fits, "a frame has an impossible size")?;
        Ok(Frame {
            offset: offset + within,
            stored,
            coding,
            check,
            start,
            len: len as usize,
            file_size: size,
            around: self.around(),
            cipher: self.cipher,
        })
    }

    fn around(&self) -> Range<u64> {
        let Content { offset, stored, .. } = self.content;
        if stored <= FETCHED_WHOLE {
            offset..offset + stored
        } else {
            0..0
        }
    }

    fn row(&mut self, source: &Source, table: u64, number: u64) -> Result<&[u8], Fault> {
        const NAME: &str = "the frame table";
        let (count, group) = (self.count(), number / GROUP_ROWS);
        if self.summary.is_empty() {
            let (offset, len) = (table + count * ROW_LEN, count.div_ceil(GROUP_ROWS) * 32);
            let summary = Block {
                offset,
                len,
                hash: self.content.check,
            };
            self.summary = summary.read(self.around(), source, NAME)?.into_owned();
        }
        if self.group != Some(group) {
            let first = group * GROUP_ROWS;
            let rows = Block {
                offset: table + first * ROW_LEN,
                len: (count - first).min(GROUP_ROWS) * ROW_LEN,
                hash: Fields(&self.summary[group as usize * 32..]).hash()?,
            };
            self.rows = rows.read(self.around(), source, NAME)?.into_owned();
            self.group = Some(group);
        }
        Ok(&self.rows[(number % GROUP_ROWS * ROW_LEN) as usize..])
    }

    /// The whole file: lent if every frame is raw and in memory, else decoded into one buffer.
    pub fn read_all(mut self, source: &Source) -> Result<Bytes, Fault> {
        let Content { size, offset, .. } = self.content;
        if self.count() == 1 {
            return self.get(source, 0)?.read(source);
        }
        if self.data_len()? == size && source.lends() && self.cipher.is_none() {
            for number in 0..self.count() {
                let frame = self.get(source, number)?;
                let in_place = frame.coding == Coding::Raw && frame.offset == offset + frame.start;
                require(in_place, "its frames are out of order")?;
                frame.check(&source.get(frame.offset, frame.stored)?)?;
            }
            return source.lend(offset, size);
        }
        // The table vouches for the size before any memory is set aside for it.
        self.get(source, 0)?;
        let mut bytes = reserve(size).map_err(Fault::Io)?;
        for number in 0..self.count() {
            self.get(source, number)?.append_to(source, &mut bytes)?;
        }
        Ok(bytes.into())
    }
}
