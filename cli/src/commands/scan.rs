//! `rpak scan`.

use std::path::PathBuf;

use serde::Serialize;

use crate::console::{Console, Outcome};

/// List the sources that a build starts from, without opening any
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak scan harbour --json")]
pub struct Scan {
    /// The project's folder
    #[arg(default_value = ".")]
    project: PathBuf,
}

#[derive(Serialize)]
struct Row<'a> {
    path: &'a str,
    kind: &'static str,
    size: u64,
    /// Whole seconds since 1970.
    mtime: i64,
}

impl Scan {
    pub fn run(self, console: &Console) -> Outcome {
        let index = rpak_cli::scan(&self.project)?;
        let rows = Vec::from_iter(index.files.iter().map(|file| Row {
            path: file.path.as_str(),
            kind: file.kind().name(),
            size: file.stamp.size,
            mtime: file.stamp.modified.div_euclid(1_000_000_000),
        }));
        console.result(
            &rows,
            rows.iter()
                .map(|row| format!("{:<8} {:>12}  {}", row.kind, row.size, row.path)),
        )
    }
}
