//! `rpak apply`.

use std::path::PathBuf;

use indicatif::HumanBytes;
use serde_json::json;

use crate::console::{Console, Outcome, count};
use crate::rewrite::Rewrite;
use crate::secrets::{Secrets, trusted_keys};

/// Write the pack that a patch leads to, byte for byte
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak apply game.rpak update-2.rpak -o game.rpak")]
pub struct Apply {
    /// The pack that the patch was made from, or an executable that embeds it
    old: PathBuf,
    /// The patch
    patch: PathBuf,
    /// The pack to write; it may be OLD. An executable gives an executable, unless this ends in .rpak
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Fail unless the patch is signed by this public key; it can be repeated
    #[arg(long, value_name = "FILE.pub")]
    key: Vec<PathBuf>,
    #[command(flatten)]
    secrets: Secrets,
}

impl Apply {
    pub fn run(self, console: &Console) -> Outcome {
        let mut opener = self.secrets.opener()?;
        opener.without_parts = true;
        let mut guard = self.secrets.guard()?;
        for file in self.key.iter().chain([&self.patch]) {
            guard.protect(file);
        }
        let rewrite = Rewrite::new(&self.old, &self.output, guard, opener.clone())?;
        opener.trusted = trusted_keys(&self.key)?;
        let patch = opener.open(&self.patch)?;
        patch.signer()?;
        let (written, is_split) = rewrite.run(|old, output| {
            let progress = console.bar().over("Applying", old);
            let written = rpak_archive::apply(old, &patch, output, progress)?;
            Ok((written, old.is_split()))
        })?;
        let output = self.output.display();
        if is_split {
            console.warn([format!("{output}: it opens once its parts are patched too")]);
        }
        let root_hash = written.root_hash.map(|it| it.to_string());
        console.summary(
            &json!({ "output": output.to_string(), "files": written.files, "bytes": written.pack_bytes, "root_hash": root_hash }),
            format_args!("Wrote {output}: {}, {}", count(written.files, "file"), HumanBytes(written.pack_bytes)),
        )
    }
}
