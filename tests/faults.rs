//! Kills, full disks, damaged state and rivals.
#![cfg(target_os = "linux")]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::Stdio;

use crate::models::TRIANGLE;
use crate::programs::installed;
use crate::run::{Background, RPAK, Run};
use crate::scratch::{Scratch, noise};

const JOBS: [&str; 3] = [
    "build game -o out/game.rpak",
    "apply out/game.rpak update -o out/game.rpak",
    "export linux game --runtime elf -o out --embed",
];

type Files = BTreeMap<PathBuf, Option<Vec<u8>>>;

/// A project that has changed since each job wrote `out/`.
fn before_second_run() -> Scratch {
    let scratch = Scratch::with(&[("game/assets/a.obj", TRIANGLE), ("plugins/a.so", "1")]);
    scratch.copy_fixture("programs/elf", "elf");
    scratch.write("game/assets/large", noise(1, 1_200_000));
    scratch.ok(JOBS[0]);
    scratch.ok(JOBS[2]);
    let model = TRIANGLE
        .replace('1', "1.0")
        .replace("f 1.0", "v 2 2 2\nf 4");
    scratch.write("game/assets/a.obj", model);
    scratch.write("plugins/a.so", "2");
    let other = copy(&scratch.tree(""));
    other.ok("build game -o new.rpak");
    other.ok("patch out/game.rpak new.rpak -o update");
    scratch.write("update", other.read("update"));
    scratch
}

fn copy(files: &Files) -> Scratch {
    let scratch = Scratch::new();
    for (name, bytes) in files {
        if let Some(bytes) = bytes {
            scratch.write(name, bytes);
        }
    }
    scratch
}

/// Runs `job` with `fault` at the call of `call` that has this number. `None` if it makes fewer.
fn inject(scratch: &Scratch, job: &str, call: &str, fault: &str, number: u32) -> Option<Run> {
    let flags = format!("-f -o trace -e trace={call} -e inject={call}:{fault}:when={number}");
    let mut strace = scratch.program("strace");
    strace.args(flags.split(' ')).args([RPAK, "-j1", "-q"]);
    let run = Run::of(strace.args(job.split(' ')));
    let trace = scratch.text("trace");
    if trace.contains("INJECTED") || trace.contains("killed by") {
        return Some(run);
    }
    run.exits(0);
    None
}

/// Runs each job with `fault` at each call of each of `calls` in turn, and then without.
fn at_every(calls: &[&str], fault: &str, check: impl Fn(&Run)) {
    if !installed("strace") {
        return;
    }
    let start = before_second_run().tree("");
    for job in JOBS {
        let clean = copy(&start);
        let old = clean.tree("out");
        clean.ok(job);
        let (new, mut faults) = (clean.tree("out"), 0);
        for call in calls {
            for number in 1.. {
                let scratch = copy(&start);
                let Some(run) = inject(&scratch, job, call, fault, number) else {
                    break;
                };
                faults += 1;
                check(&run);
                let now = scratch.tree("out");
                let place = format!("{job}: {call} {number}");
                for name in old.keys() {
                    assert!(
                        [&old, &new].iter().any(|it| it.get(name) == now.get(name)),
                        "{place}: {name:?}"
                    );
                }
                // A patch applies only once.
                let pack = PathBuf::from("game.rpak");
                if !job.starts_with("apply") || now.get(&pack) == old.get(&pack) {
                    scratch.ok(job);
                }
                assert!(scratch.tree("out") == new, "{place}");
                let mut left = scratch.tree("");
                left.retain(|path, _| path.display().to_string().contains("tmp"));
                assert!(left.is_empty(), "{place}: {:?}", left.keys());
            }
        }
        assert!(faults >= 2, "{job}: {faults}");
    }
}

#[test]
fn a_kill_at_any_write_or_rename_leaves_the_output_whole_and_the_next_run_clears_up() {
    at_every(&["write", "/^rename", "/^unlink"], "signal=KILL", |run| {
        assert_ne!(run.status, Some(0))
    });
}

#[test]
fn a_split_build_that_is_killed_at_any_rename_leaves_a_pack_that_opens() {
    if !installed("strace") {
        return;
    }
    let start = Scratch::new();
    for name in ["en", "fr", "de", "it"] {
        start.write(format!("game/assets/{name}"), "old");
    }
    start.ok("build game -o out/g.rpak --split fr=fr --split de=de");
    for name in ["en", "fr", "de", "it"] {
        start.write(format!("game/assets/{name}"), "new");
    }
    let start = start.tree("");
    let job = "build game -o out/g.rpak --split fr=fr --split it=it";
    let clean = copy(&start);
    clean.ok(job);

    let mut seen = BTreeSet::new();
    for call in ["/^rename", "/^unlink"] {
        for number in 1.. {
            let scratch = copy(&start);
            if inject(&scratch, job, call, "signal=KILL", number).is_none() {
                break;
            }
            scratch.ok("extract out/g.rpak -o files");
            let contents = BTreeSet::from_iter(scratch.tree("files").into_values());
            assert_eq!(contents.len(), 1, "{call} {number} mixes two builds");
            seen.extend(contents);
            scratch.ok(job);
            let is_clean = scratch.tree("out") == clean.tree("out");
            assert!(is_clean, "{call} {number}");
        }
    }
    assert_eq!(seen.len(), 2, "some kills leave the old pack, some the new");
}

