//! `AssetPlugin`'s settings, named sources and folders with a licence in them.

use std::fs;
use std::io;
use std::time::{Duration, Instant};

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::io::{AssetSourceId, Reader};
use bevy_asset::{
    Asset, AssetApp, AssetLoader, AssetMode, AssetPlugin, AssetServer, Assets, Handle, LoadContext,
    LoadedFolder,
};
use bevy_reflect::TypePath;
use bevy_rpak::RpakPlugin;
use bevy_rpak::vfs::{Vfs, VfsBuilder};
use futures_lite::future::block_on;
use rpak_archive::PackWriter;

#[derive(Asset, TypePath)]
struct Note(String);

#[derive(TypePath)]
struct NoteLoader;

impl AssetLoader for NoteLoader {
    type Asset = Note;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        _: &mut LoadContext<'_>,
    ) -> io::Result<Note> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        String::from_utf8(bytes).map(Note).map_err(io::Error::other)
    }

    fn extensions(&self) -> &[&str] {
        &["note"]
    }
}

struct Disk(tempfile::TempDir);

impl Disk {
    /// Each file holds its own path.
    fn with(files: &[&str]) -> Self {
        let disk = Self(tempfile::tempdir().unwrap());
        for name in files {
            let file = disk.0.path().join(name);
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, name).unwrap();
        }
        disk
    }

    fn settings(&self) -> VfsBuilder {
        Vfs::builder().cwd(self.0.path()).project(".")
    }

    /// The settings of a pack whose files each hold "packed".
    fn pack(&self, name: &str, files: &[&str]) -> VfsBuilder {
        let mut writer = PackWriter::new();
        for path in files {
            writer.add_bytes(path.parse().unwrap(), &b"packed"[..]);
        }
        writer.write(self.0.path().join(name)).unwrap();
        self.settings().pack(name)
    }
}

/// An app whose plugins have not finished.
fn game(plugin: RpakPlugin, assets: AssetPlugin) -> (App, AssetServer) {
    let mut app = App::new();
    app.add_plugins((plugin, TaskPoolPlugin::default(), assets));
    app.init_asset::<Note>().register_asset_loader(NoteLoader);
    let server = app.world().resource::<AssetServer>().clone();
    (app, server)
}

fn started(plugin: RpakPlugin, assets: AssetPlugin) -> (App, AssetServer) {
    let (mut app, server) = game(plugin, assets);
    app.finish();
    app.cleanup();
    (app, server)
}

fn wait<'a, A: Asset>(app: &'a mut App, handle: &Handle<A>) -> Result<&'a A, String> {
    let start = Instant::now();
    while !app.world().resource::<Assets<A>>().contains(handle) {
        app.update();
        let state = app.world().resource::<AssetServer>().load_state(handle);
        if state.is_failed() {
            return Err(format!("{state:?}"));
        }
        assert!(start.elapsed() < Duration::from_secs(60));
    }
    Ok(app.world().resource::<Assets<A>>().get(handle).unwrap())
}

fn text(app: &mut App, path: &'static str) -> Result<String, String> {
    let handle = app.world().resource::<AssetServer>().load::<Note>(path);
    wait(app, &handle).map(|note| note.0.clone())
}

fn in_folder(file_path: &str) -> AssetPlugin {
    AssetPlugin {
        file_path: file_path.into(),
        ..Default::default()
    }
}

fn processed(runs_processor: bool) -> AssetPlugin {
    AssetPlugin {
        mode: AssetMode::Processed,
        use_asset_processor_override: Some(runs_processor),
        ..Default::default()
    }
}

#[test]
fn file_path_takes_the_place_of_assets_under_the_pack() {
    let disk = Disk::with(&[
        "assets/a.note",
        "assets/b.note",
        "data/a.note",
        "data/c.note",
    ]);
    let (mut app, server) = started(
        RpakPlugin::new(disk.pack("game.rpak", &["c.note"])),
        in_folder("data"),
    );
    assert_eq!(text(&mut app, "a.note").unwrap(), "data/a.note");
    assert!(text(&mut app, "b.note").is_err());
    assert_eq!(text(&mut app, "c.note").unwrap(), "packed");

    let writer = server
        .get_source(AssetSourceId::Default)
        .unwrap()
        .writer()
        .unwrap();
    block_on(writer.write_bytes("saved.note".as_ref(), b"saved")).unwrap();
    assert_eq!(
        fs::read(disk.0.path().join("data/saved.note")).unwrap(),
        b"saved"
    );
}

