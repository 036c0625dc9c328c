//! Every command that writes, against every kind of file that could be in its way.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::models::TRIANGLE;
use crate::runtimes::write_app;
use crate::scratch::Scratch;
use crate::zips::write_zip;

/// A command line without its output, the file that it writes for the output `out`, and its inputs.
type Writer = (&'static str, &'static str, &'static [&'static str]);

const SOURCES: &[&str] = &["game/assets/a.txt", "game/project.toml", "art/linked.txt"];
const PACK: &[&str] = &["in/g.rpak", "in/g.fr.rpak"];
#[rustfmt::skip]
const WRITERS: &[Writer] = &[
    ("build game -o", "out", SOURCES),
    ("build game -o", "out", &["game/Cargo.toml", "art/far.mtl"]),
    ("build game --split x=a.txt -o", "out", SOURCES),
    ("build game --secret digits -o", "out", &["digits"]),
    ("pack game -o", "out", SOURCES),
    ("pack game --split x=a.txt -o", "out", SOURCES),
    ("import art/m.obj -o", "out.glb", &["art/m.obj", "art/far.mtl"]),
    ("import art -o", "out/m.glb", &["art/m.obj", "art/far.mtl"]),
    ("extract in/g.rpak -o", "out/a.txt", PACK),
    ("report in/g.rpak --against v1.rpak -o", "out", &["in/g.rpak", "in/g.fr.rpak", "v1.rpak"]),
    ("embed bin/elf in/g.rpak -o", "out", &["bin/elf", "in/g.rpak", "in/g.fr.rpak"]),
    ("patch v1.rpak in/g.rpak -o", "out", &["v1.rpak", "in/g.rpak", "in/g.fr.rpak"]),
    ("apply v1.rpak update --key key.pub -o", "out", &["update", "key.pub"]),
    ("sign in/g.rpak --key key -o", "out", &["in/g.fr.rpak", "key"]),
    ("keygen -o", "out", &["v1.rpak"]),
    ("new", "out/project.toml", &["v1.rpak"]),
    ("export linux game --runtime bin/elf -o", "out/elf", SOURCES),
    ("export linux game --runtime bin/elf -o", "out/plugins/a.so", &["bin/elf", "bin/plugins/a.so"]),
    ("export linux --pack in/g.rpak --runtime bin/elf -o", "out/elf.rpak", PACK),
    ("export windows game --runtime bin/pe --embed -o", "out/pe", &["bin/pe"]),
    ("export macos game --runtime bin/mach-o -o", "out/mach-o.app/Contents/Info.plist", SOURCES),
    ("export web game --runtime wasm -o", "out/index.html", &["wasm/g.js", "art/linked.txt"]),
    ("export android game --runtime t.apk -o", "out", &["t.apk", "art/linked.txt"]),
    ("export ios game --runtime G.app -o", "out", &["G.app/Info.plist", "art/linked.txt"]),
];

/// Files that are no input of any command, and that none may replace.
const BYSTANDERS: &[&str] = &[
    "other/game.fr.rpak",
    "other/exe.fr.rpak",
    "other/sealed.fr.rpak",
    "other/key",
];

/// Symbolic links take a privilege on Windows, and Wine makes none.
#[derive(Clone, Copy, Debug)]
enum Way {
    Named,
    DotDot,
    #[cfg(unix)]
    LinkedFolder,
    #[cfg(unix)]
    Link,
    #[cfg(windows)]
    CapitalsAndBackslashes,
    HardLink,
}

