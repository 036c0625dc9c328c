//! Joins a compiled game and its pack into what a store accepts.

use std::path::Path;

use rpak_archive::Message;
use rpak_pipeline::internal::{Setup, check_project, warnings_denied};
use rpak_pipeline::{Diagnostic, Error, code};

use crate::advice::{self, Code};
use crate::checks::plugin;
use crate::job::Job;
use crate::output::{place, zipped};
use crate::targets::{android, ios};
use crate::{ExportOptions, Exported, Target};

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
    let mut setup = read_project(folder, options)?;
    place::check_format(target, output)?;
    check_request(target, &setup, output, options)?;
    if target == Target::Android && android::is_bundle(output) {
        let aapt2 = android::sdk::Tool::Aapt2.command();
        aapt2.map_err(|cause| Error::at(code::TOOLCHAIN, output, cause))?;
    }
    #[cfg(feature = "run")]
    if let Some(test) = &options.test {
        crate::test::prepare(target, test)?;
    }
    plugin::check_runtime(&mut setup, runtime, options)?;
    let warnings = check_assets(&setup, folder, options)?;
    let games = [runtime.to_owned().into()];
    let job = Job::new(target, setup, runtime, &games, output, options);
    run(job, None, warnings)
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

pub(crate) fn read_project(folder: &Path, options: &ExportOptions) -> Result<Setup, Error> {
    let build = &options.build;
    let profile = build.profile.as_deref().unwrap_or("client");
    let (passes, cache) = (build.importer.passes(), build.cache.as_deref());
    match options.pack {
        Some(_) => Setup::without_assets(folder, passes, Some(profile), cache),
        None => Setup::read(folder, passes, Some(profile), cache),
    }
}

/// Checks the output's place and the options, which needs no compiled game.
pub(crate) fn check_request(
    target: Target,
    setup: &Setup,
    output: &Path,
    options: &ExportOptions,
) -> Result<(), Error> {
    place::check_place(setup, options, output)?;
    check_options(target, options).map_err(|cause| Error::at(code::ARGUMENT, output, cause))?;
    ios::Signer::of(options).map(drop)
}

/// `warnings` are those of the earlier steps.
pub(crate) fn run(
    mut job: Job,
    game_code: Option<Code>,
    mut warnings: Vec<Diagnostic>,
) -> Result<Exported, Error> {
    if job.options.build.deny_warnings && warnings.iter().any(|it| it.code != code::CACHE) {
        warnings.push(warnings_denied(job.output));
        return Err(Error::of(warnings));
    }
    job.runtime.metadata().map_err(Error::io(job.runtime))?;
    job.check_output(job.output)?;
    job.protect_inputs();
    job.done.outputs = match (job.target.platform().export)(&mut job) {
        Ok(outputs) => outputs,
        Err(error) => return Err(Error::of([error.diagnostics, job.done.warnings].concat())),
    };
    if job.gives_advice() {
        job.done.advice = advice::for_web(&job, game_code.as_ref());
    }
    let mut done = job.done;
    if matches!(job.target, Target::Android | Target::Ios) {
        done.files = zipped::files_in(job.output)?;
    }
    // The build finds again much of what the check found.
    warnings.retain(|it| !done.warnings.contains(it));
    done.warnings.splice(..0, warnings);
    Ok(done)
}

fn check_options(target: Target, options: &ExportOptions) -> Result<(), Message> {
    if options.build.shard.is_some() {
        return Err(Message::new(
            "a shard makes no pack to export",
            "run the shards with `build`",
        ));
    }
    let flags = [
        ("--embed", options.embed),
        ("--whole-pack", options.whole_pack),
        ("--keystore", options.keystore.is_some()),
        ("--identity", options.identity.is_some()),
    ];
    for (flag, is_given) in flags {
        let takes_flag = |it: Target| it.platform().flags.contains(&flag);
        if is_given && !takes_flag(target) {
            let takers = Target::ALL.iter().filter(|it| takes_flag(**it));
            let names = Vec::from_iter(takers.map(|it| it.name()));
            let cause = format!("{flag} is only for {}", names.join(", "));
            return Err(Message::new(cause, "leave it out"));
        }
    }
    Ok(())
}
