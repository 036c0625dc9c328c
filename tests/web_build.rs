//! How `rpak ship web` builds a game, and what it says of the download.
#![cfg(target_os = "linux")]

use std::process::Command;

use serde_json::{Value, json};

use crate::crates::write_crate;
use crate::programs::browse;
use crate::run::Run;
use crate::scratch::{Scratch, noise};

/// Notes each run, and passes the module on.
const BINDGEN: &str = r#"
here=$(dirname "$0")
[ "$1" = --version ] && echo wasm-bindgen 0.2.1 && exit
echo run >> "$here/runs"
name=$(basename "$3" .wasm)
mkdir -p "$2" && cp "$3" "$2/${name}_bg.wasm" && echo "// script" > "$2/$name.js"
"#;

/// Says what it would build with, since the web's standard library may not be installed.
const CARGO: &str = r#"
[ "$1" = build ] && echo "BUILD $* $CARGO_ENCODED_RUSTFLAGS" | tr '\037' ' ' >&2 && exit 1
exec "$CARGO" "$@"
"#;

fn project() -> Scratch {
    let scratch = Scratch::with(&[("game/assets/a.txt", "a")]);
    scratch.stand_in("bin/wasm-bindgen", BINDGEN);
    scratch.stand_in("bin/cargo", CARGO);
    write_crate(&scratch, "bindgen", "wasm-bindgen", "0.2.1", "");
    scratch
}

fn ship(scratch: &Scratch, flags: &str) -> Command {
    let mut command = scratch.command(&format!("ship web game -o out {flags}"));
    command.env("PATH", scratch.path_with("bin"));
    // With this, rpak does not look for the standard library.
    command.env("CARGO_UNSTABLE_BUILD_STD", "std");
    command.env("CARGO", env!("CARGO"));
    command
}

#[track_caller]
fn shipped(scratch: &Scratch, flags: &str) -> Run {
    Run::of(&mut ship(scratch, flags)).exits(0)
}

/// The arguments and flags of the build that start with one of `starts`.
fn built_with(command: &mut Command, starts: &[&str]) -> String {
    let said = Run::of(command).stderr;
    let line = said.lines().find(|it| it.starts_with("BUILD"));
    let words = line.unwrap_or_else(|| panic!("{said}")).split(' ');
    let words = words.filter(|word| starts.iter().any(|it| word.starts_with(it)));
    Vec::from_iter(words)
        .join(" ")
        .replace("--config=profile.", "")
}

/// A module as cargo builds it. It imports one function, and has 1,000 bytes of data.
fn module(functions: &[(&str, usize)]) -> Vec<u8> {
    let number = |it: usize| [it as u8 | 128, (it >> 7) as u8 | 128, (it >> 14) as u8].to_vec();
    let sized = |bytes: &[u8]| [&number(bytes.len()), bytes].concat();
    let section = |id: u8, bytes: &[u8]| [vec![id], sized(bytes)].concat();
    let count = number(functions.len());
    let (mut bodies, mut names) = (count.clone(), count.clone());
    for (index, (owner, size)) in functions.iter().enumerate() {
        bodies.extend(sized(&[vec![0], vec![1; size - 2], vec![11]].concat()));
        let symbol = format!("_ZN{}{owner}1f17h0123456789abcdefE", owner.len());
        names.extend([number(index + 1), sized(symbol.as_bytes())].concat());
    }
    let note = br#"{"schema_version":"0.2.1","version":"0.2.1"}"#;
    [
        b"\0asm\x01\0\0\0".to_vec(),
        section(1, b"\x01\x60\0\0"),
        section(2, b"\x01\x01a\x01b\0\0"),
        section(3, &[count, vec![0; functions.len()]].concat()),
        section(10, &bodies),
        section(11, &[vec![1, 1], sized(&[0; 1000])].concat()),
        section(
            0,
            &[sized(b"__wasm_bindgen_unstable"), note.to_vec()].concat(),
        ),
        section(0, &[sized(b"name"), section(1, &names)].concat()),
    ]
    .concat()
}

/// An Ogg Vorbis file of one channel, with silence at both ends so that its loop never clicks.
fn hiss(quality: f32) -> Vec<u8> {
    let samples = [vec![128; 8000], noise(1, 80_000), vec![128; 8000]].concat();
    let length = samples.len() as u32;
    let wav = [
        &b"RIFF"[..],
        &(length + 36).to_le_bytes(),
        b"WAVEfmt \x10\0\0\0\x01\0\x01\0\x44\xac\0\0\x44\xac\0\0\x01\0\x08\0data",
        &length.to_le_bytes(),
        &samples,
    ];
    let coded = rpak_codecs::sound::encode_wav(&wav.concat(), quality).unwrap();
    coded[coded.windows(4).position(|it| it == b"OggS").unwrap()..].to_vec()
}

fn advice(scratch: &Scratch) -> Value {
    let run = shipped(scratch, "--runtime game.wasm --json");
    run.json()["advice"].take()
}

