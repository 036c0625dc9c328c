//! The plugin, and the settings it starts from.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use bevy_app::{App, AppExit, First, Plugin};
use bevy_asset::io::{AssetSourceBuilder, AssetSourceId};
use bevy_asset::{AssetApp, AssetServer};
use bevy_ecs::prelude::*;
use rpak_vfs::{Error, Manifest, Vfs, VfsBuilder};

use crate::folders::{Folder, Folders};
use crate::gate::Gate;
use crate::offload::READS_INLINE;
use crate::reader::VfsReader;
use crate::source::Source;
use crate::writer::SourceWriter;
use crate::{cooked, remount, self_test};

/// Serves Bevy's default asset source from a [`Vfs`].
///
/// If the VFS cannot be opened (a damaged pack, a mistake in `project.toml`), the app logs the cause
/// and exits with an error after its first update. Ask [`vfs`](Self::vfs) to handle that yourself.
///
/// # Panics
///
/// When it is added after `AssetPlugin`, which by then has fixed its sources.
pub struct RpakPlugin {
    plain: Arc<Source>,
    /// The default source under `AssetMode::Processed`.
    processed: Arc<Source>,
    named: Vec<Arc<Source>>,
    gate: Arc<Gate>,
}

/// The watchers and subscriptions that last as long as the app.
#[derive(Default, Resource)]
struct Following(Vec<Box<dyn Send + Sync>>);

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
        let gate = Gate::new();
        Self {
            plain: Source::new(AssetSourceId::Default, vfs.clone(), &gate),
            processed: Source::new(AssetSourceId::Default, vfs, &gate),
            named: Vec::new(),
            gate,
        }
    }

    /// Also serves the source `name`, for paths such as `dlc://maps/isle.ron`, from a VFS of its own.
    /// If that cannot be opened, its loads fail with the cause, and the game goes on.
    ///
    /// ```
    /// use bevy_rpak::RpakPlugin;
    ///
    /// let plugin = RpakPlugin::default().with_source("dlc", RpakPlugin::pack_settings("dlc.rpak"));
    /// ```
    #[must_use]
    pub fn with_source(mut self, name: impl Into<String>, settings: VfsBuilder) -> Self {
        let id = AssetSourceId::from(name.into());
        let vfs = settings.ignore_env().build().map_err(Arc::new);
        self.named.push(Source::new(id, vfs, &self.gate));
        self
    }

    /// The settings of a VFS that holds one pack alone. A relative path starts where Bevy's do,
    /// and with the feature `http` it may be a URL.
    pub fn pack_settings(file: impl AsRef<Path>) -> VfsBuilder {
        Vfs::builder()
            .cwd(base_dir().unwrap_or_default())
            .unmapped()
            .pack(file.as_ref())
            .pack_only()
            .ignore_env()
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
        self.plain.opened.as_ref().map_err(Arc::as_ref)
    }

    /// Without a pack, the loose files of a page or an APK are out of the VFS's reach, and Bevy reads them.
    fn serves_default_source(&self) -> bool {
        let has_folders = cfg!(not(any(target_family = "wasm", target_os = "android")));
        let is_empty = |vfs: &Vfs| vfs.packs().is_empty() && vfs.project().is_none();
        has_folders || !self.vfs().is_ok_and(is_empty)
    }
}

