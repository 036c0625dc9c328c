//! Where an export may write, and what it may take away there.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rpak_archive::{AssetPath, AtomicFolder, ContentHash, Guard};
use rpak_registry::Index;
use serde::{Deserialize, Serialize};

use super::archive::Archive;
use super::copy::resolved;
use super::job::Job;
use super::options::ExportOptions;
use crate::files::{read_checked, write_checked};
use crate::setup::Setup;
use crate::{Error, code};

const OVER_INPUT: &str = "the output would replace, hold or change an input; choose another place";

/// A file as an export wrote it. Once it is changed, it is the user's.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Written {
    path: PathBuf,
    size: u64,
    modified: Option<SystemTime>,
}

impl Written {
    fn at(folder: &Path, path: &Path) -> Option<Self> {
        let found = folder.join(path).symlink_metadata().ok()?;
        Some(Self {
            path: path.into(),
            size: found.len(),
            modified: found.modified().ok(),
        })
    }
}

/// With a pack given, the working directory is no project unless it says so.
fn has_project(setup: &Setup, options: &ExportOptions) -> bool {
    options.pack.is_none()
        || setup.project.manifest().is_some()
        || setup.project.asset_root() != setup.project.dir()
}

/// Refuses an output that the next build would pack, or that is or holds the project or its pack.
pub(super) fn check_place(
    setup: &Setup,
    options: &ExportOptions,
    output: &Path,
) -> Result<(), Error> {
    let place = resolved(output);
    let root = resolved(setup.project.asset_root());
    let skipped = |below: &Path| {
        let path = below.to_str().and_then(|it| it.parse().ok());
        std::iter::successors(path, AssetPath::parent).any(|path| {
            !path.is_root() && (setup.project.skips(&path) || setup.config.exclude.matches(&path))
        })
    };
    let mut inputs = Vec::from_iter(options.pack.as_deref().map(resolved));
    if has_project(setup, options) {
        if place.strip_prefix(&root).is_ok_and(|below| !skipped(below)) {
            let cause = "the output is inside the asset root, so the next build would pack it; choose a place outside";
            return Err(Error::at(code::OUTPUT, output, cause));
        }
        inputs.extend([root, resolved(&setup.project.dir().join("project.toml"))]);
    }
    if inputs.iter().any(|input| input.starts_with(&place)) {
        return Err(Error::at(code::OUTPUT, output, OVER_INPUT));
    }
    Ok(())
}

impl Job<'_> {
    pub(super) fn has_project(&self) -> bool {
        has_project(&self.setup, self.options)
    }

    /// As [`check_place`], and refuses an output that is, holds or lies in the runtime.
    pub(super) fn check_output(&self, output: &Path) -> Result<(), Error> {
        check_place(&self.setup, self.options, output)?;
        let (place, runtime) = (resolved(output), resolved(self.runtime));
        if place.starts_with(&runtime) || runtime.starts_with(&place) {
            return Err(Error::at(code::OUTPUT, output, OVER_INPUT));
        }
        Ok(())
    }

    /// Where the files of `folder`, or of the archive that is the output, are written before the commit.
    pub(super) fn stage(&self, folder: &Path) -> Result<AtomicFolder, Error> {
        if Archive::named(self.output).is_none() {
            return Ok(AtomicFolder::create(folder)?);
        }
        self.guard.check(self.output)?;
        Ok(AtomicFolder::create(
            self.output.with_added_extension("files.rpak-tmp"),
        )?)
    }

    /// Tells the guard of every input, since a link can make any of them a file of the output.
    pub(super) fn protect_inputs(&mut self) {
        let mut guard = Guard::new(&self.opener().secrets);
        if let Some(pack) = &self.options.pack {
            guard.protect_pack(pack);
        }
        guard.protect(self.runtime);
        let mut trees = vec![Index::scan(self.runtime, |_| false)];
        if self.has_project() && self.output.exists() {
            let project = &self.setup.project;
            guard.protect(project.dir().join("project.toml"));
            trees.push(Index::scan(project.asset_root(), |path| {
                self.setup.leaves_out(path)
            }));
        }
        for tree in trees {
            for file in &tree.files {
                guard.protect(tree.location(file));
            }
        }
        self.guard = guard;
    }

    /// Moves the files of `out` into `folder`, and removes from its subfolders what an earlier export
    /// wrote and this one does not. Any other file in the subfolder `loaded` would become a part of
    /// the game, and gets a warning. If `folder` is the output and an archive, the files go into that.
    pub(super) fn commit(
        &mut self,
        out: AtomicFolder,
        folder: &Path,
        loaded: Option<&str>,
    ) -> Result<(), Error> {
        if let Some(archive) = Archive::named(self.output).filter(|_| folder == self.output) {
            self.guard.check(self.output)?;
            return archive.write(out.path(), self.output);
        }
        let new = files_below(out.path(), Path::new(""));
        let record = self.record_of(folder);
        let earlier = (record.as_deref().and_then(read_checked))
            .and_then(|bytes| serde_json::from_slice::<Vec<Written>>(&bytes).ok());
        let mut written = earlier.unwrap_or_default();
        written.retain(|file| Written::at(folder, &file.path).as_ref() == Some(file));
        let stale: BTreeSet<PathBuf> = (written.iter().map(|file| file.path.clone()))
            .filter(|path| !new.contains(path) && !self.guard.is_input(&folder.join(path)))
            .collect();

        for path in loaded
            .iter()
            .flat_map(|name| files_below(folder, name.as_ref()))
        {
            if !new.contains(&path) && !stale.contains(&path) {
                self.warn_of_leftover(&path)?;
            }
        }
        // Before the move and with the earlier files, so that a run that is killed forgets none.
        let in_subfolders = new.iter().filter(|path| path.components().count() > 1);
        let with_text_names = in_subfolders.filter(|path| path.to_str().is_some());
        written.extend(with_text_names.filter_map(|path| Written::at(out.path(), path)));
        if let Some(record) = record.filter(|_| !written.is_empty()) {
            write_checked(
                &record,
                &serde_json::to_vec(&written).map_err(Error::internal)?,
            )?;
        }
        out.commit_guarded(&self.guard)?;

        for path in stale {
            let file = folder.join(&path);
            fs::remove_file(&file).map_err(Error::io(&file))?;
            let above = path.ancestors().skip(1);
            // It stops at the first that is not empty.
            _ = above.map(|it| folder.join(it)).try_for_each(fs::remove_dir);
        }
        Ok(())
    }

    pub(super) fn warn_of_leftover(&mut self, path: &Path) -> Result<(), Error> {
        let path = path.display();
        self.warn(
            code::LEFTOVER_FILE,
            format_args!(
                "{path} is there already and is no part of this export; remove it before you ship"
            ),
        )
    }

    /// The list of what exports wrote in `folder`. It is kept in the project, so that it does not ship.
    fn record_of(&self, folder: &Path) -> Option<PathBuf> {
        let name = ContentHash::of(resolved(folder).as_os_str().as_encoded_bytes()).to_string();
        let state = self.setup.project.state_dir();
        (self.has_project() && state.exists()).then(|| state.join("exports").join(&name[..32]))
    }
}

/// The files and links in the subfolder `start` of `root`, as paths from `root`. No link is followed.
fn files_below(root: &Path, start: &Path) -> BTreeSet<PathBuf> {
    let items = walkdir::WalkDir::new(root.join(start))
        .into_iter()
        .flatten();
    let files = items.filter(|item| !item.file_type().is_dir());
    files
        .filter_map(|item| Some(item.path().strip_prefix(root).ok()?.to_owned()))
        .collect()
}