#[test]
fn a_crate_of_a_workspace_gets_the_converted_files_of_the_workspaces_assets() {
    let disk = Disk::with(&[
        "assets/a.note",
        ".rpak/imported/b.note",
        "crates/game/Cargo.toml",
    ]);
    let plugin = RpakPlugin::new(disk.settings().project("crates/game"));
    let (mut app, _) = started(plugin, in_folder("../../assets"));
    assert_eq!(text(&mut app, "a.note").unwrap(), "assets/a.note");
    assert_eq!(text(&mut app, "b.note").unwrap(), ".rpak/imported/b.note");
}

#[test]
fn a_load_from_another_thread_waits_for_the_settings() {
    let disk = Disk::with(&["assets/a.note", "data/a.note"]);
    let (mut app, server) = game(RpakPlugin::new(disk.settings()), in_folder("data"));
    let reader = server.get_source(AssetSourceId::Default).unwrap().reader();
    let mut read = reader.read("a.note".as_ref());
    std::thread::scope(|scope| {
        let poll = || block_on(futures_lite::future::poll_once(&mut read)).is_none();
        assert!(scope.spawn(poll).join().unwrap());
    });
    app.finish();
    app.cleanup();
    let mut bytes = Vec::new();
    block_on(block_on(read).unwrap().read_to_end(&mut bytes)).unwrap();
    assert_eq!(bytes, b"data/a.note");
}

#[test]
fn processed_assets_come_from_their_folder_or_from_a_pack_of_it() {
    let disk = Disk::with(&["assets/a.note", "imported_assets/Default/a.note"]);
    for (settings, expected) in [
        (disk.settings(), "imported_assets/Default/a.note"),
        (disk.pack("inner.rpak", &["a.note"]), "packed"),
        (
            disk.pack("outer.rpak", &["Default/a.note", "log"])
                .pack_only(),
            "packed",
        ),
    ] {
        let (mut app, server) = started(RpakPlugin::new(settings), processed(false));
        assert_eq!(text(&mut app, "a.note").unwrap(), expected);
        assert_eq!(
            wait(&mut app, &server.load_folder(""))
                .unwrap()
                .handles
                .len(),
            1
        );
    }
}

#[test]
fn bevys_processor_reads_the_sources_and_writes_its_folder() {
    let disk = Disk::with(&["assets/a.note"]);
    let (mut app, _) = game(
        RpakPlugin::new(disk.pack("old.rpak", &["a.note"])),
        processed(true),
    );
    let processor = app
        .world()
        .resource::<bevy_asset::processor::AssetProcessor>();
    let log = bevy_asset::processor::FileTransactionLogFactory {
        file_path: disk.0.path().join("log"),
    };
    processor.data().set_log_factory(Box::new(log)).unwrap();
    app.finish();
    app.cleanup();
    assert_eq!(text(&mut app, "a.note").unwrap(), "assets/a.note");
    assert!(
        disk.0
            .path()
            .join("imported_assets/Default/a.note.meta")
            .exists()
    );
}

#[test]
fn a_named_pack_is_served_beside_the_default_source_and_a_missing_one_fails_alone() {
    let disk = Disk::with(&["assets/a.note", "assets/b.note"]);
    _ = disk.pack("dlc.rpak", &["a.note"]);
    let pack = |name| RpakPlugin::pack_settings(disk.0.path().join(name));
    let plugin = RpakPlugin::new(disk.settings())
        .with_source("dlc", pack("dlc.rpak"))
        .with_source("gone", pack("gone.rpak"));
    let (mut app, _) = started(plugin, AssetPlugin::default());
    assert_eq!(text(&mut app, "a.note").unwrap(), "assets/a.note");
    assert_eq!(text(&mut app, "dlc://a.note").unwrap(), "packed");
    assert!(text(&mut app, "dlc://b.note").is_err());
    assert!(
        text(&mut app, "gone://a.note")
            .unwrap_err()
            .contains("gone.rpak")
    );
    assert_eq!(app.should_exit(), None);
}

#[test]
fn a_folder_loads_although_it_has_a_licence_and_a_readme() {
    let files = [
        "kit/a.note",
        "kit/LICENSE",
        "kit/Font-License.txt",
        "kit/README.md",
        "kit/credits.note",
    ];
    let disk = Disk::with(&files);
    for settings in [disk.settings(), disk.pack("game.rpak", &files).pack_only()] {
        let (mut app, server) = started(RpakPlugin::new(settings), AssetPlugin::default());
        let folder: &LoadedFolder = wait(&mut app, &server.load_folder("kit")).unwrap();
        let paths = Vec::from_iter(
            folder
                .handles
                .iter()
                .map(|it| it.path().unwrap().to_string()),
        );
        assert_eq!(paths, ["kit/a.note", "kit/credits.note"]);
    }
}
