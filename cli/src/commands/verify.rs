//! `rpak verify`.

use std::path::PathBuf;

use indicatif::HumanBytes;
use serde_json::json;

use crate::console::{Console, Failure, Outcome, count};
use crate::secrets::{Secrets, open_pack, trusted_keys};

/// Check every byte of a pack, and its signature
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak verify game.rpak --key release.key.pub")]
pub struct Verify {
    /// A pack or a file that embeds one, by its path or URL
    pack: PathBuf,
    /// Fail unless it is signed by this public key; it can be repeated
    #[arg(long, value_name = "FILE.pub")]
    key: Vec<PathBuf>,
    #[command(flatten)]
    secrets: Secrets,
}

impl Verify {
    pub fn run(self, console: &Console) -> Outcome {
        let mut opener = self.secrets.opener()?;
        opener.trusted = trusted_keys(&self.key)?;
        let pack = open_pack(&opener, &self.pack)?;
        let found = pack.verify(console.bar().over("Verifying", &pack))?;
        if !found.damaged.is_empty() {
            return Err(Failure::Faults(
                found.damaged.iter().map(Into::into).collect(),
            ));
        }
        let root_hash = pack.root_hash().map(|hash| hash.to_string());
        let signer = pack.signer()?.map(|key| key.to_string());
        let signed = match &signer {
            Some(_) if !self.key.is_empty() => ", signed by the given key".into(),
            Some(key) => format!(", signed by {key}"),
            None => String::new(),
        };
        let verdict = match (&root_hash, found.unchecked) {
            (Some(hash), _) => format!("all sound, root hash {hash}{signed}"),
            (None, 0) => "all match their CRC-32".into(),
            (None, unchecked) => format!(
                "{unchecked} could not be checked, having no checksum in this version 2 pack"
            ),
        };
        let value = json!({ "files": found.files, "bytes": found.bytes, "unchecked": found.unchecked, "root_hash": root_hash, "signer": signer });
        let (files, size) = (count(found.files, "file"), HumanBytes(found.bytes));
        let line = format!("{}: {files}, {size}; {verdict}", pack.name());
        console.summary(&value, line)
    }
}
