//! A file to pack, and reading it so that a change under way is noticed.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::time::SystemTime;

use crate::private_key::holds_private_key;
use crate::v3::cipher::Cipher;
use crate::{AssetPath, ContentHash, Entry, Error, Message};

#[derive(Clone)]
pub(super) struct Input {
    pub path: AssetPath,
    pub size: u64,
    /// The hash that the caller expects.
    pub hash: Option<ContentHash>,
    pub origin: Origin,
}

#[derive(Clone)]
pub(super) enum Origin {
    File(Box<Path>),
    Memory(Arc<Vec<u8>>),
    Entry(Box<Entry>),
    /// These ranges of another input, one after the other.
    Ranges(Box<(Input, Vec<Range<u64>>)>),
}

/// Equal for two reads of a file only if it was not written or replaced between them.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Version {
    size: u64,
    modified: Option<SystemTime>,
    #[cfg(unix)]
    identity: (u64, i64, i64),
}

impl Version {
    fn of(file: &File) -> io::Result<Self> {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;

        let found = file.metadata()?;
        Ok(Self {
            size: found.len(),
            modified: found.modified().ok(),
            #[cfg(unix)]
            identity: (found.ino(), found.ctime(), found.ctime_nsec()),
        })
    }
}

fn private_key(file: &Path) -> Error {
    let cause = Message::new(
        "this is a private key, which is never packed",
        "move it out of the folder",
    );
    Error::refused(file.display(), cause)
}

/// Fills `buffer` from `ranges` of `input`, leaving out their first `skip` bytes.
fn read_ranges(
    input: &Input,
    ranges: &[Range<u64>],
    mut skip: u64,
    mut buffer: &mut [u8],
) -> Result<Version, Error> {
    for range in ranges {
        let start = range.end.min(range.start + skip);
        skip -= start - range.start;
        let len = (range.end - start).min(buffer.len() as u64);
        if let Some(piece) = buffer.split_off_mut(..len as usize).filter(|_| len > 0) {
            input.read(start..start + len, piece)?;
        }
    }
    // The hash that such an input always has tells of any change.
    Ok(Version::default())
}

impl Input {
    /// Refuses the pack's own secret as bare digits, which have no label to be known by.
    pub fn check_is_not(&self, cipher: Cipher) -> Result<(), Error> {
        let (Origin::File(file), 64..=160) = (&self.origin, self.size) else {
            return Ok(());
        };
        let mut bytes = vec![0; self.size as usize];
        self.read(0..self.size, &mut bytes)?;
        bytes.retain(u8::is_ascii_hexdigit);
        match String::from_utf8_lossy(&bytes).parse() {
            Ok(secret) if Cipher::new(&secret) == cipher => Err(private_key(file)),
            _ => Ok(()),
        }
    }

    /// Fills `buffer` with `range` of the content, and says which version of the file that was.
    pub fn read(&self, range: Range<u64>, buffer: &mut [u8]) -> Result<Version, Error> {
        let path = match &self.origin {
            Origin::File(path) => path,
            Origin::Memory(bytes) => {
                buffer.copy_from_slice(&bytes[range.start as usize..range.end as usize]);
                return Ok(Version::default());
            }
            Origin::Ranges(of) => return read_ranges(&of.0, &of.1, range.start, buffer),
            Origin::Entry(entry) => {
                return entry
                    .reader()
                    .fill_at(range.start, buffer)
                    .map(|()| Version::default());
            }
        };
        let mut read = || {
            let mut file = File::open(path)?;
            let before = Version::of(&file)?;
            if range.start > 0 {
                file.seek(SeekFrom::Start(range.start))?;
            }
            file.read_exact(buffer)?;
            Ok::<_, io::Error>((before, Version::of(&file)?))
        };
        match read() {
            Ok(_) if buffer.len() as u64 == self.size && holds_private_key(buffer) => {
                Err(private_key(path))
            }
            Ok((before, after)) if before == after && before.size == self.size => Ok(before),
            Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => {
                Err(Error::io(path)(error))
            }
            _ => Err(self.changed()),
        }
    }

    pub fn changed(&self) -> Error {
        let cause = Message::new(
            "the file changed while it was being packed",
            "run again once it is saved",
        );
        match &self.origin {
            Origin::File(path) => Error::refused(path.display(), cause),
            _ => Error::refused(&self.path, cause),
        }
    }
}
