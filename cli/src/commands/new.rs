//! `rpak new`.

use std::path::PathBuf;

use serde_json::json;

use crate::console::{Console, Outcome};

/// Write a starter project
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak new harbour && rpak build harbour")]
pub struct New {
    /// The project's folder. It may exist; no file in it is replaced
    dir: PathBuf,
}

impl New {
    pub fn run(self, console: &Console) -> Outcome {
        let files = rpak_cli::new_project(&self.dir)?;
        let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        console.summary(
            &json!({ "files": files }),
            format_args!(
                "Made a project in {}; `rpak build` packs it",
                self.dir.display()
            ),
        )
    }
}
