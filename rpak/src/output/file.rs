//! A file that is whole or absent.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use same_file::Handle;

use crate::parts::temporary_name;
use crate::{Error, Message};

/// A file that is written as `.NAME.rpak-tmp` and takes its name on [`AtomicFile::commit`]. Dropped
/// before that, it is removed and an older file of that name stays.
///
/// The temporary file is locked. A second writer of the same output waits for the first, and one that
/// comes after a killed writer removes what that left.
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    temporary: PathBuf,
    target: PathBuf,
    committed: bool,
}

impl AtomicFile {
    /// Starts writing `target`, and makes its folder if that is missing.
    pub fn create(target: impl AsRef<Path>) -> Result<Self, Error> {
        let given = target.as_ref();
        // Through a link, the file that it points to is the one replaced.
        let target = if given.is_symlink() {
            given.canonicalize().map_err(Error::io(given))?
        } else {
            given.to_owned()
        };
        check_replaceable(given)?;
        let temporary = temporary_name(&target);
        let folder = target.parent().unwrap_or(Path::new(""));
        let file = fs::create_dir_all(folder)
            .and_then(|()| claim(&temporary, given))
            .map_err(Error::io(given))?;
        Ok(Self {
            file,
            temporary,
            target,
            committed: false,
        })
    }

    /// The file to write to.
    pub fn file(&self) -> &File {
        &self.file
    }

    /// Gives the file its name, replacing an older one in one step.
    pub fn commit(mut self) -> Result<(), Error> {
        fs::rename(&self.temporary, &self.target).map_err(Error::io(&self.target))?;
        self.committed = true;
        Ok(())
    }
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        if !self.committed {
            _ = fs::remove_file(&self.temporary);
        }
    }
}

/// Refuses what no output may replace, whatever the command.
pub(super) fn check_replaceable(target: &Path) -> Result<(), Error> {
    let names_folder =
        target.to_string_lossy().ends_with(std::path::is_separator) || target.file_name().is_none();
    let cause = if names_folder || target.exists() && !target.is_file() {
        Message::new(
            "this is a folder or a device",
            "give a file's name as the output",
        )
    } else if File::open(target).is_ok_and(crate::is_private_key) {
        Message::new(
            "this is a private key, which would be lost",
            "choose another output",
        )
    } else {
        return Ok(());
    };
    Err(Error::refused(target.display(), cause))
}

/// Creates and locks `path` for the output `target`, after the writer that holds it has finished or died.
pub(super) fn claim(path: &Path, target: &Path) -> io::Result<File> {
    loop {
        let (opened, ours) = match File::create_new(path) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                if path.symlink_metadata().is_ok_and(|found| !found.is_file()) {
                    return Err(io::Error::other(Message::new(
                        format!("{} is in the way", path.display()),
                        "remove it",
                    )));
                }
                (File::open(path), false)
            }
            created => (created, true),
        };
        let file = match opened {
            Err(error) if !ours && error.kind() == ErrorKind::NotFound => continue,
            opened => opened?,
        };
        // Some network file systems have no locks; a lone writer is still safe there.
        _ = super::lock(&file, target);
        if Handle::from_path(path).ok() == Some(Handle::from_file(file.try_clone()?)?) {
            if ours {
                return Ok(file);
            }
            fs::remove_file(path)?;
        }
    }
}
