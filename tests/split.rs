//! What a split pack costs to write again and to open.

use crate::scratch::{Scratch, noise};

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
    let times = || ["g", "g.fr", "g.de"].map(|it| scratch.modified(&format!("out/{it}.rpak")));
    let first = times();
    let size = |folder| -> usize { scratch.tree(folder).values().flatten().map(Vec::len).sum() };
    assert_eq!(scratch.json(BUILD)["bytes"], size("out"));
    assert_eq!(times(), first);

    scratch.write("game/assets/fr", "changed");
    scratch.ok(BUILD);
    assert_ne!(times()[1], first[1]);
    assert_eq!(times()[2], first[2]);
    scratch.ok(&format!("{} --no-cache", BUILD.replace("out/", "fresh/")));
    assert!(scratch.tree("out") == scratch.tree("fresh"));
    assert!(size("game/.rpak") < 100_000);
}

#[test]
fn a_rebuild_mends_whatever_happened_to_a_file_of_the_pack() {
    let scratch = three_languages();
    let whole = scratch.tree("out");
    for name in ["out/g.rpak", "out/g.fr.rpak"] {
        scratch.remove(name);
        scratch.ok(BUILD);
        assert!(scratch.tree("out") == whole, "{name}");
        scratch.damage(name, 150_000);
        scratch.ok(BUILD);
        assert!(scratch.tree("out") == whole, "{name}");
    }
    scratch.remove("out/g.rpak");
    scratch.write("game/assets/fr", "changed");
    scratch.ok("build game -o out/g.rpak --split fr=fr");
    assert_eq!(scratch.tree("out").len(), 2);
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
    use crate::run::{RPAK, Run};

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
        let mut shell = scratch.program("sh");
        shell.args(["-c", "ulimit -n 256; exec \"$@\"", "sh", RPAK]);
        Run::of(shell.args(line.split(' '))).exits(0);
    }
    assert!(scratch.tree("a").len() >= 300);
}
