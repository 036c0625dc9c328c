//! Where the parts of a split pack lie, and the names of what a writer keeps beside an output.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::ContentHash;

/// `game.NAME.rpak`, for `game.rpak` or `game.exe`.
pub(crate) fn part_file(main: &Path, name: &str) -> PathBuf {
    main.with_extension(format!("{name}.rpak"))
}

/// The folder that exists while the split pack at `main` is being replaced.
pub(crate) fn waiting_folder(main: &Path) -> PathBuf {
    temporary_name(main).with_extension("parts.rpak-tmp")
}

/// Where the main file with this root hash finds those parts that are not beside it, as `NAME.rpak`.
pub(crate) fn waiting_parts(main: &Path, root_hash: ContentHash) -> PathBuf {
    waiting_folder(main).join(&root_hash.to_string()[..32])
}

/// `.NAME.rpak-tmp`, beside `target`.
pub(crate) fn temporary_name(target: &Path) -> PathBuf {
    let name = target.file_name().unwrap_or_default();
    let mut temporary = OsString::from(".");
    // File systems allow 255 bytes, and the longest names leave no room for more.
    if name.len() > 200 {
        temporary.push(ContentHash::of(name.as_encoded_bytes()).to_string());
    } else {
        temporary.push(name);
    }
    temporary.push(".rpak-tmp");
    target.with_file_name(temporary)
}
