//! Size budgets, on files as they ship and before the pack compresses them, and on a web game's download.

use bytesize::ByteSize;
use rpak_vfs::Manifest;

use crate::config::Budget;
use crate::setup::Setup;
use crate::shipped::Shipped;
use crate::{Diagnostic, code};

/// Where `files` are over a budget of the profile.
pub(crate) fn exceeded(setup: &Setup, files: &[Shipped]) -> Vec<Diagnostic> {
    let budgets = &setup.config.budgets;
    let mut counted = vec![Vec::new(); budgets.all().len()];
    for file in files {
        for at in budgets.positions(&file.names()) {
            counted[at].push(file);
        }
    }
    let mut problems = Vec::new();
    for (budget, files) in budgets.all().iter().zip(counted) {
        if setup.profile.is_among(&budget.profiles) {
            check(budget, &files, &mut problems);
        }
    }
    problems
}

impl Setup {
    /// Where a web export of these sizes is over a budget of the profile.
    pub fn over_download_budgets(&self, code: u64, whole: u64, first_screen: u64) -> Vec<String> {
        let sizes = [
            ("its code", code),
            ("its download", whole),
            ("the download for its first screen", first_screen),
        ];
        let mut excesses = Vec::new();
        let budgets = self.config.budgets.all().iter();
        for budget in budgets.filter(|it| self.profile.is_among(&it.profiles)) {
            for ((what, size), most) in sizes.into_iter().zip(budget.downloads) {
                if let Some(most) = most.filter(|most| size > *most) {
                    excesses.push(format!(
                        "{what} is {} on line {} of project.toml",
                        over(size, most),
                        budget.line
                    ));
                }
            }
        }
        excesses
    }
}

fn over(size: u64, most: u64) -> String {
    let [size, by, most] = [size, size - most, most].map(|bytes| ByteSize(bytes).display().si());
    format!("{size}, which is {by} over the budget of {most}")
}

fn check(budget: &Budget, files: &[&Shipped], problems: &mut Vec<Diagnostic>) {
    for file in files {
        if let Some(most) = budget.each.filter(|most| file.size > *most) {
            let message = format!(
                "it is {} on line {} of project.toml",
                over(file.size, most),
                budget.line
            );
            problems.push(Diagnostic::at(code::OVER_BUDGET, &file.path, None, message));
        }
    }
    let (total, largest) = (
        files.iter().map(|file| file.size).sum(),
        files.iter().max_by_key(|file| file.size),
    );
    if let Some((most, largest)) = budget.total.filter(|most| total > *most).zip(largest) {
        let message = format!(
            "its files are {}, and the largest is {}",
            over(total, most),
            largest.path
        );
        let manifest = Manifest::FILE_NAME.parse().expect("it is a path");
        problems.push(Diagnostic::at(
            code::OVER_BUDGET,
            &manifest,
            Some(budget.line),
            message,
        ));
    }
}
