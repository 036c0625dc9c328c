//! `rpak resolve`.

use std::path::PathBuf;

use rpak_vfs::Vfs;
use serde_json::json;

use crate::console::{Console, Outcome};
use crate::secrets::Secrets;

/// Show which layer serves a path, and all that was tried; exit status 1 if none does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak resolve models/hero.glb --exe target/release/harbour")]
pub struct Resolve {
    /// The path that the game asks for
    path: String,
    /// Mount this pack or patch, over those named before it
    #[arg(long, value_name = "PACK")]
    rpak: Vec<PathBuf>,
    /// Skip all packs
    #[arg(long)]
    no_rpak: bool,
    /// The project's folder
    #[arg(long, value_name = "DIR", default_value = ".")]
    project: PathBuf,
    /// The game, for the pack in or beside it and the assets/ beside it
    #[arg(long, value_name = "FILE")]
    exe: Option<PathBuf>,
    /// The folder of mods [default: mods/ beside the game, unless a pack is named]
    #[arg(long, value_name = "DIR")]
    mods: Option<PathBuf>,
    /// Resolve as a game that trusts this public key does; it can be repeated
    #[arg(long, value_name = "FILE.pub")]
    key: Vec<PathBuf>,
    #[command(flatten)]
    secrets: Secrets,
}

impl Resolve {
    pub fn run(self, console: &Console) -> Outcome {
        let mut builder = Vfs::builder().project(&self.project);
        for pack in &self.rpak {
            builder = builder.pack(pack);
        }
        if let Some(exe) = &self.exe {
            builder = builder.exe(exe);
        }
        if let Some(mods) = &self.mods {
            builder = builder.mods(mods);
        }
        for file in &self.key {
            builder = builder.trust(rpak_cli::read_key(file)?);
        }
        for secret in self.secrets.read()? {
            builder = builder.secret(secret);
        }
        if self.no_rpak {
            builder = builder.no_packs();
        }
        let vfs = builder.ignore_env().build()?;
        console.warn(vfs.warnings());
        let found = vfs.resolve(&self.path)?;

        let tried = Vec::from_iter(found.tried.iter().map(ToString::to_string));
        let shadowed = Vec::from_iter(found.shadowed.iter().map(ToString::to_string));
        let near = found.near.as_ref().map(|near| near.as_str());
        let value = json!({ "path": found.path, "layer": found.layer.map(|layer| layer.as_str()), "tried": tried, "shadowed": shadowed, "near": near });
        let verdict = match (found.layer, near) {
            (Some(layer), _) => format!("{}: served by the {layer} layer", found.path),
            (None, Some(near)) => format!(
                "{}: not found; letter case matters, did you mean {near}?",
                found.path
            ),
            (None, None) => format!("{}: not found", found.path),
        };
        let mut lines = vec![verdict];
        for step in found.tried.iter().chain(&found.shadowed) {
            let (layer, place, outcome) = (&step.layer, &step.place, &step.outcome);
            lines.push(format!("  {layer:<8} {place} ({outcome})"));
        }
        console.verdict(found.layer.is_some(), &value, lines)
    }
}
