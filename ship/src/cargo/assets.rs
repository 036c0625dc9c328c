//! Which folder has a game's assets.

use std::env;
use std::path::{Path, PathBuf};

use cargo_config2::Config;
use rpak_archive::Message;
use rpak_pipeline::{Error, code};
use rpak_vfs::{Manifest, Project};

/// The project whose assets the `package` has under `cargo run` in the folder `start`, unless that is the `given` one.
pub(crate) fn other_project(
    given: &Project,
    start: &Path,
    package: &Path,
) -> Result<Option<PathBuf>, Error> {
    let base = base_folder(start).unwrap_or(package.into());
    if !base.join("assets").is_dir() && !base.join(Manifest::FILE_NAME).exists() {
        return Ok(None);
    }
    let own = Project::open(&base)?;
    if own.asset_root().canonicalize().ok() == given.asset_root().canonicalize().ok() {
        return Ok(None);
    }
    match (given.manifest(), own.manifest()) {
        // Its `exclude` would not hold for the other folder, so that cannot simply take its place.
        (Some(manifest), None) if !manifest.names_root() => {
            let (assets, base) = (own.asset_root().display(), base.display());
            let text = Message::new(
                format!("the game reads {assets}, and these settings are for another folder"),
                format!(
                    "move this file to {base}, or name the assets' folder as `root` under [rpak]"
                ),
            );
            Err(Error::at(code::CONFIG, manifest.path(), text))
        }
        (Some(_), None) => Ok(None),
        _ => Ok(Some(base)),
    }
}

/// The folder that Bevy is told to look for `assets/` in.
fn base_folder(start: &Path) -> Option<PathBuf> {
    const VARIABLE: &str = "BEVY_ASSET_ROOT";
    let configured = Config::load_with_cwd(start)
        .ok()
        .and_then(|mut it| it.env.remove(VARIABLE));
    let chosen = match configured {
        Some(it) if it.force => it.value,
        _ => env::var_os(VARIABLE).or(configured.map(|it| it.value))?,
    };
    Some(start.join(chosen))
}
