//! Finds what would break for players: references, names and sizes. It runs no outside step.

mod names;
mod reproducible;

use std::path::Path;

use crate::cache::Caches;
use crate::diagnostic::texts;
use crate::links::Links;
use crate::setup::Setup;
use crate::stages::cook::{Cooking, Steps};
use crate::stages::{budgets, contents, import, prune, scan};
use crate::{BuildOptions, Diagnostic, Error, Problem, Severity};
pub use reproducible::check_reproducible;

/// What [`check`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Checked {
    /// How many files would ship.
    pub files: u64,
    /// How many of them a build would give to an outside step, which no check runs.
    pub skipped_steps: u64,
    /// Broken references, names that some system refuses, and passed budgets.
    pub problems: Vec<Problem>,
    /// What would stop a build.
    pub faults: Vec<String>,
    /// What a build would warn of.
    pub warnings: Vec<String>,
    /// The faults, the warnings and the problems, as data.
    pub diagnostics: Vec<Diagnostic>,
}

impl Checked {
    /// Whether nothing is sure to be wrong.
    pub fn holds(&self) -> bool {
        self.faults.is_empty() && !self.problems.iter().any(|problem| problem.is_error)
    }
}

/// Checks the project in `folder` as a build with `options` would ship it. It converts models, to know
/// what they use, and cooks only if a budget needs the sizes.
pub fn check(folder: &Path, options: &BuildOptions) -> Result<Checked, Error> {
    let setup = &Setup::of_build(folder, options)?;
    let caches = &Caches::of_build(setup, options)?;
    let mut findings = setup.findings();
    let sources = scan::sources(setup, &mut findings);
    let imports = import::models(setup, caches, options, &sources, &mut findings);
    let mut files = contents::shipped(setup, caches, &sources, imports, &mut findings)?;
    let cooking = Cooking::plan(setup, options, Steps::Skip, &files);

    let mut links = Links::of(setup, options, &sources, &files, options.prune)?;
    let mut problems = std::mem::take(&mut links.problems);
    if options.prune {
        let reached = links.reach(&files);
        problems.retain(|(at, _)| at.is_none_or(|at| reached[at].is_some()));
        prune::unreached(setup, &links, &mut files, &mut findings);
    }
    let mut problems = Vec::from_iter(problems.into_iter().map(|(_, problem)| problem));
    // A model's LODs have its source.
    problems.sort_by(|a, b| (&a.file, a.line, &a.message).cmp(&(&b.file, b.line, &b.message)));
    problems.dedup();
    problems.extend(
        files
            .iter()
            .filter_map(|file| names::on_windows(&file.path)),
    );

    let skipped_steps = cooking.count_outside_steps(&files);
    if !setup.config.budgets.is_empty() {
        cooking.run(caches, &mut files, &mut findings)?;
        problems.extend(budgets::exceeded(setup, &files));
    }
    problems.retain(|problem| !setup.allows(&problem.into()));

    let mut diagnostics = setup.conclude(findings, options.deny_warnings.then_some(folder));
    diagnostics.extend(setup.unless_allowed(caches.warnings()));
    let faults = texts(&diagnostics, Severity::Error);
    let warnings = texts(&diagnostics, Severity::Warning);
    diagnostics.extend(setup.unless_allowed(problems.iter().map(Into::into).collect()));
    Ok(Checked {
        files: files.len() as u64,
        skipped_steps,
        problems,
        faults,
        warnings,
        diagnostics,
    })
}
