//! Reads an entry, whole or one frame at a time.

use std::fmt;
use std::io::{self, BufRead, Read, Seek, SeekFrom};

use crate::bytes::reserve;
use crate::entry::Stored;
use crate::error::Fault;
use crate::joined::Joined;
use crate::v3::frames::Frames;
use crate::{Bytes, ContentHash, Entry, Error, v2};

impl Entry {
    /// The BLAKE3 hash of its content. In version 2, and for a file that a patch makes, it is read.
    pub fn hash(&self) -> Result<ContentHash, Error> {
        match &self.stored {
            Stored::V3(content) => Ok(content.hash),
            Stored::Spliced(spliced) => Ok(spliced.hash),
            Stored::V2(_) | Stored::Delta(_) => self.hash_by_reading(),
        }
    }

    pub(crate) fn hash_by_reading(&self) -> Result<ContentHash, Error> {
        let mut hasher = blake3::Hasher::new();
        _ = self.copy_to(&mut hasher)?;
        Ok(ContentHash(hasher.finalize().into()))
    }

    /// Its whole content, verified.
    pub fn read(&self) -> Result<Bytes, Error> {
        let read = match (&self.stored, self.frames()) {
            (Stored::V2(content), _) => content.read_all(self.source()),
            (_, Some(frames)) => frames.read_all(self.source()),
            (_, None) => {
                let mut bytes = reserve(self.size()).map_err(|it| self.error(Fault::Io(it)))?;
                return self.copy_to(&mut bytes).map(|_| bytes.into());
            }
        };
        read.map_err(|fault| self.error(fault))
    }

    /// A reader that seeks, and decodes only the frames that are read. In version 2 the whole entry
    /// is one frame.
    pub fn reader(&self) -> EntryReader {
        EntryReader::new(self.clone())
    }

    /// Writes its content to `out` in bounded memory. No byte is written before it is verified.
    /// The outer error is the pack's and the inner one is `out`'s.
    pub fn copy_to(&self, mut out: impl io::Write) -> Result<io::Result<()>, Error> {
        match &self.stored {
            Stored::V2(content) if content.size.max(content.stored) > 1 << 22 => {
                self.copy_large(content, out)
            }
            _ if self.size() == 0 && !matches!(self.stored, Stored::Delta(_)) => {
                self.read().map(|_| Ok(()))
            }
            _ => {
                let (mut reader, mut at) = (self.reader(), 0);
                while at < self.size() {
                    let piece = reader.bytes_at(at)?;
                    at += piece.len() as u64;
                    if let Err(error) = out.write_all(piece) {
                        return Ok(Err(error));
                    }
                }
                Ok(Ok(()))
            }
        }
    }

    /// Version 2's one check comes at the end, so a large entry is decoded twice rather than held.
    fn copy_large(
        &self,
        content: &v2::Content,
        mut out: impl io::Write,
    ) -> Result<io::Result<()>, Error> {
        let mut written = Ok(());
        let copied = content.stream(self.source(), |_| Ok(())).and_then(|()| {
            content.stream(self.source(), |piece| {
                written = out.write_all(piece);
                (written.as_ref().copied()).map_err(|error| Fault::Io(error.kind().into()))
            })
        });
        match copied {
            Err(fault) if written.is_ok() => Err(self.error(fault)),
            _ => Ok(written),
        }
    }
}

/// Reads and seeks in an [`Entry`] as in a file. Damage is [`io::ErrorKind::InvalidData`].
pub struct EntryReader {
    entry: Entry,
    frames: Option<Frames>,
    joined: Option<Joined>,
    position: u64,
    frame: Bytes,
    frame_start: u64,
}

impl EntryReader {
    pub(crate) fn new(entry: Entry) -> Self {
        Self {
            frames: entry.frames(),
            joined: match &entry.stored {
                Stored::Delta(delta) => Some(Joined::of_delta(delta)),
                Stored::Spliced(spliced) => Some(Joined::of_parts(&entry, spliced)),
                _ => None,
            },
            entry,
            position: 0,
            frame: Bytes::default(),
            frame_start: 0,
        }
    }

    /// One or more bytes from `position` on.
    pub(crate) fn bytes_at(&mut self, position: u64) -> Result<&[u8], Error> {
        let entry = &self.entry;
        if position >= entry.size() {
            return Err(entry.error(Fault::corrupt("a patch reads past its end")));
        }
        if let Some(joined) = &mut self.joined {
            return joined.bytes_at(position);
        }
        if !(self.frame_start..self.frame_start + self.frame.len() as u64).contains(&position) {
            (self.frame, self.frame_start) = match &mut self.frames {
                None => (entry.read()?, 0),
                Some(frames) => {
                    let found = frames.get(entry.source(), frames.number_at(position));
                    let read = found.and_then(|it| Ok((it.read(entry.source())?, it.start)));
                    read.map_err(|fault| entry.error(fault))?
                }
            };
        }
        Ok(&self.frame[(position - self.frame_start) as usize..])
    }

    /// Fills `buffer` with the bytes at `position`.
    pub(crate) fn fill_at(
        &mut self,
        mut position: u64,
        mut buffer: &mut [u8],
    ) -> Result<(), Error> {
        while !buffer.is_empty() {
            position += io::Write::write(&mut buffer, self.bytes_at(position)?).unwrap_or(0) as u64;
        }
        Ok(())
    }
}

impl BufRead for EntryReader {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.position >= self.entry.size() {
            return Ok(&[]);
        }
        Ok(self.bytes_at(self.position)?)
    }

    fn consume(&mut self, amount: usize) {
        self.position += amount as u64;
    }
}

impl Read for EntryReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let read = self.fill_buf()?.read(buffer)?;
        self.consume(read);
        Ok(read)
    }
}

impl Seek for EntryReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let target = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::Current(step) => self.position.checked_add_signed(step),
            SeekFrom::End(step) => self.entry.size().checked_add_signed(step),
        };
        let Some(target) = target.filter(|&target| i64::try_from(target).is_ok()) else {
            let cause = "seek to a position that no file has";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
        };
        self.position = target;
        Ok(target)
    }
}

impl fmt::Debug for EntryReader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "EntryReader({:?} at {})", self.entry.path, self.position)
    }
}
