//! A web game's code: compressed, cached, and split by a recorded play.

use std::fs;

use serde_json::json;

use crate::programs::{browse_with, installed, web_game};
use crate::scratch::Scratch;
use crate::test_native::faults;

/// Leaves the recording at once, while no request in the background is answered.
const DETOUR: &str = r#"<!doctype html><body><script type=module>
import init, { detour } from "./painter.js";
await init();
window.fetch = () => new Promise(() => {});
history.pushState(0, "", "level/1");
const counted = detour("b a b");
if (counted !== '{"A": 0.5, "B": 1.0}') throw new Error(counted);
</script>"#;

/// A project, with the game of `fixtures/web` that has a picture in `wasm/`.
fn project() -> Option<Scratch> {
    web_game("painter").map(|built| {
        let scratch = Scratch::with(&[("game/assets/a.txt", "a")]);
        set_up(&scratch, "v1", "");
        for name in ["painter.js", "painter_bg.wasm"] {
            scratch.write(format!("wasm/{name}"), fs::read(built.join(name)).unwrap());
        }
        scratch
    })
}

fn set_up(scratch: &Scratch, name: &str, rest: &str) {
    scratch.write(
        "game/project.toml",
        format!("[rpak.ship]\nname = '{name}'\n[[rpak.allow]]\ncode = 'missing-plugin'\n{rest}"),
    );
}

/// wasm-bindgen's script is fetched in its compressed form, so the plain one does not count.
fn size_of(scratch: &Scratch, folder: &str, ends: &[&str]) -> usize {
    let mut size = 0;
    for name in scratch.files(folder) {
        let bytes = scratch.read(&format!("{folder}/{name}"));
        let is_plain_script = name == "painter.js" || bytes.starts_with(b"{\nconst [init");
        if !is_plain_script && ends.iter().any(|end| name.ends_with(end)) {
            size += bytes.len();
        }
    }
    size
}

#[test]
fn a_play_that_leaves_the_recording_waits_for_its_code_and_goes_on() {
    let Some(scratch) = project().filter(|_| installed("chromium firefox-esr Xvfb")) else {
        return;
    };
    let whole = scratch.json("ship web game --runtime wasm -o whole")["download"].take();
    scratch.ok("test whole --seconds 0 --record play.txt");
    let split =
        scratch.json("ship web game --runtime wasm -o split --recorded play.txt")["download"]
            .take();
    let [before, after] = [&whole, &split].map(|it| it["first_screen"].as_u64().unwrap());
    assert!(after < before * 3 / 4, "{whole} {split}");
    assert_eq!(split["code"], size_of(&scratch, "split", &[".bin", ".js"]));

    // The parts give each function the key that the whole module gave it.
    scratch.ok("test split --seconds 0 --record again.txt");
    assert!(scratch.read("again.txt") == scratch.read("play.txt"));

    scratch.write("wasm/index.html", DETOUR);
    scratch.ok("ship web game --runtime wasm -o detour --recorded play.txt");
    for browser in ["chromium", "firefox"] {
        let line = format!("test detour --seconds 0 --browser {browser}");
        assert_eq!(faults(&scratch, &line), [""; 0]);
    }
    // A second play adds to the first, so less is left for later.
    scratch.ok("test detour --seconds 0 --record play.txt");
    let both = scratch.json("ship web game --runtime wasm -o both --recorded play.txt");
    assert!(both["download"]["first_screen"].as_u64().unwrap() > after);
}

#[test]
fn a_second_visit_downloads_only_the_page_and_an_update_of_the_assets_no_code() {
    let Some(scratch) = project() else {
        return;
    };
    scratch.ok("ship web game --runtime wasm -o v1");
    set_up(&scratch, "v2", "");
    scratch.write("game/assets/a.txt", "b");
    scratch.ok("ship web game --runtime wasm -o v2");
    let Some(seen) = browse_with("code.cjs", "visits", &scratch) else {
        return;
    };
    assert_eq!(
        seen["first"],
        json!(["code", "game", "index", "painter", "rpak-loader"])
    );
    assert_eq!(seen["second"], json!(["index"]));
    assert_eq!(seen["update"], json!(["game", "index", "painter"]));
    assert_eq!(seen["updateScripts"], json!(["painter.js"]));
    assert_eq!(seen["isPatched"], false);
}

#[test]
fn damaged_code_and_a_panic_each_get_a_plain_message() {
    let Some(scratch) = project() else {
        return;
    };
    scratch.ok("ship web game --runtime wasm -o v1");
    let Some(seen) = browse_with("code.cjs", "messages", &scratch) else {
        return;
    };
    for (fault, words) in [
        ("damaged", "did not load"),
        ("cut", "did not load"),
        ("panic", "has stopped"),
    ] {
        let text = seen[fault].as_str().unwrap();
        assert!(
            text.starts_with("v1") && text.contains(words),
            "{fault}: {text}"
        );
    }
}

#[test]
fn a_page_whose_policy_forbids_the_compressed_script_starts_on_the_plain_one() {
    let Some(scratch) = project().filter(|_| installed("chromium")) else {
        return;
    };
    let policy = "script-src 'self' 'unsafe-inline' 'unsafe-eval'";
    scratch.write(
        "game/page.html",
        format!(
            "<head><meta http-equiv=Content-Security-Policy content=\"{policy}\"></head><body>"
        ),
    );
    set_up(&scratch, "v1", "");
    scratch.replace_text("game/project.toml", "name =", "page = 'page.html'\nname =");
    scratch.ok("ship web game --runtime wasm -o v1");
    let page = scratch.text("v1/index.html");
    assert!(page.contains(policy) && page.contains("data-script"));
    assert_eq!(faults(&scratch, "test v1 --seconds 0"), [""; 0]);
}

#[test]
fn a_page_that_imports_the_script_under_any_name_gets_the_one_that_runs() {
    let Some(scratch) = project().filter(|_| installed("chromium")) else {
        return;
    };
    let page = "<body><script type=module>addEventListener('TrunkApplicationStarted', async () => {
        (await import(`./${'pain' + 'ter'}.js`)).detour('a');
    })</script>";
    scratch.write("wasm/index.html", page);
    let with_page = "page = '../wasm/index.html'\nname =";
    scratch.replace_text("game/project.toml", "name =", with_page);
    scratch.ok("ship web game --runtime wasm -o v1");
    assert_eq!(faults(&scratch, "test v1 --seconds 1"), [""; 0]);
}

#[test]
fn a_budget_limits_the_download_and_a_page_that_fetches_the_module_keeps_it() {
    let Some(scratch) = project() else {
        return;
    };
    set_up(
        &scratch,
        "v1",
        "[[rpak.budget]]\ncode = '1 kB'\nfirst_screen = '1 GB'",
    );
    // Bevy's script has this line, for a worker that never imports it.
    scratch.append("wasm/painter.js", "\nconst later = () => new Worker('');");
    let found = faults(&scratch, "ship web game --runtime wasm -o v1");
    assert!(
        matches!(&found[..], [only] if only.starts_with("over-budget its code")),
        "{found:?}"
    );
    assert_eq!(size_of(&scratch, "v1", &[".wasm"]), 0);

    set_up(&scratch, "v1", "");
    scratch.write(
        "wasm/index.html",
        DETOUR.replace("init()", "init(fetch('painter_bg.wasm'))"),
    );
    scratch
        .ok("ship web game --runtime wasm -o own")
        .says(&["uncompressed"]);
    assert!(scratch.read("own/painter_bg.wasm") == scratch.read("wasm/painter_bg.wasm"));
}
