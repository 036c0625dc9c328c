//! Outside programs that tests use.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::run::Run;
use crate::scratch::Scratch;

/// Whether `command` works. If not, the test skips with a note, or fails in CI.
pub fn available(what: &str, command: &mut Command) -> bool {
    if command.output().is_ok_and(|output| output.status.success()) {
        return true;
    }
    assert!(std::env::var_os("CI").is_none(), "CI needs {what}");
    // Past the test harness, which hides what a passing test prints.
    _ = writeln!(std::io::stderr(), "skipped: {what} is not installed");
    false
}

/// As [`available`], for programs that only need to be on the path.
pub fn installed(programs: &str) -> bool {
    let each = "for program; do command -v \"$program\" || exit 1; done";
    let mut probe = Command::new("sh");
    available(
        programs,
        probe.args(["-c", each, "sh"]).args(programs.split(' ')),
    )
}

/// There is none under Wine, where the tests are run but not built.
pub fn has_cargo() -> bool {
    available("cargo", Command::new("cargo").arg("--version"))
}

/// The folder of a game of `fixtures/web`, if it has been built.
pub fn web_game(name: &str) -> Option<PathBuf> {
    let first = std::env::var("RPAK_TEST_WEB_GAME").unwrap_or_default();
    let game = Path::new(&first).with_file_name(name);
    let what = "the wasm game (.ci/cross builds it, found through RPAK_TEST_WEB_GAME)";
    available(what, Command::new("test").arg("-d").arg(&game)).then_some(game)
}

/// What a scenario of `browser.cjs` saw in the folder, unless there is no browser.
pub fn browse(scenario: &str, scratch: &Scratch) -> Option<serde_json::Value> {
    browse_with("browser.cjs", scenario, scratch)
}

/// As [`browse`], with another script of this folder.
pub fn browse_with(script: &str, scenario: &str, scratch: &Scratch) -> Option<serde_json::Value> {
    let mut probe = Command::new("node");
    probe.args(["-e", "require.resolve('playwright-core')"]);
    let driver = "playwright-core (npm, found through NODE_PATH)";
    (installed("chromium") && available(driver, &mut probe)).then(|| {
        let script = &format!("{}/../tests/{script}", env!("CARGO_MANIFEST_DIR"));
        let run = Run::of(scratch.program("node").args([script, scenario]));
        run.exits(0).json()
    })
}

pub fn assert_khronos_valid(glb: &Path) {
    const VALIDATE: &str = "require('gltf-validator').validateBytes(new Uint8Array(fs.readFileSync(process.argv[1])), {
        externalResourceFunction: async uri => new Uint8Array(fs.readFileSync(path.join(process.argv[1], '..', uri))) })
        .then(report => console.log(report.issues.messages.filter(message => message.severity === 0)))";
    if available(
        "gltf-validator (npm, found through NODE_PATH)",
        Command::new("node").args(["-e", "require.resolve('gltf-validator')"]),
    ) {
        let report = Run::of(Command::new("node").args(["-e", VALIDATE]).arg(glb));
        assert_eq!(report.printed().trim(), "[]", "{}", report.stderr);
    }
}
