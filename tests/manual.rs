//! The manual's commands and settings work as written, and so do help, completions and the man page.

use std::fs;
use std::path::{Path, PathBuf};

use crate::programs::installed;
use crate::scratch::Scratch;

/// The README and the pages under docs/.
fn pages() -> impl Iterator<Item = PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let files = root.join("docs").read_dir().unwrap();
    files
        .map(|it| it.unwrap().path())
        .filter(|it| it.extension().unwrap() == "md")
        .chain([root.join("README.md")])
}

/// Each page's name, with the lines of each of its blocks in `language`.
fn blocks(language: &str) -> Vec<(String, Vec<String>)> {
    let read = |page: PathBuf| {
        let text = fs::read_to_string(&page).unwrap();
        let blocks = text
            .split("```")
            .filter_map(|it| it.strip_prefix(language)?.strip_prefix('\n'));
        (page.display().to_string(), blocks.map(Into::into).collect())
    };
    pages().map(read).collect()
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    let text = heading.trim_start_matches('#').trim().to_lowercase();
    text.replace(' ', "-")
        .replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_a_heading() {
    let mut count = 0;
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        for rest in text.split("](").skip(1) {
            let link = rest.split_once(')').unwrap().0;
            if link.starts_with("https://") {
                continue;
            }
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.with_file_name(file),
            };
            assert!(target.exists(), "{}: {link}", page.display());
            if !heading.is_empty() {
                let target = fs::read_to_string(target).unwrap();
                let mut headings = target.lines().filter(|line| line.starts_with('#'));
                let is_there = headings.any(|line| anchor(line) == heading);
                assert!(is_there, "{}: {link}", page.display());
            }
            count += 1;
        }
    }
    assert!(count >= 50, "{count}");
}

#[test]
fn every_setting_in_the_manual_is_read_without_a_warning() {
    let settings = blocks("toml")
        .into_iter()
        .flat_map(|page| page.1)
        .filter(|it| it.contains("[rpak"));
    let checked = settings.map(|text| {
        let scratch = Scratch::with_demo(".");
        let phone = if text.contains("[rpak.profile.phone]") {
            ""
        } else {
            "[rpak.profile.phone]"
        };
        scratch.set_config(format!("{text}\n{phone}"));
        for name in ["models/props/a", "models/collision/a", "video/a", "fonts/a"] {
            scratch.write(format!("assets/{name}"), "");
        }
        scratch.write(
            "assets/ui/a.psd",
            crate::drawings::samples::PSD.file(1, &[&[0], &[0], &[0]]),
        );
        for name in ["keeper.fbx", "moves/wave.fbx"] {
            let file = format!("assets/models/keeper/{name}");
            scratch.copy_fixture(&format!("../engine-glue/harbour/{file}"), &file);
        }
        // The manual's bucket is nobody's.
        scratch.ok("check --cache= --deny-warnings");
    });
    assert!(checked.count() >= 8);
}

/// The test command compiles these files, so it compiles each block that one of them holds.
const COMPILED: [&str; 2] = [
    include_str!("manual_rust.rs"),
    include_str!("../engine-glue/game/tests/game/manual.rs"),
];

#[test]
fn every_rust_block_in_the_manual_is_compiled() {
    let unindented = |code: &str| {
        let lines = code.lines().map(|line| format!("\n{}", line.trim()));
        lines.collect::<String>() + "\n"
    };
    let compiled = COMPILED.map(unindented);
    let mut count = 0;
    for (page, blocks) in blocks("rust") {
        let text = fs::read_to_string(&page).unwrap();
        let fences = text.matches("```rust").count() + text.matches("```rs").count();
        assert_eq!(
            blocks.len(),
            fences,
            "{page}: mark each Rust block as plain `rust`"
        );
        for block in blocks {
            assert!(
                compiled
                    .iter()
                    .any(|file| file.contains(&unindented(&block))),
                "{page}: copy this block into a file that COMPILED lists:\n{block}"
            );
            count += 1;
        }
    }
    assert!(count >= 10, "{count}");
}

