//! Looks at a runtime's files, and copies them into an export.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use rpak_archive::{Message, is_private_key};
use rpak_pipeline::{Diagnostic, Error, code};

/// Copies a file with its permissions, and makes the folder for it.
pub(crate) fn copy_file(from: &Path, to: &Path) -> Result<(), Error> {
    if !from.is_file() {
        let cause = Message::new("this is a pipe or device, not a file", "remove it");
        return Err(Error::at(code::RUNTIME, from, cause));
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

/// Whether `file` can be read, and its first bytes are `magic`.
pub(crate) fn starts_with(file: &Path, magic: &[u8]) -> bool {
    let mut start = vec![0; magic.len()];
    File::open(file).is_ok_and(|mut it| it.read_exact(&mut start).is_ok()) && start == magic
}
