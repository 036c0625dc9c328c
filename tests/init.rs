//! `rpak init`.

use serde_json::Value;

use crate::crates::write_crate;
use crate::programs::{has_cargo, installed};
use crate::run::{Run, assert_has};
use crate::scratch::Scratch;

fn game(folder: &str, bevy: &str) -> Scratch {
    let scratch = Scratch::new();
    let manifest = format!("[package]\nname = 'harbour'\n[dependencies]\nbevy = '{bevy}'");
    scratch.write(format!("{folder}/Cargo.toml"), manifest);
    scratch.write(format!("{folder}/assets/hello.txt"), "hello");
    scratch
}

#[test]
fn a_game_gets_its_files_once_and_keeps_its_own() {
    let scratch = game(".", "0.19");
    scratch.write(".gitignore", "target\r\ndist");
    let said = scratch.ok("init").printed();
    let features = "--features bevy-0-19,decoders,watch";
    assert_has(&said, &[features, "RpakPlugin::default()"]);
    let ignored = b"target\r\ndist\r\n/.rpak/\r\n/game.rpak\r\n";
    assert_eq!(scratch.read(".gitignore"), ignored);

    // Each setting that it suggests is one that rpak reads.
    let text = scratch.text("project.toml");
    let settings = text.lines().filter(|line| !line.starts_with("# The"));
    let text = Vec::from_iter(settings.map(|line| line.trim_start_matches("# "))).join("\n");
    scratch.set_config(&text);
    scratch.write("assets/wip/sketch.txt", "");
    scratch.ok("check --deny-warnings");

    assert_eq!(scratch.json("init")["files"], serde_json::json!([]));
    assert_eq!(scratch.read("project.toml"), text.as_bytes());
    assert_eq!(scratch.read(".gitignore"), ignored);
}

#[test]
fn after_an_upgrade_of_bevy_the_plugin_for_the_old_one_is_removed_first() {
    for (feature, start) in [
        ("bevy-0-18", "cargo remove bevy_rpak && cargo add"),
        ("bevy-0-19", "cargo add"),
    ] {
        let scratch = game(".", "0.19");
        let plugin = format!("\nbevy_rpak = {{ version = '0.1', features = ['{feature}'] }}");
        scratch.append("Cargo.toml", &plugin);
        let line = scratch.json("init")["dependency"].take();
        assert!(line.as_str().unwrap().starts_with(start), "{line}");
    }
}

#[test]
fn what_does_not_suit_is_named() {
    Scratch::new().refuses("init", &["Cargo.toml", "rpak new"]);
    Scratch::with(&[("Cargo.toml", "")]).refuses("init", &["assets/"]);
    game("${{x}}", "0.19").ok("init ${{x}}");
    let scratch = game("${{x}}", "0.19");
    scratch.write(".git/HEAD", "");
    scratch.refuses("init ${{x}} --ci github", &["rename the folder"]);
}

