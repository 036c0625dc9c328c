//! A Bevy game with no plugin ships with its assets loose, where Bevy looks for them.
#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::io::Read;

use crate::crates::write_game;
use crate::images::gradient;
use crate::models::TRIANGLE;
use crate::programs::installed;
use crate::runtimes::{make_template, write_app, write_marked};
use crate::scratch::{Scratch, noise};
use crate::zips::{open_zip, write_zip};

/// What Bevy leaves in a compiled game.
const BEVY: &str = "bevy_asset::server";
const SHIP: &str = "ship linux game --runtime built/game -o out";
const SHIPPED: [&str; 4] = ["data/a.txt", "data/a.txt.meta", "prop.glb", "sprite.png"];

/// A project that is not known to cargo, and the same game as built for each platform.
fn game() -> Scratch {
    let scratch = Scratch::with(&[
        ("game/project.toml", "[rpak]\nexclude = ['wip']"),
        ("game/assets/data/a.txt", "a"),
        ("game/assets/data/a.txt.meta", "(mine)"),
        ("game/assets/prop.obj", TRIANGLE),
        ("game/assets/.env", "private"),
        ("game/assets/sprite.psd", "private"),
        ("game/assets/wip/b.txt", "private"),
        ("wasm/game_bg.wasm", &format!("\0asm{BEVY}")),
        ("wasm/game.js", ""),
        ("wasm/assets/data/a.txt", "old"),
        ("wasm/assets/wip/b.txt", "private"),
    ]);
    scratch.write_image("game/assets/sprite.png", gradient());
    write_runtime(&scratch, BEVY);
    scratch
}

fn write_runtime(scratch: &Scratch, marks: &str) {
    write_marked(scratch, "elf", "built/game", marks);
}

/// The files below `folder` in a zip.
fn below(scratch: &Scratch, file: &str, folder: &str) -> BTreeMap<String, Vec<u8>> {
    let mut zip = open_zip(scratch, file);
    let mut found = BTreeMap::new();
    for index in 0..zip.len() {
        let (mut entry, mut bytes) = (zip.by_index(index).unwrap(), Vec::new());
        assert!(!entry.name().contains("rpak"), "{}", entry.name());
        entry.read_to_end(&mut bytes).unwrap();
        if entry.is_file()
            && let Some(name) = entry.name().strip_prefix(folder)
        {
            found.insert(name.to_owned(), bytes);
        }
    }
    found
}

#[track_caller]
fn assert_holds_assets(scratch: &Scratch, file: &str, folder: &str) {
    let found = below(scratch, file, folder);
    assert_eq!(Vec::from_iter(found.keys()), SHIPPED, "{file}");
    for name in ["data/a.txt", "data/a.txt.meta", "sprite.png"] {
        assert!(found[name] == scratch.read(&format!("game/assets/{name}")));
    }
    assert!(found["prop.glb"].starts_with(b"glTF"));
}

#[test]
fn each_target_has_the_assets_where_bevy_reads_them() {
    let scratch = game();
    write_app(&scratch, "A.app");
    scratch.write("A.app/Frameworks/libgame.dylib", BEVY);
    scratch.write("A.app/assets/data/a.txt", "old");
    scratch.write("lib/arm64-v8a/libgame.so", BEVY);
    let names = [
        "AndroidManifest.xml",
        "lib/arm64-v8a/libgame.so",
        "assets/data/a.txt",
        "assets/wip/b.txt",
    ];
    write_zip(&scratch, "t.apk", &names);
    write_marked(&scratch, "mach-o", "built/mac", BEVY);

    for (command, runtime, output, folder) in [
        ("ship linux", "built/game", "linux.zip", "assets/"),
        ("ship web", "wasm", "web.zip", "assets/"),
        (
            "export macos",
            "built/mac",
            "mac.zip",
            "mac.app/Contents/MacOS/assets/",
        ),
        ("ship ios", "A.app", "a.ipa", "Payload/A.app/assets/"),
        ("ship android", "t.apk", "a.apk", "assets/"),
    ] {
        let line = format!("{command} game --runtime {runtime} -o {output} --deny-warnings");
        let said = scratch.ok(&line).printed();
        assert_eq!(said.lines().filter(|it| it.contains("plugin")).count(), 1);
        assert_holds_assets(&scratch, output, folder);

        let first = scratch.read(output);
        scratch.remove_folder("game/.rpak");
        let result = scratch.json(&line);
        assert!(first == scratch.read(output), "{output}");
        let bytes: usize = below(&scratch, output, folder).values().map(Vec::len).sum();
        assert_eq!(result["loose_asset_bytes"], bytes);
        assert_eq!(result["pack_bytes"], 0);
    }
    let page = String::from_utf8(below(&scratch, "web.zip", "")["index.html"].clone()).unwrap();
    assert!(page.contains("./game.js") && !page.contains("rpak-loader"));
    let for_gradle = scratch.files("a-gradle/game_assets/src/main/assets");
    assert_eq!(for_gradle, SHIPPED);
}

