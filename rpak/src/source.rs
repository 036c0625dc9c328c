//! Where a pack's bytes come from: a map, memory, or positioned reads.

use std::borrow::Cow;
use std::fs::File;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, io};

use crate::bytes::{Memory, reserve};
use crate::error::Fault;
use crate::{Bytes, ContentHash};

/// Storage that is read at an offset, from any thread.
pub trait ReadAt: Send + Sync {
    /// Fills `buffer` with the bytes at `offset`, or fails with [`io::ErrorKind::UnexpectedEof`].
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()>;

    /// Whether a read may wait for a network.
    fn is_remote(&self) -> bool {
        false
    }

    /// Fills `buffer` with a frame, a frame table or a page of the index. Storage that is far away can
    /// keep these by their keys, and fetch their surroundings with them.
    fn read_piece(&self, buffer: &mut [u8], piece: &Piece) -> io::Result<()> {
        self.read_exact_at(buffer, piece.offset)
    }
}

/// Bytes that the reader needs, and that it will check.
#[non_exhaustive]
pub struct Piece<'a> {
    /// Where they start.
    pub offset: u64,
    /// The same for these bytes in any pack.
    pub key: ContentHash,
    /// What the reader is likely to need with them, such as their whole file.
    pub around: Range<u64>,
    /// Whether some bytes are the right ones.
    pub is_sound: &'a dyn Fn(&[u8]) -> bool,
}

impl fmt::Debug for Piece<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Piece({} at {})", self.key, self.offset)
    }
}

#[cfg(unix)]
impl ReadAt for File {
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        std::os::unix::fs::FileExt::read_exact_at(self, buffer, offset)
    }
}

#[cfg(windows)]
impl ReadAt for File {
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        use std::os::windows::fs::FileExt;

        let mut filled = 0;
        while filled < buffer.len() {
            match self.seek_read(&mut buffer[filled..], offset + filled as u64)? {
                0 => return Err(io::ErrorKind::UnexpectedEof.into()),
                read => filled += read,
            }
        }
        Ok(())
    }
}

#[cfg(not(any(unix, windows)))]
impl ReadAt for File {
    fn read_exact_at(&self, _: &mut [u8], _: u64) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

/// A file that is open only during a read. It is at the first of these places that exists.
struct Reopened(Vec<PathBuf>);

impl Reopened {
    fn open(&self) -> io::Result<File> {
        let mut opened = Err(io::ErrorKind::NotFound.into());
        for place in &self.0 {
            opened = opened.or_else(|_| crate::regular_file::open_file(place));
        }
        opened
    }
}

impl ReadAt for Reopened {
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<()> {
        self.open()?.read_exact_at(buffer, offset)
    }
}

/// A range of bytes that a pack is read from. A clone shares the storage.
#[derive(Clone)]
pub struct Source {
    storage: Storage,
    /// The file behind a map.
    mapped: Option<Arc<File>>,
    start: u64,
    len: u64,
}

#[derive(Clone)]
enum Storage {
    Memory(Memory),
    Positioned(Arc<dyn ReadAt>),
}

impl Source {
    /// Maps `file`. Raw entries are then lent without a copy.
    ///
    /// The file must not be cut short or overwritten in place while it is mapped; replacing it by a
    /// rename, as rpak does, is safe. Where that cannot be ruled out, use [`Source::positioned`].
    #[allow(unsafe_code)]
    pub fn map(file: &File) -> io::Result<Self> {
        // SAFETY: the map is read-only, and the contract above keeps its bytes from changing. Every
        // access is bounds-checked against the length that was mapped.
        let map = unsafe { memmap2::Mmap::map(file) }?;
        Ok(Self {
            mapped: Some(file.try_clone()?.into()),
            ..Self::memory(map)
        })
    }

    /// Reads `file` with a system call per frame. If it shrinks or changes, reads fail as corrupt.
    pub fn positioned(file: File) -> io::Result<Self> {
        let len = file.metadata()?.len();
        Ok(Self::custom(file, len))
    }

    /// As [`Source::positioned`], with no file held open between reads.
    pub(crate) fn reopened(places: Vec<PathBuf>) -> io::Result<Self> {
        let places = places.into_iter().map(std::path::absolute);
        let file = Reopened(places.collect::<Result<_, _>>()?);
        let len = file.open()?.metadata()?.len();
        Ok(Self::custom(file, len))
    }

    /// Bytes that are already in memory.
    pub fn memory(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        let len = bytes.as_ref().len() as u64;
        Self::whole(Storage::Memory(Arc::new(bytes)), len)
    }

    /// The first `len` bytes of any other storage.
    pub fn custom(storage: impl ReadAt + 'static, len: u64) -> Self {
        Self::whole(Storage::Positioned(Arc::new(storage)), len)
    }

    fn whole(storage: Storage, len: u64) -> Self {
        Self {
            storage,
            mapped: None,
            start: 0,
            len,
        }
    }

