//! The outside programs that `rpak ship` needs.
#![cfg(target_os = "linux")]

use std::fs;

use crate::programs::web_game;
use crate::run::Run;
use crate::scratch::{Scratch, fixture};

/// Runs `line`, which must fail, with only these folders on the path.
fn fails_with_path(scratch: &Scratch, line: &str, path: &str) -> Run {
    let mut command = scratch.command(line);
    command.env("PATH", path).env_remove("ANDROID_HOME");
    Run::of(command.env_remove("ANDROID_SDK_ROOT")).exits(1)
}

#[test]
fn every_missing_tool_is_named_at_once() {
    let scratch = Scratch::with(&[
        (
            "Cargo.toml",
            "[package]\nname = 'game'\n[dependencies]\nwasm-bindgen.path = 'bindgen'",
        ),
        (
            "bindgen/Cargo.toml",
            "[package]\nname = 'wasm-bindgen'\nversion = '0.2.1'",
        ),
        ("bindgen/src/lib.rs", ""),
        ("src/main.rs", "fn main() {}"),
        ("assets/hello.txt", "hello"),
        (
            ".cargo/config.toml",
            "[target.wasm32-wasip1-threads]\nlinker = 'harbour-ld'",
        ),
    ]);
    let run = scratch.run("ship web --target wasm32-wasip1-threads -o game.zip");
    run.says(&[
        "rustup target add wasm32-wasip1-threads",
        "the linker harbour-ld is not installed",
        "wasm-bindgen-cli --version 0.2.1",
    ]);
    assert!(run.status == Some(1) && !run.stderr.contains("Compiling"));

    let line = "ship android --runtime app.apk --keystore release.jks -o game.aab";
    fails_with_path(&scratch, line, "").says(&["aapt2", "apksigner"]);
}

#[test]
fn a_module_that_wasm_bindgen_cannot_take_gets_the_fix() {
    let scratch = Scratch::with(&[
        ("assets/hello.txt", "hello"),
        ("built/game_bg.wasm", "\0asm\x01\0\0\0"),
        ("built/game.js", "// The game's script."),
        ("plain.wasm", "\0asm\x01\0\0\0"),
        ("text.wasm", "hello"),
    ]);
    for (runtime, words) in [
        ("built/game_bg.wasm", "give their folder"),
        ("plain.wasm", "nothing for wasm-bindgen"),
        ("text.wasm", "not a web build"),
    ] {
        scratch.refuses(&format!("ship web --runtime {runtime} -o out"), &[words]);
    }
}

#[test]
fn a_bare_module_ships_once_its_wasm_bindgen_is_there() {
    let Some(game) = web_game("game") else {
        return;
    };
    let built = game.parent().unwrap();
    let module = fs::read(built.join("wasm32-unknown-unknown/debug/game.wasm")).unwrap();
    let scratch = Scratch::with(&[("assets/hello.txt", "hello")]);
    scratch.write("game.wasm", module);
    let lock = fs::read_to_string(fixture("web/Cargo.lock")).unwrap();
    let entry = lock.split_once("name = \"wasm-bindgen\"\nversion = \"");
    let version = entry.unwrap().1.split('"').next().unwrap();

    let line = "ship web --runtime game.wasm -o out";
    let programs = scratch.path("bin").display().to_string();
    fails_with_path(&scratch, line, &programs).says(&[&format!("--version {version}`")]);

    // .ci/cross builds wasm-bindgen's library into a program that takes only a module and a folder.
    let bindgen = built.join("debug/bindgen");
    let script = format!(
        "[ \"$1\" = --version ] && echo wasm-bindgen {version} && exit\nexec '{}' \"$3\" \"$2\"",
        bindgen.display()
    );
    scratch.stand_in("bin/wasm-bindgen", &script);
    scratch.run_with(line, &[("PATH", &programs)]).exits(0);
    let names = scratch.files("out");
    assert!(names.iter().any(|it| it.starts_with("code.")), "{names:?}");
    let page = scratch.text("out/index.html");
    assert!(page.contains("game.js"), "{page}");
}
