//! `rpak cat`.

use std::io::{self, Write};
use std::path::PathBuf;

use rpak_archive::{AssetPath, Pack};

use crate::console::{Failure, Outcome};
use crate::secrets::Secrets;

/// Write one file of a pack to standard output
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak cat game.rpak scenes/main.ron")]
pub struct Cat {
    /// A pack, or a file that embeds one
    pack: PathBuf,
    /// The file's path in the pack
    path: String,
    #[command(flatten)]
    secrets: Secrets,
}

impl Cat {
    pub fn run(self) -> Outcome {
        let pack = self.secrets.open(&self.pack)?;
        let path = AssetPath::new(&self.path).map_err(Failure::fault)?;
        let Some(entry) = pack.entry(&path)? else {
            return Err(Failure::fault(format_args!(
                "{}: {path} not found; {}",
                pack.name(),
                advice(&pack, &path)?
            )));
        };
        let mut out = io::stdout().lock();
        entry
            .copy_to(&mut out)?
            .and_then(|()| out.flush())
            .map_err(Failure::stdout)
    }
}

fn advice(pack: &Pack, path: &AssetPath) -> Result<String, Failure> {
    if pack.is_dir(path)? {
        return Ok("it is a folder, so name a file in it".into());
    }
    let (wanted, shipped) = (
        path.as_str().to_lowercase(),
        rpak_importer::shipped_path(path),
    );
    let distance = |other: &AssetPath| {
        if *other == shipped {
            0
        } else {
            strsim::osa_distance(&wanted, &other.as_str().to_lowercase())
        }
    };
    let nearest = pack
        .entries()
        .flatten()
        .map(|entry| (distance(entry.path()), entry.path().clone()))
        .min();
    Ok(match nearest {
        Some((..=2, near)) => format!("did you mean {near}?"),
        _ => "`rpak list` shows what the pack holds".into(),
    })
}
