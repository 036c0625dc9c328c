//! The outside programs that `rpak ship` needs.
#![cfg(target_os = "linux")]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::programs::available;
use crate::scratch::Scratch;

/// What `line` says as it fails, with only these folders on the path.
fn fails_with_path(scratch: &Scratch, line: &str, path: &str) -> String {
    let run = scratch
        .command(line)
        .env("PATH", path)
        .env_remove("ANDROID_HOME")
        .env_remove("ANDROID_SDK_ROOT")
        .output()
        .unwrap();
    assert_eq!(run.status.code(), Some(1), "{run:?}");
    String::from_utf8(run.stderr).unwrap()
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
    let said = fails_with_path(&scratch, line, "");
    assert!(
        said.contains("aapt2") && said.contains("apksigner"),
        "{said}"
    );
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
    let game = std::env::var("RPAK_TEST_WEB_GAME").unwrap_or_default();
    let what = "the wasm game (.ci/cross builds it, found through RPAK_TEST_WEB_GAME)";
    if !available(what, Command::new("test").args(["-d", &game])) {
        return;
    }
    let built = Path::new(&game).parent().unwrap();
    let module = fs::read(built.join("wasm32-unknown-unknown/debug/game.wasm")).unwrap();
    let scratch = Scratch::with(&[("assets/hello.txt", "hello")]);
    scratch.write("game.wasm", module);
    let lock = fs::read_to_string(crate::scratch::fixture("web/Cargo.lock")).unwrap();
    let entry = lock.split_once("name = \"wasm-bindgen\"\nversion = \"");
    let version = entry.unwrap().1.split('"').next().unwrap();

    let (line, programs) = ("ship web --runtime game.wasm -o out", scratch.path("bin"));
    let said = fails_with_path(&scratch, line, programs.to_str().unwrap());
    assert!(said.contains(&format!("--version {version}`")), "{said}");

    // .ci/cross builds wasm-bindgen's library into a program that takes only a module and a folder.
    let bindgen = built.join("debug/bindgen");
    let script = format!(
        "#!/bin/sh\n[ \"$1\" = --version ] && echo wasm-bindgen {version} && exit\nexec '{}' \"$3\" \"$2\"",
        bindgen.display()
    );
    scratch.write("bin/wasm-bindgen", script);
    let executable = fs::Permissions::from_mode(0o755);
    fs::set_permissions(programs.join("wasm-bindgen"), executable).unwrap();
    let run = scratch
        .command(line)
        .env("PATH", programs)
        .output()
        .unwrap();
    assert!(run.status.success(), "{run:?}");
    let names = crate::export_desktop::files(&scratch, "out");
    assert!(names.iter().any(|it| it.starts_with("code.")), "{names:?}");
    let page = String::from_utf8(scratch.read("out/index.html")).unwrap();
    assert!(page.contains("game.js"), "{page}");
}