#[test]
fn a_build_gets_the_settings_for_size_that_the_game_has_not_chosen() {
    const ALL: &str =
        r#"--profile=release release.opt-level="s" release.lto="fat" release.codegen-units=1"#;
    let scratch = project();
    let chosen = |manifest: &str, config: &str, flags: &str, variable: &str| {
        let rest = format!("[dependencies]\nwasm-bindgen.path = '../bindgen'\n{manifest}");
        write_crate(&scratch, "game", "game", "1.0.0", &rest);
        scratch.write(".cargo/config.toml", config);
        let mut command = ship(&scratch, flags);
        built_with(
            command.envs(variable.split_once('=')),
            &["--profile", "--config"],
        )
    };
    let own = "[profile.web-release]\ninherits = 'release'";
    assert_eq!(chosen("", "", "", ""), ALL);
    assert_eq!(chosen("[profile.dev]\nopt-level = 1", "", "", ""), ALL);
    assert_eq!(
        chosen(
            "[profile.release]\nopt-level = 3",
            "profile.release.lto = false",
            "",
            ""
        ),
        "--profile=release release.codegen-units=1"
    );
    assert_eq!(
        chosen("", "", "", "CARGO_PROFILE_RELEASE_CODEGEN_UNITS=4"),
        r#"--profile=release release.opt-level="s" release.lto="fat""#
    );
    assert_eq!(chosen(own, "", "", ""), "--profile=web-release");
    assert_eq!(chosen("", own, "", ""), "--profile=web-release");
    assert_eq!(
        chosen("[profile.release]\nstrip = true", own, "", ""),
        r#"--profile=web-release web-release.strip="debuginfo""#
    );
    assert_eq!(
        chosen(own, "", "--cargo-profile release", ""),
        "--profile=release"
    );
}

