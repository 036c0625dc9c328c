//! `rpak ship` with cargo, and the archives that it and `export` write.
#![cfg(target_os = "linux")]

use std::fs::{self, File};
use std::io::Read;

use crate::images::gradient;
use crate::programs::installed;
use crate::runtimes::{write_app, write_marked};
use crate::scratch::{Scratch, noise};
use crate::zips::{open_zip, write_zip};

/// A game that prints the features it has, and the size of the pack beside it.
const MAIN: &str = r#"fn main() {
    let pack = std::env::current_exe().unwrap().with_extension("rpak");
    println!("{} {}", cfg!(feature = "steam"), pack.metadata().unwrap().len());
}"#;
const PACKAGE: &str =
    "[package]\nname = 'harbour'\nversion = '1.2.3'\nedition = '2021'\n[features]\nsteam = []\n";

fn game() -> Scratch {
    let scratch = Scratch::with(&[
        ("Cargo.toml", PACKAGE),
        ("src/main.rs", MAIN),
        ("assets/hello.txt", "hello"),
        ("LICENSE", "Do as you like."),
        ("README.md", "For developers."),
        ("credits/music.md", "The sea."),
    ]);
    scratch.write("assets/noise.bin", noise(1, 200_000));
    scratch
}

fn holds(whole: &[u8], part: &[u8]) -> bool {
    memchr::memmem::find(whole, part).is_some()
}

#[test]
fn a_cargo_project_ships_as_the_same_archive_twice_and_runs_from_it() {
    if !installed("tar unzip") {
        return;
    }
    let scratch = game();
    for (archive, unpack) in [
        ("game.tar.gz", "tar -xf game.tar.gz -C"),
        ("game.zip", "unzip game.zip -d"),
    ] {
        let line = format!("ship linux -o {archive} --features steam");
        scratch
            .ok(&line)
            .says(&["no code to read a pack", "RpakPlugin"]);
        let first = scratch.read(archive);
        scratch.write("LICENSE", "Do as you like.");
        scratch.remove_folder(".rpak");
        scratch.ok(&line);
        assert!(first == scratch.read(archive));

        fs::create_dir(scratch.path("out")).unwrap();
        scratch.tool(&format!("{unpack} out"));
        assert_eq!(
            scratch.files("out"),
            [
                "LICENSE",
                "credits/music.md",
                "harbour",
                "harbour.desktop",
                "harbour.rpak"
            ]
        );
        let pack = scratch.read("out/harbour.rpak");
        assert_eq!(
            scratch.tool("./out/harbour"),
            format!("true {}\n", pack.len())
        );
        // Compression would have changed the header, which is mostly zeros.
        assert!(holds(&first, &pack[..4096]));
        scratch.remove_folder("out");
    }
    // This reader stops at the end of the first member.
    let mut tar = Vec::new();
    let mut gzip = flate2::read::GzDecoder::new(File::open(scratch.path("game.tar.gz")).unwrap());
    gzip.read_to_end(&mut tar).unwrap();
    assert!(tar.len() > 200_000 && tar.ends_with(&[0; 1024]));
}

#[test]
fn what_is_wrong_is_said_before_the_game_is_built() {
    let scratch = game();
    scratch.tool("cargo generate-lockfile --offline");
    for (line, words) in [
        ("linux --bin tool", "--bin harbour"),
        (
            "linux --target wasm32-unknown-unknown",
            "does not build for linux",
        ),
        (
            "linux --target riscv64gc-unknown-linux-musl",
            "rustup target add riscv64gc-unknown-linux-musl",
        ),
        ("macos", "--runtime"),
        ("android", "#[bevy_main]"),
        ("ios", "--runtime"),
        ("linux --target a-linux --target b-linux", "one --target"),
        ("linux --glibc new", "such as 2.31"),
        ("linux --install", "Android APK"),
        ("linux --whole-pack", "only for web"),
    ] {
        scratch.refuses(&format!("ship {line} -o game.zip"), &[words]);
    }
    scratch.refuses("ship linux -o assets/game.zip", &["asset root"]);
    for (settings, words) in [
        ("files = ['manual.pdf']", "not there"),
        ("files = ['assets']", "in the pack"),
        ("icon = 'LICENSE'", "square PNG"),
        ("identifier = 'my game'", "line 2: `identifier`"),
        ("version_code = 0", "line 2: `version_code`"),
        ("orientation = 'wide'", "landscape"),
        ("permissions = ['\"/>']", "line 2: `permissions`"),
        ("itch = 'https://me.itch.io/game'", "user/game"),
    ] {
        scratch.set_config(format!("[rpak.ship]\n{settings}"));
        scratch.refuses("ship linux -o game.zip", &[words]);
    }
    scratch.set_config("");
    scratch.write("src/main.rs", "mod level; fn main() {}");
    scratch.write(
        "src/level.rs",
        r#"fn f(assets: AssetServer) { assets.load("hero.png"); }"#,
    );
    scratch.refuses("ship linux -o game.zip", &["level.rs:1", "hero.png"]);

    scratch.write("src/main.rs", "fn main() { oops }");
    scratch
        .run("ship linux -o game.zip")
        .says(&["oops", "could not build harbour"]);
    assert!(!scratch.exists("game.zip"));
}

