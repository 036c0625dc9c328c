//! `rpak keygen`.

use std::path::PathBuf;

use serde_json::json;

use crate::console::{Console, Outcome};

/// Make a key pair for signing, or a secret for encryption
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rpak keygen -o release.key\n  rpak keygen --encryption -o music.secret"
)]
pub struct Keygen {
    /// The private key to write; the public one goes to FILE.pub
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Make a secret for --secret instead
    #[arg(long)]
    encryption: bool,
}

impl Keygen {
    pub fn run(self, console: &Console) -> Outcome {
        let output = self.output.display();
        let mut line = format!("Wrote {output}, which must stay private");
        let public = if self.encryption {
            rpak_cli::new_secret(&self.output)?;
            None
        } else {
            let public = rpak_cli::new_signing_key(&self.output)?;
            line += &format!(", and the public key {}", public.display());
            Some(public.display().to_string())
        };
        let value = json!({ "output": output.to_string(), "public": public });
        console.summary(&value, line)
    }
}
