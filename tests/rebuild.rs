//! Building again: only what changed is worked on, and the result is that of a build from nothing.

use crate::models::TRIANGLE;
use crate::scratch::{Scratch, noise};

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

#[track_caller]
fn assert_rebuilds_as_from_nothing(scratch: &Scratch, flags: &str) {
    scratch.ok(&format!("build p -o game.rpak {flags}"));
    let fresh = Scratch::new();
    for (path, bytes) in scratch.tree("p") {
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
    let before = scratch.modified("game.rpak");
    assert_eq!(scratch.json("build p -o game.rpak")["files"], 4);
    scratch.write("p/a.txt", "one");
    let built = scratch.json("build p -o game.rpak");
    assert_eq!(built["bytes"], scratch.read("game.rpak").len());
    assert_eq!(scratch.modified("game.rpak"), before);
}

#[test]
fn every_kind_of_change_gives_the_bytes_of_a_fresh_build() {
    let scratch = project();
    scratch.write("p/a.txt", "two");
    assert_rebuilds_as_from_nothing(&scratch, "");
    scratch.copy("p/large.bin", "p/0-twin.bin");
    assert_rebuilds_as_from_nothing(&scratch, "");
    scratch.remove("p/0-twin.bin");
    assert_rebuilds_as_from_nothing(&scratch, "");
    scratch.rename("p/z.txt", "p/y.txt");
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
        let old = scratch.modified(name);
        scratch.write(name, text);
        scratch.set_modified(name, old);
        assert_rebuilds_as_from_nothing(&scratch, "");
    }
}

#[test]
fn damage_to_the_last_pack_or_the_state_is_never_carried_over() {
    let scratch = project();
    let flip = |name: &str, tenths: usize| {
        if let Some(last) = scratch.read(name).len().checked_sub(1) {
            scratch.damage(name, last * tenths / 10);
        }
    };
    for tenths in [0, 5, 10] {
        flip("game.rpak", tenths);
        assert_rebuilds_as_from_nothing(&scratch, "");
    }
    for path in scratch.files("p/.rpak") {
        flip(&format!("p/.rpak/{path}"), 5);
        scratch.write("p/a.txt", path);
        assert_rebuilds_as_from_nothing(&scratch, "");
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
