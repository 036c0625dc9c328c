//! Writes what a game gets from a pack as ordinary files.

use std::path::Path;

use rpak_archive::{Entry, Extracted, Pack};
use rpak_cook::{as_ordinary_file, is_image};

use crate::{Diagnostic, Error};

/// As [`Pack::extract`], with each cooked file as one of the kind that its path names: a `.png` as a PNG.
/// A texture gives its largest level.
pub fn extract_decoded(
    pack: &Pack,
    folder: &Path,
    progress: impl Fn(u64) + Sync,
) -> Result<Extracted, Error> {
    pack.extract_changed(folder, progress, |entry: &Entry| {
        let path = entry.path();
        let may_be_cooked = is_image(path) || path.has_extension(&["glb", "gltf", "meta"]);
        if !may_be_cooked && entry.decoded_size()?.is_none() {
            return Ok(None);
        }
        as_ordinary_file(path, &entry.read()?)
            .map_err(|kind| Diagnostic::at(kind.code(), path, kind.message()).into())
    })
}
