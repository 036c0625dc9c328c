//! `AssetPlugin`'s settings, named sources and folders with a licence in them.

use std::fs;

use bevy_app::App;
use bevy_asset::io::AssetSourceId;
use bevy_asset::processor::{AssetProcessor, FileTransactionLogFactory};
use bevy_asset::{AssetMode, AssetPlugin};
use bevy_rpak::RpakPlugin;
use bevy_rpak::vfs::VfsBuilder;
use futures_lite::future::block_on;

use crate::game::{Scratch, note, reader, server, unfinished_app, wait};

/// Each file holds its own path.
fn project(files: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    for name in files {
        scratch.write(name, name);
    }
    scratch
}

/// The settings of a pack whose files each hold "packed".
fn pack(scratch: &Scratch, name: &str, files: &[&str]) -> VfsBuilder {
    scratch.pack(name, &Vec::from_iter(files.iter().map(|it| (it, "packed"))))
}

fn started(plugin: RpakPlugin, assets: AssetPlugin) -> App {
    let mut app = unfinished_app(plugin, assets);
    app.finish();
    app.cleanup();
    app
}

/// The paths that `load_folder` gives.
fn folder(app: &mut App, path: &'static str) -> Vec<String> {
    let handle = server(app).load_folder(path);
    let handles = wait(app, &handle).unwrap().handles.iter();
    handles.map(|it| it.path().unwrap().to_string()).collect()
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
    let scratch = project(&[
        "assets/a.note",
        "assets/b.note",
        "data/a.note",
        "data/c.note",
    ]);
    let settings = pack(&scratch, "game.rpak", &["c.note"]);
    let mut app = started(RpakPlugin::new(settings), in_folder("data"));
    assert_eq!(note(&mut app, "a.note").unwrap(), "data/a.note");
    let error = note(&mut app, "b.note").unwrap_err();
    assert!(error.contains("not found"), "{error}");
    assert_eq!(note(&mut app, "c.note").unwrap(), "packed");

    let server = server(&app);
    let source = server.get_source(AssetSourceId::Default).unwrap();
    let writer = source.writer().unwrap();
    block_on(writer.write_bytes("saved.note".as_ref(), b"saved")).unwrap();
    assert_eq!(fs::read(scratch.path("data/saved.note")).unwrap(), b"saved");
}

#[test]
fn a_crate_of_a_workspace_gets_the_converted_files_of_the_workspaces_assets() {
    let scratch = project(&[
        "assets/a.note",
        ".rpak/imported/b.note",
        "crates/game/Cargo.toml",
    ]);
    let plugin = RpakPlugin::new(scratch.settings().project("crates/game"));
    let mut app = started(plugin, in_folder("../../assets"));
    assert_eq!(note(&mut app, "a.note").unwrap(), "assets/a.note");
    assert_eq!(note(&mut app, "b.note").unwrap(), ".rpak/imported/b.note");
}

#[test]
fn a_load_from_another_thread_waits_for_the_settings() {
    let scratch = project(&["assets/a.note", "data/a.note"]);
    let mut app = unfinished_app(RpakPlugin::new(scratch.settings()), in_folder("data"));
    let server = server(&app);
    let mut read = reader(&server).read("a.note".as_ref());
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
    let scratch = project(&["assets/a.note", "imported_assets/Default/a.note"]);
    for (settings, expected) in [
        (scratch.settings(), "imported_assets/Default/a.note"),
        (pack(&scratch, "inner.rpak", &["a.note"]), "packed"),
        (
            pack(&scratch, "outer.rpak", &["Default/a.note", "log"]).pack_only(),
            "packed",
        ),
    ] {
        let mut app = started(RpakPlugin::new(settings), processed(false));
        assert_eq!(note(&mut app, "a.note").unwrap(), expected);
        assert_eq!(folder(&mut app, "").len(), 1);
    }
}

#[test]
fn bevys_processor_reads_the_sources_and_writes_its_folder() {
    let scratch = project(&["assets/a.note"]);
    let settings = pack(&scratch, "old.rpak", &["a.note"]);
    let mut app = unfinished_app(RpakPlugin::new(settings), processed(true));
    let processor = app.world().resource::<AssetProcessor>();
    let log = FileTransactionLogFactory {
        file_path: scratch.path("log"),
    };
    processor.data().set_log_factory(Box::new(log)).unwrap();
    app.finish();
    app.cleanup();
    assert_eq!(note(&mut app, "a.note").unwrap(), "assets/a.note");
    let meta = scratch.path("imported_assets/Default/a.note.meta");
    assert!(meta.exists());
}

#[test]
fn a_named_pack_is_served_beside_the_default_source_and_a_missing_one_fails_alone() {
    let scratch = project(&["assets/a.note", "assets/b.note"]);
    _ = pack(&scratch, "dlc.rpak", &["a.note"]);
    let named = |name| RpakPlugin::pack_settings(scratch.path(name));
    let plugin = RpakPlugin::new(scratch.settings())
        .with_source("dlc", named("dlc.rpak"))
        .with_source("gone", named("gone.rpak"));
    let mut app = started(plugin, AssetPlugin::default());
    assert_eq!(note(&mut app, "a.note").unwrap(), "assets/a.note");
    assert_eq!(note(&mut app, "dlc://a.note").unwrap(), "packed");
    let error = note(&mut app, "dlc://b.note").unwrap_err();
    assert!(error.contains("not found"), "{error}");
    let error = note(&mut app, "gone://a.note").unwrap_err();
    assert!(error.contains("gone.rpak"));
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
    let scratch = project(&files);
    for settings in [
        scratch.settings(),
        pack(&scratch, "game.rpak", &files).pack_only(),
    ] {
        let mut app = started(RpakPlugin::new(settings), AssetPlugin::default());
        assert_eq!(folder(&mut app, "kit"), ["kit/a.note", "kit/credits.note"]);
    }
}
