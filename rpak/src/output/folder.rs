//! A folder of outputs that appears only once all of them are written.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::file::claim;
use super::guard::is_same_file;
use crate::parts::temporary_name;
use crate::{Error, Guard, Message};

/// A temporary folder whose contents go to their place on [`AtomicFolder::commit`]. Dropped before
/// that, it is removed. It is locked as an [`AtomicFile`](crate::AtomicFile) is.
#[derive(Debug)]
pub struct AtomicFolder {
    folder: PathBuf,
    target: PathBuf,
    lock: PathBuf,
    _held: File,
}

impl AtomicFolder {
    /// Starts writing the folder `target`, which may exist.
    pub fn create(target: impl AsRef<Path>) -> Result<Self, Error> {
        let target = target.as_ref();
        if target.exists() && !target.is_dir() {
            let cause = Message::new("this is a file", "give a folder as the output");
            return Err(Error::refused(target.display(), cause));
        }
        Self::stage(target).map_err(Error::io(target))
    }

    fn stage(target: &Path) -> io::Result<Self> {
        // Inside an existing folder, since that may be a mount point or the only writable place.
        let beside = if target.exists() {
            target.join("new")
        } else {
            target.to_owned()
        };
        let lock = temporary_name(&beside);
        fs::create_dir_all(lock.parent().unwrap_or(Path::new("")))?;
        let stage = Self {
            folder: lock.with_extension("files.rpak-tmp"),
            target: target.to_owned(),
            _held: claim(&lock, target)?,
            lock,
        };
        // Left by a run that was killed.
        _ = fs::remove_dir_all(&stage.folder);
        fs::create_dir(&stage.folder)?;
        Ok(stage)
    }

    /// The folder to write in.
    pub fn path(&self) -> &Path {
        &self.folder
    }

    /// Gives the folder its name. In one that exists, each file that was written replaces its namesake,
    /// and all others stay. Nothing is written through a link.
    pub fn commit(self) -> Result<(), Error> {
        self.commit_guarded(&Guard::default())
    }

    /// As [`AtomicFolder::commit`]. Nothing moves unless `guard` allows every file.
    pub fn commit_guarded(self, guard: &Guard) -> Result<(), Error> {
        if !self.target.exists() {
            return fs::rename(&self.folder, &self.target).map_err(Error::io(&self.target));
        }
        for path in self.moves(guard)? {
            let place = self.target.join(&path);
            fs::rename(self.folder.join(&path), &place).map_err(Error::io(&place))?;
        }
        Ok(())
    }

    /// The files and the new folders to move in, or what would stop that halfway or lead it outside.
    fn moves(&self, guard: &Guard) -> Result<Vec<PathBuf>, Error> {
        let (mut moves, mut folders) = (Vec::new(), vec![PathBuf::new()]);
        while let Some(folder) = folders.pop() {
            let (from, to) = (self.folder.join(&folder), self.target.join(&folder));
            let is_replaced = |owner: &Path| {
                let name = owner.file_name().unwrap_or_default();
                from.join(name).exists() && is_same_file(owner, &to.join(name))
            };
            for item in from.read_dir().map_err(Error::io(&to))? {
                let item = item.map_err(Error::io(&to))?;
                let new = item.file_type().map_err(Error::io(&to))?;
                let (path, place) = (folder.join(item.file_name()), to.join(item.file_name()));
                match place.symlink_metadata() {
                    Ok(old) if old.is_dir() && new.is_dir() => folders.push(path),
                    Ok(_) if new.is_dir() => {
                        return Err(in_the_way(&place, "a file or link", "a folder"));
                    }
                    Ok(old) if old.is_dir() => {
                        return Err(in_the_way(&place, "a folder", "a file"));
                    }
                    // Only the link is replaced, and not the folder that it leads to.
                    Ok(_) if place.is_dir() => moves.push(path),
                    Ok(_) => {
                        guard.check_among(&place, is_replaced)?;
                        moves.push(path);
                    }
                    Err(_) => moves.push(path),
                }
            }
        }
        moves.sort();
        Ok(moves)
    }
}

fn in_the_way(place: &Path, old: &str, new: &str) -> Error {
    let cause = Message::new(
        format!("{old} stands where {new} goes"),
        "move it away, or choose another output",
    );
    Error::refused(place.display(), cause)
}

impl Drop for AtomicFolder {
    fn drop(&mut self) {
        _ = fs::remove_dir_all(&self.folder);
        _ = fs::remove_file(&self.lock);
    }
}
