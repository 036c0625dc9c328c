//! `rpak init`.

use crate::programs::installed;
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
        said.contains("--features bevy-0-19,decoders") && said.contains("RpakPlugin::default()"),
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
fn what_does_not_suit_is_named() {
    game(".", "0.16").ok("init").says(&["Bevy 0.16", "0.19"]);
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
    if installed("actionlint shellcheck") {
        scratch.tool("actionlint .github/workflows/rpak.yml");
    }
}
