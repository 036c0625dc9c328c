//! `rpak diff`.

use std::path::PathBuf;

use rpak_cli::Change;
use serde::Serialize;

use crate::console::{Console, Outcome};
use crate::secrets::Secrets;

/// List the files that differ between two packs; exit status 1 if any do
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak diff v1.rpak v2.rpak")]
pub struct Diff {
    /// The old pack or a file that embeds it, by its path or URL
    a: PathBuf,
    /// The new one
    b: PathBuf,
    #[command(flatten)]
    secrets: Secrets,
}

#[derive(Serialize)]
struct Row<'a> {
    path: &'a str,
    change: &'static str,
    old_size: Option<u64>,
    new_size: Option<u64>,
}

impl Diff {
    pub fn run(self, console: &Console) -> Outcome {
        let differences =
            rpak_cli::diff(&self.secrets.open(&self.a)?, &self.secrets.open(&self.b)?)?;
        let rows = Vec::from_iter(differences.iter().map(|file| Row {
            path: file.path.as_str(),
            change: match file.change {
                Change::Added => "added",
                Change::Removed => "removed",
                _ => "changed",
            },
            old_size: file.old_size,
            new_size: file.new_size,
        }));
        let lines = rows
            .iter()
            .map(|row| format!("{:<8} {}", row.change, row.path));
        console.verdict(rows.is_empty(), &rows, lines)
    }
}
