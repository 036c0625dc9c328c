//! Joins a compiled game and its pack into what a store accepts.

use std::path::{Path, PathBuf};

use rpak_archive::{Guard, Message};
use rpak_pipeline::internal::{Setup, check_project, loose_folder, warnings_denied};
use rpak_pipeline::{Diagnostic, Error, code};

use crate::advice::{self, Code};
use crate::cargo::game::Compiled;
use crate::checks::plugin;
use crate::job::{Job, Platform};
use crate::listing::Listing;
use crate::output::{place, zipped};
use crate::targets::{TARGETS, android, ios};
use crate::{Download, ExportOptions, Target};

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
    /// The size of the pack in them, or 0 if they have none.
    pub pack_bytes: u64,
    /// What a player downloads, for the web.
    pub download: Option<Download>,
    /// The size of the assets, if they ship loose because the game has no plugin.
    pub loose_asset_bytes: Option<u64>,
    /// How many of the runtime's files were left out, because the pack has them or they are not meant to ship.
    pub loose_files: u64,
    /// The warnings of the checks and the build, and the store limits that were passed.
    pub warnings: Vec<Diagnostic>,
    /// From [`ship`](crate::ship), a line for each change that would save over a tenth of a web game's download,
    /// or let a desktop game run on more machines.
    pub advice: Vec<String>,
    /// The oldest glibc that a Linux game starts on, such as `2.28`, if it needs one.
    pub glibc: Option<String>,
    /// The itch.io project and channel that it was uploaded to.
    pub uploaded: Option<String>,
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

/// Checks the project in `folder`, and writes the game `runtime` with its pack to `output`. No input is changed.
/// A Bevy game with no plugin gets its assets loose, where Bevy looks for them.
/// In place of a folder it writes an archive, if `output` ends in `.zip`, `.tar.gz` or `.tgz`.
pub fn export(
    target: Target,
    folder: &Path,
    runtime: &Path,
    output: &Path,
    options: &ExportOptions,
) -> Result<Exported, Error> {
    let mut setup = prepare(target, folder, output, options)?;
    plugin::check_runtime(&mut setup, runtime, options)?;
    let warnings = check_assets(&setup, folder, options)?;
    let game = Runtime {
        path: runtime,
        games: &[runtime.to_owned().into()],
        code: None,
        must_install: false,
    };
    run(target, setup, game, output, options, None, warnings)
}

/// A compiled game.
pub(crate) struct Runtime<'a> {
    pub path: &'a Path,
    /// What `path` is or was made from, for each CPU.
    pub games: &'a [Compiled],
    pub code: Option<Code<'a>>,
    pub must_install: bool,
}

/// Gives the warnings, or fails on what would break for players. A pack that is given ships unchecked.
pub(crate) fn check_assets(
    setup: &Setup,
    folder: &Path,
    options: &ExportOptions,
) -> Result<Vec<Diagnostic>, Error> {
    if options.pack.is_some() {
        return Ok(Vec::new());
    }
    Error::if_any(check_project(setup, folder, &options.build)?.diagnostics)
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
    place::check_format(target, output)?;
    place::check_place(&setup, options, output)?;
    check_options(platform, options).map_err(|cause| Error::at(code::ARGUMENT, output, cause))?;
    if target == Target::Android && android::is_bundle(output) {
        let aapt2 = android::sdk::Tool::Aapt2.command();
        aapt2.map_err(|cause| Error::at(code::TOOLCHAIN, output, cause))?;
    }
    ios::Signer::of(options)?;
    #[cfg(feature = "run")]
    if let Some(test) = &options.test {
        crate::test::prepare(target, test)?;
    }
    Ok(setup)
}

/// With a `listing`, the game is also finished as its platform's players expect it.
/// `warnings` are those of the earlier steps.
pub(crate) fn run(
    target: Target,
    setup: Setup,
    game: Runtime,
    output: &Path,
    options: &ExportOptions,
    listing: Option<&Listing>,
    mut warnings: Vec<Diagnostic>,
) -> Result<Exported, Error> {
    if options.build.deny_warnings && warnings.iter().any(|it| it.code != code::CACHE) {
        warnings.push(warnings_denied(output));
        return Err(Error::of(warnings));
    }
    let runtime = game.path;
    let mut job = Job {
        target,
        platform: TARGETS[target as usize].1,
        loose_folder: setup.profile.is_loose.then(|| loose_folder(&setup)),
        setup,
        runtime,
        output,
        options,
        listing,
        games: game.games,
        must_install: game.must_install,
        glibc: None,
        warnings: Vec::new(),
        files: Vec::new(),
        removed: Vec::new(),
        notices: Default::default(),
        unpacked: Default::default(),
        pack_bytes: 0,
        download: None,
        loose_asset_bytes: None,
        loose_files: 0,
        oggs: Default::default(),
        guard: Guard::default(),
    };
    runtime.metadata().map_err(Error::io(runtime))?;
    job.check_output(output)?;
    job.protect_inputs();
    let outputs = match (job.platform.export)(&mut job) {
        Ok(outputs) => outputs,
        Err(error) => return Err(Error::of([error.diagnostics, job.warnings].concat())),
    };
    let advice = if job.gives_advice() {
        advice::for_web(&job, game.code.as_ref())
    } else {
        Vec::new()
    };
    // The build finds again much of what the check found.
    warnings.retain(|it| !job.warnings.contains(it));
    warnings.extend(job.warnings);
    Ok(Exported {
        files: match target {
            Target::Android | Target::Ios => zipped::files_in(output)?,
            _ => job.files,
        },
        outputs,
        removed: job.removed,
        pack_bytes: job.pack_bytes,
        download: job.download,
        loose_asset_bytes: job.loose_asset_bytes,
        loose_files: job.loose_files,
        warnings,
        advice,
        glibc: job.glibc,
        uploaded: None,
    })
}

fn check_options(platform: &Platform, options: &ExportOptions) -> Result<(), Message> {
    if options.build.shard.is_some() {
        return Err(Message::new(
            "a shard makes no pack to export",
            "run the shards with `build`",
        ));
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
    Err(Message::new(
        format!("{flag} is only for {}", names.join(", ")),
        "leave it out",
    ))
}
