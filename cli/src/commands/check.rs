//! `rpak check`.

use std::path::PathBuf;

use serde_json::json;

use super::build::BuildFlags;
use crate::console::{Console, Outcome, count, texts};

/// Find broken references, names that clash and passed budgets; exit status 1 if there is an error
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rpak check harbour\n  rpak check harbour --reproducible --profile client --prune"
)]
pub struct Check {
    /// The project's folder
    #[arg(default_value = ".")]
    project: PathBuf,
    /// Also build twice, without outside steps, and name the first entry that differs
    #[arg(long)]
    reproducible: bool,
    #[command(flatten)]
    flags: BuildFlags,
}

impl Check {
    pub fn run(self, console: &Console) -> Outcome {
        let options = self.flags.options(console)?;
        let mut checked = rpak_cli::check(&self.project, &options)?;
        let mut hash = None;
        if self.reproducible && checked.can_build() {
            match rpak_cli::check_reproducible(&self.project, &options) {
                Ok(same) => hash = Some(same.to_string()),
                Err(error) => {
                    let errors = error.diagnostics.into_iter().filter(|it| it.is_error());
                    checked.diagnostics.splice(..0, errors);
                }
            }
        }
        let warnings = texts(checked.diagnostics.iter().filter(|it| !it.is_error()));
        let errors = texts(checked.diagnostics.iter().filter(|it| it.is_error()));
        console.report(&checked.diagnostics);

        let problems = checked.problems.iter().map(|problem| {
            json!({
                "file": problem.path,
                "line": problem.line,
                "message": problem.cause_and_fix(),
                "near": problem.near.as_ref().map(|near| near.as_str()),
                "level": problem.severity,
            })
        });
        let value = json!({
            "files": checked.files,
            "errors": errors,
            "warnings": warnings,
            "problems": Vec::from_iter(problems),
            "diagnostics": checked.diagnostics,
            "blake3": hash,
            "skipped_steps": checked.skipped_steps,
        });
        let counts = [
            (checked.files as usize, "file"),
            (errors.len(), "error"),
            (warnings.len(), "warning"),
        ];
        let [files, errors, warnings] = counts.map(|(number, noun)| count(number as u64, noun));
        let same = match (hash, checked.skipped_steps) {
            (None, _) => String::new(),
            (Some(hash), 0) => format!("; two builds gave the same pack, {hash}"),
            (Some(_), skipped) => format!(
                "; two builds agree without outside steps, which were skipped for {}",
                count(skipped, "file")
            ),
        };
        let line = format!("Checked {files}: {errors}, {warnings}{same}");
        if checked.holds() {
            console.summary(&value, line)
        } else {
            console.verdict(false, &value, [line])
        }
    }
}