fn workshop() -> Scratch {
    let scratch = Scratch::with(&[
        ("game/assets/a.txt", "a"),
        (
            "game/assets/m.obj",
            &format!("mtllib ../../art/far.mtl\nusemtl m\n{TRIANGLE}"),
        ),
        (
            "game/project.toml",
            "name = 'g'\nrpak.allow_folders = ['../art']",
        ),
        ("game/Cargo.toml", "[package]"),
        ("art/linked.txt", "linked"),
        (
            "art/m.obj",
            &format!("mtllib far.mtl\nusemtl m\n{TRIANGLE}"),
        ),
        ("art/far.mtl", "newmtl m\nKd 1 0 0\n"),
        ("data/a.txt", "1"),
        ("data/fr.txt", "2"),
        ("bin/plugins/a.so", "plugin"),
        ("wasm/g.js", ""),
        ("wasm/g_bg.wasm", "\0asm"),
        ("digits", &"ab".repeat(32)),
    ]);
    #[cfg(unix)]
    scratch.symlink("../../art/linked.txt", "game/assets/linked.txt");
    #[cfg(unix)]
    scratch.symlink(".", "here");
    for name in ["elf", "pe", "mach-o"] {
        scratch.copy_fixture(&format!("programs/{name}"), &format!("bin/{name}"));
    }
    write_app(&scratch, "G.app");
    write_zip(&scratch, "t.apk", &["AndroidManifest.xml"]);
    for line in [
        "keygen -o key",
        "keygen -o other/key --encryption",
        "pack data -o in/g.rpak --split fr=fr.txt",
        "pack data -o other/game.rpak --split fr=a.txt",
        "pack data -o other/sealed.rpak --split fr=a.txt --secret other/key",
        "embed bin/elf other/game.rpak -o other/exe",
        "pack data -o v1.rpak",
        "pack art -o v2.rpak",
        "patch v1.rpak v2.rpak -o update",
        "sign update --key key -o update",
    ] {
        scratch.ok(line);
    }
    scratch
}

/// The bytes of every file but rpak's own state, and the target of every link.
fn users_files(scratch: &Scratch) -> BTreeMap<PathBuf, Vec<u8>> {
    let walk = walkdir::WalkDir::new(scratch.path("")).into_iter();
    let items = walk.filter_entry(|item| item.file_name() != ".rpak");
    let files = items.flatten().filter(|item| !item.file_type().is_dir());
    let content = |file: PathBuf| match file.read_link() {
        Ok(target) => (file, target.into_os_string().into_encoded_bytes()),
        Err(_) => (file.clone(), fs::read(file).unwrap()),
    };
    files.map(|item| content(item.into_path())).collect()
}

fn clear(scratch: &Scratch) {
    for name in [
        "out",
        "out.glb",
        "out-gradle",
        "out.x.rpak",
        "out.fr.rpak",
        "out.pub",
    ] {
        let place = scratch.path(name);
        _ = fs::remove_file(&place).or_else(|_| fs::remove_dir_all(&place));
    }
}

#[track_caller]
fn assert_refused(scratch: &Scratch, line: &str, case: &str) {
    let (before, run) = (users_files(scratch), scratch.run(line));
    assert_eq!(run.status, Some(1), "{line} ({case}): {}", run.stderr);
    assert!(before == users_files(scratch), "{line} ({case})");
    clear(scratch);
}

#[test]
fn no_command_harms_a_file_that_is_not_its_own() {
    let scratch = workshop();
    for &(command, written, inputs) in WRITERS {
        let output = written.split('/').next().unwrap();
        let (line, place) = (format!("{command} {output}"), scratch.path(written));
        let make_folder = || fs::create_dir_all(place.parent().unwrap()).unwrap();
        // With nothing in the way it works, so each refusal below is for its collision.
        scratch.ok(&line);
        assert!(place.is_file(), "{line}");
        clear(&scratch);

        for victim in inputs.iter().chain(BYSTANDERS) {
            // Only a link makes this file an input.
            if *victim == "art/linked.txt" && cfg!(windows) {
                continue;
            }
            for way in [
                Way::Named,
                Way::DotDot,
                #[cfg(unix)]
                Way::LinkedFolder,
                #[cfg(unix)]
                Way::Link,
                #[cfg(windows)]
                Way::CapitalsAndBackslashes,
                Way::HardLink,
            ] {
                let line = match way {
                    Way::Named => format!("{command} {victim}"),
                    Way::DotDot => format!("{command} data/../{victim}"),
                    #[cfg(windows)]
                    Way::CapitalsAndBackslashes => {
                        format!("{command} {}", victim.to_uppercase().replace('/', "\\"))
                    }
                    #[cfg(unix)]
                    Way::LinkedFolder => format!("{command} here/{victim}"),
                    #[cfg(unix)]
                    Way::Link => {
                        make_folder();
                        scratch.symlink(scratch.path(victim), written);
                        line.clone()
                    }
                    // Replacing a second name leaves the first as it is, so refusing is a choice.
                    Way::HardLink => {
                        make_folder();
                        fs::hard_link(scratch.path(victim), &place).unwrap();
                        let before = scratch.read(victim);
                        scratch.run(&line);
                        assert!(before == scratch.read(victim), "{line} ({victim})");
                        clear(&scratch);
                        continue;
                    }
                };
                assert_refused(&scratch, &line, &format!("{way:?} {victim}"));
            }
        }

        // `import MODEL` takes a folder as the place to write in.
        if written != "out.glb" {
            scratch.write(place.join("notes.txt"), "mine");
            assert_refused(&scratch, &line, "a folder where a file goes");
        }
        if output != written {
            scratch.write(place.parent().unwrap(), "mine");
            assert_refused(&scratch, &line, "a file where a folder goes");

            let neighbour = place.with_file_name("notes.txt");
            scratch.write(&neighbour, "mine");
            scratch.ok(&line);
            assert_eq!(fs::read(neighbour).unwrap(), b"mine", "{line}");
            clear(&scratch);
        }
    }
}

