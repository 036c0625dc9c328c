//! `rpak test` on pages, in both browsers.

use crate::programs::installed;
use crate::run::{Run, assert_has};
use crate::scratch::Scratch;
use crate::test_native::{assert_fails, faults, processes_with};

const CANVAS: &str =
    "<!doctype html><h1>Loading</h1><canvas></canvas><script type=module src=game.js></script>";
const START: &str = "const gl = document.querySelector('canvas').getContext('webgl2');
    const fill = (...colour) => (gl.clearColor(...colour), gl.clear(gl.COLOR_BUFFER_BIT));
    fill(0, 0, 0, 1);";
const DRAW: &str = "gl.enable(gl.SCISSOR_TEST); gl.scissor(0, 0, 40, 40); fill(1, 0, 1, 1);";

fn site(page: &str, script: &[&str]) -> Scratch {
    Scratch::with(&[("out/index.html", page), ("out/game.js", &script.concat())])
}

fn passes_a_healthy_game_and_names_each_fault(browser: &str) {
    let test = format!("test out --seconds 1 --browser {browser}");
    let noise = "console.error('no save yet'); fetch('a.png.meta'); alert('hello');
        throw new Error(\"Using exceptions for control flow, don't mind me.\");";
    let healthy = site(CANVAS, &[START, DRAW, noise]);
    assert_eq!(
        faults(&healthy, &format!("{test} --screenshot a.png")),
        [""; 0]
    );
    let picture = healthy.image("a.png").into_rgb8();
    assert_eq!(
        picture.pixels().filter(|it| it.0 == [255, 0, 255]).count(),
        40 * 40
    );

    let panic = "console.error('panicked at src/main.rs:1:1:\\nno level\\n\\nStack:\\n\\nError'); throw new Error('unreachable');";
    for (fault, code, words) in [
        (
            "Promise.reject(new Error('no luck'))",
            "page-error",
            "no luck",
        ),
        (
            "fetch('levels/9%20b.ron')",
            "asset-failed",
            "levels/9 b.ron",
        ),
        (panic, "crash", "no level"),
    ] {
        assert_fails(&site(CANVAS, &[START, DRAW, fault]), &test, code, words);
    }
}

#[test]
fn chromium_passes_a_healthy_game_and_names_each_fault() {
    if installed("chromium") {
        passes_a_healthy_game_and_names_each_fault("chromium");
    }
}

#[test]
fn firefox_passes_a_healthy_game_and_names_each_fault() {
    if installed("firefox-esr Xvfb") {
        passes_a_healthy_game_and_names_each_fault("firefox");
    }
}

#[test]
fn a_page_that_shows_text_and_no_game_fails() {
    if !installed("chromium") {
        return;
    }
    let covered = CANVAS.replace(
        "<h1>",
        "<h1 style='position: fixed; inset: 0; margin: 0; background: white'>",
    );
    let cases = [
        (
            site(CANVAS, &["'nothing'"]),
            "no-start",
            "never starts the game",
        ),
        (
            site(CANVAS, &[START]),
            "blank-picture",
            "the game's picture stays blank",
        ),
        (
            site(&covered.replace("Loading", ""), &[START, DRAW]),
            "blank-picture",
            "hides",
        ),
    ];
    // Each waits for the whole time that a game has to start.
    std::thread::scope(|scope| {
        for (site, code, words) in &cases {
            scope.spawn(move || assert_fails(site, "test out --seconds 0", code, words));
        }
    });
}

#[test]
fn a_game_in_a_frame_far_down_the_page_passes() {
    if installed("chromium") {
        let page =
            "<p style='height: 2000px'></p><iframe src=game.html width=600 height=400></iframe>";
        let scratch = site(page, &[START, DRAW]);
        scratch.write("out/game.html", CANVAS);
        assert_eq!(faults(&scratch, "test out --seconds 0"), [""; 0]);
    }
}

#[test]
fn a_play_is_added_to_the_record_and_the_browser_leaves_nothing_behind() {
    if !installed("chromium") {
        return;
    }
    let plugin = "rpakTest.log.push('rpak-test: ready'); rpakTest.recorded.push('a.png', 'b.png');
        const asked = setInterval(() => {
            if (!rpakTest.asksForAllFiles) return;
            rpakTest.recorded.push('unused.png');
            rpakTest.log.push('rpak-test: done 3');
            clearInterval(asked);
        }, 10);";
    let scratch = site(CANVAS, &[START, DRAW, plugin]);
    scratch.write("play.txt", "b.png\r\n");
    scratch.write("tmp/.keep", "");
    let mut test = scratch.command("test out --seconds 0 --record play.txt");
    let run = Run::of(test.env("TMPDIR", scratch.path("tmp")));
    assert_has(&run.printed(), &["loaded 3 files"]);
    assert_eq!(scratch.read("play.txt"), b"b.png\na.png\n");
    assert_eq!(processes_with(scratch.path("tmp").to_str().unwrap()), 0);
    assert_eq!(std::fs::read_dir(scratch.path("tmp")).unwrap().count(), 1);
}
