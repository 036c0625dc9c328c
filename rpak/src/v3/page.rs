//! One page of the index, and the records in it.

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;

use super::cipher::Cipher;
use super::coding::Coding;
use crate::error::{Fault, require};
use crate::limits::require_limits;
use crate::wire::Fields;
use crate::{AssetPath, ContentHash, Piece, Source};

pub(crate) const MAX_RECORDS: usize = 256;
const MAX_PAGE_LEN: u64 = 1 << 15;
const MAX_HEIGHT: u8 = 63;

pub(crate) const KIND_RAW: u8 = 0;
pub(crate) const KIND_CODED: u8 = 1;
pub(crate) const KIND_FRAMED: u8 = 2;
pub(crate) const KIND_FOLDER: u8 = 3;
pub(crate) const KIND_SPLICED: u8 = 4;
/// Added to the kind of a file that a decoder turns into another.
pub(crate) const DECODES: u8 = 8;
pub(crate) const MAX_SHARED_PARTS: usize = 32;

/// Bytes of the pack that a hash vouches for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Block {
    pub offset: u64,
    pub len: u64,
    pub hash: ContentHash,
}

impl Block {
    /// Its bytes, checked. `around` is what will be read with them.
    pub fn read<'a>(
        &self,
        around: Range<u64>,
        source: &'a Source,
        what: &str,
    ) -> Result<Cow<'a, [u8]>, Fault> {
        let is_sound = &|bytes: &[u8]| ContentHash::of(bytes).passes(self.hash);
        let piece = Piece {
            offset: self.offset,
            key: self.hash,
            around,
            is_sound,
        };
        let bytes = source.piece(piece, self.len)?;
        if !is_sound(&bytes) {
            return Err(Fault::Corrupt(format!("{what} does not match its hash")));
        }
        Ok(bytes)
    }

    /// As [`Block::read`], for what an encrypted pack seals.
    pub fn open<'a>(
        &self,
        source: &'a Source,
        cipher: Option<&Cipher>,
        what: &str,
    ) -> Result<Cow<'a, [u8]>, Fault> {
        let bytes = self.read(0..0, source, what)?;
        match cipher.filter(|_| self.len > 0) {
            Some(cipher) => cipher.open(&bytes).map(Cow::Owned),
            None => Ok(bytes),
        }
    }
}

/// Where a file's content is and how it is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Content {
    pub size: u64,
    pub offset: u64,
    pub stored: u64,
    pub hash: ContentHash,
    /// The check of the only frame, or the hash of the frame table's summary.
    pub check: ContentHash,
    /// The coding of the only frame. `None` where a frame table follows the frames.
    pub coding: Option<Coding>,
    /// The size of the file that a coded one stands for.
    pub decoded_size: Option<NonZeroU32>,
}

/// A file with parts that other files have too, and that are stored once.
#[derive(Debug, PartialEq)]
pub(crate) struct Spliced {
    pub hash: ContentHash,
    /// The file without those parts.
    pub rest: Content,
    /// Each part, after how many bytes of `rest` it goes, in ascending order.
    pub shared: Vec<(u64, Content)>,
}

impl Spliced {
    pub fn contents(&self) -> impl Iterator<Item = &Content> {
        self.shared.iter().map(|it| &it.1).chain([&self.rest])
    }

    pub fn size(&self) -> u64 {
        self.contents().map(|content| content.size).sum()
    }
}

#[derive(Clone, Debug)]
pub(crate) enum File {
    Whole(Content),
    Spliced(Arc<Spliced>),
}

pub(crate) enum Records {
    /// A file, or `None` for an empty folder.
    Leaf(Vec<Option<File>>),
    Branch(Vec<Block>),
}

pub(crate) struct Page {
    pub height: u8,
    pub keys: Keys,
    pub records: Records,
}

/// A page's keys in one allocation, in ascending order.
pub(crate) struct Keys {
    bytes: Vec<u8>,
    spans: Vec<(u32, u32)>,
}

impl Keys {
    pub fn get(&self, index: usize) -> Option<&[u8]> {
        self.spans.get(index).map(|span| self.at(*span))
    }

    pub fn last(&self) -> Option<&[u8]> {
        self.spans.last().map(|span| self.at(*span))
    }

    pub fn search(&self, key: &[u8]) -> Result<usize, usize> {
        self.spans.binary_search_by(|span| self.at(*span).cmp(key))
    }

