//! `rpak test` on games with a window, which are built from `fixtures/programs/window.c`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use crate::programs::installed;
use crate::run::Run;
use crate::scratch::{Scratch, fixture};

const LINUX: &str = "cc -l:libX11.so.6";
const ORANGE: [u8; 3] = [255, 128, 0];

/// Has `out/game` be built with these definitions of macros.
fn game(definitions: &[&str]) -> Option<Scratch> {
    installed("Xvfb cc").then(|| {
        let scratch = Scratch::with(&[("out/README.txt", "A game")]);
        build(&scratch, definitions, LINUX);
        scratch
    })
}

/// `line` has the compiler and its flags.
fn build(scratch: &Scratch, definitions: &[&str], line: &str) {
    let (compiler, flags) = line.split_once(' ').unwrap();
    let mut build = scratch.program(compiler);
    build.arg(fixture("programs/window.c"));
    build.args(definitions.iter().map(|it| format!("-D{it}")));
    Run::of(build.args(["-o", "out/game"]).args(flags.split(' '))).exits(0);
}

/// A project in `project/` that ships with this game and no warning.
fn write_project(scratch: &Scratch) {
    let allow = "[[rpak.allow]]\ncode = ['missing-plugin', 'missing-library']";
    scratch.write("project/project.toml", allow);
    scratch.write("project/assets/a.txt", "a");
}

/// Runs `rpak` with no display, and gives the code and the message of each diagnostic.
#[track_caller]
pub fn faults(scratch: &Scratch, line: &str) -> Vec<String> {
    let mut command = scratch.command(&format!("{line} --json"));
    let run = Run::of(command.env_remove("DISPLAY"));
    let result = run.json();
    let all = result["diagnostics"].as_array().unwrap();
    let passed = all.iter().all(|it| it["severity"] != "error");
    assert_eq!(run.status, Some(i32::from(!passed)), "{result}");
    assert!(
        !line.starts_with("test") || result["passed"] == passed,
        "{result}"
    );
    run.diagnostics(&["code", "message"])
}

#[track_caller]
pub fn assert_fails(scratch: &Scratch, line: &str, code: &str, words: &str) {
    let found = faults(scratch, line);
    assert!(
        matches!(&found[..], [only] if only.starts_with(code) && only.contains(words)),
        "{found:?}"
    );
}

/// The processes whose command line has `word`.
pub fn processes_with(word: &str) -> usize {
    let lines = fs::read_dir("/proc").unwrap().flatten();
    let lines = lines.filter_map(|it| fs::read_to_string(it.path().join("cmdline")).ok());
    lines.filter(|it| it.contains(word)).count()
}

#[test]
fn a_healthy_game_passes_from_a_folder_and_from_each_archive_whatever_it_logs() {
    let noise =
        r#"AT_START=fputs("2026-01-01T00:00:00Z ERROR game::save: no such file\n\xff\n", stderr)"#;
    let Some(scratch) = game(&[noise]) else {
        return;
    };
    write_project(&scratch);
    for output in ["dist", "game.zip", "game.tar.gz"] {
        scratch.ok(&format!(
            "ship linux project --runtime out/game -o {output}"
        ));
        let line = format!("test {output} --seconds 0.2 --screenshot shots/{output}.png");
        assert_eq!(faults(&scratch, &line), [""; 0]);
        let picture = scratch.image(format!("shots/{output}.png")).into_rgb8();
        assert_eq!(picture.dimensions(), (320, 200));
        assert_eq!(
            [(9, 9), (10, 10)].map(|(x, y)| picture[(x, y)].0),
            [[0; 3], ORANGE]
        );
    }
}

#[test]
fn the_game_has_a_copy_and_a_home_of_its_own_and_none_of_the_developers_variables() {
    let checks = r#"AT_START=if (getenv("CARGO_MANIFEST_DIR") || access("README.txt", R_OK)) return 3;
        if (system("test -z \"$(ls ~)\" && touch ~/save save")) return 4"#;
    let Some(scratch) = game(&[&checks.replace('\n', " ")]) else {
        return;
    };
    scratch.write("home/own", "");
    let mut test = scratch.command("test out --seconds 0");
    test.env("CARGO_MANIFEST_DIR", scratch.path(""))
        .env("HOME", scratch.path("home"));
    Run::of(test.env_remove("DISPLAY")).exits(0);
    assert!(!scratch.exists("out/save") && !scratch.exists("home/save"));
}

