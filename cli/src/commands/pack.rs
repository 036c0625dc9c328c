//! `rpak pack`.

use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use indicatif::HumanBytes;
use rpak_archive::{AssetPath, Format, PackWriter};
use rpak_cli::{PackOptions, PartRule};
use serde_json::json;

use crate::console::{Console, Failure, Outcome, count};
use crate::secrets::Secrets;

/// Pack a folder as it is, with nothing converted or left out
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak pack data -o data.rpak --level 19")]
pub struct Pack {
    /// The folder
    dir: PathBuf,
    /// The pack to write
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    flags: PackFlags,
}

#[derive(clap::Args)]
pub struct PackFlags {
    /// zstd's level, from 1 (fastest) to 22 (smallest); 0 stores files raw [default: 3, or 19 under desktop, mobile and web]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u8).range(..=i64::from(PackWriter::MAX_LEVEL)))]
    pub level: Option<u8>,
    /// The format version; 2 is the Renzora engine's
    #[arg(long, value_name = "VERSION", default_value = "3", value_parser = ["2", "3"])]
    format: String,
    /// Encrypt with the secret in RPAK_SECRET. --secret FILE does so too
    #[arg(long)]
    encrypt: bool,
    #[command(flatten)]
    pub secrets: Secrets,
    /// As a mod, take this file or folder away from lower packs; it can be repeated
    #[arg(long, value_name = "PATH")]
    delete: Vec<AssetPath>,
    /// Put the files that match in a part, STEM.NAME.rpak; it can be repeated
    #[arg(long, value_name = "NAME=PATTERN")]
    split: Vec<PartRule>,
    /// As --split, for a part that the pack opens without, such as a DLC
    #[arg(long, value_name = "NAME=PATTERN")]
    split_optional: Vec<PartRule>,
    /// Split so that no file is larger than this, such as 2GB
    #[arg(long, value_name = "SIZE")]
    max_size: Option<ByteSize>,
}

impl PackFlags {
    /// Protects the files of the secrets, which the library never sees.
    pub fn check_output(&self, output: &Path) -> Outcome {
        if self.secrets.secret.is_empty() {
            return Ok(());
        }
        Ok(self.secrets.guard()?.check(output)?)
    }

    pub fn options(&self, console: &Console) -> Result<PackOptions, Failure> {
        let mut options = PackOptions::default();
        options.level = self.level.unwrap_or(PackWriter::DEFAULT_LEVEL);
        options.format = if self.format == "2" {
            Format::V2
        } else {
            Format::V3
        };
        options.progress = console.bar().progress();
        if self.encrypt || !self.secrets.secret.is_empty() {
            let usage = "--encrypt needs a secret; make one with `rpak keygen --encryption`, and give it with --secret FILE or in RPAK_SECRET";
            let first = self.secrets.read()?.into_iter().next();
            options.secret = Some(first.ok_or_else(|| Failure::Usage(usage.into()))?);
        }
        options.delete.clone_from(&self.delete);
        options.parts.clone_from(&self.split);
        for mut rule in self.split_optional.clone() {
            rule.part.optional = true;
            options.parts.push(rule);
        }
        options.max_size = self.max_size.map(|size| size.0);
        Ok(options)
    }
}

impl Pack {
    pub fn run(self, console: &Console) -> Outcome {
        self.flags.check_output(&self.output)?;
        let written = rpak_cli::pack(&self.dir, &self.output, &self.flags.options(console)?)?;
        let value = json!({
            "output": self.output.to_string_lossy(),
            "files": written.files,
            "bytes": written.pack_bytes,
            "content_bytes": written.content_bytes,
            "root_hash": written.root_hash.map(|hash| hash.to_string()),
        });
        let (output, files) = (self.output.display(), count(written.files, "file"));
        let [from, to] = [written.content_bytes, written.pack_bytes].map(HumanBytes);
        console.summary(&value, format!("Packed {output}: {files}, {from} in {to}"))
    }
}
