//! `rpak patch`.

use std::path::PathBuf;

use indicatif::HumanBytes;
use serde_json::json;

use crate::console::{Console, Outcome};
use crate::secrets::Secrets;

/// Write the small update that turns one pack into another
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak patch v1.rpak v2.rpak -o update-2.rpak")]
pub struct Patch {
    /// The pack that players have
    old: PathBuf,
    /// The pack that they should get
    new: PathBuf,
    /// The patch to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    secrets: Secrets,
}

impl Patch {
    pub fn run(self, console: &Console) -> Outcome {
        let mut guard = self.secrets.guard()?;
        guard.protect_pack(&self.old).protect_pack(&self.new);
        guard.check(&self.output)?;
        let mut opener = self.secrets.opener()?;
        opener.without_parts = true;
        let (old, new) = (opener.open(&self.old)?, opener.open(&self.new)?);
        let made = rpak_archive::patch(&old, &new, &self.output)?;
        let split = format!(
            "{}: the patch is for this file alone; make one for each of its parts too",
            new.name()
        );
        console.warn(new.is_split().then_some(split));
        let (added, changed, moved, removed) = (made.added, made.changed, made.moved, made.removed);
        let (output, size) = (self.output.display(), HumanBytes(made.bytes));
        console.summary(
            &json!({ "output": output.to_string(), "bytes": made.bytes, "added": added, "changed": changed, "moved": moved, "removed": removed }),
            format_args!("Wrote {output}, {size}: {added} added, {changed} changed, {moved} moved, {removed} removed"),
        )
    }
}
