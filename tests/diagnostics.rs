//! Errors and warnings as data: in JSON, allowed by a project, and as annotations.

use serde_json::json;

use crate::models::TRIANGLE;
use crate::run::Run;
use crate::scratch::Scratch;

const SCENE: &str = "(\n a: Path(\"wod.png\"),\n)";

fn project(manifest: &str) -> Scratch {
    Scratch::with(&[
        ("game/assets/wood.png", ""),
        ("game/assets/a.ron", SCENE),
        ("game/assets/wip/b,c.ron", SCENE),
        ("game/project.toml", manifest),
    ])
}

/// The code and the path of each diagnostic.
fn found(run: Run) -> Vec<String> {
    run.diagnostics(&["code", "path"])
}

#[test]
fn json_has_each_part_of_a_diagnostic() {
    let result = project("").run("check game --json").json();
    let expected = json!({
        "severity": "error",
        "code": "missing-file",
        "path": "a.ron",
        "line": 2,
        "message": "\"wod.png\" does not exist",
        "fix": "did you mean wood.png?",
    });
    assert_eq!(result["diagnostics"][0], expected);
    assert_eq!(
        result["errors"][0],
        "a.ron:2: \"wod.png\" does not exist; did you mean wood.png?"
    );
}

#[test]
fn a_command_that_fails_prints_its_diagnostics_as_json() {
    let scratch = project("[rpak]\nexlude = []\nkeep = 1");
    let run = scratch.run("build game --json").exits(1);
    let all = run.json()["diagnostics"].take();
    assert_eq!(all[0]["code"], "config");
    assert_eq!(all[0]["line"], 2);
    assert_eq!(all[0]["fix"], "did you mean `exclude`?");
    assert_eq!(all[1]["line"], 3);

    scratch.write("game/project.toml", "");
    scratch.write("game/assets/empty.obj", "");
    assert_eq!(
        found(scratch.run("build game --json")),
        ["empty-file empty.obj"]
    );
    assert_eq!(
        found(scratch.run("verify game/assets/a.ron --json")),
        ["not-a-pack game/assets/a.ron"]
    );
    // A program that reads a list gets no object in its place.
    assert_eq!(scratch.run("list game/assets/a.ron --json").printed(), "");
}

#[test]
fn a_project_allows_a_code_for_the_files_that_match() {
    let scratch = project("[[rpak.allow]]\ncode = 'missing-file'\nmatch = 'wip/**'");
    assert_eq!(
        found(scratch.run("check game --json")),
        ["missing-file a.ron"]
    );

    scratch.write("game/assets/m.obj", TRIANGLE);
    scratch.ok("import game/assets/m.obj -o game/assets/m.glb");
    assert_eq!(
        found(scratch.ok("build game --json")),
        ["shadowed-model m.obj"]
    );
    scratch.refuses("build game --deny-warnings", &["warnings are denied"]);
    scratch.write(
        "game/project.toml",
        "[[rpak.allow]]\ncode = ['missing-file', 'shadowed-model']",
    );
    assert_eq!(scratch.ok("build game --deny-warnings").stderr, "");
    assert_eq!(scratch.json("check game")["problems"], json!([]));
}

#[test]
fn a_code_that_is_misspelt_or_leaves_no_sound_result_cannot_be_allowed() {
    for (line, words) in [
        ("code = 'mising-file'", "did you mean `missing-file`?"),
        ("code = 'output-clash'", "the codes that can be allowed are"),
        ("match = '*'", "no `code`"),
    ] {
        project(&format!("[[rpak.allow]]\n{line}")).refuses("build game", &["project.toml", words]);
    }
}

#[test]
fn github_actions_gets_annotations_with_paths_from_the_checkout() {
    let scratch = project("");
    let stderr = |is_actions| {
        let mut check = scratch.command("check game");
        check.env("GITHUB_ACTIONS", is_actions);
        Run::of(check.env_remove("GITHUB_WORKSPACE")).stderr
    };
    assert!(!stderr("").contains("::"));
    let said = stderr("true");
    for start in [
        "::error title=missing-file,file=game/assets/a.ron,line=2::a.ron:2: \"wod.png\"",
        "::error title=missing-file,file=game/assets/wip/b%2Cc.ron,line=2::",
    ] {
        assert!(said.lines().any(|line| line.starts_with(start)), "{said}");
    }
}

#[test]
fn the_manual_lists_every_code() {
    let manual = include_str!("../docs/command-line.md");
    let source = include_str!("../pipeline/src/diagnostic/code.rs");
    let constants = source.lines().filter(|line| line.starts_with("pub const"));
    let mut codes = Vec::from_iter(constants.filter_map(|line| line.split('"').nth(1)));
    let run = project("[[rpak.allow]]\ncode = 'zzzzzzzz'").run("build game");
    let (_, allowed) = run.stderr.trim().split_once("allowed are ").unwrap();
    codes.extend(allowed.split(", "));
    assert!(codes.len() > 40);
    for code in codes {
        assert!(manual.contains(&format!("| `{code}` |")), "{code}");
    }
}
