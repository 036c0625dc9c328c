//! `rpak extract`.

use std::path::PathBuf;

use indicatif::HumanBytes;
use serde_json::json;

use crate::console::{Console, Outcome, count};
use crate::secrets::Secrets;

/// Write a pack's files to a folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak extract game.rpak -o unpacked")]
pub struct Extract {
    /// A pack, or a file that embeds one
    pack: PathBuf,
    /// The folder. Files of the same names there are replaced
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    secrets: Secrets,
}

impl Extract {
    pub fn run(self, console: &Console) -> Outcome {
        let pack = self.secrets.open(&self.pack)?;
        let done = pack.extract(&self.output, console.bar().over("Extracting", &pack))?;
        let value = json!({ "output": self.output.to_string_lossy(), "files": done.files, "bytes": done.bytes });
        let (files, size) = (count(done.files, "file"), HumanBytes(done.bytes));
        console.summary(
            &value,
            format_args!("Extracted {files}, {size}, to {}", self.output.display()),
        )
    }
}
