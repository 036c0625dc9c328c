//! Rules that run outside programs.
#![cfg(unix)]

use crate::programs::installed;
use crate::run::Run;
use crate::scratch::Scratch;

fn with_step(scratch: &Scratch, rest: &str) {
    scratch.set_config(format!("[[rpak.rule]]\nmatch = '*.lua'\n{rest}"));
}

#[test]
fn lua_runs_the_packed_bytecode_which_is_the_same_in_any_checkout() {
    if !installed("luac5.4 lua5.4") {
        return;
    }
    let [scratch, other] = [(); 2].map(|()| {
        let scratch = Scratch::with_demo(".");
        with_step(&scratch, "run = ['luac5.4', '-o', '{output}', '{input}']");
        scratch.write("assets/-p $(touch x) {output}.lua", "return 1");
        scratch.ok("build");
        scratch
    });
    assert!(scratch.read("game.rpak") == other.read("game.rpak"));
    let bytecode = scratch.packed("scripts/bell.lua");
    assert!(bytecode.starts_with(b"\x1bLua"));
    scratch.write("bell.luac", bytecode);
    assert_eq!(
        scratch.tool("lua5.4 -e print(dofile('bell.luac').strokes(15))"),
        "3\n"
    );
    scratch.write("assets/bad.lua", "\nreturn {");
    scratch.refuses("build", &["bad.lua", "luac5.4 failed", "bad.lua:2:"]);
}

#[test]
fn a_step_runs_again_only_when_it_or_its_input_changes_and_never_for_a_check() {
    let scratch = Scratch::with(&[("assets/a.lua", "abc")]);
    let log = scratch.path("log");
    let script =
        |rest: &str| scratch.write("shout.sh", format!("echo >> '{}'; {rest}", log.display()));
    script("tr a-z A-Z");
    with_step(
        &scratch,
        "run = ['sh', 'shout.sh']\n[[rpak.budget]]\ntotal = '1 MB'",
    );
    for line in ["scan", "check --reproducible", "why project.toml"] {
        scratch.ok(line);
    }
    assert!(!log.exists());
    let build = |runs: usize, expected: &str| {
        scratch.ok("build");
        assert_eq!(scratch.read("log").len(), runs);
        assert_eq!(scratch.packed("a.lua"), expected.as_bytes());
    };
    build(1, "ABC");
    build(1, "ABC");
    scratch.write("assets/a.lua", "abd");
    build(2, "ABD");
    script("tr a X");
    build(3, "Xbd");
}

#[test]
fn a_step_that_hangs_is_absent_or_writes_nothing_is_an_error() {
    let scratch = Scratch::with(&[("assets/a.lua", "abc")]);
    for (step, words) in [
        ("run = ['sleep', '600']\ntimeout = 1", "stopped after 1 s"),
        ("run = ['no-such-program']", "was not found"),
        ("run = ['rm', '{input}']", "wrote nothing"),
    ] {
        with_step(&scratch, step);
        scratch.refuses("build", &["a.lua", words]);
    }
}

#[test]
fn a_check_does_not_vouch_for_the_steps_that_it_skipped() {
    let scratch = Scratch::with(&[("assets/a.lua", "abc"), ("assets/b.txt", "")]);
    let said = || scratch.ok("check --reproducible").all_output();
    assert!(said().contains("the same pack"));
    with_step(&scratch, "run = ['sh', '-c', 'echo $$']");
    let text = said();
    assert!(
        text.contains("skipped for 1 file") && !text.contains("the same pack"),
        "{text}"
    );
    assert_eq!(scratch.json("check --reproducible")["skipped_steps"], 1);
}

#[test]
fn a_stopped_build_ends_its_step_and_leaves_no_temporary_folder() {
    use std::io::Read;
    use std::os::unix::process::{CommandExt, ExitStatusExt};

    let (scratch, temporary) = (Scratch::with(&[("assets/a.lua", "abc")]), Scratch::new());
    scratch.tool("mkfifo alive");
    let alive = scratch.path("alive");
    // The pipe opens when the step's own child starts, and closes when both have ended.
    scratch.write("slow.sh", format!("sleep 600 > '{}'; cat", alive.display()));
    with_step(&scratch, "run = ['sh', 'slow.sh']\ntimeout = 600");
    let build = || {
        let mut command = scratch.command("build");
        command.env("TMPDIR", temporary.path("")).process_group(0);
        command
    };
    let left = || std::fs::read_dir(temporary.path("")).unwrap().count();
    // Ctrl-C goes to the whole group, and a service manager's SIGTERM only to rpak.
    for (signal, group) in [(2, "-"), (15, ""), (9, "-")] {
        let mut child = build().spawn().unwrap();
        let mut pipe = std::fs::File::open(&alive).unwrap();
        assert_eq!(left(), 1);
        scratch.write("stop.sh", format!("kill -{signal} {group}{}", child.id()));
        scratch.tool("sh stop.sh");
        let status = child.wait().unwrap();
        // A step that dies of Ctrl-C may fail the build before rpak hears of it.
        assert!(status.signal() == Some(signal) || signal == 2 && status.code() == Some(1));
        assert_eq!(pipe.read(&mut [0]).unwrap(), 0);
        assert_eq!(left(), usize::from(signal == 9));
        assert!(!scratch.exists("game.rpak"));
    }
    scratch.write("slow.sh", "cat");
    Run::of(&mut build()).exits(0);
    assert_eq!(left(), 0);
}
