//! `rpak init`.

use std::path::PathBuf;

use rpak_cli::InitOptions;
use serde_json::json;

use crate::console::{Console, Outcome, path_texts};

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
        let (files, kept) = (path_texts(&done.files), path_texts(&done.kept));
        let dependency = done.dependency.as_ref().ok();
        let value = json!({
            "files": files,
            "kept": kept,
            "icon": done.icon,
            "ship": done.ship,
            "dependency": dependency,
            "plugin": dependency.map(|_| done.plugin),
            "diagnostics": [],
        });
        let mut lines = Vec::from_iter(files.iter().map(|file| format!("Wrote {file}")));
        lines.extend(kept.iter().map(|file| format!("Kept {file} as it is")));
        lines.extend(done.icon.map(|icon| format!("Took {icon} as the icon")));
        lines.extend(done.local_source.map(|folder| {
            let folder = folder.display();
            format!("The workflow installs rpak from {folder}. For GitHub's runners, set RPAK_SOURCE in it to --git=URL")
        }));
        lines.extend([
            String::new(),
            "Ship the game as it is:".into(),
            format!("  {}", done.ship),
        ]);
        match &done.dependency {
            Ok(dependency) => lines.extend([
                "For one smaller pack and hot reload, add the plugin before DefaultPlugins:".into(),
                format!("  {dependency}"),
                format!("  {}", done.plugin),
            ]),
            Err(cause) => lines.push(format!("Its assets ship as loose files, since {cause}.")),
        }
        console.summaries(&value, lines)
    }
}
