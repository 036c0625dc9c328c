//! What `AssetPlugin`'s settings make of the default source.

use std::path::{Path, PathBuf};

use bevy_app::App;
use bevy_asset::processor::AssetProcessor;
use bevy_asset::{AssetMode, AssetPlugin};
use rpak_vfs::{Error, Vfs};

/// What one of Bevy's readers serves.
#[derive(Clone, Debug)]
pub(crate) struct Folder {
    pub vfs: Vfs,
    /// The folder of the VFS that the reader's paths start from.
    pub root: PathBuf,
    /// Where Bevy's writer puts files, as `AssetPlugin` would name it.
    pub written: Option<PathBuf>,
}

pub(crate) struct Folders {
    pub plain: Folder,
    /// Only under `AssetMode::Processed`.
    pub processed: Option<Folder>,
}

impl Folder {
    /// All of `vfs`, to read only.
    pub fn whole(vfs: &Vfs) -> Self {
        Self {
            vfs: vfs.clone(),
            root: PathBuf::new(),
            written: None,
        }
    }
}

impl Folders {
    pub fn of(app: &App, vfs: &Vfs) -> Result<Self, Error> {
        let default = AssetPlugin::default();
        let added = app.get_added_plugins::<AssetPlugin>();
        let settings = added.first().copied().unwrap_or(&default);
        // The processor reads sources and writes results, and a pack would hide both from it.
        let vfs = &if app.world().contains_resource::<AssetProcessor>() {
            vfs.without_packs()?
        } else {
            vfs.clone()
        };
        let on_disk =
            |path: &str| Some(vfs.project().map_or(path.into(), |it| it.dir().join(path)));

        let mut plain = Folder::whole(vfs);
        plain.written = on_disk(&settings.file_path);
        if settings.file_path != default.file_path {
            plain.vfs = vfs.with_asset_folder(&settings.file_path)?;
        } else if let Some(project) = vfs.project() {
            plain.written = Some(project.asset_root().into());
        }
        if matches!(settings.mode, AssetMode::Unprocessed) {
            return Ok(Self {
                plain,
                processed: None,
            });
        }

        let path = Path::new(&settings.processed_file_path);
        let (folder, root) = match (path.parent(), path.file_name()) {
            (Some(parent), Some(name)) if packs_hold_only(vfs, name.as_ref()) => {
                (parent, name.into())
            }
            _ => (path, PathBuf::new()),
        };
        let processed = Folder {
            vfs: vfs.with_asset_folder(folder)?,
            root,
            written: on_disk(&settings.processed_file_path),
        };
        Ok(Self {
            plain,
            processed: Some(processed),
        })
    }

    /// The one that the game's loads come from.
    pub fn loaded(&self) -> &Folder {
        self.processed.as_ref().unwrap_or(&self.plain)
    }
}

/// Whether the game's pack is of `imported_assets/`, and not of `Default/` in it.
fn packs_hold_only(vfs: &Vfs, folder: &Path) -> bool {
    let Some(pack) = vfs.packs().pop() else {
        return false;
    };
    let is_inside = |path: &str| Path::new(path).starts_with(folder) || path == "log";
    pack.entries()
        .flatten()
        .all(|entry| is_inside(entry.path().as_str()))
}
