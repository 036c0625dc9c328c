//! Finds what would break for players: references, names, content and sizes. It runs no outside step.

mod content;
mod features;
mod loading;
mod names;
mod patterns;

use std::path::Path;

use rayon::prelude::*;

use crate::cache::Caches;
use crate::cache::verdicts::Verdicts;
use crate::links::Links;
use crate::setup::{Setup, warnings_denied};
use crate::shipped::{Shipped, position};
use crate::stages::cook::{Cooking, Steps};
use crate::stages::{budgets, contents, import, prune, scan};
use crate::{BuildOptions, Diagnostic, Error, code, loose};
pub(crate) use patterns::Unmatched;

/// What [`check`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Checked {
    /// How many files would ship.
    pub files: u64,
    /// How many of them a build would give to an outside step, which no check runs.
    pub skipped_steps: u64,
    /// Broken references, damaged files, names that some system refuses, and passed budgets.
    pub problems: Vec<Diagnostic>,
    /// What would stop a build and what it would warn of, and then the problems.
    pub diagnostics: Vec<Diagnostic>,
}

impl Checked {
    /// Whether nothing is sure to be wrong.
    pub fn holds(&self) -> bool {
        !self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// Whether a build would succeed. The problems do not stop one.
    pub fn can_build(&self) -> bool {
        let errors = |list: &[Diagnostic]| list.iter().filter(|it| it.is_error()).count();
        errors(&self.diagnostics) == errors(&self.problems)
    }
}

/// Checks the project in `folder` as a build with `options` would ship it. It converts models, to know
/// what they use, and cooks only if a budget needs the sizes.
pub fn check(folder: &Path, options: &BuildOptions) -> Result<Checked, Error> {
    check_project(&Setup::of_build(folder, options)?, folder, options)
}

/// As [`check`], for a project that has been read. Errors about the whole of it name `folder`.
pub fn check_project(
    setup: &Setup,
    folder: &Path,
    options: &BuildOptions,
) -> Result<Checked, Error> {
    let caches = &Caches::of_build(setup, options)?;
    let mut findings = setup.findings();
    let (sources, left_out) = scan::sources(setup, &mut findings);
    let imports = import::models(setup, caches, options, &sources, &left_out, &mut findings);
    let mut files = contents::shipped(setup, caches, options, &sources, imports, &mut findings)?;
    let mut cooking = Cooking::plan(setup, options, Steps::Skip, &sources, &files);
    let mut unmatched = Unmatched::among(setup, &sources, &left_out, &files);

    let mut links = Links::of(setup, options, &sources, &files, options.prune)?;
    let mut problems = std::mem::take(&mut links.problems);
    if options.prune {
        let reached = links.reach(&files);
        problems.retain(|(at, _)| at.is_none_or(|at| reached[at].is_some()));
        prune::unreached(setup, &links, &mut files, &mut findings);
    }
    let mut problems = Vec::from_iter(problems.into_iter().map(|(_, problem)| problem));
    // A model's LODs have its source.
    problems.sort_by(|a, b| (&a.path, a.line, &a.message).cmp(&(&b.path, b.line, &b.message)));
    problems.dedup();
    problems.extend(files.iter().filter_map(|it| names::on_windows(&it.path)));
    let verdicts = Verdicts::open(setup, caches);
    problems.extend(file_problems(setup, &files, Some(&verdicts)));
    verdicts.save();

    let skipped_steps = cooking.count_outside_steps(&files);
    if !setup.config.budgets.all().is_empty() {
        cooking.run(caches, &mut files, &mut findings);
        problems.extend(budgets::exceeded(setup, &files));
    }
    unmatched.strike_shipped(&files);
    if skipped_steps > 0 {
        unmatched.excuse_budgets();
    }
    problems.extend(unmatched.problems());
    let problems = setup.unless_allowed(problems);

    let mut diagnostics = setup.conclude(findings, options.deny_warnings.then_some(folder));
    diagnostics.extend(setup.unless_allowed(caches.warnings()));
    let is_denied = diagnostics
        .iter()
        .any(|it| it.code == code::WARNINGS_DENIED);
    // A build would warn of these, and so be denied.
    let stops_build =
        |it: &Diagnostic| [code::UNMATCHED_PATTERN, code::BEVY_FEATURE].contains(&it.code);
    if options.deny_warnings && !is_denied && problems.iter().any(stops_build) {
        diagnostics.push(warnings_denied(folder));
    }
    diagnostics.extend_from_slice(&problems);
    Ok(Checked {
        files: files.len() as u64,
        skipped_steps,
        problems,
        diagnostics,
    })
}

/// What is wrong with `files` themselves, before they are cooked. With `verdicts`, each media file that
/// has none yet is decoded. Without them, only the few files as large as a Git LFS pointer are read.
pub(crate) fn file_problems(
    setup: &Setup,
    files: &[Shipped],
    verdicts: Option<&Verdicts>,
) -> Vec<Diagnostic> {
    let each = files.par_iter().flat_map_iter(|file| {
        let content = content::problems(setup, file, files, verdicts)
            .unwrap_or_else(|cause| vec![Diagnostic::at(code::IO, &file.path, cause.to_string())]);
        names::with_label(&file.path).into_iter().chain(content)
    });
    let mut problems: Vec<_> = each.collect();
    problems.extend(features::left_off(setup, files, verdicts.is_some()));
    problems.extend(loose::warnings(setup, files));
    problems
}

/// A `.meta` file may choose another loader or format than the extension does.
fn has_meta(file: &Shipped, files: &[Shipped]) -> bool {
    position(files, &format!("{}.meta", file.path)).is_some()
}