#[test]
fn getrandom_gets_its_flag_and_a_missing_feature_stops_the_build() {
    let scratch = project();
    for (folder, name, version, rest) in [
        ("old", "getrandom", "0.2.17", "[features]\njs = []"),
        ("new", "getrandom", "0.3.3", "[features]\nwasm_js = []"),
        (
            "dice",
            "dice",
            "1.0.0",
            "[dependencies]\ngetrandom.path = '../old'",
        ),
    ] {
        write_crate(&scratch, folder, name, version, rest);
    }
    let depend_on = |lines: &str| {
        let rest = format!("[dependencies]\nwasm-bindgen.path = '../bindgen'\n{lines}");
        write_crate(&scratch, "game", "game", "1.0.0", &rest);
    };
    depend_on("dice.path = '../dice'\ngetrandom.path = '../new'");
    let said = Run::of(&mut ship(&scratch, "")).stderr;
    for line in [
        "`cargo add getrandom@0.2 --features js --target wasm32-unknown-unknown --rename getrandom_02`",
        "`cargo add getrandom@0.3 --features wasm_js --target wasm32-unknown-unknown`",
    ] {
        assert!(said.contains(line) && !said.contains("BUILD"), "{said}");
    }

    depend_on("getrandom = { path = '../new', features = ['wasm_js'] }");
    let backends = || built_with(&mut ship(&scratch, ""), &["--cfg=getrandom"]);
    assert_eq!(backends(), r#"--cfg=getrandom_backend="wasm_js""#);
    let own = r#"--cfg=getrandom_backend="custom""#;
    scratch.write(
        "game/.cargo/config.toml",
        format!("build.rustflags = ['{own}']"),
    );
    assert_eq!(backends(), own);
}

#[test]
fn wasm_bindgen_runs_again_only_for_another_module_or_a_damaged_result() {
    let scratch = project();
    let runs_after = |file: &str| {
        shipped(&scratch, &format!("--runtime {file}"));
        scratch.read("bin/runs").len() / "run\n".len()
    };
    scratch.write("game.wasm", module(&[("game", 10)]));
    assert_eq!([runs_after("game.wasm"), runs_after("game.wasm")], [1, 1]);
    scratch.write("game/.rpak/wasm-bindgen/game.js", "// damaged");
    assert_eq!(runs_after("game.wasm"), 2);
    scratch.write("game.wasm", module(&[("game", 11)]));
    assert_eq!(runs_after("game.wasm"), 3);
    scratch.copy("game.wasm", "other.wasm");
    assert_eq!(runs_after("other.wasm"), 4);
    let kept = scratch.files("game/.rpak/wasm-bindgen");
    assert_eq!(kept, ["other.js", "other_bg.wasm"]);
}

#[test]
fn unused_bevy_features_are_named_where_the_games_own_line_can_drop_them() {
    let scratch = project();
    write_crate(&scratch, "pbr", "bevy_pbr", "0.19.0", "");
    let features = "[dependencies]\nbevy_pbr = { path = '../pbr', optional = true }\n[features]\n\
        default = ['2d', '3d', 'ui']\n2d = []\n3d = ['bevy_pbr', 'tonemapping_luts']\nui = []\njpeg = []\n\
        tonemapping_luts = []\nbevy_pbr = ['dep:bevy_pbr']";
    write_crate(&scratch, "bevy", "bevy", "0.19.0", features);
    let advice_for = |code: &str, plugin: &str, pbr_bytes| {
        let line = format!("[dependencies]\nbevy = {{ path = '../bevy', {plugin} }}");
        write_crate(&scratch, "plugin", "plugin", "1.0.0", &line);
        let lines = "[dependencies]\nplugin.path = '../plugin'\nbevy = { path = '../bevy', features = ['jpeg'] }";
        write_crate(&scratch, "game", "game", "1.0.0", lines);
        scratch.write(
            "game/src/main.rs",
            format!("fn main() {{ {code}; }} // Camera3d"),
        );
        scratch.tool("cargo generate-lockfile --offline --manifest-path game/Cargo.toml");
        let sizes = [
            ("bevy_ecs", 900_000),
            ("bevy_pbr", pbr_bytes),
            ("bevy_render", 50_000),
            ("game", 25_000),
        ];
        scratch.write("game.wasm", module(&sizes));
        advice(&scratch)
    };
    let (flat, modest) = ("(Camera2d, Node)", "default-features = false");
    let line = |features: &str| {
        json!([format!(
            "The game seems not to use Bevy's `3d`. To save about 25% of the download, \
             give `bevy` in Cargo.toml `default-features = false, features = [{features}]`"
        )])
    };
    assert_eq!(
        advice_for(flat, modest, 25_000),
        line(r#""2d", "ui", "jpeg""#)
    );
    let run = shipped(&scratch, "--runtime game.wasm");
    assert!(run.printed().contains("seems not to use"));
    assert_eq!(
        advice_for("(Sprite, Text, Tonemapping)", modest, 25_000),
        line(r#""2d", "ui", "tonemapping_luts", "jpeg""#)
    );
    let lit = "default-features = false, features = ['bevy_pbr']";
    for (code, plugin, pbr_bytes) in [
        (flat, modest, 8000),
        ("(Camera2d, Node, Mesh3d)", modest, 25_000),
        (flat, "default-features = true", 25_000),
        (flat, lit, 25_000),
    ] {
        assert_eq!(
            advice_for(code, plugin, pbr_bytes),
            json!([]),
            "{code} {plugin}"
        );
    }
    scratch.write(
        "game/assets/level.ron",
        "{ \"bevy_light::PointLight\": () }",
    );
    assert_eq!(advice_for(flat, modest, 25_000), json!([]));
}

#[test]
fn sound_quality_is_advised_where_it_saves_what_it_promises() {
    let scratch = project();
    scratch.write("game.wasm", module(&[("game", 10)]));
    let (modest, lavish) = (hiss(1.0), hiss(10.0));
    scratch.write("game/assets/theme.ogg", modest);
    assert_eq!(advice(&scratch), json!([]));

    scratch.write("game/assets/theme.ogg", &lavish);
    scratch.write("game/assets/map.bin", noise(1, 2 * lavish.len()));
    assert_eq!(advice(&scratch), json!([]));
    scratch.write("game/assets/map.bin", "");
    let lines = advice(&scratch);
    let line = lines[0].as_str().unwrap();

    let rule = Vec::from_iter(line.split('`').skip(1).step_by(2)).join("\n");
    let pack_bytes = || {
        let run = shipped(&scratch, "--runtime game.wasm --json");
        run.json()["pack_bytes"].as_f64().unwrap()
    };
    let before = pack_bytes();
    scratch.write("game/project.toml", rule);
    assert!(pack_bytes() < 0.9 * before, "{line}");
    assert_eq!(advice(&scratch), json!([]));
}

#[test]
fn the_reports_map_has_the_code_by_crate() {
    let scratch = project();
    let sizes = [
        ("bevy_ecs", 200_000),
        ("game", 100_000),
        ("bevy_ecs", 100_000),
    ];
    scratch.write("game.wasm", module(&sizes));
    shipped(&scratch, "--runtime game.wasm");
    scratch.ok("build game -o game.rpak");
    scratch.ok("report game.rpak --project game -o report.html");
    let page = scratch.text("report.html");
    let data = page.split_once("application/json\">").unwrap().1;
    let data: Value = serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
    let code = &data["sources"]["code"];
    let share = |name: &str| {
        (100.0 * code[name].as_f64().unwrap() / code["game"].as_f64().unwrap()).round()
    };
    assert_eq!(code.as_object().unwrap().len(), 3);
    assert_eq!([share("bevy_ecs"), share("(data)")], [300.0, 1.0]);

    if let Some(seen) = browse("code", &scratch) {
        assert_eq!(
            seen,
            json!({"files": ["a.txt"], "crates": ["bevy_ecs", "game", "(data)"]})
        );
    }
}