    fn at(&self, (start, end): (u32, u32)) -> &[u8] {
        &self.bytes[start as usize..end as usize]
    }

    fn read_next(&mut self, fields: &mut Fields) -> Result<(), Fault> {
        let (shared, added) = (fields.varint()?, fields.varint()?);
        let (from, start) = self.spans.last().copied().unwrap_or_default();
        // A folder's key is its path and a slash.
        let fits =
            shared <= u64::from(start - from) && shared + added <= AssetPath::MAX_LEN as u64 + 1;
        require(fits, "a name in the index has an impossible length")?;
        let (kept, tail) = (from as usize + shared as usize, fields.take(added)?);
        require(tail > &self.bytes[kept..], "the index is out of order")?;
        self.bytes.extend_from_within(from as usize..kept);
        self.bytes.extend_from_slice(tail);
        self.spans.push((start, self.bytes.len() as u32));
        Ok(())
    }
}

impl Page {
    pub fn read(source: &Source, cipher: Option<&Cipher>, block: &Block) -> Result<Self, Fault> {
        require(block.len <= MAX_PAGE_LEN, "a page of the index is too long")?;
        let bytes = block.open(source, cipher, "a page of the index")?;
        let mut fields = Fields(&bytes);
        let (height, count) = (fields.u8()?, usize::from(fields.u16()?));
        require(
            height <= MAX_HEIGHT && count <= MAX_RECORDS,
            "a page of the index is too large",
        )?;

        let mut keys = Keys {
            bytes: Vec::with_capacity(count * 64),
            spans: Vec::with_capacity(count),
        };
        let mut records = match height {
            0 => Records::Leaf(Vec::with_capacity(count)),
            _ => Records::Branch(Vec::with_capacity(count)),
        };
        for _ in 0..count {
            keys.read_next(&mut fields)?;
            match &mut records {
                Records::Leaf(contents) => contents.push(read_file(&mut fields)?),
                Records::Branch(blocks) => blocks.push(Block {
                    offset: fields.varint()?,
                    len: fields.varint()?,
                    hash: fields.hash()?,
                }),
            }
        }
        require(
            fields.0.is_empty(),
            "a page of the index has bytes after its last record",
        )?;
        Ok(Self {
            height,
            keys,
            records,
        })
    }
}

fn read_file(fields: &mut Fields) -> Result<Option<File>, Fault> {
    Ok(match fields.u8()? {
        KIND_FOLDER => None,
        KIND_SPLICED => Some(File::Spliced(read_spliced(fields)?.into())),
        kind => Some(File::Whole(read_content(kind, fields)?)),
    })
}

fn read_spliced(fields: &mut Fields) -> Result<Spliced, Fault> {
    let mut spliced = Spliced {
        hash: fields.hash()?,
        rest: read_content(fields.u8()?, fields)?,
        shared: Vec::new(),
    };
    let count = usize::from(fields.u8()?);
    for _ in 0..count {
        let place = fields.varint()?;
        let part = read_content(fields.u8()?, fields)?;
        spliced.shared.push((place, part));
    }
    let places = spliced.shared.iter().map(|it| it.0);
    let is_sound = (1..=MAX_SHARED_PARTS).contains(&count)
        && places.chain([spliced.rest.size]).is_sorted()
        && spliced.contents().all(|content| content.size > 0);
    require(is_sound, "a file has impossible parts")?;
    require_limits(0, spliced.size()).map(|()| spliced)
}

fn read_content(kind: u8, fields: &mut Fields) -> Result<Content, Fault> {
    if kind & !DECODES > KIND_FRAMED {
        return Err(Fault::Unsupported(format!(
            "the index has a record of kind {kind}"
        )));
    }
    let decoded_size = match kind & DECODES {
        0 => None,
        _ => NonZeroU32::new(fields.u32()?),
    };
    let (size, offset, hash) = (fields.varint()?, fields.varint()?, fields.hash()?);
    require_limits(0, size)?;
    let (stored, check, coding) = match kind & !DECODES {
        KIND_RAW => (size, hash, Some(Coding::Raw)),
        KIND_CODED => (
            fields.varint()?,
            fields.hash()?,
            Some(Coding::read(fields)?),
        ),
        _ => (fields.varint()?, fields.hash()?, None),
    };
    Ok(Content {
        size,
        offset,
        stored,
        hash,
        check,
        coding,
        decoded_size,
    })
}
