//! Puts an export's files in their place.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use rpak_archive::{AtomicFolder, ContentHash, Message};
use rpak_pipeline::internal::private;
use rpak_pipeline::{Diagnostic, Error, code};

use crate::ExportedFile;
use crate::job::Job;
use crate::output::archive::Archive;
use crate::output::earlier::Earlier;
use crate::paths::{files_below, resolved, with_slashes};

impl Job<'_> {
    /// Moves the files of `out` into `folder`, and removes there what an earlier export wrote and this one
    /// does not. Any other file there that the game would load gets a warning. If `folder` is the output
    /// and an archive, the files go into that.
    pub(crate) fn commit(
        &mut self,
        out: AtomicFolder,
        folder: &Path,
        is_loaded: Option<&dyn Fn(&Path) -> bool>,
    ) -> Result<(), Error> {
        let new = files_below(out.path());
        self.list_and_check(out.path(), &new)?;
        #[cfg(feature = "run")]
        if let Some(options) = &self.options.test {
            let tested = crate::test::test_as(out.path(), self.output, options)?;
            for warning in Error::if_any(self.setup.unless_allowed(tested.diagnostics))? {
                self.warn(warning.code, warning.cause_and_fix())?;
            }
        }
        if let Some(archive) = Archive::named(self.output).filter(|_| folder == self.output) {
            self.check_file_output()?;
            return archive.write(out.path(), self.output);
        }
        let mut earlier = Earlier::in_folder(folder, self.record_of(folder), self.target, &new);
        for path in new.iter().filter(|it| folder.join(it).is_file()) {
            // The guard has the better words for an input.
            if !self.guard.is_input(&folder.join(path)) {
                let staged = out.path().join(path);
                earlier.require_own(path, &staged, self.notices.contains(&staged))?;
            }
        }
        let mut stale = earlier.unchanged_except(&new);
        stale.retain(|path| !self.guard.is_input(&folder.join(path)));

        for path in files_below(folder).difference(&new) {
            let is_ours = stale.contains(path) || path.to_string_lossy().contains(".rpak-tmp");
            if !is_ours && (earlier.may_have_written(path) || is_loaded.is_some_and(|it| it(path)))
            {
                let path = path.display();
                let text = Message::new(
                    format!("{path} is there already and is no part of this export"),
                    "remove it before you ship",
                );
                self.warn(code::LEFTOVER_FILE, text)?;
            }
        }
        earlier.add(out.path(), &new)?;
        out.commit_guarded(&self.guard)?;

        let lower_case = |path: &Path| path.to_string_lossy().to_lowercase();
        let written = BTreeMap::from_iter(new.iter().map(|it| (lower_case(it), it)));
        for path in stale {
            let file = folder.join(&path);
            // Where letter case does not count, an old name may lead to the file that was just written.
            let namesake = written.get(&lower_case(&path));
            if namesake.is_some_and(|it| resolved(&folder.join(it)) == resolved(&file)) {
                continue;
            }
            fs::remove_file(&file).map_err(Error::io(&file))?;
            self.done.removed.push(with_slashes(&path));
            let above = path.ancestors().skip(1);
            // It stops at the first that is not empty.
            _ = above.map(|it| folder.join(it)).try_for_each(fs::remove_dir);
        }
        earlier.settle()
    }

    /// Notes the files `paths` of `staged` as written, and fails if any is private.
    fn list_and_check(&mut self, staged: &Path, paths: &BTreeSet<PathBuf>) -> Result<(), Error> {
        let first = self.done.files.len();
        for path in paths {
            let found = staged
                .join(path)
                .symlink_metadata()
                .map_err(Error::io(self.output))?;
            self.done.files.push(ExportedFile {
                path: with_slashes(path),
                bytes: found.len(),
            });
        }
        let names = self.done.files[first..].iter().map(|it| it.path.as_str());
        // The build has judged the assets, under the names by which a project allows them.
        let names = names.filter(|it| !self.unpacked.contains(&staged.join(it)));
        self.require_none_private(names, |name| {
            let file = Some(staged.join(name)).filter(|it| it.is_file());
            private::holds(name.parse().ok().as_ref()?, || fs::File::open(file?).ok())
        })
    }

    /// Fails with each of the files `names` that `holds` something private, unless the project allows that.
    pub(crate) fn require_none_private<'n>(
        &self,
        names: impl IntoIterator<Item = &'n str>,
        mut holds: impl FnMut(&str) -> Option<&'static str>,
    ) -> Result<(), Error> {
        let errors = names.into_iter().filter_map(|name| {
            Some(Diagnostic::error(code::PRIVATE_FILE, private::refusal(holds(name)?)).about(name))
        });
        Error::if_any(errors.filter(|it| !self.setup.allows(it)).collect()).map(drop)
    }

    /// The list of what exports wrote in `folder`. It is kept in the project, so that it does not ship.
    fn record_of(&self, folder: &Path) -> Option<PathBuf> {
        let name = ContentHash::of(resolved(folder).as_os_str().as_encoded_bytes()).to_string();
        Some(self.state_folder("exports")?.join(&name[..32]))
    }
}
