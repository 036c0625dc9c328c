//! `rpak extract`.

use std::path::PathBuf;

use indicatif::HumanBytes;
use rpak_archive::{Extracted, Pack};
use serde_json::json;

use crate::console::{Console, Failure, Outcome, count};
use crate::secrets::Secrets;

/// Write a pack's files to a folder
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak extract game.rpak -o unpacked")]
pub struct Extract {
    /// A pack or a file that embeds one, by its path or URL
    pack: PathBuf,
    /// The folder. Files of the same names there are replaced
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// Write what the game gets: each cooked texture, model and sound as an ordinary file of its kind
    #[cfg(feature = "textures")]
    #[arg(long)]
    decode: bool,
    #[command(flatten)]
    secrets: Secrets,
}

impl Extract {
    pub fn run(self, console: &Console) -> Outcome {
        let pack = self.secrets.open(&self.pack)?;
        let done = self.extract(&pack, console.bar().over("Extracting", &pack))?;
        let value = json!({ "output": self.output.to_string_lossy(), "files": done.files, "bytes": done.bytes });
        let (files, size) = (count(done.files, "file"), HumanBytes(done.bytes));
        console.summary(
            &value,
            format_args!("Extracted {files}, {size}, to {}", self.output.display()),
        )
    }

    fn extract(&self, pack: &Pack, progress: impl Fn(u64) + Sync) -> Result<Extracted, Failure> {
        #[cfg(feature = "textures")]
        if self.decode {
            return Ok(rpak_cli::extract_decoded(pack, &self.output, progress)?);
        }
        Ok(pack.extract(&self.output, progress)?)
    }
}
