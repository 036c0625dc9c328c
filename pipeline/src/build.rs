//! The main job: the order of a build's stages.

use std::path::{Path, PathBuf};

use rpak_archive::{AssetPath, Opener, Pack};

use crate::cache::Caches;
use crate::check::{Unmatched, file_problems};
use crate::links::Links;
use crate::packs::output::PackOutput;
use crate::setup::Setup;
use crate::stages::cook::{Cooking, Steps};
use crate::stages::{budgets, contents, import, load_order, pack, prune, scan};
use crate::{BuildOptions, Diagnostic, Error, PrunedFolder};

/// What [`build`] did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Built {
    /// The pack.
    pub output: PathBuf,
    /// How many files it holds. None for a shard.
    pub files: u64,
    /// Its size, with all its parts.
    pub bytes: u64,
    /// How many models were converted, textures cooked and outside steps run.
    pub converted: u64,
    /// How many of these came from a cache instead.
    pub cached: u64,
    /// What pruning left out.
    pub pruned: Vec<AssetPath>,
    /// The same by folder, the largest first.
    pub pruned_folders: Vec<PrunedFolder>,
    /// What was lost, guessed or left out, each with its file.
    pub warnings: Vec<Diagnostic>,
}

/// Builds the project in `folder` into a pack, on the current rayon pool. On any fault the older pack
/// stays, and the error lists all faults.
pub fn build(folder: &Path, options: &BuildOptions) -> Result<Built, Error> {
    let setup = Setup::of_build(folder, options)?;
    let caches = Caches::of_build(&setup, options)?;
    let output = options.output.clone().unwrap_or(folder.join("game.rpak"));
    run(&setup, &caches, options, Steps::Run, output)
}

/// Builds a pack in the project's state folder, for an export. Also gives the build's warnings.
pub fn build_and_open(
    setup: &Setup,
    options: &BuildOptions,
    opener: &Opener,
) -> Result<(Pack, Vec<Diagnostic>), Error> {
    let file = setup.project.state_dir().join("export.rpak");
    // Their lock keeps the pack this build's until it is open.
    let caches = Caches::of_build(setup, options)?;
    let built = run(setup, &caches, options, Steps::Run, file)?;
    Ok((opener.open(built.output)?, built.warnings))
}

pub(crate) fn run(
    setup: &Setup,
    caches: &Caches,
    options: &BuildOptions,
    steps: Steps,
    output: PathBuf,
) -> Result<Built, Error> {
    let is_whole = options.shard.is_none();
    let mut pack_options = pack::options(setup, options)?;
    let mut findings = setup.findings();
    findings.0.extend(caches.unshared(options.shard));
    let place = PackOutput::new(&output, setup.project.dir(), &options.pack)?;

    let (mut sources, left_out) = scan::sources(setup, &mut findings);
    place.leave_out_of(&mut sources)?;
    let imports = import::models(setup, caches, options, &sources, &left_out, &mut findings);
    place.require_none_of(imports.files_read())?;
    let mut work = imports.work;
    let mut files = contents::shipped(setup, caches, options, &sources, imports, &mut findings)?;

    // Before pruning, so that a texture is cooked alike with and without it.
    let mut cooking = Cooking::plan(setup, options, steps, &sources, &files);
    let mut unmatched = Unmatched::among(setup, &sources, &left_out, &files);
    let mut pruned = Vec::new();
    if options.prune && is_whole {
        let links = Links::of(setup, options, &sources, &files, true)?;
        pruned = prune::unreached(setup, &links, &mut files, &mut findings);
    } else if setup.profile.is_server() && is_whole {
        let links = Links::of(setup, options, &sources, &files, false)?;
        prune::warn_of_dropped_data(&links, &mut findings);
    }
    drop(sources);
    let mut problems = file_problems(setup, &files, None);
    work += cooking.run(caches, &mut files, &mut findings);
    // Only a whole build, with its outside steps, knows the sizes that ship.
    if is_whole && steps == Steps::Run {
        unmatched.strike_shipped(&files);
        problems.extend(unmatched.problems());
        problems.extend(budgets::exceeded(setup, &files));
        for problem in problems {
            findings.add(problem.into_warning());
        }
    }

    let mut diagnostics = setup.conclude(findings, options.deny_warnings.then_some(&output));
    // These are never denied, since they say nothing about the pack.
    diagnostics.extend(setup.unless_allowed(caches.warnings()));
    let warnings = Error::if_any(diagnostics)?;
    let (mut count, mut bytes) = (0, 0);
    if is_whole {
        count = files.len() as u64;
        (pack_options.load_order).extend(load_order::of(setup, options, &files)?);
        bytes = pack::write(setup, caches, &pack_options, files, &output)?;
    }
    Ok(Built {
        output,
        files: count,
        bytes,
        converted: work.converted,
        cached: work.cached,
        pruned_folders: prune::by_folder(&pruned),
        pruned: pruned.into_iter().map(|file| file.path).collect(),
        warnings,
    })
}
