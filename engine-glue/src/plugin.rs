//! The plugin, and the settings it starts from.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use bevy_app::{App, AppExit, Plugin};
use bevy_asset::io::{AssetSourceBuilder, AssetSourceId};
use bevy_asset::{AssetApp, AssetServer};
use rpak_vfs::{Error, Manifest, Vfs, VfsBuilder};

use crate::reader::VfsReader;

/// Serves Bevy's default asset source from a [`Vfs`].
///
/// If the VFS cannot be opened (a damaged pack, a mistake in `project.toml`), the app logs the cause
/// and exits with an error after its first update. Ask [`vfs`](Self::vfs) to handle that yourself.
///
/// # Panics
///
/// When it is added after `AssetPlugin`, which by then has fixed its sources.
#[derive(Debug)]
pub struct RpakPlugin {
    vfs: Result<Vfs, Arc<Error>>,
}

impl RpakPlugin {
    /// Opens a VFS with these settings.
    ///
    /// ```
    /// use bevy_rpak::RpakPlugin;
    ///
    /// let plugin = RpakPlugin::new(RpakPlugin::settings().pack_only());
    /// assert!(plugin.vfs().is_err(), "this example has no pack");
    /// ```
    pub fn new(settings: VfsBuilder) -> Self {
        let vfs = settings.build().map_err(Arc::new);
        Self { vfs }
    }

    /// The default settings: `--rpak` and `--no-rpak` are honoured, and the project is where Bevy
    /// would look, in `BEVY_ASSET_ROOT`, `CARGO_MANIFEST_DIR` or the executable's folder.
    pub fn settings() -> VfsBuilder {
        // Bevy copies what it reads, so a map would add only its risk.
        let settings = Vfs::builder().process_args().unmapped();
        match project_dir() {
            Some(dir) => settings.project(dir),
            None => settings,
        }
    }

    /// The VFS that Bevy will read from, to clone for code that reads without `AssetServer`.
    pub fn vfs(&self) -> Result<&Vfs, &Error> {
        self.vfs.as_ref().map_err(Arc::as_ref)
    }
}

impl Default for RpakPlugin {
    fn default() -> Self {
        Self::new(Self::settings())
    }
}

impl Plugin for RpakPlugin {
    fn build(&self, app: &mut App) {
        assert!(
            !app.world().contains_resource::<AssetServer>(),
            "RpakPlugin was added after AssetPlugin (part of DefaultPlugins), so Bevy would never \
             read from it; add it first: app.add_plugins((RpakPlugin::default(), DefaultPlugins))"
        );
        let vfs = self.vfs.clone();
        let source = AssetSourceBuilder::new(move || Box::new(VfsReader(vfs.clone())));
        #[cfg(feature = "watch")]
        let source = {
            let vfs = self.vfs.clone().ok();
            source.with_watcher(move |events| crate::watcher::start(vfs.as_ref()?, events))
        };
        app.register_asset_source(AssetSourceId::Default, source);
    }

    // `build` runs before Bevy's logger is set up, so the report waits until here.
    fn finish(&self, app: &mut App) {
        match &self.vfs {
            Ok(vfs) => {
                for pack in vfs.packs() {
                    log::info!("reading assets from the pack in {}", pack.name());
                }
                for warning in vfs.warnings() {
                    log::warn!("{warning}");
                }
                if let Some(cause) = crate::cooked::unread_meta(app, vfs) {
                    log::error!("{cause}");
                }
                crate::remount::install(app, vfs);
                #[cfg(feature = "scenes")]
                crate::scene::install(app, vfs);
            }
            Err(error) => {
                log::error!("{error}");
                app.world_mut().write_message(AppExit::error());
            }
        }
    }
}

fn project_dir() -> Option<PathBuf> {
    let named = |variable| env::var_os(variable).filter(|dir| !dir.is_empty());
    if let Some(dir) = named("BEVY_ASSET_ROOT").or_else(|| named("CARGO_MANIFEST_DIR")) {
        return Some(dir.into());
    }
    // Any folder opens as a project, and a game run from Downloads must not serve all of it.
    let dir = env::current_exe().ok()?.parent()?.to_owned();
    let marks = [Manifest::FILE_NAME, "assets", ".rpak"];
    (marks.iter().any(|mark| dir.join(mark).exists())).then_some(dir)
}
