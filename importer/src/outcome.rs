//! What a conversion gives back.

use std::path::{Path, PathBuf};

use rpak_archive::{AssetPath, ContentHash};

use crate::folders::covers;
use crate::warning::Warnings;
use crate::{Error, Warning};

/// The result of [`Importer::convert`](crate::Importer::convert).
#[derive(Clone, Debug)]
pub struct Converted {
    /// The GLB, named after the model, then any that passes derived from it. Never empty.
    pub outputs: Vec<Output>,
    /// What was lost or guessed.
    pub warnings: Vec<Warning>,
    /// The files that the result depends on.
    pub dependencies: Dependencies,
}

impl Converted {
    /// A result that depends on no other file.
    #[doc(hidden)]
    pub fn new(outputs: Vec<Output>, warnings: Warnings) -> Self {
        Self {
            outputs,
            warnings: warnings.into_vec(),
            dependencies: Dependencies::default(),
        }
    }
}

/// A converted file in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    /// The path that it ships under.
    pub path: AssetPath,
    /// Its content.
    pub bytes: Vec<u8>,
}

/// The result of [`Importer::import`](crate::Importer::import).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// Whether it came from the cache, with nothing converted.
    pub cached: bool,
    /// Whether the source ships as it is, as a sound glTF does. `outputs` then lacks the model.
    pub ships_source: bool,
    /// The model, then derived models and shared textures. Models that share a texture each list
    /// it, with the same path and hash.
    pub outputs: Vec<Blob>,
    /// What was lost or guessed. A cached result repeats them.
    pub warnings: Vec<Warning>,
    /// The files that the result depends on.
    pub dependencies: Dependencies,
}

impl Imported {
    /// That of a source which needed nothing.
    #[doc(hidden)]
    pub fn unchanged() -> Self {
        Self {
            cached: true,
            ships_source: true,
            outputs: Vec::new(),
            warnings: Vec::new(),
            dependencies: Dependencies::default(),
        }
    }
}

/// A converted file in the cache.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Blob {
    /// The path that it ships under.
    pub path: AssetPath,
    /// Where its bytes are. Read or copy the file; do not change it.
    pub file: PathBuf,
    /// The hash of its bytes.
    pub hash: ContentHash,
    /// Its length in bytes.
    pub size: u64,
}

/// How a conversion relates to other files. Each list is sorted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dependencies {
    /// Every file that was read, the model too.
    pub read: Vec<Input>,
    /// Every place where a file was looked for in vain. Names match in any letter case and Unicode
    /// form, so compare a path with [`concerns`](Self::concerns).
    pub missed: Vec<PathBuf>,
    /// The shipped files that the model refers to by URI: files of the project and shared outputs.
    pub references: Vec<AssetPath>,
    /// Files under the asset root that served only the import, such as a `.mtl`.
    pub import_only: Vec<AssetPath>,
}

impl Dependencies {
    /// Whether the result may change when the file or folder at `path` arrives, changes or goes.
    /// It does not touch the disk.
    pub fn concerns(&self, path: &Path) -> bool {
        let read = self.read.iter().map(|input| &input.file);
        covers(path, read.chain(&self.missed))
    }
}

impl Error {
    /// As [`Dependencies::concerns`], for a model that failed.
    pub fn concerns(&self, path: &Path) -> bool {
        covers(path, self.tried.iter())
    }
}

/// A file that a conversion read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Input {
    /// Its absolute path on disk.
    pub file: PathBuf,
    /// The hash of what was read.
    pub hash: ContentHash,
}
