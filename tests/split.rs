//! What a split pack costs to write again and to open.

use std::fs;

use crate::scratch::{Scratch, noise, tree};

const BUILD: &str = "build game -o out/g.rpak --split fr=fr --split de=de";

fn three_languages() -> Scratch {
    let scratch = Scratch::new();
    for (seed, name) in (1..).zip(["en", "fr", "de"]) {
        scratch.write(format!("game/assets/{name}"), noise(seed, 300_000));
    }
    scratch.ok(BUILD);
    scratch
}

#[test]
fn a_rebuild_writes_only_the_parts_that_changed_and_keeps_no_copy() {
    let scratch = three_languages();
    let times = || {
        let file = |name| scratch.path(format!("out/{name}.rpak"));
        ["g", "g.fr", "g.de"].map(|name| file(name).metadata().unwrap().modified().unwrap())
    };
    let first = times();
    let size: usize = tree(&scratch.path("out"))
        .values()
        .flatten()
        .map(Vec::len)
        .sum();
    assert_eq!(scratch.json(BUILD)["bytes"], size);
    assert_eq!(times(), first);

    scratch.write("game/assets/fr", "changed");
    scratch.ok(BUILD);
    assert_ne!(times()[1], first[1]);
    assert_eq!(times()[2], first[2]);
    scratch.ok(&format!("{} --no-cache", BUILD.replace("out/", "fresh/")));
    assert!(tree(&scratch.path("out")) == tree(&scratch.path("fresh")));
    let state = tree(&scratch.path("game/.rpak"));
    assert!(state.values().flatten().map(Vec::len).sum::<usize>() < 100_000);
}

#[test]
fn a_rebuild_mends_whatever_happened_to_a_file_of_the_pack() {
    let scratch = three_languages();
    let whole = tree(&scratch.path("out"));
    for name in ["out/g.rpak", "out/g.fr.rpak"] {
        fs::remove_file(scratch.path(name)).unwrap();
        scratch.ok(BUILD);
        assert!(tree(&scratch.path("out")) == whole, "{name}");
        let mut damaged = scratch.read(name);
        damaged[150_000] ^= 1;
        scratch.write(name, damaged);
        scratch.ok(BUILD);
        assert!(tree(&scratch.path("out")) == whole, "{name}");
    }
    fs::remove_file(scratch.path("out/g.rpak")).unwrap();
    scratch.write("game/assets/fr", "changed");
    scratch.ok("build game -o out/g.rpak --split fr=fr");
    assert_eq!(tree(&scratch.path("out")).len(), 2);
}

#[test]
fn a_pack_in_the_folder_that_it_packs_leaves_out_its_own_parts_and_no_other_pack() {
    let scratch = Scratch::with(&[("data/a", "1"), ("data/b", "2")]);
    scratch.ok("pack data -o data/g.mod.rpak");
    for rest in ["--split x=a", "--split y=a", ""] {
        scratch.ok(&format!("pack data -o data/g.rpak {rest}"));
        assert_eq!(scratch.listed("data/g.rpak"), ["a", "b", "g.mod.rpak"]);
    }
}

#[test]
#[cfg(unix)] // Windows has no such limit to lower.
fn three_hundred_parts_need_few_open_files() {
    let scratch = Scratch::with(&[("exe", "a program")]);
    for number in 0..300 {
        scratch.write(format!("data/{number}"), noise(number, 40_000));
    }
    for line in [
        "pack data -o a/g.rpak --max-size 50kB",
        "build data -o b/g.rpak --max-size 50kB",
        "build data -o b/g.rpak --max-size 51kB",
        "embed exe a/g.rpak -o c/g",
        "verify c/g",
        "diff b/g.rpak c/g",
        "extract c/g -o d",
        "resolve 299 --rpak a/g.rpak",
        "resolve 299 --mods a",
    ] {
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            "ulimit -n 256; exec \"$@\"",
            "sh",
            env!("CARGO_BIN_EXE_rpak"),
        ]);
        let run = shell.args(line.split(' ')).current_dir(scratch.path(""));
        let run = run.output().unwrap();
        assert!(run.status.success(), "{line}: {run:?}");
    }
    assert!(tree(&scratch.path("a")).len() >= 300);
}
