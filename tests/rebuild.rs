//! Building again: only what changed is worked on, and the result is that of a build from nothing.

use std::fs;
use std::time::SystemTime;

use crate::scratch::{Scratch, TRIANGLE, noise, tree};

fn project() -> Scratch {
    let scratch = Scratch::with(&[
        ("p/a.txt", "one"),
        ("p/model.obj", TRIANGLE),
        ("p/z.txt", "last"),
    ]);
    scratch.write(
        "p/large.bin",
        [noise(1, 700_000), vec![7; 2_000_000]].concat(),
    );
    // The second build finds every stamp settled, and remembers it.
    scratch.ok("build p -o game.rpak");
    scratch.ok("build p -o game.rpak");
    scratch
}

fn modified(scratch: &Scratch, name: &str) -> SystemTime {
    scratch.path(name).metadata().unwrap().modified().unwrap()
}

#[track_caller]
fn assert_rebuilds_as_from_nothing(scratch: &Scratch, flags: &str) {
    scratch.ok(&format!("build p -o game.rpak {flags}"));
    let fresh = Scratch::new();
    for (path, bytes) in tree(&scratch.path("p")) {
        if let Some(bytes) = bytes.filter(|_| !path.starts_with(".rpak")) {
            fresh.write(path, bytes);
        }
    }
    fresh.ok(&format!("build {flags}"));
    assert!(scratch.read("game.rpak") == fresh.read("game.rpak"));
}

#[test]
fn with_no_new_content_the_pack_is_not_written() {
    let scratch = project();
    let before = modified(&scratch, "game.rpak");
    assert_eq!(scratch.json("build p -o game.rpak")["files"], 4);
    scratch.write("p/a.txt", "one");
    let built = scratch.json("build p -o game.rpak");
    assert_eq!(built["bytes"], scratch.read("game.rpak").len());
    assert_eq!(modified(&scratch, "game.rpak"), before);
}

#[test]
fn every_kind_of_change_gives_the_bytes_of_a_fresh_build() {
    let scratch = project();
    scratch.write("p/a.txt", "two");
    assert_rebuilds_as_from_nothing(&scratch, "");
    scratch.write("p/0-twin.bin", scratch.read("p/large.bin"));
    assert_rebuilds_as_from_nothing(&scratch, "");
    fs::remove_file(scratch.path("p/0-twin.bin")).unwrap();
    assert_rebuilds_as_from_nothing(&scratch, "");
    fs::rename(scratch.path("p/z.txt"), scratch.path("p/y.txt")).unwrap();
    for flags in ["", "--level 1", "--format 2", "--level 0", ""] {
        assert_rebuilds_as_from_nothing(&scratch, flags);
    }
    scratch.ok("pack p -o game.rpak --level 9");
    assert_rebuilds_as_from_nothing(&scratch, "");
}

#[test]
#[cfg(unix)] // Windows has no ctime.
fn a_change_that_keeps_size_and_mtime_is_seen() {
    let scratch = project();
    for (name, text) in [
        ("p/a.txt", "two".into()),
        ("p/model.obj", TRIANGLE.replace("v 1", "v 2")),
    ] {
        let old = modified(&scratch, name);
        scratch.write(name, text);
        let file = fs::File::options().write(true).open(scratch.path(name));
        file.unwrap().set_modified(old).unwrap();
        assert_rebuilds_as_from_nothing(&scratch, "");
    }
}

#[test]
fn damage_to_the_last_pack_or_the_state_is_never_carried_over() {
    let scratch = project();
    let flip = |name: &str, tenths: usize| {
        let mut bytes = scratch.read(name);
        let at = bytes.len().saturating_sub(1) * tenths / 10;
        bytes
            .iter_mut()
            .skip(at)
            .take(1)
            .for_each(|byte| *byte ^= 1);
        scratch.write(name, bytes);
    };
    for tenths in [0, 5, 10] {
        flip("game.rpak", tenths);
        assert_rebuilds_as_from_nothing(&scratch, "");
    }
    for (path, bytes) in tree(&scratch.path("p/.rpak")) {
        if bytes.is_some() {
            flip(&format!("p/.rpak/{}", path.display()), 5);
            scratch.write("p/a.txt", path.to_str().unwrap());
            assert_rebuilds_as_from_nothing(&scratch, "");
        }
    }
}

#[test]
fn builds_that_start_together_take_turns() {
    let scratch = Scratch::with_demo(".");
    let builds = std::thread::scope(|scope| {
        let builds = [(); 4].map(|()| scope.spawn(|| scratch.json("build")));
        builds.map(|build| build.join().unwrap())
    });
    let mut converted = 0;
    for built in builds {
        assert_eq!(built["warnings"], serde_json::json!([]));
        converted += built["converted"].as_u64().unwrap();
    }
    assert_eq!(converted, 3);
    scratch.ok("verify game.rpak");
}
