//! `rpak init`.

use std::fs;

use serde_json::Value;

use crate::programs::{has_cargo, installed};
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
    let said = String::from_utf8(scratch.ok("init").stdout).unwrap();
    assert!(
        said.contains("--features bevy-0-19,decoders,watch")
            && said.contains("RpakPlugin::default()"),
        "{said}"
    );
    let ignored = b"target\r\ndist\r\n/.rpak/\r\n/game.rpak\r\n";
    assert_eq!(scratch.read(".gitignore"), ignored);

    // Each setting that it suggests is one that rpak reads.
    let text = String::from_utf8(scratch.read("project.toml")).unwrap();
    let settings = text.lines().filter(|line| !line.starts_with("# The"));
    let text = Vec::from_iter(settings.map(|line| line.trim_start_matches("# "))).join("\n");
    scratch.write("project.toml", &text);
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
        scratch.write(
            "Cargo.toml",
            [scratch.read("Cargo.toml"), plugin.into()].concat(),
        );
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
    let workflow = String::from_utf8(scratch.read(".github/workflows/rpak.yml")).unwrap();
    assert!(
        workflow.contains(r#"PROJECT: "./games/it's#1""#),
        "{workflow}"
    );
    assert!(workflow.contains("--test --screenshot"), "{workflow}");
    assert!(workflow.contains("cargo install") && !workflow.contains("{install}"));
    if installed("actionlint shellcheck") {
        scratch.tool("actionlint .github/workflows/rpak.yml");
    }
}

/// A crate that needs no network. Its manifest ends with `rest`.
fn write_crate(scratch: &Scratch, folder: &str, name: &str, version: &str, rest: &str) {
    let package = format!("[package]\nname = '{name}'\nversion = '{version}'\nedition = '2021'");
    scratch.write(format!("{folder}/Cargo.toml"), format!("{package}\n{rest}"));
    scratch.write(format!("{folder}/src/lib.rs"), "");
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
    let run = scratch.command("init --json").arg("my game").output();
    serde_json::from_slice(&run.unwrap().stdout).unwrap()
}

#[test]
#[cfg(target_os = "linux")]
fn the_printed_commands_run_as_printed() {
    let scratch = workspace("0.18.1");
    let done = init_workspace(&scratch);
    let programs = std::path::Path::new(env!("CARGO_BIN_EXE_rpak")).with_file_name("");
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    for line in [&done["ship"], &done["dependency"]] {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", line.as_str().unwrap()]);
        shell.envs([("PATH", &*path), ("CARGO_NET_OFFLINE", "true")]);
        let run = shell.current_dir(scratch.path("")).output().unwrap();
        assert!(run.status.success(), "{line}: {run:?}");
    }
    assert!(scratch.path("my game/dist/linux.tar.gz").is_file());
    let manifest = fs::read_to_string(scratch.path("my game/harbour/Cargo.toml")).unwrap();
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
    let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = root.path().join("bin/rpak");
    fs::create_dir(root.path().join("bin")).unwrap();
    fs::hard_link(env!("CARGO_BIN_EXE_rpak"), &program).unwrap();
    let record = "[v1]\n'rpak-cli 0.1.0 (git+https://example.org/a&b?tag=v1#0123abc)' = ['rpak']";
    fs::write(root.path().join(".crates.toml"), record).unwrap();

    let scratch = workspace("0.20.1");
    let mut init = std::process::Command::new(program);
    let run = init.arg("init").current_dir(scratch.path("my game"));
    let said = String::from_utf8(run.output().unwrap().stdout).unwrap();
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
        let run = scratch.command("init").arg("my game").output().unwrap();
        let said = String::from_utf8(run.stdout).unwrap();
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
    let mut manifest = scratch.read("my game/Cargo.toml");
    manifest.extend(b"\n[patch.crates-io]\nbevy_asset.path = '../bevy_asset'");
    scratch.write("my game/Cargo.toml", manifest);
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
        scratch.write(name, "");
        let image = image::RgbaImage::new(width, height);
        image.save(scratch.path(name)).unwrap();
    }
    scratch.write("icon.png", "not an image");
    assert_eq!(scratch.json("init")["icon"], "build/icon_32x32.png");
    let settings = fs::read_to_string(scratch.path("project.toml")).unwrap();
    let settings = settings.parse::<toml::Table>().unwrap();
    assert_eq!(
        settings["rpak"]["ship"]["icon"],
        "build/icon_32x32.png".into()
    );
    assert_eq!(scratch.json("init")["icon"], Value::Null);
}
