//! Recording the paths that a game asks for.

use std::fs;
use std::process::Command;

use crate::scratch::Scratch;

#[test]
fn each_path_is_added_once_in_the_order_of_first_use() {
    let scratch = Scratch::new();
    for name in ["a", "b", "b.meta", "old", "probed", "resolved", "maps/1"] {
        scratch.write(&format!("project/assets/{name}"), "");
    }
    let play = scratch.write("play.txt", "old\r\nolder");
    let builder = scratch.builder().project("project").record("play.txt");
    let vfs = builder.clone().build().unwrap();
    for path in ["b", "./a", "b", "b.meta", "old", play.to_str().unwrap()] {
        vfs.read(path).unwrap();
    }
    vfs.read("gone").unwrap_err();
    assert!(vfs.find("absent").unwrap().is_none());
    assert!(vfs.find("probed").unwrap().is_some());
    vfs.resolve("resolved").unwrap();
    vfs.read_dir("maps").unwrap();
    scratch.write("project/other/c", "");
    vfs.with_asset_folder("other").unwrap().read("c").unwrap();
    builder.build().unwrap().read("a").unwrap();
    let expected = "old\r\nolder\nb\na\ngone\nprobed\nmaps/\nc\n";
    assert_eq!(fs::read_to_string(play).unwrap(), expected);
}

#[test]
fn a_file_that_cannot_be_written_fails_the_build() {
    let error = Scratch::new().builder().record("bin").build().unwrap_err();
    assert!(error.to_string().contains("bin: the play cannot be"));
}

#[test]
fn the_environment_names_the_file() {
    let scratch = Scratch::new();
    if std::env::var_os("RPAK_RECORD").is_some() {
        let (own, other) = (scratch.builder(), scratch.builder().ignore_env());
        own.build().unwrap().read("asked").unwrap_err();
        other.build().unwrap().read("other").unwrap_err();
        return;
    }
    let play = scratch.path("plays/first.txt");
    let mut again = Command::new(std::env::current_exe().unwrap());
    again.arg("the_environment_names_the_file");
    again.env("RPAK_RECORD", &play);
    assert!(again.output().unwrap().status.success());
    assert_eq!(fs::read_to_string(play).unwrap(), "asked\n");
}