#[test]
fn a_workspace_ships_the_binary_that_is_chosen_with_its_inherited_version() {
    let scratch = Scratch::with(&[
        (
            "Cargo.toml",
            "[workspace]\nmembers = ['a', 'b']\n[workspace.package]\ndescription = 'Boats'",
        ),
        (
            "a/Cargo.toml",
            "[package]\nname = 'a'\ndescription.workspace = true",
        ),
        ("b/Cargo.toml", "[package]\nname = 'b'"),
        ("a/src/main.rs", "fn main() {}"),
        ("a/src/bin/tool.rs", "fn main() {}"),
        ("b/src/main.rs", "fn main() {}"),
        ("assets/hello.txt", ""),
        ("project.toml", "[rpak.ship]\nname = ' '"),
    ]);
    scratch.refuses("ship linux -o out", &["several", "--package b"]);
    scratch.ok("ship linux -o out -p a --cargo-profile dev");
    assert!(holds(
        &scratch.read("out/a.desktop"),
        b"Name=a\nExec=a\nComment=Boats"
    ));
    assert!(scratch.exists("target/debug/a"));
}

#[test]
fn a_game_that_cannot_read_its_pack_gets_the_fix() {
    let scratch = game();
    scratch.write_image("assets/sprite.png", gradient());
    let codes = |texts: &str| {
        write_marked(&scratch, "elf", "built/game", texts);
        let run = scratch.ok("ship linux --runtime built/game -o game.zip --json");
        run.diagnostics(&["code"])
    };
    // Games that are already built hold these very texts.
    let with = |decoder| format!("<rpak:reads-packs><rpak:decodes-{decoder}>");
    assert_eq!(codes(&with("sounds")), ["missing-decoder"]);
    assert!(codes(&with("images")).is_empty());
    assert_eq!(
        codes(&scratch.run("list LICENSE").stderr),
        ["missing-plugin"]
    );
    assert_eq!(codes(""), ["missing-plugin"]);
    scratch.refuses(
        "ship linux --runtime built/game -o other.zip --deny-warnings",
        &["RpakPlugin"],
    );
}

#[test]
fn no_export_ships_an_asset_both_loose_and_packed() {
    let scratch = Scratch::with(&[
        ("game/assets/hello.txt", "hello"),
        ("game/assets/logo.svg", "<svg/>"),
        ("game/assets/cube.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"),
        ("game/LICENSE", ""),
        ("dist/index.html", "<img src=assets/logo.svg>"),
        ("dist/game_bg.wasm", "\0asm"),
    ]);
    write_app(&scratch, "Payload/A.app");
    let mut names = [
        "AndroidManifest.xml",
        "Payload/A.app/Info.plist",
        "Payload/A.app/Game",
    ]
    .map(String::from)
    .to_vec();
    for name in ["hello.txt", "logo.svg", "cube.obj", "own.txt"] {
        for folder in ["dist", "Payload/A.app", "."] {
            scratch.write(format!("{folder}/assets/{name}"), "");
        }
        names.extend([
            format!("assets/{name}"),
            format!("Payload/A.app/assets/{name}"),
        ]);
    }
    write_zip(&scratch, "both.zip", &names);
    for (line, folder, left) in [
        (
            "web game --runtime dist",
            "assets/",
            &["logo.svg", "own.txt"][..],
        ),
        (
            "android game --runtime both.zip",
            "assets/",
            &["game.rpak", "own.txt"],
        ),
        (
            "ios game --runtime both.zip",
            "Payload/A.app/assets/",
            &["own.txt"],
        ),
        (
            "ios game --runtime Payload/A.app",
            "Payload/A.app/assets/",
            &["own.txt"],
        ),
    ] {
        let result = scratch.json(&format!("export {line} -o out.zip"));
        let zip = open_zip(&scratch, "out.zip");
        let mut found = Vec::from_iter(
            zip.file_names()
                .filter_map(|it| it.strip_prefix(folder))
                .filter(|it| !it.is_empty()),
        );
        found.sort_unstable();
        assert_eq!(found, left, "{line}");
        let is_web = line.starts_with("web");
        assert_eq!(result["loose_files"], if is_web { 2 } else { 3 });
        assert_eq!(zip.index_for_name("LICENSE").is_some(), is_web);
    }
}
