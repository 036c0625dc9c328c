//! Joins a compiled game and its pack into what a store accepts.

mod android;
mod archive;
mod commit;
mod copy;
mod desktop;
mod earlier;
mod fitness;
mod gzip;
mod icon;
mod ios;
mod job;
mod libraries;
mod licences;
mod linux;
mod listing;
mod loose;
mod macos;
mod notices;
mod opened;
mod options;
mod output;
mod plugins;
mod template;
mod textures;
mod web;
mod windows;
mod zipped;

use std::path::{Path, PathBuf};

use rpak_archive::Guard;

use crate::diagnostic::texts;
use crate::setup::Setup;
use crate::{Diagnostic, Error, Severity, code};
use job::{Job, Platform};
pub(crate) use listing::Listing;
pub use options::ExportOptions;

/// Makes the enum [`Target`] and the list of each one's record from one table.
macro_rules! targets {
    ($($name:ident => $platform:path, $about:literal;)*) => {
        /// A platform to export for.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
        #[non_exhaustive]
        pub enum Target {
            $(#[doc = $about] $name,)*
        }

        const TARGETS: &[(Target, &Platform)] = &[$((Target::$name, &$platform)),*];
    };
}

targets! {
    Linux => desktop::LINUX_PLATFORM, "A folder, from an ELF executable.";
    Windows => desktop::WINDOWS_PLATFORM, "A folder, from a PE executable.";
    Macos => macos::PLATFORM, "An `.app`, from a Mach-O executable or an `.app`.";
    Android => android::PLATFORM, "An app bundle, or an APK and a Gradle asset pack, from a template APK.";
    Ios => ios::PLATFORM, "An IPA, from an `.app` or an IPA.";
    Web => web::PLATFORM, "A folder to serve, from the output of `wasm-bindgen --target web`.";
}

/// What [`export`] wrote.
#[derive(Debug)]
#[non_exhaustive]
pub struct Exported {
    /// The files and folders that were written.
    pub outputs: Vec<PathBuf>,
    /// What the first of them holds, in the order of the paths.
    pub files: Vec<ExportedFile>,
    /// The files of an earlier export that it took out of the folder.
    pub removed: Vec<String>,
    /// The size of the pack in them.
    pub pack_bytes: u64,
    /// How many of the runtime's files were left out, because the pack has them or they are not meant to ship.
    pub loose_files: u64,
    /// The build's warnings, and the store limits that were passed.
    pub warnings: Vec<String>,
    /// The warnings as data.
    pub diagnostics: Vec<Diagnostic>,
}

/// One file in the folder or the archive that an export wrote.
#[derive(Debug, serde::Serialize)]
#[non_exhaustive]
pub struct ExportedFile {
    /// Its path there.
    pub path: String,
    /// Its size, before an archive compresses it.
    pub bytes: u64,
}

/// Writes the game `runtime`, with the pack of the project in `folder`, to `output`. No input is changed.
/// In place of a folder it writes an archive, if `output` ends in `.zip`, `.tar.gz` or `.tgz`.
pub fn export(
    target: Target,
    folder: &Path,
    runtime: &Path,
    output: &Path,
    options: &ExportOptions,
) -> Result<Exported, Error> {
    let setup = prepare(target, folder, output, options)?;
    run(target, setup, runtime, output, options, None, &[])
}

/// Reads the project, and checks what can be checked without the compiled game.
pub(crate) fn prepare(
    target: Target,
    folder: &Path,
    output: &Path,
    options: &ExportOptions,
) -> Result<Setup, Error> {
    let (build, platform) = (&options.build, TARGETS[target as usize].1);
    let profile = build.profile.as_deref().unwrap_or("client");
    let (passes, cache) = (build.importer.passes(), build.cache.as_deref());
    let setup = match options.pack {
        Some(_) => Setup::without_assets(folder, passes, Some(profile), cache)?,
        None => Setup::read(folder, passes, Some(profile), cache)?,
    };
    output::check_format(target, output)?;
    output::check_place(&setup, options, output)?;
    check_options(platform, options).map_err(|cause| Error::at(code::ARGUMENT, output, cause))?;
    if target == Target::Android && android::is_bundle(output) {
        android::require_aapt2(output)?;
    }
    Ok(setup)
}

/// With a `listing`, the game is also finished as its platform's players expect it.
pub(crate) fn run(
    target: Target,
    setup: Setup,
    runtime: &Path,
    output: &Path,
    options: &ExportOptions,
    listing: Option<&Listing>,
    library_folders: &[PathBuf],
) -> Result<Exported, Error> {
    let mut job = Job {
        target,
        platform: TARGETS[target as usize].1,
        setup,
        runtime,
        output,
        options,
        listing,
        library_folders,
        warnings: Vec::new(),
        files: Vec::new(),
        removed: Vec::new(),
        notices: Default::default(),
        pack_bytes: 0,
        loose_files: 0,
        guard: Guard::default(),
    };
    runtime.metadata().map_err(Error::io(runtime))?;
    job.check_output(output)?;
    job.protect_inputs();
    match (job.platform.export)(&mut job) {
        Ok(outputs) => Ok(Exported {
            files: match target {
                Target::Android | Target::Ios => zipped::files_in(output)?,
                _ => job.files,
            },
            outputs,
            removed: job.removed,
            pack_bytes: job.pack_bytes,
            loose_files: job.loose_files,
            warnings: texts(&job.warnings, Severity::Warning),
            diagnostics: job.warnings,
        }),
        Err(error) => Err(Error::of([error.diagnostics, job.warnings].concat())),
    }
}

fn check_options(platform: &Platform, options: &ExportOptions) -> Result<(), String> {
    if options.build.shard.is_some() {
        return Err("a shard makes no pack to export; run the shards with `build`".into());
    }
    let Some(flag) = options
        .target_flags()
        .find(|flag| !platform.flags.contains(flag))
    else {
        return Ok(());
    };
    let takers = TARGETS
        .iter()
        .filter(|(_, other)| other.flags.contains(&flag));
    let names = Vec::from_iter(takers.map(|(target, _)| format!("{target:?}").to_lowercase()));
    Err(format!(
        "{flag} is only for {}; leave it out",
        names.join(", ")
    ))
}
