//! project.toml as it ships.

use rpak_archive::{AssetPath, ContentHash};
use rpak_vfs::Manifest;

use crate::files::write_whole;
use crate::setup::Setup;
use crate::shipped::Shipped;
use crate::{Error, code};

/// What the game and its engine read: no comments, no build settings, and under a profile no editor's settings.
/// Only the plugin reads it, so a game that ships loose gets none.
pub(super) fn for_players(setup: &Setup) -> Result<Option<Shipped>, Error> {
    let Some(manifest) = setup.project.manifest().filter(|_| !setup.profile.is_loose) else {
        return Ok(None);
    };
    let mut table = (manifest.text().parse::<toml::Table>())
        .map_err(|cause| Error::at(code::CONFIG, manifest.path(), cause.message()))?;
    table.remove("rpak");
    if setup.profile.is_release() {
        table.remove("editor");
    }
    let text = table.to_string();
    let place = setup.project.state_dir().join("release.toml");
    write_whole(&place, text.as_bytes())?;
    Ok(Some(Shipped {
        path: AssetPath::new(Manifest::FILE_NAME).map_err(Error::internal)?,
        place: place.into(),
        size: text.len() as u64,
        hash: Some(ContentHash::of(text.as_bytes())),
        stamp: None,
        model: None,
    }))
}
