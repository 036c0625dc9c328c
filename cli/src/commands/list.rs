//! `rpak list`.

use std::path::PathBuf;

use rpak_archive::Error;
use serde::Serialize;

use crate::console::{Console, Outcome};
use crate::secrets::Secrets;

/// List a pack's files with their size and stored size
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak list game.rpak --json")]
pub struct List {
    /// A pack or a file that embeds one, by its path or URL
    pack: PathBuf,
    #[command(flatten)]
    secrets: Secrets,
}

#[derive(Serialize)]
struct Row {
    path: String,
    size: u64,
    stored: u64,
    blake3: String,
}

impl List {
    pub fn run(self, console: &Console) -> Outcome {
        let pack = self.secrets.open(&self.pack)?;
        let rows = pack.entries().map(|entry| {
            let entry = entry?;
            // Version 2 must read an entry to hash it, so only those who see the hash wait for it.
            let blake3 = if console.json {
                entry.hash()?.to_string()
            } else {
                String::new()
            };
            Ok(Row {
                path: entry.path().to_string(),
                size: entry.size(),
                stored: entry.stored_size(),
                blake3,
            })
        });
        let rows = rows.collect::<Result<Vec<_>, Error>>()?;
        console.result(
            &rows,
            rows.iter()
                .map(|row| format!("{:>12} {:>12}  {}", row.size, row.stored, row.path)),
        )
    }
}