#[test]
fn a_signed_apk_and_a_bundle_hold_them_too() {
    let scratch = game();
    scratch.write("raw/lib/arm64-v8a/libbevy.so", BEVY);
    if !make_template(&scratch, "t.apk", "key.p12") || !installed("aapt2") {
        return;
    }
    // The second run has to know the signed file as its own.
    for _ in 0..2 {
        let line = "ship android game --runtime t.apk -o a.apk --keystore key.p12";
        scratch
            .run_with(line, &[("RPAK_KEYSTORE_PASSWORD", "sesame")])
            .exits(0);
    }
    assert_holds_assets(&scratch, "a.apk", "assets/");
    scratch.ok("ship android game --runtime t.apk -o a.aab");
    assert_holds_assets(&scratch, "a.aab", "game_assets/assets/");
    let folders = &below(&scratch, "a.aab", "game_assets/")["assets.pb"];
    assert!(memchr::memmem::find(folders, b"assets/data").is_some());
}

#[test]
fn a_folder_follows_the_project_and_the_plugin_and_keeps_what_is_not_rpaks() {
    let scratch = game();
    scratch.ok(SHIP);
    assert_eq!(scratch.files("out/assets"), SHIPPED);
    scratch.remove_folder("game/assets/data");
    scratch.write("out/assets/mine.txt", "mine");
    scratch.ok(SHIP).says(&["assets/mine.txt is there already"]);
    let left = scratch.files("out/assets");
    assert_eq!(left, ["mine.txt", "prop.glb", "sprite.png"]);

    write_runtime(&scratch, &format!("{BEVY}<rpak:reads-packs>"));
    assert!(scratch.json(SHIP)["loose_asset_bytes"].is_null());
    assert_eq!(scratch.files("out/assets"), ["mine.txt"]);
    assert!(scratch.exists("out/game.rpak"));
    write_runtime(&scratch, BEVY);
    scratch.ok(SHIP);
    assert!(!scratch.exists("out/game.rpak"));

    // A page shows whose it is, even once the list of what was written is gone.
    scratch.ok("ship web game --runtime wasm -o web");
    scratch.remove_folder("game/.rpak");
    scratch.write("wasm/game.js", "// new");
    scratch.ok("ship web game --runtime wasm -o web");
    assert_eq!(scratch.read("web/game.js"), b"// new");
}

#[test]
fn only_a_bevy_game_that_cannot_read_a_pack_ships_loose() {
    let scratch = game();
    scratch.ok("build game -o given.rpak");
    let is_loose = |flags: &str| {
        let line = format!("export linux game --runtime built/game -o out.zip {flags}");
        !scratch.json(&line)["loose_asset_bytes"].is_null()
    };
    assert!(is_loose("") && !is_loose("--pack given.rpak") && !is_loose("--format 2"));

    // As in a compressed executable, there are no marks.
    write_runtime(&scratch, "");
    assert!(!is_loose(""));
    let manifest = "[package]\nname = 'game'\n[dependencies]\nbevy = '0.14'\n";
    scratch.write("game/Cargo.toml", manifest);
    assert!(is_loose(""));
    scratch.write("game/Cargo.toml", format!("{manifest}bevy_rpak = '0.1'"));
    assert!(!is_loose(""));
    write_runtime(&scratch, BEVY);
    assert!(is_loose(""));
}

