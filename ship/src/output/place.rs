//! Where an export may write.

use std::path::{Path, PathBuf};

use rpak_archive::{AssetPath, AtomicFolder, Guard, Message};
use rpak_pipeline::internal::Setup;
use rpak_pipeline::{Error, code};
use rpak_registry::Index;

use crate::Target;
use crate::job::Job;
use crate::options::ExportOptions;
use crate::output::archive::Archive;
use crate::output::earlier;
use crate::paths::{file_name, resolved};

fn over_input(output: &Path) -> Error {
    let cause = "the output would replace, hold or change an input";
    misplaced(output, cause, "choose another place")
}

pub(crate) fn misplaced(output: &Path, cause: &str, fix: &str) -> Error {
    Error::at(code::OUTPUT, output, Message::new(cause, fix))
}

/// The ends of names that promise a file of some format.
#[rustfmt::skip]
const FORMATS: [&str; 42] = [
    "7z", "aab", "apk", "apks", "app", "appimage", "appx", "bz2", "deb", "dmg", "exe", "flatpak", "gz", "htm", "html", "ipa",
    "iso", "jar", "lz4", "msi", "msix", "pkg", "rar", "rpak", "rpm", "snap", "tar", "tbz2", "tgz", "txz", "tzst", "wasm",
    "lz", "lzma", "nupkg", "run", "sh", "squashfs", "xapk", "xz", "zip", "zst",
];

/// Refuses a name that promises a format which is not written for `target`.
pub(crate) fn check_format(target: Target, output: &Path) -> Result<(), Error> {
    let name = file_name(output).to_lowercase();
    let extension = name.rsplit_once('.').map_or("", |it| it.1);
    let is_archive = Archive::named(output).is_some();
    let (is_written, fix) = match target {
        Target::Android => (
            ["apk", "aab", "zip"].contains(&extension),
            "an .apk or an .aab",
        ),
        Target::Ios => (["ipa", "zip"].contains(&extension), "an .ipa"),
        Target::Macos => (
            is_archive || extension == "app",
            "an .app, a .zip, a .tar.gz or a folder",
        ),
        _ => (is_archive, "a .zip, a .tar.gz or a folder"),
    };
    if FORMATS.contains(&extension) && !is_written {
        let cause = format!("rpak writes no .{extension} for this platform");
        return Err(misplaced(output, &cause, &format!("name {fix}")));
    }
    Ok(())
}

/// With a pack given, the working directory is no project unless it says so.
fn has_project(setup: &Setup, options: &ExportOptions) -> bool {
    options.pack.is_none()
        || setup.project.manifest().is_some()
        || setup.project.asset_root() != setup.project.dir()
}

/// Refuses an output that the next build would pack, or that is or holds the project or its pack.
pub(crate) fn check_place(
    setup: &Setup,
    options: &ExportOptions,
    output: &Path,
) -> Result<(), Error> {
    let place = resolved(output);
    if place.starts_with(resolved(&setup.project.state_dir())) {
        let cause = "the output is inside .rpak/, which holds rpak's own working files";
        return Err(misplaced(output, cause, "choose a place outside"));
    }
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
            let cause = "the output is inside the asset root, so the next build would pack it";
            return Err(misplaced(output, cause, "choose a place outside"));
        }
        inputs.extend([root, resolved(&setup.project.dir().join("project.toml"))]);
    }
    if inputs.iter().any(|input| input.starts_with(&place)) {
        return Err(over_input(output));
    }
    Ok(())
}

impl Job<'_> {
    pub(crate) fn has_project(&self) -> bool {
        has_project(&self.setup, self.options)
    }

    /// A folder in the project's `.rpak/`, if it has that.
    pub(crate) fn state_folder(&self, name: &str) -> Option<PathBuf> {
        let state = self.setup.project.state_dir();
        (self.has_project() && state.exists()).then(|| state.join(name))
    }

    /// As [`check_place`], and refuses an output that is, holds or lies in the runtime.
    pub(crate) fn check_output(&self, output: &Path) -> Result<(), Error> {
        check_place(&self.setup, self.options, output)?;
        let place = resolved(output);
        let games = self.games.iter().map(|it| it.executable.as_path());
        let mut runtimes = games.chain([self.runtime]).map(resolved);
        if runtimes.any(|it| place.starts_with(&it) || it.starts_with(&place)) {
            return Err(over_input(output));
        }
        Ok(())
    }

    /// For an output that is one file: a zip, of which APKs and IPAs are kinds, or a .tar.gz.
    pub(crate) fn check_file_output(&self) -> Result<(), Error> {
        self.guard.check(self.output)?;
        earlier::require_own_archive(self.output)
    }

    /// Where the files of `folder`, or of the archive that is the output, are written before the commit.
    pub(crate) fn stage(&self, folder: &Path) -> Result<AtomicFolder, Error> {
        if Archive::named(self.output).is_none() {
            return Ok(AtomicFolder::create(folder)?);
        }
        self.check_file_output()?;
        Ok(AtomicFolder::create(
            self.output.with_added_extension("files.rpak-tmp"),
        )?)
    }

    /// Tells the guard of every input, since a link can make any of them a file of the output.
    pub(crate) fn protect_inputs(&mut self) {
        let mut guard = Guard::new(&self.opener().secrets);
        if let Some(pack) = &self.options.pack {
            guard.protect_pack(pack);
        }
        guard.protect(self.runtime);
        for game in self.games {
            guard.protect(&game.executable);
        }
        let mut trees = vec![Index::scan(self.runtime, |_| false)];
        if self.has_project() && self.output.exists() {
            let project = &self.setup.project;
            guard.protect(project.dir().join("project.toml"));
            let ship = &self.setup.config.ship;
            for path in [&ship.icon, &ship.page].into_iter().flatten() {
                guard.protect(project.dir().join(path));
            }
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
}
