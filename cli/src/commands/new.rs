//! `rpak new`.

use std::path::PathBuf;

use serde_json::json;

use crate::console::{Console, Outcome, path_texts};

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
        let dir = self.dir.display();
        let line = format!("Made a project in {dir}; `rpak build` packs it");
        console.summary(&json!({ "files": path_texts(&files) }), line)
    }
}