    /// The `len` bytes at `offset`, or `None` if they reach past the end.
    pub fn range(&self, offset: u64, len: u64) -> Option<Self> {
        let start = self.absolute(offset, len).ok()?;
        Some(Self {
            start,
            len,
            ..self.clone()
        })
    }

    /// The same bytes past any map: for a few that are read once, a system call beats a page fault.
    pub(crate) fn unmapped(&self) -> Self {
        let mut source = self.clone();
        if let Some(file) = source.mapped.take() {
            source.storage = Storage::Positioned(file);
        }
        source
    }

    pub(crate) fn len(&self) -> u64 {
        self.len
    }

    pub(crate) fn lends(&self) -> bool {
        matches!(self.storage, Storage::Memory(_))
    }

    pub(crate) fn is_remote(&self) -> bool {
        matches!(&self.storage, Storage::Positioned(storage) if storage.is_remote())
    }

    pub(crate) fn absolute(&self, offset: u64, len: u64) -> Result<u64, Fault> {
        match offset.checked_add(len) {
            Some(end) if end <= self.len => Ok(self.start + offset),
            _ => Err(cut_short()),
        }
    }

    /// The `len` bytes at `offset`, borrowed where they are in memory.
    pub(crate) fn get(&self, offset: u64, len: u64) -> Result<Cow<'_, [u8]>, Fault> {
        let at = self.absolute(offset, len)?;
        match &self.storage {
            Storage::Memory(memory) => {
                let bytes = (**memory).as_ref().get(at as usize..(at + len) as usize);
                bytes.map(Cow::Borrowed).ok_or_else(cut_short)
            }
            Storage::Positioned(_) => {
                let mut bytes = reserve(len).map_err(Fault::Io)?;
                bytes.resize(len as usize, 0);
                self.read_into(offset, &mut bytes)
                    .map(|()| Cow::Owned(bytes))
            }
        }
    }

    /// As [`Source::get`], for the `len` bytes of `piece`. The caller still has to check them.
    pub(crate) fn piece(&self, piece: Piece, len: u64) -> Result<Cow<'_, [u8]>, Fault> {
        let Storage::Positioned(storage) = &self.storage else {
            return self.get(piece.offset, len);
        };
        let [start, end] =
            [piece.around.start, piece.around.end].map(|it| self.start + it.min(self.len));
        let piece = Piece {
            offset: self.absolute(piece.offset, len)?,
            around: start..end,
            ..piece
        };
        let mut bytes = reserve(len).map_err(Fault::Io)?;
        bytes.resize(len as usize, 0);
        storage.read_piece(&mut bytes, &piece).map_err(read_fault)?;
        Ok(bytes.into())
    }

    /// Fills `buffer` with the bytes at `offset`.
    pub(crate) fn read_into(&self, offset: u64, buffer: &mut [u8]) -> Result<(), Fault> {
        let len = buffer.len() as u64;
        let Storage::Positioned(storage) = &self.storage else {
            return self
                .get(offset, len)
                .map(|bytes| buffer.copy_from_slice(&bytes));
        };
        let read = storage.read_exact_at(buffer, self.absolute(offset, len)?);
        read.map_err(read_fault)
    }

    /// As [`Source::get`], for bytes that outlive the borrow.
    pub(crate) fn lend(&self, offset: u64, len: u64) -> Result<Bytes, Fault> {
        let Storage::Memory(memory) = &self.storage else {
            return Ok(self.get(offset, len)?.into_owned().into());
        };
        let at = self.absolute(offset, len)? as usize;
        Ok(Bytes::lent(memory.clone(), at..at + len as usize))
    }

    /// The `len` bytes at `offset`, in pieces of bounded size.
    pub(crate) fn pieces(
        &self,
        offset: u64,
        len: u64,
    ) -> impl Iterator<Item = Result<Cow<'_, [u8]>, Fault>> {
        const PIECE: u64 = 1 << 18;
        (0..len.div_ceil(PIECE))
            .map(move |i| self.get(offset.saturating_add(i * PIECE), PIECE.min(len - i * PIECE)))
    }

    pub(crate) fn reader(&self, offset: u64, len: u64) -> Reader<'_> {
        Reader {
            source: self,
            rest: offset..offset.saturating_add(len),
            fault: None,
        }
    }
}

/// A range of a source, for a decoder that reads a stream.
pub(crate) struct Reader<'a> {
    source: &'a Source,
    rest: Range<u64>,
    /// Why a read failed, which a decoder would pass off as its own failure.
    pub fault: Option<Fault>,
}

impl io::Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = (self.rest.end - self.rest.start).min(buffer.len() as u64);
        let read = (self.source).read_into(self.rest.start, &mut buffer[..len as usize]);
        self.rest.start += len;
        read.map(|()| len as usize).map_err(|fault| {
            self.fault = Some(fault);
            io::ErrorKind::Other.into()
        })
    }
}

fn read_fault(error: io::Error) -> Fault {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => cut_short(),
        _ => Fault::Io(error),
    }
}

fn cut_short() -> Fault {
    Fault::corrupt("the file is cut short")
}

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Source({} bytes at {})", self.len, self.start)
    }
}
