//! Copies a runtime's files into an export.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use rpak_archive::{Message, is_private_key};
use rpak_pipeline::{Diagnostic, Error, code};

/// `path` with links followed as far as it exists. It is for comparing and not for messages, since on
/// Windows it starts with `\\?\`.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let mut place = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_default().components() {
        match part {
            std::path::Component::ParentDir => _ = place.pop(),
            part => place.push(part),
        }
        place = place.canonicalize().unwrap_or(place);
    }
    place
}

/// Copies a file with its permissions, and makes the folder for it.
pub(crate) fn copy_file(from: &Path, to: &Path) -> Result<(), Error> {
    if !from.is_file() {
        return Err(Error::at(
            code::RUNTIME,
            from,
            Message::new("this is a pipe or device, not a file", "remove it"),
        ));
    }
    require_no_key(from.display(), File::open(from).map_err(Error::io(from))?)?;
    std::fs::create_dir_all(to.parent().unwrap_or(to)).map_err(Error::io(to))?;
    let copied = std::fs::copy(from, to);
    let failed = |cause| Error::at(code::IO, from, format!("cannot be copied: {cause}"));
    copied.map(drop).map_err(failed)
}

pub(crate) fn require_no_key(
    name: impl std::fmt::Display,
    content: impl Read,
) -> Result<(), Error> {
    if is_private_key(content) {
        let text = Message::new(
            "this is a private key, which never ships",
            "take it out of the runtime",
        );
        return Err(Diagnostic::error(code::RUNTIME, text).about(name).into());
    }
    Ok(())
}
