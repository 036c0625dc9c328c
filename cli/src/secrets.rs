//! The secrets of encrypted packs, from `--secret` and the environment.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rpak_archive::{Guard, Opener, Pack, PublicKey, Secret};

use crate::console::Failure;

const VARIABLE: &str = "RPAK_SECRET";

#[derive(clap::Args)]
pub struct Secrets {
    /// The secret of an encrypted pack; it can be repeated [default: the text in RPAK_SECRET]
    #[arg(long, value_name = "FILE")]
    pub secret: Vec<PathBuf>,
    /// A file may be a pipe, which can be read only once.
    #[arg(skip)]
    known: OnceLock<Vec<Secret>>,
}

impl Secrets {
    pub fn read(&self) -> Result<Vec<Secret>, Failure> {
        if let Some(known) = self.known.get() {
            return Ok(known.clone());
        }
        // CI systems give an empty value for a secret that is not set.
        let text = std::env::var(VARIABLE)
            .ok()
            .filter(|text| !text.is_empty() && self.secret.is_empty());
        let named =
            |cause| Failure::fault(rpak_cli::code::ARGUMENT, format!("{VARIABLE}: {cause}"));
        let files = self.secret.iter().map(|file| Ok(rpak_cli::read_key(file)?));
        let read = files.chain(text.map(|text| text.parse().map_err(named)));
        let read = read.collect::<Result<Vec<_>, _>>()?;
        Ok(self.known.get_or_init(|| read).clone())
    }

    /// A guard that can read encrypted packs, and protects the secrets' own files.
    pub fn guard(&self) -> Result<Guard, Failure> {
        let mut guard = Guard::new(&self.read()?);
        for file in &self.secret {
            guard.protect(file);
        }
        Ok(guard)
    }

    pub fn opener(&self) -> Result<Opener, Failure> {
        let mut opener = Opener::default();
        (opener.unmapped, opener.secrets) = (true, self.read()?);
        Ok(opener)
    }

    pub fn open(&self, file: &Path) -> Result<Pack, Failure> {
        open_pack(&self.opener()?, file)
    }
}

/// The pack at a path or a URL. Nothing is cached, so that a command sees what the host has now.
pub fn open_pack(opener: &Opener, place: &Path) -> Result<Pack, Failure> {
    Ok(match rpak_http::as_url(place) {
        Some(url) => rpak_http::Client::default().open(opener, url)?,
        None => opener.open(place)?,
    })
}

/// The public keys in the `files` that `--key` names.
pub fn trusted_keys(files: &[PathBuf]) -> Result<Vec<PublicKey>, rpak_cli::Error> {
    files.iter().map(|file| rpak_cli::read_key(file)).collect()
}
