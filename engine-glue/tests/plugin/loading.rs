//! Lookups, listings and failures, as Bevy sees them.

use std::path::{Path, PathBuf};

use bevy_app::App;
use bevy_asset::AssetPlugin;
use bevy_asset::io::AssetReaderError;
use bevy_rpak::RpakPlugin;
use futures_lite::StreamExt;
use futures_lite::future::block_on;

use crate::game::{Scratch, app, loose_and_packed, reader, server, wait};

const FILES: &[(&str, &[u8])] = &[
    ("maps/.keep", b""),
    ("maps/One.map", b"one"),
    ("maps/One.map.meta", b"settings"),
    ("maps/old/two", b"two"),
    ("maps/old/two.meta", b"more settings"),
    ("maps/three.map", b"three"),
];

#[test]
fn meta_files_are_read_and_not_listed() {
    loose_and_packed(FILES, |app| {
        let server = server(app);
        let reader = reader(&server);
        let meta = |path| block_on(reader.read_meta_bytes(Path::new(path)));
        assert_eq!(meta("maps/One.map").unwrap(), b"settings");
        assert_eq!(meta("maps/old/two").unwrap(), b"more settings");
        let absent = AssetReaderError::NotFound("maps/three.map.meta".into());
        assert_eq!(meta("maps/three.map"), Err(absent));

        let listing = block_on(reader.read_directory(Path::new("maps"))).unwrap();
        let listing: Vec<_> = block_on(listing.collect());
        let expected = ["maps/One.map", "maps/old", "maps/three.map"];
        assert_eq!(listing, expected.map(PathBuf::from));
        let is_dir = |path| block_on(reader.is_directory(Path::new(path))).unwrap();
        assert_eq!(expected.map(is_dir), [false, true, false]);
    });
}

#[test]
fn a_mistyped_folder_fails_with_the_near_name() {
    loose_and_packed(FILES, |app| {
        let folder = server(app).load_folder("Maps");
        let error = wait(app, &folder).map(drop).unwrap_err();
        assert!(error.contains("did you mean maps?"), "{error}");
    });
}

#[test]
fn not_found_says_where_it_looked() {
    loose_and_packed(FILES, |app| {
        let server = server(app);
        let result = block_on(reader(&server).read(Path::new("maps/one.map")));
        let error = result.err().unwrap();
        assert!(matches!(error, AssetReaderError::NotFound(_)));
        let expected = "did you mean maps/One.map? Looked in: rpak ";
        assert!(error.to_string().contains(expected), "{error}");
    });
}

#[test]
fn an_unreadable_pack_ends_the_app_and_serves_nothing() {
    let scratch = Scratch::new();
    scratch.write("game.rpak", "not a pack");
    let mut app = app(scratch.settings().pack("game.rpak"));
    let server = server(&app);
    let result = block_on(reader(&server).read(Path::new("a")));
    let error = result.err().unwrap();
    assert!(matches!(error, AssetReaderError::Io(_)));
    assert!(error.to_string().contains("game.rpak"), "{error}");
    assert!(app.run().is_error());
}

#[test]
#[should_panic(expected = "RpakPlugin was added after AssetPlugin")]
fn the_wrong_plugin_order_is_reported() {
    App::new().add_plugins((AssetPlugin::default(), RpakPlugin::default()));
}