#[test]
fn a_part_replaces_only_a_part_of_the_same_pack() {
    let scratch = workshop();
    scratch.copy("v1.rpak", "other/lone.fr.rpak");
    for (output, words) in [
        ("game", "a part of game.rpak"),
        ("lone", "not one of its parts"),
    ] {
        for command in [
            "embed bin/elf in/g.rpak",
            "sign in/g.rpak --key key",
            "pack data --split fr=fr.txt",
            "build game --split fr=a.txt",
        ] {
            let line = format!("{command} -o other/{output}");
            assert_refused(&scratch, &line, words);
            scratch.run(&line).says(&[words]);
        }
    }
    scratch.copy("bin/elf", "runtime/game");
    let export = "export linux --pack in/g.rpak --runtime runtime/game -o other";
    assert_refused(
        &scratch,
        &format!("{export} --embed"),
        "a part of game.rpak",
    );
    assert_refused(
        &scratch,
        "sign in/g.fr.rpak --key key -o in/g.rpak",
        "an old part",
    );

    scratch.copy("other/game.rpak", "other/game.bak");
    scratch.ok("pack data -o other/game.bak");
    scratch.ok("verify other/game.rpak");
    scratch.ok(export);
    scratch.ok("diff in/g.rpak other/game.rpak");
}

#[test]
fn an_encrypted_pack_loses_its_parts_without_its_secret_only_if_they_are_certain() {
    let scratch = workshop();
    scratch.ok("pack art -o other/sealed.2.rpak --secret other/key");
    assert_refused(
        &scratch,
        "pack data -o other/sealed.rpak",
        "a pack like a part",
    );
    scratch.remove("other/sealed.2.rpak");
    scratch.ok("pack art -o other/sealed.2.rpak");
    scratch.ok("pack data -o other/sealed.rpak");
    assert!(!scratch.exists("other/sealed.fr.rpak"));
    scratch.ok("verify other/sealed.2.rpak");
}

#[test]
fn an_export_removes_only_what_an_export_wrote() {
    let scratch = workshop();
    for name in [
        "bin/plugins/old/b.so",
        "bin/plugins/edited.so",
        "wasm/lib/old.js",
    ] {
        scratch.write(name, "built");
    }
    let exports = ["linux game --runtime bin/elf", "web game --runtime wasm"];
    let export_all = || exports.map(|it| scratch.ok(&format!("export {it} -o out")));
    export_all();
    let mine = [
        "plugins/edited.so",
        "lib/mine.js",
        "game.0123456789abcdef.rpak",
    ];
    for name in mine {
        scratch.write(format!("out/{name}"), "the user's");
    }
    scratch.remove_folder("bin/plugins");
    scratch.rename("wasm/lib/old.js", "wasm/lib/new.js");
    let edited = format!("plugins{}edited.so", std::path::MAIN_SEPARATOR);
    export_all()[0].says(&[&edited, "remove it"]);
    for name in mine {
        assert_eq!(scratch.read(&format!("out/{name}")), b"the user's");
    }
    assert_eq!(scratch.tree("out/plugins").len(), 1);
    assert_eq!(scratch.tree("out/lib").len(), 2);
}
