//! `rpak embed`.

use std::path::PathBuf;

use indicatif::HumanBytes;
use serde_json::json;

use crate::console::{Console, Outcome};
use crate::secrets::Secrets;

/// Write a copy of an executable with a pack inside it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak embed target/release/harbour game.rpak -o dist/harbour")]
pub struct Embed {
    /// The game. A pack that it already holds is replaced in the copy
    exe: PathBuf,
    /// A pack, or a file that embeds one
    pack: PathBuf,
    /// The executable to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    secrets: Secrets,
}

impl Embed {
    pub fn run(self, console: &Console) -> Outcome {
        let output = self.output.display();
        let mut guard = self.secrets.guard()?;
        guard.protect_pack(&self.exe).protect_pack(&self.pack);
        guard.check(&self.output)?;
        // The parts may be the output's too, as they are when it lies beside the pack.
        let mut guard = self.secrets.guard()?;
        guard.protect(&self.exe).protect(&self.pack);
        guard.check_pack(&self.output)?;
        let pack = self.secrets.open(&self.pack)?;
        let bytes = rpak_archive::embed(&self.exe, &pack, &self.output)?;
        console.summary(
            &json!({ "output": output.to_string(), "bytes": bytes }),
            format_args!("Wrote {output}, {}", HumanBytes(bytes)),
        )
    }
}
