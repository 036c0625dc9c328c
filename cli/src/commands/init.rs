//! `rpak init`.

use std::path::PathBuf;

use rpak_cli::InitOptions;
use serde_json::json;

use crate::console::{Console, Outcome};

/// Set up an existing game; no file is replaced
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak init --ci github")]
pub struct Init {
    /// The folder with the game's Cargo.toml
    #[arg(default_value = ".")]
    project: PathBuf,
    /// Also write a workflow that checks pull requests and ships on a tag
    #[arg(long, value_name = "SERVICE", value_parser = ["github"])]
    ci: Option<String>,
}

impl Init {
    pub fn run(self, console: &Console) -> Outcome {
        let mut options = InitOptions::default();
        options.github = self.ci.is_some();
        let done = rpak_cli::init(&self.project, &options)?;
        console.report(&done.diagnostics);
        let [files, kept] = [&done.files, &done.kept]
            .map(|files| Vec::from_iter(files.iter().map(|it| it.to_string_lossy())));
        let value = json!({ "files": files, "kept": kept, "dependency": done.dependency, "plugin": done.plugin, "diagnostics": done.diagnostics });
        let written = files.iter().map(|file| format!("Wrote {file}"));
        let kept = kept.iter().map(|file| format!("Kept {file} as it is"));
        let next = [
            String::new(),
            "Add the plugin's crate, and put the plugin before DefaultPlugins:".into(),
            format!("  {}", done.dependency),
            format!("  {}", done.plugin),
            "Then ship the game:".into(),
            "  rpak ship web -o dist/web.zip".into(),
        ];
        console.summaries(&value, written.chain(kept).chain(next))
    }
}
