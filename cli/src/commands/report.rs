//! `rpak report`.

use std::path::PathBuf;

use serde_json::json;

use crate::console::{Console, Outcome};
use crate::secrets::Secrets;

/// Write a page that shows where a pack's bytes go
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  rpak report game.rpak --against last-release.rpak -o report.html"
)]
pub struct Report {
    /// A pack, or a file that embeds one
    pack: PathBuf,
    /// An older pack, to show the growth since
    #[arg(long, value_name = "PACK")]
    against: Option<PathBuf>,
    /// The page to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    secrets: Secrets,
}

impl Report {
    pub fn run(self, console: &Console) -> Outcome {
        let mut guard = self.secrets.guard()?;
        for pack in self.against.iter().chain([&self.pack]) {
            guard.protect_pack(pack);
        }
        guard.check(&self.output)?;
        let older = self
            .against
            .as_ref()
            .map(|file| self.secrets.open(file))
            .transpose()?;
        rpak_cli::report(
            &self.secrets.open(&self.pack)?,
            older.as_ref(),
            &self.output,
        )?;
        let output = self.output.display();
        console.summary(
            &json!({ "output": output.to_string() }),
            format_args!("Wrote {output}"),
        )
    }
}
