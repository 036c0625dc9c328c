//! Names that hold a hash of their file's content, so that a browser may keep the file for good.

use std::fs::{self, File};
use std::path::Path;

use rpak_pipeline::Error;

use crate::paths::file_name;

const DIGITS: usize = 16;

/// As a name has it.
pub(super) fn digits(hash: blake3::Hash) -> String {
    hash.to_hex()[..DIGITS].into()
}

/// Whether a part of a name, between its dots, is such a hash.
pub(super) fn is_hash(word: &str) -> bool {
    word.len() == DIGITS && u64::from_str_radix(word, 16).is_ok()
}

/// Writes `content` into `folder` as `STEM.HASH.END`, and gives that name.
pub(super) fn write(folder: &Path, stem: &str, end: &str, content: &[u8]) -> Result<String, Error> {
    let name = format!("{stem}.{}.{end}", digits(blake3::hash(content)));
    fs::write(folder.join(&name), content).map_err(Error::io(folder))?;
    Ok(name)
}

pub(super) fn pack_name(content: &blake3::Hasher) -> String {
    format!("game.{}.rpak", digits(content.finalize()))
}

/// Whether it is the name of an exported pack, or of one of its parts.
pub(super) fn is_pack_name(name: &str) -> bool {
    let words = Vec::from_iter(name.split('.'));
    matches!(words[..], ["game", hash, .., "rpak"] if is_hash(hash))
}

/// Whether `file` is named by its own hash, as only an export names one.
pub(super) fn is_exported_pack(file: &Path) -> bool {
    let (name, mut hasher) = (file_name(file), blake3::Hasher::new());
    is_pack_name(&name)
        && file.is_file()
        && File::open(file).is_ok_and(|content| hasher.update_reader(content).is_ok())
        && pack_name(&hasher) == name
}