#[test]
fn the_workflow_lies_at_the_top_of_the_repository_and_passes_actionlint() {
    let scratch = game("games/it's#1", "0.20");
    scratch.write(".git/HEAD", "");
    scratch.ok("init games/it's#1 --ci github");
    let workflow = scratch.text(".github/workflows/rpak.yml");
    assert_has(&workflow, &[r#"PROJECT: "./games/it's#1""#]);
    assert!(workflow.contains("--test --screenshot"), "{workflow}");
    assert!(workflow.contains("cargo install") && !workflow.contains("{install}"));
    if installed("actionlint shellcheck") {
        scratch.tool("actionlint .github/workflows/rpak.yml");
    }
}

/// In `my game`, a workspace whose member `harbour` inherits a Bevy with no version named.
fn workspace(bevy: &str) -> Scratch {
    let scratch = Scratch::with(&[
        (
            "my game/Cargo.toml",
            "[workspace]\nmembers = ['editor', 'harbour']\nresolver = '2'\ndependencies.bevy.path = '../bevy'",
        ),
        ("my game/assets/hello.txt", "hello"),
        ("my game/harbour/src/main.rs", "fn main() {}"),
    ]);
    write_crate(&scratch, "bevy", "bevy", bevy, "");
    write_crate(&scratch, "my game/editor", "editor", "1.0.0", "");
    let inherits = "[dependencies]\nbevy.workspace = true";
    write_crate(&scratch, "my game/harbour", "harbour", "1.0.0", inherits);
    scratch
}

fn init_workspace(scratch: &Scratch) -> Value {
    Run::of(scratch.command("init --json").arg("my game")).json()
}

#[test]
#[cfg(target_os = "linux")]
fn the_printed_commands_run_as_printed() {
    let scratch = workspace("0.18.1");
    let done = init_workspace(&scratch);
    let path = scratch.path_with(std::path::Path::new(crate::run::RPAK).with_file_name(""));
    for line in [&done["ship"], &done["dependency"]] {
        let mut shell = scratch.program("sh");
        shell.args(["-c", line.as_str().unwrap()]);
        shell.envs([("PATH", &*path), ("CARGO_NET_OFFLINE", "true")]);
        Run::of(&mut shell).exits(0);
    }
    assert!(scratch.path("my game/dist/linux.tar.gz").is_file());
    let manifest = scratch.text("my game/harbour/Cargo.toml");
    let added = &manifest.parse::<toml::Table>().unwrap()["dependencies"]["bevy_rpak"];
    assert_eq!(
        added["features"],
        vec!["bevy-0-18", "decoders", "watch"].into()
    );
    assert_eq!(added["default-features"], false.into());
}

#[test]
#[cfg(unix)]
fn an_rpak_from_git_gives_the_plugin_of_its_own_commit() {
    use std::fs;

    let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = root.path().join("bin/rpak");
    fs::create_dir(root.path().join("bin")).unwrap();
    fs::hard_link(crate::run::RPAK, &program).unwrap();
    let record = "[v1]\n'rpak-cli 0.1.0 (git+https://example.org/a&b?tag=v1#0123abc)' = ['rpak']";
    fs::write(root.path().join(".crates.toml"), record).unwrap();

    let scratch = workspace("0.20.1");
    let mut init = std::process::Command::new(program);
    let said = Run::of(init.arg("init").current_dir(scratch.path("my game"))).printed();
    let line = "  cargo add bevy_rpak --git 'https://example.org/a&b' --rev 0123abc --package harbour \
        --no-default-features --features bevy-0-20,decoders,watch\n";
    assert!(said.contains(line), "{said}");
}

#[test]
fn a_game_that_the_plugin_would_break_is_only_told_how_to_ship() {
    if !has_cargo() {
        return;
    }
    for bevy in ["0.17.3", "0.21.0", "0.20.0-dev"] {
        let scratch = workspace(bevy);
        let run = Run::of(scratch.command("init").arg("my game"));
        let said = run.printed();
        assert!(said.contains("rpak ship") && said.contains(bevy), "{said}");
        assert!(
            !said.contains("bevy_rpak") && run.stderr.is_empty(),
            "{said}"
        );
    }

    // The plugin would be built on another `bevy_asset` than this fork's.
    let scratch = workspace("0.19.0");
    let fork = "[dependencies]\nbevy_asset.path = '../bevy_asset'";
    write_crate(&scratch, "bevy", "bevy", "0.19.0", fork);
    write_crate(&scratch, "bevy_asset", "bevy_asset", "0.19.0", "");
    assert_eq!(init_workspace(&scratch)["dependency"], Value::Null);
    let patch = "\n[patch.crates-io]\nbevy_asset.path = '../bevy_asset'";
    scratch.append("my game/Cargo.toml", patch);
    let done = init_workspace(&scratch);
    assert!(done["dependency"].as_str().unwrap().contains("bevy-0-19"));
}

#[test]
fn the_largest_square_icon_goes_into_project_toml() {
    let scratch = game(".", "0.17");
    for (name, width, height) in [
        ("assets/images/icon.png", 16, 16),
        ("build/icon_32x32.png", 32, 32),
        ("branding/icon.png", 64, 48),
        ("assets/icons/icon_01.png", 64, 64),
        ("assets/icons/icon_axe.png", 64, 64),
    ] {
        scratch.write_image(name, image::RgbaImage::new(width, height));
    }
    scratch.write("icon.png", "not an image");
    assert_eq!(scratch.json("init")["icon"], "build/icon_32x32.png");
    let settings = scratch.text("project.toml");
    let settings = settings.parse::<toml::Table>().unwrap();
    assert_eq!(
        settings["rpak"]["ship"]["icon"],
        "build/icon_32x32.png".into()
    );
    assert_eq!(scratch.json("init")["icon"], Value::Null);
}
