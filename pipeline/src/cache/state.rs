//! `.rpak/`: its lock, and the converted files that a running game reads from it.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rpak_archive::{AssetPath, AtomicFile, Message};
use rpak_importer::Blob;
use rpak_registry::Index;
use rpak_vfs::Project;

use super::hashes::Hashes;
use crate::files::write_whole;
use crate::{Diagnostic, Error, code};

/// For an authored glTF that import changed. The VFS reads this folder before the asset root.
const EDITED: &str = ".edited/";

/// Sole use of a project's `.rpak/`, until it is dropped.
pub(crate) struct State {
    imported: PathBuf,
    pub hashes: Hashes,
    /// Why other builds do not wait for this one.
    pub warning: Option<Diagnostic>,
    _lock: File,
}

impl State {
    /// Waits for any other build of the project to finish.
    pub fn lock(project: &Project, trust_hashes: bool) -> Result<Self, Error> {
        let folder = project.state_dir();
        let open = || {
            fs::create_dir_all(&folder)?;
            let mut options = File::options();
            // Windows locks no file that is open only for appending.
            options.write(true).truncate(false).create(true);
            options.open(folder.join("lock"))
        };
        let lock = open().map_err(|cause| {
            let fix = "a build keeps its cache here, so it must be writable";
            Error::at(code::IO, &folder, Message::new(cause, fix))
        })?;
        // Some network file systems have no locks. Every write below is whole even then.
        let warning = rpak_archive::lock(&lock, project.dir()).err().map(|cause| {
            let text = Message::new(
                format!("it cannot be locked ({cause})"),
                "run one build at a time here",
            );
            Diagnostic::warning(code::CACHE, text).in_file(&folder)
        });
        let ignore = folder.join(".gitignore");
        if !ignore.exists() {
            write_whole(&ignore, b"*\n")?;
        }
        Ok(Self {
            imported: project.imported_dir(),
            hashes: Hashes::open(&folder, trust_hashes)?,
            warning,
            _lock: lock,
        })
    }

    /// Puts an output of `model` where a running game reads it, unless it is there. Says whether it wrote.
    pub fn publish(&self, model: &AssetPath, blob: &Blob) -> Result<bool, Error> {
        let file = self.imported.join(place(model, blob));
        let stale = !self.hashes.of(&file).is_ok_and(|hash| hash == blob.hash);
        if stale {
            copy(&blob.file, &file)?;
        }
        Ok(stale)
    }

    /// Removes the files whose [`place`] is not in `wanted`, and gives their shipped paths.
    pub fn sweep(&self, wanted: &HashSet<String>) -> Result<Vec<AssetPath>, Error> {
        let present = Index::scan(&self.imported, |_| false);
        let mut removed = Vec::new();
        for found in &present.files {
            let path = found.path.as_str();
            if wanted.contains(path) {
                continue;
            }
            let file = present.location(found);
            fs::remove_file(&file).map_err(Error::io(&file))?;
            let folders = file.ancestors().skip(1);
            let mut folders = folders.take_while(|folder| *folder != self.imported);
            _ = folders.try_for_each(fs::remove_dir);
            let shipped = path.strip_prefix(EDITED).unwrap_or(path);
            removed.push(AssetPath::new(shipped).map_err(Error::internal)?);
        }
        Ok(removed)
    }
}

/// Where an output of `model` goes under `.rpak/imported/`.
pub(crate) fn place(model: &AssetPath, blob: &Blob) -> String {
    let folder = if blob.path == *model { EDITED } else { "" };
    format!("{folder}{}", blob.path)
}

fn copy(from: &Path, to: &Path) -> Result<(), Error> {
    let out = AtomicFile::create(to)?;
    let mut source = File::open(from).map_err(Error::io(from))?;
    io::copy(&mut source, &mut out.file()).map_err(Error::io(to))?;
    Ok(out.commit()?)
}
