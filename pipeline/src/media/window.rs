//! Reads small parts of a file.

use std::io::{self, Read, Seek, SeekFrom};

/// A file that is read only where it is asked for.
pub struct Window<R> {
    reader: R,
    /// Its size in bytes.
    pub size: u64,
    /// The first bytes.
    pub head: Vec<u8>,
}

impl<R: Read + Seek> Window<R> {
    /// Reads the head of a file of `size` bytes.
    pub fn open(mut reader: R, size: u64) -> io::Result<Self> {
        let mut head = vec![0; size.min(2048) as usize];
        reader.read_exact(&mut head)?;
        Ok(Self { reader, size, head })
    }

    /// Fewer than `len` bytes where the file ends.
    pub fn at(&mut self, start: u64, len: u64) -> io::Result<Vec<u8>> {
        let len = len.min(self.size.saturating_sub(start));
        if len == 0 {
            return Ok(Vec::new());
        }
        if start + len <= self.head.len() as u64 {
            return Ok(self.head[start as usize..][..len as usize].into());
        }
        let mut bytes = vec![0; len as usize];
        self.reader.seek(SeekFrom::Start(start))?;
        self.reader.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

/// The little-endian number of `len` bytes at `at`, or 0 past the end.
pub(super) fn little(bytes: &[u8], at: usize, len: usize) -> u64 {
    let digits = bytes.get(at..at + len).unwrap_or_default().iter().rev();
    digits.fold(0, |sum, digit| sum << 8 | u64::from(*digit))
}

/// As [`little`], for a big-endian number.
pub(super) fn big(bytes: &[u8], at: usize, len: usize) -> u64 {
    let digits = bytes.get(at..at + len).unwrap_or_default().iter();
    digits.fold(0, |sum, digit| sum << 8 | u64::from(*digit))
}
