//! What a game says to `rpak test`. The game is this test program, started again with `RPAK_TEST` set.

use std::process::Command;
use std::{env, fs, io};

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetApp, AssetLoader, LoadContext};
use bevy_reflect::TypePath;
use bevy_rpak::vfs::Vfs;

use crate::game::{Scratch, app, server, wait};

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
    let first = server(&app).load::<Level>("00.level");
    wait(&mut app, &first).unwrap();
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
    let scratch = Scratch::new();
    let mut files = Vec::from_iter((0..20).map(|it| (format!("{it:02}.level"), "sound")));
    files[9].1 = "damaged";
    files.push(("notes.txt".into(), "no loader"));
    _ = scratch.pack("game.rpak", &files);

    let mut game = Command::new(env::current_exe().unwrap());
    game.args(["--nocapture", "every_file_with_a_loader"]);
    game.env("IS_GAME", "1").current_dir(scratch.path(""));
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
            fs::remove_file(scratch.path("asked")).unwrap();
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