#[test]
fn a_library_that_only_the_builder_has_fails() {
    let Some(scratch) = game(&[]) else {
        return;
    };
    scratch.write("empty.c", "");
    scratch.tool("cc -shared empty.c -o libsound.so");
    let line = "cc -Wl,--no-as-needed -L. -lsound -l:libX11.so.6";
    build(&scratch, &[], line);
    assert_fails(&scratch, "test out", "no-start", "libsound.so");
}

#[test]
fn each_way_to_go_wrong_fails_with_its_cause() {
    let say = |text: &str| format!("fputs({text:?}, stderr)");
    let panic = say("thread 'main' panicked at src/main.rs:1:1:\nno level\n");
    let missing = say("2026-01-01T00:00:00Z ERROR bevy_asset::server: Path not found: a.png\n");
    for (definition, code, words) in [
        (format!("AT_START={panic}; return 101"), "crash", "no level"),
        (
            format!("EACH_FRAME=if (frame == 5) {panic}"),
            "crash",
            "no level",
        ),
        (format!("EACH_FRAME={missing}"), "asset-failed", "a.png"),
        (
            "EACH_FRAME=if (frame == 30) abort()".into(),
            "crash",
            "SIGABRT",
        ),
        (
            "AT_START=return 0".into(),
            "no-start",
            "ended before it showed anything",
        ),
    ] {
        let Some(scratch) = game(&[&definition]) else {
            return;
        };
        let seconds = if words == "SIGABRT" { 60 } else { 1 };
        let line = format!("test out --seconds {seconds}");
        assert_fails(&scratch, &line, code, words);
    }
}

#[test]
fn a_project_can_allow_one_asset_to_be_missing() {
    let log = ["voice/a.ogg", "b.png"]
        .map(|it| format!("ERROR bevy_asset::server: Path not found: /games/a/assets/{it}\n"));
    let Some(scratch) = game(&[&format!("AT_START=fputs({:?}, stderr)", log.concat())]) else {
        return;
    };
    scratch.write(
        "project/project.toml",
        "[[rpak.allow]]\ncode = 'asset-failed'\nmatch = 'voice/*'",
    );
    let line = "test out --seconds 0 --project project";
    assert_fails(&scratch, line, "asset-failed", "b.png");
}

#[test]
fn a_picture_that_turns_blank_and_stays_so_fails_and_is_kept() {
    let Some(scratch) = game(&[
        "COLOUR=(getenv(\"OVER\") ? 0 : 255)",
        "EACH_FRAME=if (frame == 8) putenv(\"OVER=1\")",
    ]) else {
        return;
    };
    let line = "test out --seconds 3 --screenshot blank.png";
    assert_fails(&scratch, line, "blank-picture", "blank");
    assert_eq!(scratch.image("blank.png").width(), 320);
}

#[test]
fn no_process_is_left_when_the_test_ends_or_is_stopped() {
    let number = format!("600.{}", std::process::id());
    let daemon = format!("AT_START=system(\"cd / && setsid sleep {number} &\")");
    let Some(scratch) = game(&[&daemon]) else {
        return;
    };
    assert_eq!(faults(&scratch, "test out --seconds 0"), [""; 0]);
    assert_eq!(processes_with(&number), 0);

    let mut test = scratch.command("test out --seconds 600");
    test.env_remove("DISPLAY").stderr(Stdio::null());
    let mut test = test.spawn().unwrap();
    while processes_with(&number) == 0 {
        assert!(test.try_wait().unwrap().is_none());
        sleep(Duration::from_millis(20));
    }
    scratch.tool(&format!("kill {}", test.id()));
    test.wait().unwrap();
    assert_eq!(processes_with(&number), 0);
}

