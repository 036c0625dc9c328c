//! Key files.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rpak_archive::{KeyError, Message, Secret, SigningKey};

use crate::{Error, code};

/// Writes a new signing key to `file`, for its owner alone to read, and the public key beside it.
/// Gives the public key's path. No file is replaced.
pub fn new_signing_key(file: &Path) -> Result<PathBuf, Error> {
    let key = SigningKey::generate().map_err(Error::io(file))?;
    let public = file.with_added_extension("pub");
    write_new(file, &key.reveal(), 0o600)?;
    write_new(&public, &key.public().to_string(), 0o644)
        .inspect_err(|_| _ = fs::remove_file(file))?;
    Ok(public)
}

/// Writes a new encryption secret to `file`, for its owner alone to read. No file is replaced.
pub fn new_secret(file: &Path) -> Result<(), Error> {
    let secret = Secret::generate().map_err(Error::io(file))?;
    write_new(file, &secret.reveal(), 0o600)
}

/// Reads a signing key, a public key or a secret.
pub fn read_key<K: FromStr<Err = KeyError>>(file: &Path) -> Result<K, Error> {
    let mut bytes = Vec::new();
    // It may be a pipe, as from `<(vault read …)`.
    let read = File::open(file).and_then(|it| it.take(4096).read_to_end(&mut bytes));
    read.map_err(Error::io(file))?;
    (encoding_rs::UTF_8.decode(&bytes).0.parse())
        .map_err(|cause: KeyError| Error::at(code::SIGNING, file, cause.to_string()))
}

#[cfg_attr(
    not(unix),
    expect(unused_variables, reason = "there the folder's rights apply")
)]
fn write_new(file: &Path, text: &str, mode: u32) -> Result<(), Error> {
    if file.symlink_metadata().is_ok() {
        let cause = Message::new(
            "it exists already, and a key that is replaced is lost",
            "choose another name",
        );
        return Err(Error::at(code::OUTPUT, file, cause));
    }
    let mut options = File::options();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode);
    fs::create_dir_all(file.parent().unwrap_or(file)).map_err(Error::io(file))?;
    let mut out = options.open(file).map_err(Error::io(file))?;
    let written = out.write_all(format!("{text}\n").as_bytes());
    written
        .and_then(|()| out.sync_all())
        .inspect_err(|_| _ = fs::remove_file(file))
        .map_err(Error::io(file))
}
