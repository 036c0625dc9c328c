//! Finds what would break for players: references, names and sizes. It runs no outside step.

mod budgets;
mod names;
mod reproducible;

use std::path::Path;

use rpak_vfs::Project;

use crate::build::{Session, Steps};
use crate::links::Links;
use crate::{BuildOptions, Error, Problem};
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
    let project = Project::open(folder)?;
    let mut session = Session::open(&project, options)?;
    session.steps = Steps::Skip;
    let (sources, mut files) = session.gather(None)?;
    let (mut links, usages) = (
        Links::of(&session, &sources, &files),
        session.usages(&files),
    );
    let mut problems = std::mem::take(&mut links.problems);
    if options.prune {
        let reached = links.reach();
        problems.retain(|(at, _)| reached[*at].is_some());
        session.prune(&links, &mut files);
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
    let steps =
        (files.iter()).filter_map(|file| session.config.cooking(&session.profile, file.names()));
    let skipped_steps = steps.filter(|(_, step)| !step.run.is_empty()).count() as u64;
    if !session.config.budgets.is_empty() {
        session.cook(&mut files, &usages)?;
        problems.extend(session.over_budget(&files)?);
    }
    let found = session.conclude(folder).map(|warnings| Error {
        warnings,
        ..Error::default()
    });
    let (Ok(Error { faults, warnings }) | Err(Error { faults, warnings })) = found;
    Ok(Checked {
        files: files.len() as u64,
        skipped_steps,
        problems,
        faults,
        warnings,
    })
}
