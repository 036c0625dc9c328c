//! The index, and one file's row in it.

use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use rpak_archive::AssetPath;

use crate::{Fault, Kind};

/// What a tree held when it was scanned.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Index {
    /// The folder that was scanned.
    pub root: PathBuf,
    /// Its files, in path order.
    pub files: Vec<File>,
    /// Its folders that hold nothing that was indexed, in path order.
    pub empty_folders: Vec<AssetPath>,
    /// All that could not be indexed, in path order.
    pub faults: Vec<Fault>,
}

impl Index {
    /// The file at `path`.
    pub fn get(&self, path: &AssetPath) -> Option<&File> {
        self.files
            .binary_search_by(|file| file.path.cmp(path))
            .ok()
            .map(|at| &self.files[at])
    }

    /// Where `file` is on disk, in the Unicode form that its name has there.
    pub fn location(&self, file: &File) -> PathBuf {
        file.spelled
            .as_deref()
            .map_or_else(|| self.root.join(file.path.as_str()), Path::to_owned)
    }
}

/// One file of an [`Index`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct File {
    /// Its path from the root.
    pub path: AssetPath,
    /// Its size and times.
    pub stamp: Stamp,
    /// Its place on disk, where that is not the root and `path`.
    pub(crate) spelled: Option<Box<Path>>,
}

impl File {
    /// What the file is, by its extension.
    pub fn kind(&self) -> Kind {
        Kind::of(&self.path)
    }
}

/// What the file system says of a file. On Unix, writing or replacing the file changes its stamp even
/// if size and mtime are put back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Stamp {
    /// Its size in bytes.
    pub size: u64,
    /// Its mtime, in nanoseconds since 1970.
    pub modified: i64,
    /// Its ctime in nanoseconds since 1970, or the later of its creation time and mtime on a system
    /// without one.
    pub changed: i64,
    /// Its inode number, or zero on a system without them.
    pub identity: u64,
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        let modified = metadata.modified().map_or(0, nanoseconds);
        #[cfg(unix)]
        let (changed, identity) = {
            use std::os::unix::fs::MetadataExt;
            (
                metadata
                    .ctime()
                    .saturating_mul(1_000_000_000)
                    .saturating_add(metadata.ctime_nsec()),
                metadata.ino(),
            )
        };
        #[cfg(not(unix))]
        let (changed, identity) = (metadata.created().map_or(0, nanoseconds).max(modified), 0);
        Self {
            size: metadata.len(),
            modified,
            changed,
            identity,
        }
    }
}

fn nanoseconds(time: SystemTime) -> i64 {
    let count = |span: std::time::Duration| i64::try_from(span.as_nanos()).unwrap_or(i64::MAX);
    time.duration_since(UNIX_EPOCH)
        .map_or_else(|before| -count(before.duration()), count)
}
