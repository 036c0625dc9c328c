//! `rpak sign`.

use std::path::PathBuf;

use rpak_archive::SigningKey;
use serde_json::json;

use crate::console::{Console, Outcome};
use crate::rewrite::Rewrite;
use crate::secrets::Secrets;

/// Verify a pack or a patch, and write it with a signature
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak sign game.rpak --key release.key -o dist/game.rpak")]
pub struct Sign {
    /// A pack, a patch, or an executable that embeds a pack
    pack: PathBuf,
    /// The private key from `rpak keygen`
    #[arg(long, value_name = "FILE")]
    key: PathBuf,
    /// The signed pack to write; it may be PACK. An executable gives an executable, unless this ends in .rpak
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    secrets: Secrets,
}

impl Sign {
    pub fn run(self, console: &Console) -> Outcome {
        let key: SigningKey = rpak_cli::read_key(&self.key)?;
        let mut guard = self.secrets.guard()?;
        guard.protect(&self.key);
        let rewrite = Rewrite::new(&self.pack, &self.output, guard, self.secrets.opener()?)?;
        rewrite.run(|pack, output| pack.sign(&key, output))?;
        let (output, signer) = (self.output.display(), key.public().to_string());
        let value = json!({ "output": output.to_string(), "signer": signer });
        console.summary(&value, format_args!("Wrote {output}, signed by {signer}"))
    }
}