#[test]
fn on_a_given_display_only_the_games_own_window_counts() {
    let Some(scratch) = game(&["COLOUR=255"]) else {
        return;
    };
    scratch.rename("out/game", "other");
    // The other program's window comes after the start of the test, and the game's later still.
    build(&scratch, &["AT_START=sleep(3)"], LINUX);
    let mut server = Command::new("Xvfb");
    server.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]);
    let mut server = server.stdout(Stdio::piped()).spawn().unwrap();
    let mut printed = BufReader::new(server.stdout.take().unwrap()).lines();
    let display = format!(":{}", printed.next().unwrap().unwrap());

    let mut test = scratch.command("test out --seconds 0 --screenshot a.png");
    let mut test = test.env("DISPLAY", &display).spawn().unwrap();
    sleep(Duration::from_secs(1));
    let mut other = Command::new(scratch.path("other"));
    let mut other = other.env("DISPLAY", &display).spawn().unwrap();
    let status = test.wait().unwrap();
    for child in [&mut other, &mut server] {
        scratch.tool(&format!("kill {}", child.id()));
        child.wait().unwrap();
    }
    assert!(status.success());
    let picture = scratch.image("a.png").into_rgb8();
    assert_eq!(picture[(20, 20)].0, ORANGE);
}

#[test]
fn ship_leaves_the_last_output_if_the_new_game_fails_its_test() {
    let Some(scratch) = game(&[]) else {
        return;
    };
    write_project(&scratch);
    let ship = "ship linux project --runtime out/game -o game.zip --test --seconds 0";
    assert_eq!(faults(&scratch, ship), [""; 0]);
    let shipped = scratch.read("game.zip");

    build(&scratch, &["AT_START=return 7"], LINUX);
    assert_fails(&scratch, ship, "no-start", "exit status: 7");
    assert!(scratch.read("game.zip") == shipped);
    let without_test = "ship linux project -o game.zip --seconds 1";
    scratch.run(without_test).exits(2);
}

#[test]
fn a_windows_game_runs_under_wine() {
    if !installed("Xvfb wine x86_64-w64-mingw32-gcc") {
        return;
    }
    let scratch = Scratch::with(&[("out/README.txt", "A game")]);
    // Every Rust program needs this function.
    let random = r#"char bytes[8]; if (!((BOOLEAN (*)(char *, SIZE_T))GetProcAddress(LoadLibrary("bcryptprimitives"), "ProcessPrng"))(bytes, 8)) return 3"#;
    // Bevy does not start on Wine's Direct3D 12.
    let backend = r#"if (!GetEnvironmentVariable("WGPU_BACKEND", bytes, 8) || lstrcmp(bytes, "vulkan")) return 4"#;
    let at_start = format!("AT_START={random}; {backend}");
    build(&scratch, &[&at_start], "x86_64-w64-mingw32-gcc -mwindows");
    assert_eq!(
        faults(&scratch, "test out --seconds 1 --screenshot a.png"),
        [""; 0]
    );
    let picture = scratch.image("a.png").into_rgb8();
    assert_eq!(picture[(20, 20)].0, ORANGE);
}

#[test]
fn what_cannot_be_tested_is_named_with_its_fix() {
    let scratch = Scratch::with(&[
        ("empty/a.txt", "a"),
        ("bad.zip", "no zip"),
        ("web/index.html", "<p>"),
    ]);
    scratch.copy_fixture("programs/elf", "linux/game");
    scratch.refuses("test empty", &["no executable and no index.html"]);
    scratch.refuses("test bad.zip", &["bad.zip", "cannot be unpacked"]);
    scratch.refuses("test gone.zip", &["gone.zip"]);
    scratch.refuses("test web --screenshot empty/a.txt", &["ends in .png"]);
    for (output, command) in [
        ("linux", "apt install xvfb"),
        ("web", "apt install chromium"),
    ] {
        let mut test = scratch.command(&format!("test {output}"));
        test.env("PATH", "").env_remove("DISPLAY");
        Run::of(&mut test).exits(1).says(&[command]);
    }
}