/// What the manual's commands take for granted.
#[cfg(target_os = "linux")]
fn desk() -> Scratch {
    let scratch = Scratch::with(&[
        ("night/sky.txt", ""),
        ("music/song.ogg", ""),
        ("wasm/harbour.js", ""),
        ("wasm/harbour_bg.wasm", "\0asm"),
    ]);
    crate::runtimes::write_app(&scratch, "Harbour.app");
    for (program, name) in [
        ("elf", "target/release/harbour"),
        ("pe", "harbour.exe"),
        ("mach-o", "mac/harbour"),
    ] {
        scratch.copy_fixture(&format!("programs/{program}"), name);
    }
    for (folder, pack) in [
        ("night", "v1"),
        ("music", "v2"),
        ("music", "game"),
        ("music", "verified"),
    ] {
        scratch.ok(&format!("pack {folder} -o {pack}.rpak"));
    }
    scratch
}

#[test]
#[cfg(target_os = "linux")]
fn every_command_in_the_manual_runs() {
    let (mut count, mut skipped) = (0, 0);
    for (page, blocks) in blocks("sh") {
        let script = blocks.concat().replace("cargo run --release -- ", "rpak ");
        let lines = script.lines().filter(|line| line.starts_with("rpak "));
        // The game that `watch` starts is not this test's to build.
        let lines = lines.map(|line| {
            line.split_once(" -- ")
                .map_or(line.into(), |it| format!("{} -- true", it.0))
        });
        let script = Vec::from_iter(lines).join("\n");
        if script.is_empty() {
            continue;
        }
        let scratch = desk();
        if !script.contains("rpak new harbour") {
            scratch.ok("new harbour");
        }
        scratch.ok("new fixtures/demo");
        scratch.ok("new engine-glue/harbour");
        if script.contains(".apk")
            && !crate::runtimes::make_template(&scratch, "template.apk", "release.jks")
        {
            skipped += script.lines().count();
            continue;
        }
        let script = format!("rpak() {{ \"$RPAK\" \"$@\"; }}\n{script}");
        let mut shell = scratch.program("bash");
        shell.env("RPAK", crate::run::RPAK);
        shell.env("RPAK_KEYSTORE_PASSWORD", "sesame");
        let run = crate::run::Run::of(shell.args(["-ec", &script]));
        assert_eq!(run.status, Some(0), "{page}: {}", run.stderr);
        count += script.lines().count() - 1;
    }
    // Nothing is skipped in CI.
    assert!(count + skipped >= 30, "{count} and {skipped}");
}

#[test]
fn every_command_has_an_example_a_completion_a_man_section_and_a_row() {
    let scratch = Scratch::new();
    let printed = |line: &str| scratch.ok(line).printed();
    let (help, man, bash) = (
        printed("--help"),
        printed("man"),
        printed("completions bash"),
    );
    let rows = help.lines().take_while(|it| *it != "Options:");
    let names = Vec::from_iter(rows.filter_map(|row| {
        row.strip_prefix("  ")?
            .split(' ')
            .next()
            .filter(|it| !it.is_empty())
    }));
    assert_eq!(names[..4], ["init", "ship", "watch", "check"]);
    // The man page has every command, so this finds one that is in no group.
    assert_eq!(names.len(), man.matches(".SH \"rpak ").count(), "{names:?}");
    for name in names {
        assert!(
            printed(&format!("{name} --help")).contains(&format!("\n  rpak {name}")),
            "{name}"
        );
        assert!(
            man.contains(&format!(".SH \"rpak {name}\""))
                && bash.contains(&format!("rpak,{name})")),
            "{name}"
        );
        assert!(
            include_str!("../docs/command-line.md").contains(&format!("| `{name}")),
            "{name}"
        );
    }
    if installed("bash") {
        scratch.write("rpak.bash", bash + "\nCOMP_WORDS=(rpak build --pru) COMP_CWORD=2; _rpak rpak --pru build; echo $COMPREPLY");
        assert_eq!(scratch.tool("bash rpak.bash"), "--prune\n");
    }
}

#[test]
fn no_color_switches_colour_off() {
    let has_colour = |no_color: &str| {
        let mut help = Scratch::new().command("--help");
        let run = help
            .current_dir(".")
            .envs([("CLICOLOR_FORCE", "1"), ("NO_COLOR", no_color)])
            .output();
        run.unwrap().stdout.contains(&0x1b)
    };
    assert_eq!((has_colour(""), has_colour("1")), (true, false));
}