#[test]
fn rules_apply_as_far_as_bevy_reads_the_result() {
    let scratch = game();
    scratch.write("game/assets/beep.wav", crate::media::tiny("a.wav").unwrap());
    let bitmap = image::RgbImage::from_raw(64, 64, noise(1, 64 * 64 * 3)).unwrap();
    scratch.write_image("game/assets/old.bmp", bitmap);
    let rule = "[[rpak.rule]]\nmatch = ['*.png', '*.bmp', '*.wav']\nmax_size = 50\ncompress = 'bc'\nsound_quality = 1";
    scratch.write("game/project.toml", rule);
    scratch.ok(SHIP).says(&[
        "`compress` is not applied to this file and 1 more",
        "old.bmp: `max_size` is not applied to this file,",
        "beep.wav: `sound_quality` is not applied",
    ]);
    let sprite = scratch.image("out/assets/sprite.png");
    assert_eq!((sprite.width(), sprite.height()), (50, 50));
    for name in ["beep.wav", "old.bmp"] {
        let [from, to] = ["game", "out"].map(|it| scratch.read(&format!("{it}/assets/{name}")));
        assert!(from == to, "{name}");
    }
    let mut metas = scratch.files("out/assets");
    metas.retain(|it| it.ends_with(".meta"));
    assert_eq!(metas, ["data/a.txt.meta"]);
}

#[test]
fn private_files_and_odd_names_are_treated_as_the_project_has_them() {
    let scratch = game();
    scratch.write("game/assets/data/test.keystore", "secret");
    scratch.write("game/assets/e\u{301}.txt", "decomposed");
    scratch.refuses(SHIP, &["test.keystore", "private-file"]);
    let allow = "[[rpak.allow]]\ncode = 'private-file'\nmatch = 'data/test.keystore'";
    scratch.write("game/project.toml", allow);
    scratch.ok(SHIP);
    assert_eq!(scratch.read("out/assets/data/test.keystore"), b"secret");
    assert_eq!(scratch.read("out/assets/e\u{301}.txt"), b"decomposed");

    scratch.write("flat/project.toml", "# For developers.");
    scratch.write("flat/a.txt", "a");
    scratch.ok("export linux flat --runtime built/game -o flat-out");
    assert_eq!(scratch.files("flat-out"), ["assets/a.txt", "game"]);
}

#[test]
fn the_folder_is_the_one_that_the_game_names() {
    let scratch = game();
    scratch.write("game/Cargo.toml", "[package]\nname = 'game'");
    let code = |folder: &str| {
        let plugin = format!("AssetPlugin {{ file_path: {folder}.into(), ..default() }}");
        scratch.write("game/src/main.rs", format!("fn main() {{ {plugin}; }}"));
    };
    for (index, (root, named, folder)) in [
        ("data", "FOLDER", "data"),
        ("art/data", "\"data\"", "data"),
        ("art/assets", "FOLDER", "assets"),
        ("art/assets", "\"art/assets\"", "art/assets"),
    ]
    .into_iter()
    .enumerate()
    {
        code(named);
        scratch.write("game/project.toml", format!("[rpak]\nroot = '{root}'"));
        scratch.write(format!("game/{root}/a.txt"), "a");
        let line = format!("export linux game --runtime built/game -o {index} --deny-warnings");
        scratch.ok(&line);
        assert_eq!(scratch.read(&format!("{index}/{folder}/a.txt")), b"a");
    }
    code("\"../assets\"");
    scratch.ok(SHIP).says(&["main.rs:1", "\"../assets\""]);
    code("FOLDER.into(), mode: AssetMode::Processed, other: OTHER");
    scratch.ok(SHIP).says(&["imported_assets/Default"]);
}

/// A cargo project on a stand-in for Bevy 0.19, which loads one of its two assets.
fn cargo_game(dependencies: &str) -> Scratch {
    let scratch = Scratch::with(&[("assets/used.txt", "used"), ("assets/unused.txt", "unused")]);
    write_game(&scratch, &format!("bevy.path = 'bevy'\n{dependencies}"));
    let plugin = "[package]\nname = 'bevy_rpak'\nversion = '0.1.0'\n\
        [features]\ndefault = ['bevy-0-20']\nbevy-0-18 = []\nbevy-0-19 = []\nbevy-0-20 = []";
    scratch.write("bevy_rpak/Cargo.toml", plugin);
    let main = r#"fn load(name: &str) -> String {
        let beside = std::env::current_exe().unwrap().with_file_name(["ass", "ets"].concat());
        std::fs::read_to_string(beside.join(name)).unwrap()
    }
    fn main() {
        eprintln!("bevy_asset::server");
        print!("{}", load("used.txt"));
    }"#;
    scratch.write("src/main.rs", main);
    scratch.tool("cargo generate-lockfile --offline");
    scratch
}

