//! `rpak why`.

use std::path::PathBuf;

use rpak_archive::AssetPath;
use rpak_cli::BuildOptions;
use serde_json::json;

use crate::console::{Console, Outcome};

/// Show the chain of references that ships a file, and how an image is cooked; exit status 1 if --prune leaves it out
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak why textures/crate.png --project harbour")]
pub struct Why {
    /// The file, from the asset root
    path: AssetPath,
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// desktop, mobile, web, client, server, or a profile of project.toml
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
        let found = rpak_cli::explain(&self.project, &self.path, &options)?;
        let image = found.image.as_ref();
        let decision = image.map(|(usage, cause)| decision(usage, cause));
        let image = image.map(|(usage, cause)| json!({ "usage": usage, "cause": cause }));
        let Some(chain) = found.chain else {
            let line = format!(
                "{path}: no code, main_scene, keep or recorded play reaches it, so --prune leaves it out"
            );
            return console.verdict(
                false,
                &json!({ "path": path, "root": null, "chain": [], "image": image }),
                [line].into_iter().chain(decision),
            );
        };
        let steps = chain
            .files
            .iter()
            .map(|(file, line)| json!({ "path": file.as_str(), "line": line }));
        let value = json!({ "path": path, "root": chain.root, "chain": Vec::from_iter(steps), "image": image });
        let lines = chain.files.iter().enumerate().map(|(depth, (file, line))| {
            let line = line.map_or(String::new(), |line| format!(":{line}"));
            match depth {
                0 => format!("{file}{line} ({})", chain.root),
                _ => format!("  -> {file}{line}"),
            }
        });
        console.result(&value, lines.chain(decision))
    }
}

fn decision(usage: &str, cause: &str) -> String {
    let treatment = match usage {
        "rule" => return format!("It is cooked for the GPU, because {cause}"),
        "exact" => "keeps its exact pixels",
        "normal" => "is cooked as a normal map",
        "color" | "cutout" => "is cooked as a colour texture",
        _ => "is cooked as a data texture",
    };
    format!("Under the built-in profiles it {treatment}, because {cause}")
}
