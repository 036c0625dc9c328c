//! What a game says to `rpak test`. The game is this test program, started again with `RPAK_TEST` set.

use std::process::Command;
use std::{env, fs, io};

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetApp, AssetLoader, AssetServer, LoadContext};
use bevy_reflect::TypePath;
use bevy_rpak::vfs::Vfs;
use rpak_archive::PackWriter;

use crate::game::app;
use crate::loading::settle;

#[derive(Asset, TypePath)]
struct Level;

#[derive(TypePath)]
struct LevelLoader;

impl AssetLoader for LevelLoader {
    type Asset = Level;
    type Settings = ();
    type Error = io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> io::Result<Level> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        eprintln!("read {}", context.path());
        match &bytes[..] {
            b"sound" => Ok(Level),
            _ => Err(io::Error::other("the level is\nbroken")),
        }
    }

    fn extensions(&self) -> &[&str] {
        &["level"]
    }
}

/// Plays the first level, asks for all files as the test would, and runs until that is taken back.
fn play() {
    let mut app = app(Vfs::builder().pack("game.rpak").pack_only());
    app.init_asset::<Level>().register_asset_loader(LevelLoader);
    let server = app.world().resource::<AssetServer>().clone();
    let first = server.load::<Level>("00.level");
    settle(&mut app, &server, first.id().untyped()).unwrap();
    fs::write("asked", "").unwrap();
    while fs::exists("asked").unwrap() {
        app.update();
        if env::var_os("RPAK_TEST").is_none() {
            break;
        }
    }
}

/// The lines of a game whose tenth level is broken, up to the end of its test.
fn lines_of_game(is_tested: bool) -> Vec<String> {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = PackWriter::new();
    for number in 0..20 {
        let content = if number == 9 { "damaged" } else { "sound" };
        let path = format!("{number:02}.level").parse().unwrap();
        writer.add_bytes(path, content.as_bytes());
    }
    writer.add_bytes("notes.txt".parse().unwrap(), &b"no loader"[..]);
    writer.write(folder.path().join("game.rpak")).unwrap();

    let mut game = Command::new(env::current_exe().unwrap());
    game.args(["--nocapture", "every_file_with_a_loader"]);
    game.env("IS_GAME", "1").current_dir(&folder);
    if is_tested {
        game.env("RPAK_TEST", "asked");
    }
    let (output, input) = io::pipe().unwrap();
    let mut running = game.stderr(input).spawn().unwrap();
    drop(game);
    let mut lines = Vec::new();
    for line in io::BufRead::lines(io::BufReader::new(output)) {
        let line = line.unwrap();
        if line.starts_with("rpak-test: done") {
            fs::remove_file(folder.path().join("asked")).unwrap();
        }
        lines.push(line);
    }
    assert!(running.wait().unwrap().success(), "{lines:?}");
    lines
}

#[test]
fn every_file_with_a_loader_loads_under_the_test_and_only_then() {
    if env::var_os("IS_GAME").is_some() {
        return play();
    }
    assert_eq!(lines_of_game(false), ["read 00.level"]);

    let lines = lines_of_game(true);
    let starting = |start| Vec::from_iter(lines.iter().filter(|it| it.starts_with(start)));
    assert_eq!(starting("read ").len(), 20, "{lines:?}");
    let failed = starting("rpak-test: failed ");
    assert!(!failed.is_empty());
    for line in failed {
        assert!(line.contains(" 09.level\t") && line.contains("the level is broken"));
    }
    assert_eq!(lines[0], "rpak-test: ready");
    assert_eq!(lines.last().unwrap(), "rpak-test: done 20");
}
