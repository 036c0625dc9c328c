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
        for budget in self.config.budgets_in(&self.profile) {
            for ((what, size), most) in sizes.into_iter().zip(budget.downloads) {
                if let Some(most) = most.filter(|most| size > *most) {
                    let (over, line) = (over(size, most), budget.line);
                    excesses.push(format!("{what} is {over} on line {line} of project.toml"));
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
            let (over, line) = (over(file.size, most), budget.line);
            let message = format!("it is {over} on line {line} of project.toml");
            problems.push(Diagnostic::at(code::OVER_BUDGET, &file.path, message));
        }
    }
    let total = files.iter().map(|file| file.size).sum();
    let largest = files.iter().max_by_key(|file| file.size);
    if let Some((most, largest)) = budget.total.filter(|most| total > *most).zip(largest) {
        let (over, largest) = (over(total, most), &largest.path);
        let message = format!("its files are {over}, and the largest is {largest}");
        let error = Diagnostic::error(code::OVER_BUDGET, message);
        problems.push(error.about(Manifest::FILE_NAME).on_line(Some(budget.line)));
    }
}
