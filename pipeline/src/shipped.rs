//! A file on its way into a pack.

use std::path::{Path, PathBuf};

use rpak_archive::{AssetPath, ContentHash};
use rpak_importer::Blob;
use rpak_registry::Stamp;

use crate::cache::hashes::Hashes;

/// One file of the pack.
#[derive(Clone)]
pub(crate) struct Shipped {
    pub path: AssetPath,
    /// Where its bytes are.
    pub place: Box<Path>,
    pub size: u64,
    pub hash: Option<ContentHash>,
    /// That of a source. What is in the cache has none.
    pub stamp: Option<Stamp>,
    pub model: Option<Box<Model>>,
}

/// What import knows of a shipped model, or of a file made from a drawing.
#[derive(Clone)]
pub(crate) struct Model {
    pub source: AssetPath,
    /// The files that it needs, and the others that its source gave.
    pub uses: Vec<AssetPath>,
}

impl Shipped {
    /// A source, with its hash if that is known without reading it.
    pub fn on_disk(path: &AssetPath, place: PathBuf, stamp: Stamp, hashes: &Hashes) -> Self {
        Self {
            hash: hashes.known(&place, stamp),
            ..Self::unhashed(path.clone(), place, stamp)
        }
    }

    pub fn unhashed(path: AssetPath, place: PathBuf, stamp: Stamp) -> Self {
        Self {
            path,
            size: stamp.size,
            hash: None,
            stamp: Some(stamp),
            place: place.into(),
            model: None,
        }
    }

    /// Whether it is a model's source that ships for a loader of the game's own.
    pub fn is_unconverted(&self) -> bool {
        self.model.is_some() && rpak_importer::shipped_path(&self.path) != self.path
    }

    /// The file that it was made from, or else itself.
    pub fn source(&self) -> &AssetPath {
        self.model.as_ref().map_or(&self.path, |it| &it.source)
    }

    /// The paths by which a pattern may mean it.
    pub fn names(&self) -> [&AssetPath; 2] {
        [&self.path, self.source()]
    }
}

impl From<&Blob> for Shipped {
    fn from(blob: &Blob) -> Self {
        Self {
            path: blob.path.clone(),
            place: blob.file.as_path().into(),
            size: blob.size,
            hash: Some(blob.hash),
            stamp: None,
            model: None,
        }
    }
}

/// Puts `files` in path order.
pub(crate) fn sort(files: &mut [Shipped]) {
    files.sort_by(|a, b| a.path.cmp(&b.path));
}

/// Where `path` is in `files`, which are in path order.
pub(crate) fn position(files: &[Shipped], path: &str) -> Option<usize> {
    files.binary_search_by(|it| it.path.as_str().cmp(path)).ok()
}
