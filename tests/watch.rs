//! `watch`, driven by real saves and followed through its events.

use std::process::Stdio;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::Value;

use crate::clips;
use crate::images::pixels;
use crate::models::{TRIANGLE, clip_names, width_of};
use crate::run::{Background, Run};
use crate::scratch::Scratch;

struct Watch {
    _process: Background,
    events: Receiver<Value>,
}

impl Watch {
    fn start(scratch: &Scratch) -> Self {
        let mut command = scratch.command("watch --json");
        let (_process, lines) = Background::with_lines(command.stderr(Stdio::null()));
        let (sender, events) = mpsc::channel();
        std::thread::spawn(move || {
            lines
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        let watch = Self { _process, events };
        watch.expect(&["ready "]);
        watch
    }

    /// The next events are exactly these, in any order.
    #[track_caller]
    fn expect(&self, wanted: &[&str]) {
        let mut got = Vec::new();
        while got.len() < wanted.len() {
            let Ok(event) = self.events.recv_timeout(Duration::from_secs(60)) else {
                panic!("only {got:?} of {wanted:?} came");
            };
            got.push(format!(
                "{} {}",
                event["event"].as_str().unwrap(),
                event["path"].as_str().unwrap_or_default()
            ));
        }
        got.sort();
        assert_eq!(got, wanted);
    }
}

fn triangle(width: u32) -> String {
    TRIANGLE.replace("v 1 0 0", &format!("v {width} 0 0"))
}

fn width(scratch: &Scratch, path: &str) -> f64 {
    width_of(&scratch.read(&format!(".rpak/imported/{path}")))
}

#[test]
fn a_broken_save_keeps_the_last_good_model_and_the_next_recovers() {
    let scratch = Scratch::with(&[("assets/a.obj", TRIANGLE)]);
    let watch = Watch::start(&scratch);
    scratch.write("assets/a.obj.tmp", triangle(2));
    scratch.rename("assets/a.obj.tmp", "assets/a.obj");
    watch.expect(&["converted a.glb"]);
    scratch.write("assets/a.obj", "v 0 0 0\nf 1 2 3\n");
    watch.expect(&["failed a.glb"]);
    assert_eq!(width(&scratch, "a.glb"), 2.0);
    scratch.write("assets/a.obj", triangle(3));
    watch.expect(&["converted a.glb"]);
    assert_eq!(width(&scratch, "a.glb"), 3.0);
}

#[test]
fn a_file_that_changes_or_arrives_converts_only_the_models_that_want_it() {
    let painted = format!("mtllib paint.mtl\nusemtl red\n{TRIANGLE}");
    let scratch = Scratch::with(&[
        ("a.obj", &painted),
        ("b.obj", &painted),
        ("plain.obj", TRIANGLE),
    ]);
    let watch = Watch::start(&scratch);
    for red in ["1", "0.5"] {
        scratch.write("paint.mtl", format!("newmtl red\nKd {red} 0 0\n"));
        watch.expect(&["converted a.glb", "converted b.glb"]);
    }
    scratch.write("unrelated.txt", "");
    scratch.remove("a.obj");
    watch.expect(&["removed a.glb"]);
}

#[test]
fn folders_are_followed_as_they_arrive_move_and_go() {
    let scratch = Scratch::with(&[("assets/keep.txt", ""), ("elsewhere/deep/a.obj", TRIANGLE)]);
    let watch = Watch::start(&scratch);
    scratch.rename("elsewhere", "assets/old");
    watch.expect(&["converted old/deep/a.glb"]);
    scratch.rename("assets/old", "assets/new");
    watch.expect(&["converted new/deep/a.glb", "removed old/deep/a.glb"]);
    scratch.write("assets/new/deep/a.obj", triangle(2));
    watch.expect(&["converted new/deep/a.glb"]);
    scratch.rename(".rpak", ".gone");
    watch.expect(&["converted new/deep/a.glb"]);
    assert_eq!(width(&scratch, "new/deep/a.glb"), 2.0);
    scratch.rename("assets/new", ".trash");
    watch.expect(&["removed new/deep/a.glb"]);
}

#[test]
fn project_toml_applies_at_once_and_a_mistake_in_it_changes_nothing() {
    let scratch = Scratch::with(&[("a.obj", TRIANGLE), ("b.obj", TRIANGLE)]);
    let watch = Watch::start(&scratch);
    scratch.set_config("[[rpak.rule]]\nmatch = 'a.*'\nscale = 4");
    watch.expect(&["converted a.glb"]);
    scratch.set_config("[[rpak.rule]]\nmatch = 'a.*'\nscael = 5");
    watch.expect(&["failed project.toml"]);
    scratch.write("a.obj", triangle(2));
    watch.expect(&["converted a.glb"]);
    assert_eq!(width(&scratch, "a.glb"), 8.0);
}

#[test]
fn the_game_starts_on_fresh_imports_and_ends_the_watch() {
    let scratch = Scratch::with(&[("game/a.obj", TRIANGLE)]);
    let (name, shell, script) = if cfg!(windows) {
        let script = r#"@if exist "%BEVY_ASSET_ROOT%\.rpak\imported\a.glb" exit 7"#;
        ("play.bat", "cmd /c", script)
    } else {
        let script = r#"test -f "$BEVY_ASSET_ROOT/.rpak/imported/a.glb" && exit 7"#;
        ("play.sh", "sh", script)
    };
    scratch.write(name, script);
    let mut watch = scratch.command(&format!("watch game -- {shell} {name}"));
    Run::of(watch.env_remove("BEVY_ASSET_ROOT")).exits(7);
    scratch.refuses(
        "watch game -- ./no-such-game",
        &["no-such-game", "cannot start"],
    );
}

#[test]
#[cfg(unix)] // Symbolic links take a privilege on Windows.
fn a_model_that_is_a_link_is_followed_to_its_file() {
    let library = Scratch::with(&[("props/real.obj", TRIANGLE)]);
    let scratch = Scratch::with(&[("assets/deep/keep.txt", "")]);
    library.symlink("props/real.obj", "latest.obj");
    scratch.symlink(library.path("latest.obj"), "assets/deep/a.obj");
    scratch.symlink("..", "assets/deep/loop");
    let watch = Watch::start(&scratch);
    let converts = |to: f64| {
        watch.expect(&["converted deep/a.glb"]);
        assert_eq!(width(&scratch, "deep/a.glb"), to);
    };
    library.write("props/real.obj", triangle(2));
    converts(2.0);
    library.write("props/saved", triangle(3));
    library.rename("props/saved", "props/real.obj");
    converts(3.0);

    // Its folder goes, and another takes the name.
    library.rename("props", "old");
    watch.expect(&["removed deep/a.glb"]);
    library.write("new/real.obj", triangle(4));
    library.rename("new", "props");
    converts(4.0);
    library.write("props/real.obj", triangle(5));
    converts(5.0);

    // The link in the middle is pointed elsewhere.
    library.symlink("old/real.obj", "next");
    library.rename("next", "latest.obj");
    converts(3.0);
    library.write("old/real.obj", triangle(6));
    converts(6.0);
}

#[test]
#[cfg(unix)] // Symbolic links take a privilege on Windows.
fn a_folder_that_is_linked_while_it_runs_is_followed_under_each_name() {
    let library = Scratch::with(&[("props/deep/a.obj", TRIANGLE)]);
    let scratch = Scratch::with(&[("assets/models/own/b.obj", TRIANGLE)]);
    let watch = Watch::start(&scratch);
    scratch.symlink(library.path("props"), "assets/models/shared");
    watch.expect(&["converted models/shared/deep/a.glb"]);
    library.write("props/deep/a.obj", triangle(2));
    watch.expect(&["converted models/shared/deep/a.glb"]);
    assert_eq!(width(&scratch, "models/shared/deep/a.glb"), 2.0);

    scratch.symlink("models/own", "assets/twin");
    watch.expect(&["converted twin/b.glb"]);
    scratch.write("assets/models/own/b.obj", triangle(3));
    watch.expect(&["converted models/own/b.glb", "converted twin/b.glb"]);
    scratch.remove("assets/twin");
    watch.expect(&["removed twin/b.glb"]);
    scratch.write("assets/models/own/b.obj", triangle(4));
    watch.expect(&["converted models/own/b.glb"]);
}

#[test]
fn a_watch_shares_its_first_round_through_the_teams_cache() {
    let team = Scratch::new();
    let manifest = format!("[rpak.cache]\nurl = '{}'", team.path("cache").display());
    let checkout = || Scratch::with(&[("assets/a.obj", TRIANGLE), ("project.toml", &manifest)]);
    let first = checkout();
    drop(Watch::start(&first));
    assert!(first.exists(".rpak/hashes"));
    let built = checkout().json("build");
    assert_eq!([&built["converted"], &built["cached"]], [0, 1]);
}

#[test]
fn a_drawing_follows_its_saves_its_rivals_and_its_rule() {
    use crate::drawings::samples::{BLUE, RED, blinking};
    use crate::drawings::{RULE, project};

    let scratch = project(RULE);
    let watch = Watch::start(&scratch);
    let save = |name: &str, bytes: &[u8]| {
        scratch.write(".saving", bytes);
        scratch.rename(".saving", name);
    };
    let sheet = || pixels(&scratch.read(".rpak/imported/art/hero.png"));
    save("assets/art/hero.aseprite", &blinking(&[BLUE]));
    watch.expect(&["converted art/hero.json", "converted art/hero.png"]);
    save("assets/art/hero.aseprite", &blinking(&[RED])[..150]);
    watch.expect(&["failed art/hero.png"]);
    assert_eq!(sheet(), [BLUE]);
    save("assets/art/hero.aseprite", &blinking(&[RED]));
    watch.expect(&["converted art/hero.png"]);
    assert_eq!(sheet(), [RED]);

    save("assets/art/sky.png", &crate::media::tiny("a.png").unwrap());
    watch.expect(&["removed art/sky.png"]);
    scratch.remove("assets/art/sky.png");
    watch.expect(&["converted art/sky.png"]);
    scratch.rename("assets/art/sky.psd", "assets/art/sea.psd");
    watch.expect(&["converted art/sea.png", "removed art/sky.png"]);
    save("project.toml", b"name = 'x'");
    watch.expect(&[
        "removed art/hero.json",
        "removed art/hero.png",
        "removed art/sea.png",
    ]);
}

#[test]
fn saving_adding_or_removing_a_clip_file_reloads_only_its_character() {
    let scratch = clips::project();
    let watch = Watch::start(&scratch);
    let hero =
        || serde_json::from_slice(&scratch.read(".rpak/imported/.edited/hero.gltf")).unwrap();
    let first: Value = hero();
    assert_eq!(clip_names(&first), ["idle", "walk"]);

    let mut longer = clips::PLAIN;
    longer.stride = 3.0;
    longer.write_clip(&scratch, "new/walk");
    scratch.rename("new/walk.bin", "assets/moves/walk.bin");
    watch.expect(&["converted hero.gltf"]);
    assert!(hero() != first);

    scratch.copy("assets/moves/walk.gltf", "new/run.gltf");
    scratch.rename("new/run.gltf", "assets/moves/run.gltf");
    watch.expect(&["converted hero.gltf"]);
    assert_eq!(clip_names(&hero()), ["idle", "run", "walk"]);

    scratch.remove("assets/moves/idle.gltf");
    watch.expect(&["converted hero.gltf"]);
    assert_eq!(clip_names(&hero()), ["run", "walk"]);
}

#[test]
fn a_saved_map_names_its_converted_tileset() {
    let scratch = crate::drawings::project(crate::drawings::RULE);
    scratch.write("assets/world.ldtk", "{}");
    let watch = Watch::start(&scratch);
    scratch.write("world.ldtk", r#"{"relPath": "art/sky.psd"}"#);
    scratch.rename("world.ldtk", "assets/world.ldtk");
    watch.expect(&["converted world.ldtk"]);
    assert_eq!(
        scratch.read(".rpak/imported/.edited/world.ldtk"),
        br#"{"relPath": "art/sky.png"}"#
    );
}
