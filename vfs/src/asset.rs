//! A file that a lookup found, and the two ways to read it.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use rpak_archive::{Bytes, ContentHash, Entry};

use crate::Error;

/// A file in one of the layers. It holds no file descriptor until it is opened.
#[derive(Clone)]
pub struct Asset(pub(crate) Location);

#[derive(Clone)]
pub(crate) enum Location {
    Packed(Entry),
    /// An image, a model or a sound that a profile has coded, and the size of the file that it decodes to.
    Coded(Entry, u64),
    Loose {
        path: PathBuf,
        size: u64,
    },
}

fn undecodable(entry: &Entry) -> impl Fn(rpak_codecs::Error) -> Error {
    |cause| Error::Decode {
        path: entry.path().to_string(),
        cause: cause.into(),
    }
}

impl Asset {
    pub(crate) fn packed(entry: Entry) -> Result<Self, Error> {
        Ok(Self(match entry.decoded_size()? {
            Some(size) => Location::Coded(entry, size),
            None => Location::Packed(entry),
        }))
    }

    /// Whether a profile has coded it. Such a file is decoded whole when it is read or opened.
    pub fn is_coded(&self) -> bool {
        matches!(self.0, Location::Coded(..))
    }

    /// As [`open`](Self::open), for a thread that has other work, such as a page's. While it decodes,
    /// it awaits `pause()` every few milliseconds.
    pub async fn open_with_pauses<F: Future>(
        &self,
        pause: impl FnMut() -> F,
    ) -> Result<AssetFile, Error> {
        let Location::Coded(entry, _) = &self.0 else {
            return self.open();
        };
        let coded = entry.read()?;
        let decoded = rpak_codecs::decode_with_pauses(&coded, pause).await;
        let bytes = decoded.map_err(undecodable(entry))?;
        Ok(AssetFile(Box::new(Cursor::new(bytes))))
    }

    /// Its length in bytes when it was found.
    pub fn size(&self) -> u64 {
        match &self.0 {
            Location::Packed(entry) => entry.size(),
            Location::Coded(_, size) | Location::Loose { size, .. } => *size,
        }
    }

    /// All its bytes.
    pub fn read(&self) -> Result<Bytes, Error> {
        match &self.0 {
            Location::Packed(entry) => Ok(entry.read()?),
            Location::Coded(entry, _) => {
                let decoded = rpak_codecs::decode(&entry.read()?);
                Ok(decoded.map_err(undecodable(entry))?.into())
            }
            Location::Loose { path, .. } => match fs::read(path) {
                Ok(bytes) => Ok(bytes.into()),
                Err(cause) => Err(Error::io(path, cause)),
            },
        }
    }

    /// A stream over its bytes.
    pub fn open(&self) -> Result<AssetFile, Error> {
        Ok(AssetFile(match &self.0 {
            Location::Packed(entry) => Box::new(entry.reader()),
            Location::Coded(..) => Box::new(Cursor::new(self.read()?)),
            Location::Loose { path, .. } => {
                let file = fs::File::open(path).map_err(|cause| Error::io(path, cause))?;
                Box::new(file)
            }
        }))
    }

    pub(crate) fn hash(&self) -> Result<ContentHash, Error> {
        match &self.0 {
            Location::Packed(entry) | Location::Coded(entry, _) => Ok(entry.hash()?),
            Location::Loose { .. } => Ok(ContentHash::of(&self.read()?)),
        }
    }

    /// In lower case, as decoders compare it.
    pub(crate) fn extension(&self) -> Option<String> {
        let path = match &self.0 {
            Location::Packed(entry) | Location::Coded(entry, _) => Path::new(entry.path().as_str()),
            Location::Loose { path, .. } => path,
        };
        Some(path.extension()?.to_str()?.to_ascii_lowercase())
    }
}

impl fmt::Debug for Asset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Location::Packed(entry) | Location::Coded(entry, _) => {
                f.debug_tuple("Packed").field(entry.path()).finish()
            }
            Location::Loose { path, .. } => f.debug_tuple("Loose").field(path).finish(),
        }
    }
}

/// An open asset, which reads and seeks as a [`std::fs::File`] does.
///
/// In a pack, a seek costs one frame, and damage is [`io::ErrorKind::InvalidData`].
pub struct AssetFile(Box<dyn Stream>);

trait Stream: Read + Seek + Send + Sync {}

impl<T: Read + Seek + Send + Sync> Stream for T {}

impl Read for AssetFile {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        self.0.read(buf)
    }

    fn read_to_end(&mut self, buf: &mut Vec<u8>) -> io::Result<usize> {
        self.0.read_to_end(buf)
    }
}

impl Seek for AssetFile {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }
}

impl fmt::Debug for AssetFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AssetFile").finish_non_exhaustive()
    }
}