impl std::fmt::Debug for RpakPlugin {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RpakPlugin")
            .field("vfs", &self.vfs())
            .finish_non_exhaustive()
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
        READS_INLINE.set(true);
        if self.serves_default_source() {
            let writer = |source: &Arc<Source>| {
                let source = source.clone();
                move |_| Some(Box::new(SourceWriter(source.clone())) as _)
            };
            let source = source_builder(&self.plain, &self.processed)
                .with_writer(writer(&self.plain))
                .with_processed_writer(writer(&self.processed));
            app.register_asset_source(AssetSourceId::Default, source);
        }
        for source in &self.named {
            app.register_asset_source(source.id.clone(), source_builder(source, source));
        }
        // For an app that is updated by hand, without `finish` and `cleanup`.
        let (gate, plain) = (self.gate.clone(), self.plain.clone());
        let open = move |world: &mut World| {
            if !plain.is_settled() {
                settle_alone(world, &plain);
            }
            READS_INLINE.set(false);
            gate.open();
        };
        app.add_systems(First, open.run_if(run_once));
    }

    // `build` runs before `AssetPlugin` is added and Bevy's logger is set up, so the rest waits until here.
    fn finish(&self, app: &mut App) {
        READS_INLINE.set(false);
        let opened = self.plain.opened.clone();
        let folders = opened.and_then(|vfs| Folders::of(app, &vfs).map_err(Arc::new));
        match &folders {
            Ok(folders) => {
                let vfs = &folders.loaded().vfs;
                for pack in vfs.packs() {
                    log::info!("reading assets from the pack in {}", pack.name());
                }
                for warning in vfs.warnings() {
                    log::warn!("{warning}");
                }
                if let Err(error) = vfs.prefetch_load_order() {
                    log::warn!("{error}");
                }
                #[cfg(all(feature = "scenes", not(feature = "bevy-0-18")))]
                crate::scene::install(app, vfs);
            }
            Err(error) => {
                log::error!("{error}");
                app.world_mut().write_message(AppExit::error());
            }
        }
        let Some(server) = app.world().get_resource::<AssetServer>().cloned() else {
            return;
        };
        cooked::install(app, &server);
        if let Ok(folders) = &folders {
            self_test::install(app, folders.loaded());
        }
        let world = app.world_mut();
        match folders {
            Ok(Folders { plain, processed }) => {
                settle(world, &server, &self.plain, Ok(plain));
                if let Some(processed) = processed {
                    settle(world, &server, &self.processed, Ok(processed));
                }
            }
            Err(error) => {
                settle(world, &server, &self.plain, Err(error.clone()));
                settle(world, &server, &self.processed, Err(error));
            }
        }
        for source in &self.named {
            if let Err(error) = &source.opened {
                log::warn!("{}: {error}", source.id);
            }
            settle_alone(world, source);
        }
    }

    fn cleanup(&self, app: &mut App) {
        cooked::take_over(app.world());
        self.gate.open();
    }
}

fn source_builder(plain: &Arc<Source>, processed: &Arc<Source>) -> AssetSourceBuilder {
    let reader = |source: &Arc<Source>| {
        let source = source.clone();
        move || Box::new(VfsReader(source.clone())) as _
    };
    let builder = AssetSourceBuilder::new(reader(plain)).with_processed_reader(reader(processed));
    #[cfg(feature = "watch")]
    let builder = builder
        .with_watcher(crate::watcher::on_request(plain.clone()))
        .with_processed_watcher(crate::watcher::on_request(processed.clone()));
    builder
}

/// Settles a source that `AssetPlugin`'s settings have no bearing on.
fn settle_alone(world: &mut World, source: &Source) {
    if let Some(server) = world.get_resource::<AssetServer>().cloned() {
        settle(world, &server, source, source.whole());
    }
}

/// Has `source` serve `folder`, and Bevy hear of its changes.
fn settle(
    world: &mut World,
    server: &AssetServer,
    source: &Source,
    folder: Result<Folder, Arc<Error>>,
) {
    source.settle(world, server, folder.clone());
    let Ok(Folder { vfs, .. }) = folder else {
        return;
    };
    let following = &mut world.get_resource_or_init::<Following>().into_inner().0;
    // A watcher passes on the changes of packs with the rest.
    #[cfg(feature = "watch")]
    if let Some(watcher) = crate::watcher::start(source, &vfs) {
        return following.push(Box::new(watcher));
    }
    following.push(Box::new(remount::follow(server, source.id.clone(), &vfs)));
}

/// Where Bevy's relative paths start.
fn base_dir() -> Option<PathBuf> {
    named_dir().or_else(|| Some(env::current_exe().ok()?.parent()?.to_owned()))
}

fn named_dir() -> Option<PathBuf> {
    let named = |variable| env::var_os(variable).filter(|dir| !dir.is_empty());
    named("BEVY_ASSET_ROOT")
        .or_else(|| named("CARGO_MANIFEST_DIR"))
        .map(Into::into)
}

fn project_dir() -> Option<PathBuf> {
    // Any folder opens as a project, and a game run from Downloads must not serve all of it.
    let marks = [Manifest::FILE_NAME, "assets", ".rpak"];
    named_dir()
        .or_else(|| base_dir().filter(|dir| marks.iter().any(|mark| dir.join(mark).exists())))
}
