//! `rpak cat`.

use std::io::{self, Write};
use std::path::PathBuf;

use rpak_archive::{AssetPath, Message, Pack};
use rpak_cli::code;

use crate::console::{Failure, Outcome};
use crate::secrets::Secrets;

/// Write one file of a pack to standard output
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak cat game.rpak scenes/main.ron")]
pub struct Cat {
    /// A pack or a file that embeds one, by its path or URL
    pack: PathBuf,
    /// The file's path in the pack
    path: String,
    #[command(flatten)]
    secrets: Secrets,
}

impl Cat {
    pub fn run(self) -> Outcome {
        let pack = self.secrets.open(&self.pack)?;
        let path = AssetPath::new(&self.path)
            .map_err(|cause| Failure::fault(code::ARGUMENT, cause.message()))?;
        let Some(entry) = pack.entry(&path)? else {
            let cause = format!("{}: {path} not found", pack.name());
            let text = Message::new(cause, advice(&pack, &path)?);
            return Err(Failure::fault(code::ARGUMENT, text));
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
    let shipped = rpak_importer::shipped_path(path);
    let near = if pack.entry(&shipped)?.is_some() {
        Some(shipped.to_string())
    } else {
        let paths = pack.entries().flatten().map(|it| it.path().to_string());
        rpak_registry::nearest(path.as_str(), paths)
    };
    Ok(match near {
        Some(near) => format!("did you mean {near}?"),
        None => "`rpak list` shows what the pack holds".into(),
    })
}