const BUILD: &str = "ship linux --cargo-profile dev -o out";

#[test]
fn a_game_that_cargo_builds_runs_with_or_without_the_unused_crate() {
    for dependencies in [
        "",
        "bevy_rpak = { path = 'bevy_rpak', features = ['bevy-0-19'] }",
    ] {
        let scratch = cargo_game(dependencies);
        scratch.ok(&format!("{BUILD} --prune"));
        assert_eq!(
            scratch.files("out"),
            ["assets/used.txt", "game", "game.desktop"]
        );
        assert_eq!(scratch.tool("./out/game"), "used");
    }
}

#[test]
fn what_needs_a_pack_is_refused_before_the_build() {
    let scratch = cargo_game("");
    scratch.ok("keygen --encryption -o game.secret");
    for (flags, words) in [
        ("--embed", "--embed needs a pack"),
        ("--secret game.secret", "encryption needs a pack"),
        ("--split more=used.txt", "--split needs a pack"),
        ("--max-size 2GB", "--max-size needs a pack"),
    ] {
        scratch.refuses(&format!("{BUILD} {flags}"), &[words, "RpakPlugin"]);
    }
    scratch.set_config("[[rpak.part]]\nname = 'more'\nmatch = 'used.txt'");
    scratch.refuses(BUILD, &["[[rpak.part]]", "RpakPlugin"]);
    game().refuses(
        "ship web game --runtime wasm -o out --whole-pack",
        &["--whole-pack needs a pack"],
    );
}

#[test]
fn a_plugin_for_another_bevy_is_refused_before_the_build() {
    for (bevy, features, fix) in [
        ("0.19.0", "[]", "`cargo add bevy_rpak --features bevy-0-19`"),
        (
            "0.18.1",
            "['bevy-0-19']",
            "`cargo add bevy_rpak --features bevy-0-18`",
        ),
        (
            "0.20.0",
            "['bevy-0-18']",
            r#"replace "bevy-0-18" with "bevy-0-20""#,
        ),
        ("0.17.2", "['bevy-0-18']", "`cargo remove bevy_rpak`"),
        ("0.21.0-dev", "[]", "`cargo remove bevy_rpak`"),
    ] {
        let scratch = cargo_game(&format!(
            "bevy_rpak = {{ path = 'bevy_rpak', features = {features} }}"
        ));
        scratch.write(
            "bevy/Cargo.toml",
            format!("[package]\nname = 'bevy'\nversion = '{bevy}'"),
        );
        scratch.tool("cargo generate-lockfile --offline");
        scratch.refuses(BUILD, &[&format!("on Bevy {bevy}"), fix]);
    }
}

#[test]
fn a_plugin_with_its_own_copy_of_the_games_bevy_is_refused() {
    let scratch = cargo_game("bevy_rpak = { path = 'bevy_rpak', features = ['bevy-0-19'] }");
    for (user, version) in [("bevy", "0.19.0-dev"), ("bevy_rpak", "0.19.1")] {
        let asset = format!("[package]\nname = 'bevy_asset'\nversion = '{version}'");
        scratch.write(format!("{user}/asset/Cargo.toml"), asset);
        scratch.write(format!("{user}/asset/src/lib.rs"), "");
        let dependency = "\n[dependencies.bevy_asset]\npath = 'asset'";
        scratch.append(&format!("{user}/Cargo.toml"), dependency);
    }
    scratch.tool("cargo generate-lockfile --offline");
    scratch.refuses(BUILD, &["two different copies", "[patch.crates-io]"]);
}

#[test]
fn a_bevy_that_is_newer_than_rpak_ships_with_no_warning() {
    let scratch = cargo_game("");
    scratch.write(
        "bevy/Cargo.toml",
        "[package]\nname = 'bevy'\nversion = '0.99.0'",
    );
    scratch.write("assets/a.png", crate::media::tiny("a.png").unwrap());
    scratch.ok(&format!("{BUILD} --deny-warnings"));
    assert!(scratch.read("out/assets/a.png") == scratch.read("assets/a.png"));
}