#[test]
fn a_pack_that_replaces_its_own_input_is_on_disk_before_the_rename() {
    if !installed("strace") {
        return;
    }
    let scratch = before_second_run();
    scratch.ok("keygen -o key");
    for job in [JOBS[1], "sign out/game.rpak --key key -o out/game.rpak"] {
        scratch.tool(&format!(
            "strace -f -o trace -e trace=/sync$,/^rename {RPAK} {job}"
        ));
        let trace = scratch.text("trace");
        let (synced, renamed) = (trace.find("sync(").unwrap(), trace.rfind("rename").unwrap());
        assert!(synced < renamed, "{trace}");
    }
}

#[test]
fn a_disk_that_fills_at_any_write_is_named_and_leaves_the_output_whole() {
    at_every(&["write"], "error=ENOSPC", |run| {
        // What only speeds up the next build may be lost in silence.
        let is_named = run.stderr.contains("No space left");
        assert_eq!(run.status, Some(is_named.into()), "{run:?}");
    });
}

#[test]
fn a_read_only_output_folder_is_named() {
    let scratch = before_second_run();
    fs::copy(RPAK, scratch.path("rpak")).unwrap();
    scratch.tool("chmod -R a+rwX .");
    let old = scratch.tree("out");
    scratch.set_mode("out", 0o555);
    for job in JOBS {
        let mut command = scratch.program("./rpak");
        // Modes do not bind the superuser.
        if scratch.tool("id -u") == "0\n" {
            command.uid(65534);
        }
        let said = Run::of(command.args(job.split(' '))).stderr;
        let last = said.lines().last().unwrap();
        assert!(
            last.starts_with("error: out") && last.contains("Permission denied"),
            "{said}"
        );
    }
    scratch.set_mode("out", 0o755);
    assert!(old == scratch.tree("out"));
}

#[test]
fn damage_to_any_file_of_the_state_changes_no_byte() {
    let scratch = Scratch::with(&[
        ("assets/a.obj", TRIANGLE),
        ("assets/a.ron", "(entities: {1: (components: {\"b\": 1})})"),
    ]);
    scratch.set_config("[editor]\n[rpak.profile.client]\ndrop_components = ['b']");
    scratch.ok("build --profile client");
    let pack = scratch.read("game.rpak");
    let state = scratch.tree(".rpak").into_iter();
    for (name, bytes) in state.filter_map(|it| Some((it.0, it.1?))) {
        let name = PathBuf::from(".rpak").join(name);
        for damaged in [Some(noise(1, bytes.len())), Some(Vec::new()), None] {
            match damaged {
                Some(bytes) => scratch.write(&name, bytes),
                None => scratch.remove(&name),
            }
            scratch.remove("game.rpak");
            scratch.ok("build --profile client");
            assert!(scratch.read("game.rpak") == pack, "{name:?}");
        }
    }
}

#[test]
fn a_source_that_changes_or_goes_during_a_build_stops_it() {
    // A step runs after the scan and before the pack is written.
    for (meddling, words) in [("echo longer >", "changed while"), ("rm", "No such file")] {
        let scratch = Scratch::with(&[("assets/a", "1"), ("assets/b", "2")]);
        scratch.ok("build");
        let (old, victim) = (scratch.read("game.rpak"), scratch.path("assets/b"));
        scratch.write("assets/b", "3");
        let step = format!("run = ['sh', '-c', '{meddling} {}; cat']", victim.display());
        scratch.set_config(format!("[[rpak.rule]]\nmatch = 'a'\n{step}"));
        scratch.run("build").says(&["error: ", "assets/b", words]);
        assert!(scratch.read("game.rpak") == old);
        scratch.ok("build");
        scratch.ok("build -o fresh.rpak");
        scratch.ok("diff game.rpak fresh.rpak");
    }
}

#[test]
fn builds_and_a_watch_take_turns_and_an_interrupt_ends_one() {
    let scratch = Scratch::with_demo(".");
    let (mut watch, mut events) = Background::with_lines(&mut scratch.command("watch --json"));
    let spawn = |line| scratch.command(line).stdout(Stdio::piped()).spawn();
    for build in ["build", "build --no-cache", "build -o other.rpak"].map(spawn) {
        assert!(build.unwrap().wait_with_output().unwrap().status.success());
    }
    assert!(scratch.read("game.rpak") == scratch.read("other.rpak"));
    assert!(events.any(|line| line.unwrap().contains("ready")));
    // A shell has its background jobs ignore SIGINT, and a test may be one.
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let mask = status.lines().find_map(|it| it.strip_prefix("SigIgn:"));
    let ignored = u64::from_str_radix(mask.unwrap().trim(), 16).unwrap();
    let signal = if ignored & 2 == 0 { 2 } else { 15 };
    let kill = format!("kill -{signal} {}", watch.0.id());
    Run::of(scratch.program("sh").args(["-c", &kill]));
    assert_eq!(watch.0.wait().unwrap().signal(), Some(signal));
}
