//! Writes a pack's files to a folder: all of them, or none.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path};

use rayon::prelude::*;

use crate::{AssetPath, AtomicFolder, Entry, Error, Guard, Pack};

/// What [`Pack::extract`] wrote.
#[derive(Debug)]
#[non_exhaustive]
pub struct Extracted {
    /// How many files.
    pub files: u64,
    /// Their size.
    pub bytes: u64,
}

impl Pack {
    /// Writes every file below `folder`, on the current rayon pool. Files of the same names there are
    /// replaced, unless they are the pack's own, and others stay. Nothing appears until all is read and
    /// verified, and nothing is written through a link. `progress` hears the size of each file when it is done.
    pub fn extract(
        &self,
        folder: &Path,
        progress: impl Fn(u64) + Sync,
    ) -> Result<Extracted, Error> {
        self.extract_changed(folder, progress, |_| Ok(None))
    }

    /// As [`extract`](Self::extract), and writes what `change` gives for a file in place of its content.
    pub fn extract_changed<E: From<Error> + Send>(
        &self,
        folder: &Path,
        progress: impl Fn(u64) + Sync,
        change: impl Fn(&Entry) -> Result<Option<Vec<u8>>, E> + Sync,
    ) -> Result<Extracted, E> {
        let entries = self.entries().collect::<Result<Vec<_>, _>>()?;
        let folders = self.folders(&entries)?;
        let stage = AtomicFolder::create(folder)?;
        for path in &folders {
            fs::create_dir(stage.path().join(path.as_str())).map_err(failed(folder, path))?;
        }
        let sizes = entries.par_iter().with_max_len(64).map(|entry| {
            let failed = failed(folder, entry.path());
            let mut file =
                File::create_new(stage.path().join(entry.path().as_str())).map_err(&failed)?;
            let (written, size) = match change(entry)? {
                Some(bytes) => (file.write_all(&bytes), bytes.len() as u64),
                None => (entry.copy_to(file)?, entry.size()),
            };
            written.map_err(&failed)?;
            progress(entry.size());
            Ok(size)
        });
        let bytes = sizes.sum::<Result<u64, E>>()?;

        let mut guard = Guard::with_ciphers(self.cipher());
        for file in self.files() {
            guard.protect(file);
        }
        stage.commit_guarded(&guard)?;
        Ok(Extracted {
            files: entries.len() as u64,
            bytes,
        })
    }

    /// Every folder to make, parents first.
    fn folders(&self, entries: &[Entry]) -> Result<BTreeSet<AssetPath>, Error> {
        let (mut folders, empty) = (BTreeSet::new(), self.empty_folders()?);
        for path in entries.iter().map(Entry::path).chain(&empty) {
            // On Windows `a/C:b` would name another drive and `a:b` a stream of `a`.
            let plain = |part| {
                matches!(
                    Path::new(part).components().next(),
                    Some(Component::Normal(_))
                )
            };
            if !path.as_str().split('/').all(plain) || cfg!(windows) && path.as_str().contains(':')
            {
                return Err(Error::refused(
                    self.name(),
                    format!("{path:?} cannot be a file's name on this system"),
                ));
            }
            let mut parent = path.parent();
            while let Some(folder) =
                parent.filter(|folder| !folder.is_root() && folders.insert(folder.clone()))
            {
                parent = folder.parent();
            }
        }
        folders.extend(empty);
        Ok(folders)
    }
}

fn failed(folder: &Path, path: &AssetPath) -> impl Fn(io::Error) -> Error {
    move |cause| Error::io(&folder.join(path.as_str()))(cause)
}
