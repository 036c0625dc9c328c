//! Reads and writes small files whole, and places a file in a tree.

use std::io::{self, Write};
use std::path::Path;

use rpak_archive::{AssetPath, AtomicFile};
use rpak_registry::Index;

use crate::{Diagnostic, Error};

/// The text of `file`, which is in UTF-8 unless a byte order mark says otherwise.
pub(crate) fn read_text(file: &Path) -> io::Result<String> {
    Ok(encoding_rs::UTF_8.decode(&std::fs::read(file)?).0.into())
}

/// Writes all of `file`, or leaves it as it was.
pub fn write_whole(file: &Path, bytes: &[u8]) -> Result<(), Error> {
    let out = AtomicFile::create(file)?;
    out.file().write_all(bytes).map_err(Error::io(file))?;
    Ok(out.commit()?)
}

/// Writes state that rpak can do without, followed by its hash.
pub fn write_checked(file: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_whole(file, &[bytes, blake3::hash(bytes).as_bytes()].concat())
}

/// What [`write_checked`] wrote, unless it is gone or damaged.
pub fn read_checked(file: &Path) -> Option<Vec<u8>> {
    let mut bytes = std::fs::read(file).ok()?;
    let hash = bytes.split_off(bytes.len().checked_sub(32)?);
    (blake3::hash(&bytes) == *hash).then_some(bytes)
}

/// The path of `output` under `root`, if it exists and is there.
pub fn path_under(root: &Path, output: &Path) -> Option<AssetPath> {
    let folder = Path::new(".").join(output.parent()?).canonicalize().ok()?;
    let output = folder.join(output.file_name()?);
    let below = output.strip_prefix(root.canonicalize().ok()?).ok()?;
    AssetPath::new(below.to_str()?).ok()
}

/// The file name up to its first dot.
pub(crate) fn stem(path: &AssetPath) -> &str {
    path.file_name().split('.').next().unwrap_or_default()
}

/// `index`, unless some of its tree could not be indexed.
pub fn require_sound(index: Index) -> Result<Index, Error> {
    Error::if_any(index.faults.iter().map(Diagnostic::from).collect())?;
    Ok(index)
}
