//! The hidden folder where parts wait while a split pack is replaced.
//!
//! Several files cannot be renamed in one step. So new parts, and old ones that are to go, first move to
//! a subfolder named by the root hash of the main file that they belong to, where readers look too.
//! Renaming the main file then switches the whole pack, and the parts follow.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::file::claim;
use super::owners::root_hash;
use crate::ContentHash;
use crate::parts::{part_file, waiting_folder, waiting_parts};

/// Sole use of the folder. When it is dropped, the parts of whichever main file is there take their
/// places, and the rest is removed.
pub(super) struct Waiting {
    main: PathBuf,
    _lock: File,
}

impl Waiting {
    /// Whether another writer is at work, or was killed.
    pub fn exists(main: &Path) -> bool {
        lock_file(main).exists() || waiting_folder(main).exists()
    }

    /// Waits for any other writer, and settles what a killed one left.
    pub fn claim(main: &Path) -> io::Result<Self> {
        let waiting = Self {
            _lock: claim(&lock_file(main), main)?,
            main: main.into(),
        };
        waiting.settle().map(|()| waiting)
    }

    /// A subfolder that no reader looks in.
    pub fn scratch(&self, name: &str) -> io::Result<PathBuf> {
        let folder = waiting_folder(&self.main).join(name);
        fs::create_dir_all(&folder).map(|()| folder)
    }

    /// Moves `file` to where the main file with this root hash finds its part `name`.
    pub fn add(&self, file: &Path, name: &str, root_hash: ContentHash) -> io::Result<()> {
        let folder = waiting_parts(&self.main, root_hash);
        fs::create_dir_all(&folder)?;
        fs::rename(file, folder.join(format!("{name}.rpak")))
    }

    pub fn settle(&self) -> io::Result<()> {
        let folder = waiting_folder(&self.main);
        if !folder.exists() {
            return Ok(());
        }
        let current = root_hash(&self.main).map(|hash| waiting_parts(&self.main, hash));
        if let Some(current) = current.filter(|folder| folder.exists()) {
            for item in current.read_dir()?.collect::<Result<Vec<_>, _>>()? {
                let file = item.path();
                let name = file.file_stem().unwrap_or_default().to_string_lossy();
                fs::rename(&file, part_file(&self.main, &name))?;
            }
        }
        fs::remove_dir_all(folder)
    }
}

impl Drop for Waiting {
    fn drop(&mut self) {
        // If this fails, the pack still opens, and the next writer tries again.
        _ = self.settle();
        _ = fs::remove_file(lock_file(&self.main));
    }
}

fn lock_file(main: &Path) -> PathBuf {
    waiting_folder(main).with_extension("lock.rpak-tmp")
}
