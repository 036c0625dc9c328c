//! Writes a PNG without compression. Its length is part of the format, so no library may choose it.

use simd_adler32::Adler32;

use crate::Error;
use crate::fields::{require, reserve};

/// The signature, and the length and the name of the first chunk.
pub(super) const START: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\x0dIHDR";
/// Where the second chunk starts.
pub(super) const AFTER_HEADER: usize = 33;

/// A PNG up to its pixels.
pub(super) struct Head<'a> {
    pub bytes: &'a [u8],
    pub width: usize,
    pub height: usize,
    pub channels: usize,
}

impl<'a> Head<'a> {
    /// Takes eight bits a sample, without interlacing.
    pub fn read(bytes: &'a [u8]) -> Result<Self, Error> {
        let is_png = bytes.len() >= AFTER_HEADER && bytes.starts_with(START);
        require(is_png, "its image has no PNG header")?;
        let side = |at: usize| u32::from_be_bytes([0, 1, 2, 3].map(|byte| bytes[at + byte]));
        let channels = match bytes[24..29] {
            [8, 0 | 3, 0, 0, 0] => 1,
            [8, 4, 0, 0, 0] => 2,
            [8, 2, 0, 0, 0] => 3,
            [8, 6, 0, 0, 0] => 4,
            _ => return Err(Error::Corrupt("its image is an unknown kind of PNG")),
        };
        Ok(Self {
            bytes,
            width: side(16) as usize,
            height: side(20) as usize,
            channels,
        })
    }
}

pub(super) fn add_chunk(png: &mut Vec<u8>, name: &[u8; 4], data: &[u8]) {
    png.extend((data.len() as u32).to_be_bytes());
    let start = png.len();
    png.extend(name);
    png.extend_from_slice(data);
    let check = crc32fast::hash(&png[start..]);
    png.extend(check.to_be_bytes());
}

pub(super) struct PngWriter {
    png: Vec<u8>,
    row_len: usize,
    check: Adler32,
}

impl PngWriter {
    pub fn new(head: &Head, size: usize) -> Result<Self, Error> {
        let samples = head.width * head.height * head.channels;
        let mut png = reserve(size.min(head.bytes.len() + 2 * samples))?;
        png.extend_from_slice(head.bytes);
        add_chunk(&mut png, b"IDAT", &[0x78, 0x01]);
        Ok(Self {
            png,
            row_len: head.width * head.channels,
            check: Adler32::new(),
        })
    }

    /// Adds one chunk, with a stored block of deflate for each row.
    pub fn add_rows(&mut self, samples: &[u8]) {
        let len = self.row_len as u16 + 1;
        let mut data = Vec::with_capacity(samples.len() / self.row_len * (self.row_len + 6));
        for row in samples.chunks_exact(self.row_len) {
            data.push(0);
            data.extend([len, !len].map(u16::to_le_bytes).as_flattened());
            let start = data.len();
            // The row has no filter.
            data.push(0);
            data.extend_from_slice(row);
            self.check.write(&data[start..]);
        }
        add_chunk(&mut self.png, b"IDAT", &data);
    }

    pub fn finish(mut self) -> Vec<u8> {
        let last_block = [1, 0, 0, 0xff, 0xff];
        let end = [&last_block[..], &self.check.finish().to_be_bytes()].concat();
        add_chunk(&mut self.png, b"IDAT", &end);
        add_chunk(&mut self.png, b"IEND", &[]);
        self.png
    }
}
