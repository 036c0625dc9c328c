//! A headless app over a scratch project.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, io};

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::io::{AssetSourceId, ErasedAssetReader, Reader};
use bevy_asset::{
    Asset, AssetApp, AssetLoader, AssetPlugin, AssetServer, Assets, Handle, LoadContext,
    RecursiveDependencyLoadState,
};
use bevy_reflect::TypePath;
use bevy_rpak::RpakPlugin;
use bevy_rpak::vfs::{Vfs, VfsBuilder};
use futures_lite::future::block_on;
use rpak_archive::PackWriter;

/// A project folder that goes when it is dropped.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, bytes: impl AsRef<[u8]>) {
        let file = self.path(path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, bytes).unwrap();
    }

    pub fn settings(&self) -> VfsBuilder {
        Vfs::builder().cwd(self.0.path()).project(".")
    }

    /// Writes the pack `name`, and gives the settings that mount it over the project.
    pub fn pack(&self, name: &str, files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> VfsBuilder {
        let mut writer = PackWriter::new();
        for (path, bytes) in files {
            writer.add_bytes(path.as_ref().parse().unwrap(), bytes.as_ref());
        }
        writer.write(self.path(name)).unwrap();
        self.settings().pack(name)
    }
}

#[derive(Asset, TypePath)]
pub struct Note(pub String);

/// Its setting is a prefix, and each line is an asset with the label `Line0`, `Line1` and so on.
#[derive(TypePath)]
pub struct NoteLoader;

impl AssetLoader for NoteLoader {
    type Asset = Note;
    type Settings = String;
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        prefix: &String,
        context: &mut LoadContext<'_>,
    ) -> io::Result<Note> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let text = String::from_utf8(bytes).map_err(io::Error::other)?;
        for (index, line) in text.lines().enumerate() {
            context.add_labeled_asset(format!("Line{index}"), Note(line.into()));
        }
        Ok(Note(format!("{prefix}{text}")))
    }

    fn extensions(&self) -> &[&str] {
        &["note", "glb"]
    }
}

/// An app that loads notes, and whose plugins have not finished.
pub fn unfinished_app(plugin: RpakPlugin, assets: AssetPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((plugin, TaskPoolPlugin::default(), assets));
    app.init_asset::<Note>().register_asset_loader(NoteLoader);
    app
}

pub fn app(settings: VfsBuilder) -> App {
    let mut app = unfinished_app(RpakPlugin::new(settings), AssetPlugin::default());
    app.finish();
    app
}

#[cfg(any(feature = "watch", all(feature = "scenes", not(feature = "bevy-0-18"))))]
pub fn watching(is_on: bool) -> AssetPlugin {
    AssetPlugin {
        watch_for_changes_override: Some(is_on),
        ..AssetPlugin::default()
    }
}

/// Runs `test` on the files in a folder, then on the same files in a pack.
pub fn loose_and_packed(files: &[(&str, impl AsRef<[u8]>)], test: impl Fn(&mut App)) {
    let scratch = Scratch::new();
    for (path, bytes) in files {
        scratch.write(&format!("assets/{path}"), bytes);
    }
    let packed = scratch.pack("game.rpak", files).pack_only();
    for settings in [scratch.settings(), packed] {
        test(&mut app(settings));
    }
}

pub fn server(app: &App) -> AssetServer {
    app.world().resource::<AssetServer>().clone()
}

/// Updates `app` until the asset and all that it depends on have loaded, or one has failed.
pub fn wait<'a, A: Asset>(app: &'a mut App, handle: &Handle<A>) -> Result<&'a A, String> {
    let (server, started) = (server(app), Instant::now());
    loop {
        app.update();
        match server.recursive_dependency_load_state(handle) {
            RecursiveDependencyLoadState::Loaded => break,
            RecursiveDependencyLoadState::Failed(error) => return Err(error.to_string()),
            _ => std::thread::yield_now(),
        }
        if started.elapsed() > Duration::from_secs(60) {
            return Err("the load hangs".into());
        }
    }
    Ok(app.world().resource::<Assets<A>>().get(handle).unwrap())
}

pub fn note(app: &mut App, path: &'static str) -> Result<String, String> {
    let handle = server(app).load::<Note>(path);
    wait(app, &handle).map(|note| note.0.clone())
}

pub fn reader(server: &AssetServer) -> &dyn ErasedAssetReader {
    server.get_source(AssetSourceId::Default).unwrap().reader()
}

pub fn open<'a>(server: &'a AssetServer, path: &'a str) -> Box<dyn Reader + 'a> {
    block_on(reader(server).read(Path::new(path))).unwrap()
}
