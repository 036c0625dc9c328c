//! `rpak cache`.

use std::path::PathBuf;

use bytesize::ByteSize;
use indicatif::HumanBytes;
use serde_json::json;

use crate::console::{Console, Outcome, count};

/// Show the size of a project's cache, or trim it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak cache harbour --trim 2GB")]
pub struct Cache {
    /// The project's folder
    #[arg(default_value = ".")]
    project: PathBuf,
    /// Remove what was used longest ago, down to this size; 0 empties it
    #[arg(long, value_name = "SIZE")]
    trim: Option<ByteSize>,
}

impl Cache {
    pub fn run(self, console: &Console) -> Outcome {
        let size = rpak_cli::cache(&self.project, self.trim.map(|size| size.0))?;
        let line = format!(
            "{} in {}",
            count(size.entries, "result"),
            HumanBytes(size.bytes)
        );
        console.result(
            &json!({ "entries": size.entries, "bytes": size.bytes }),
            [line],
        )
    }
}
