//! A project in a scratch folder, its pack, and an app that loads from it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use bevy_app::App;
use bevy_asset::{Asset, AssetServer, Assets, Handle};
use bevy_rpak::vfs::{Vfs, VfsBuilder};

pub struct Project(pub tempfile::TempDir);

impl Project {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A copy of the assets and the project.toml in `folder`, a path from this crate.
    pub fn copy_of(folder: &str) -> Self {
        let project = Self::new();
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
        for part in ["project.toml", "assets"] {
            copy(&folder.join(part), &project.path(part));
        }
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(path), bytes).unwrap();
    }

    /// Builds the pack, and gives the settings that read only that.
    pub fn build(&self, profile: Option<&str>) -> VfsBuilder {
        let mut options = rpak_cli::BuildOptions::default();
        options.profile = profile.map(Into::into);
        let built = rpak_cli::build(self.0.path(), &options).unwrap();
        Vfs::builder().pack(built.output).pack_only()
    }
}

fn copy(from: &Path, to: &Path) {
    if from.is_dir() {
        fs::create_dir(to).unwrap();
        for child in fs::read_dir(from).unwrap() {
            let name = child.unwrap().file_name();
            copy(&from.join(&name), &to.join(&name));
        }
    } else {
        fs::copy(from, to).unwrap();
    }
}

/// Updates `app` until the asset and all that it depends on have loaded.
pub fn wait<'a, A: Asset>(app: &'a mut App, handle: &Handle<A>) -> &'a A {
    let server = app.world().resource::<AssetServer>().clone();
    let start = Instant::now();
    while !server.is_loaded_with_dependencies(handle) {
        let state = server.recursive_dependency_load_state(handle);
        let is_late = start.elapsed() > Duration::from_secs(60);
        assert!(!state.is_failed() && !is_late, "{handle:?}: {state:?}");
        app.update();
    }
    asset(app, handle)
}

pub fn asset<'a, A: Asset>(app: &'a App, handle: &Handle<A>) -> &'a A {
    app.world().resource::<Assets<A>>().get(handle).unwrap()
}
