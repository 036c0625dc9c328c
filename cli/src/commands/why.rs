//! `rpak why`.

use std::path::PathBuf;

use rpak_archive::AssetPath;
use rpak_cli::BuildOptions;
use serde_json::json;

use crate::console::{Console, Outcome};

/// Show the chain of references that ships a file; exit status 1 if --prune leaves it out
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak why textures/crate.png --project harbour")]
pub struct Why {
    /// The file, from the asset root
    path: AssetPath,
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// client, server, or a profile of project.toml
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// A play recorded with RPAK_RECORD; it can be repeated
    #[arg(long, value_name = "FILE")]
    recorded: Vec<PathBuf>,
}

impl Why {
    pub fn run(self, console: &Console) -> Outcome {
        let (mut options, path) = (BuildOptions::default(), self.path.as_str());
        options.profile = self.profile;
        options.recorded = self.recorded;
        options.pack.progress = console.bar().progress();
        let Some(chain) = rpak_cli::why(&self.project, &self.path, &options)? else {
            let line = format!(
                "{path}: no code, main_scene, keep or recorded play reaches it, so --prune leaves it out"
            );
            return console.verdict(
                false,
                &json!({ "path": path, "root": null, "chain": [] }),
                [line],
            );
        };
        let steps = chain
            .files
            .iter()
            .map(|(file, line)| json!({ "path": file.as_str(), "line": line }));
        let value = json!({ "path": path, "root": chain.root, "chain": Vec::from_iter(steps) });
        let lines = chain.files.iter().enumerate().map(|(depth, (file, line))| {
            let line = line.map_or(String::new(), |line| format!(":{line}"));
            match depth {
                0 => format!("{file}{line} ({})", chain.root),
                _ => format!("  -> {file}{line}"),
            }
        });
        console.result(&value, lines)
    }
}
