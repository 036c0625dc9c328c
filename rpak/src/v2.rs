//! Reads format version 2, the Renzora engine's. Nothing in it can be trusted, so all is checked.

use std::io::{BufReader, Read};

use crate::bytes::reserve;
use crate::error::{Fault, require};
use crate::limits::require_limits;
use crate::wire::Fields;
use crate::{AssetPath, Bytes, Source, unzstd};

pub(crate) const HEADER_LEN: u64 = 32;
pub(crate) const INDEX_COMPRESSED: u32 = 1;
pub(crate) const MAX_INDEX_LEN: u32 = 1 << 28;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Content {
    pub offset: u64,
    pub stored: u64,
    pub size: u64,
    pub compressed: bool,
    /// Of the content. Zero where the packer computed none.
    pub crc: u32,
}

/// The files of the pack in `source`, in path order.
pub(crate) fn read_index(source: &Source) -> Result<Vec<(AssetPath, Content)>, Fault> {
    let header = source.get(0, HEADER_LEN)?;
    let mut header = Fields(&header[8..]);
    let (flags, data_end) = (header.u32()?, header.u64()?);
    let (stored, size, zero) = (header.u32()?, header.u32()?, header.u32()?);
    let sane = flags & !INDEX_COMPRESSED == 0
        && zero == 0
        && data_end >= HEADER_LEN
        && size <= MAX_INDEX_LEN;
    require(sane, "the header has impossible values")?;

    let stored = source.get(data_end, stored.into())?;
    let mut inflated = Vec::new();
    let index: &[u8] = if flags & INDEX_COMPRESSED == 0 {
        &stored
    } else {
        unzstd::stream(&*stored)
            .and_then(|decoder| decoder.take(u64::from(size) + 1).read_to_end(&mut inflated))
            .map_err(|_| Fault::corrupt("the index does not decode"))?;
        &inflated
    };
    require(
        index.len() == size as usize,
        "the index does not have its stated size",
    )?;

    let mut fields = Fields(index);
    let count = fields.u32()?;
    require_limits(count.into(), 0)?;
    let mut files = (0..count)
        .map(|_| read_file(&mut fields, data_end))
        .collect::<Result<Vec<_>, _>>()?;
    require(
        fields.0.is_empty(),
        "the index has bytes after its last entry",
    )?;
    files.sort_by(|a, b| a.0.cmp(&b.0));
    if let Some(pair) = files.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        return Err(Fault::corrupt("the index lists it twice").in_entry(&pair[0].0));
    }
    Ok(files)
}

fn read_file(fields: &mut Fields, data_end: u64) -> Result<(AssetPath, Content), Fault> {
    let len = fields.u32()?;
    let name = str::from_utf8(fields.take(len.into())?)
        .map_err(|_| Fault::corrupt("a name is not UTF-8"))?;
    let path = match AssetPath::new(name) {
        Ok(path) if !path.is_root() => path,
        _ => return Err(crate::path::not_inside(name.as_bytes())),
    };
    let (offset, stored, size) = (fields.u64()?, fields.u64()?, fields.u64()?);
    let ([compression, flags, ..], crc) = (fields.array::<4>()?, fields.u32()?);
    require_limits(0, size)?;
    let inside = offset >= HEADER_LEN
        && offset
            .checked_add(stored)
            .is_some_and(|end| end <= data_end);
    let sized = match compression {
        0 => stored == size,
        // A zstd block takes at least 4 bytes and gives at most 128 KiB.
        1 => size / (1 << 15) <= stored,
        _ => false,
    };
    require(
        inside && sized && flags == 0,
        "its place, size or compression is impossible",
    )
    .map_err(|fault| fault.in_entry(&path))?;
    let content = Content {
        offset,
        stored,
        size,
        compressed: compression == 1,
        crc,
    };
    Ok((path, content))
}

impl Content {
    /// Hands the content to `take` in pieces. Only the result says whether they were right.
    pub fn stream(
        &self,
        source: &Source,
        mut take: impl FnMut(&[u8]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (mut crc, mut left) = (crc32fast::Hasher::new(), self.size);
        let wrong_size = || Fault::corrupt("it does not decode to its stated size");
        let mut pass_on = |piece: &[u8]| {
            left = left
                .checked_sub(piece.len() as u64)
                .ok_or_else(wrong_size)?;
            crc.update(piece);
            take(piece)
        };
        if self.compressed {
            self.decompress(source, pass_on)?;
        } else {
            source
                .pieces(self.offset, self.stored)
                .try_for_each(|piece| pass_on(&piece?))?;
        }
        if left != 0 {
            return Err(wrong_size());
        }
        self.check(crc.finalize())
    }

    fn decompress(
        &self,
        source: &Source,
        mut take: impl FnMut(&[u8]) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let mut stored = source.reader(self.offset, self.stored);
        let mut out = vec![0; self.size.clamp(1, 1 << 18) as usize];
        let decoded = unzstd::stream(BufReader::with_capacity(1 << 17, &mut stored));
        let taken = decoded.and_then(|mut decoded| {
            loop {
                let len = decoded.read(&mut out)?;
                let taken = take(&out[..len]);
                if len == 0 || taken.is_err() {
                    return Ok(taken);
                }
            }
        });
        let undecodable = || Fault::corrupt("it does not decode");
        taken.map_err(|_| stored.fault.unwrap_or_else(undecodable))?
    }

    fn check(&self, crc: u32) -> Result<(), Fault> {
        require(
            self.crc == 0 || self.crc == crc,
            "it does not match its CRC-32",
        )
    }

    pub fn read_all(&self, source: &Source) -> Result<Bytes, Fault> {
        let bytes = if self.compressed {
            let mut bytes = reserve(self.size).map_err(Fault::Io)?;
            let stored = source.get(self.offset, self.stored)?;
            unzstd::decompress(&stored, self.size as usize, &mut bytes)?;
            bytes.into()
        } else {
            source.lend(self.offset, self.stored)?
        };
        if self.crc != 0 {
            self.check(crc32fast::hash(&bytes))?;
        }
        Ok(bytes)
    }
}
