//! Patches, mods, split packs and keys, from the command line.

use crate::run::assert_has;
use crate::scratch::{Scratch, noise};

fn two_versions() -> Scratch {
    let scratch = Scratch::with(&[("data/a", "1"), ("data/gone", "x")]);
    scratch.write("data/large", noise(1, 900_000));
    scratch.ok("pack data -o v1.rpak");
    scratch.remove("data/gone");
    scratch.write("data/a", "2");
    scratch.ok("pack data -o v2.rpak");
    scratch
}

#[test]
fn a_signed_patch_gives_the_signed_pack_in_place() {
    let scratch = two_versions();
    for line in [
        "keygen -o key",
        "keygen -o other",
        "sign v2.rpak --key key -o v2.rpak",
    ] {
        scratch.ok(line);
    }
    let made = scratch.json("patch v1.rpak v2.rpak -o update");
    assert_eq!((&made["changed"], &made["removed"]), (&1.into(), &1.into()));
    let apply = "apply v1.rpak update -o v1.rpak --key";
    scratch.refuses(&format!("{apply} key.pub"), &["update", "not signed"]);
    scratch.ok("sign update --key key -o update");
    scratch.refuses(&format!("{apply} other.pub"), &["update", "another key"]);
    scratch
        .run("resolve gone --rpak v1.rpak --rpak update")
        .exits(1);
    scratch.ok(&format!("{apply} key.pub"));
    assert!(scratch.read("v1.rpak") == scratch.read("v2.rpak"));
    scratch.ok("verify v1.rpak --key key.pub");
}

#[test]
fn a_bad_patch_or_base_is_named_and_the_pack_stays() {
    let scratch = two_versions();
    scratch.ok("patch v1.rpak v2.rpak -o update");
    scratch.ok("pack data -o old.rpak --format 2");
    let hash = |file| {
        let verified = scratch.json(&format!("verify {file}"));
        verified["root_hash"].as_str().unwrap().to_owned()
    };
    let wrong = [
        "wrong base",
        "v1.rpak",
        &hash("v1.rpak"),
        "v2.rpak",
        &hash("v2.rpak"),
    ];
    scratch.refuses("apply v2.rpak update -o v2.rpak", &wrong);
    scratch.refuses("resolve a --rpak v2.rpak --rpak update", &wrong);
    scratch.refuses("apply update v1.rpak -o out", &["not a patch"]);
    for line in ["diff v1.rpak update", "embed data/a update -o out"] {
        scratch.refuses(line, &["update", "this is a patch"]);
    }
    scratch.refuses("patch old.rpak v2.rpak -o out", &["old.rpak", "version 2"]);
    let update = scratch.read("update");
    scratch.write("cut", &update[..update.len() - 9]);
    scratch.refuses("apply v1.rpak cut -o v1.rpak", &["cut", "cut short"]);
    scratch.damage("v1.rpak", 500_000);
    scratch.refuses(
        "apply v1.rpak update -o out",
        &["v1.rpak", "corrupt", "large"],
    );
}

#[test]
fn private_keys_are_their_owners_and_are_never_packed() {
    let scratch = two_versions();
    scratch.ok("keygen -o key");
    scratch.ok("keygen -o secret --encryption");
    scratch.refuses("keygen -o key", &["exists already"]);
    scratch.refuses(
        "sign v1.rpak --key key.pub -o out",
        &["key.pub", "is a public key"],
    );
    scratch.refuses("verify v1.rpak --key key", &["is a private signing key"]);
    for file in ["key", "secret"] {
        #[cfg(unix)]
        assert_eq!(
            std::os::unix::fs::MetadataExt::mode(&scratch.path(file).metadata().unwrap()) & 0o777,
            0o600
        );
        let text = format!("\u{feff}{}\r\n", scratch.text(file));
        let utf16 = Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
        let noted = [b"# For 1.0\nKEY=", &scratch.read(file)[..]].concat();
        scratch.refuses(&format!("pack data -o {file}"), &["private key", "lost"]);
        for bytes in [scratch.read(file), noted, utf16] {
            scratch.write("data/notes.txt", bytes);
            for line in [
                "pack data -o out",
                "pack data -o out --format 2",
                "build data",
            ] {
                scratch.refuses(line, &["notes.txt", "private key"]);
            }
        }
    }
    scratch.ok("list v1.rpak --secret data/notes.txt");
    scratch.write("data/notes.txt", "ab".repeat(32));
    let line = "pack data -o out --secret";
    scratch.refuses(&format!("{line} data/notes.txt"), &["private key"]);
    scratch.write(
        "data/manual",
        "It starts with rpak-private-secret-1 and a space.",
    );
    scratch.ok(&format!("{line} secret"));
}

#[test]
fn an_encrypted_build_is_read_and_rebuilt_with_its_secret() {
    let scratch = Scratch::with_demo("demo");
    scratch.ok("keygen -o secret --encryption");
    scratch.ok("keygen -o wrong --encryption");
    scratch.ok("build demo -o game.rpak");
    scratch.ok("build demo -o game.rpak --secret secret");
    scratch.refuses("list game.rpak", &["encrypted", "--secret"]);
    scratch.refuses("cat game.rpak project.toml --secret wrong", &["wrong key"]);
    scratch.write("demo/assets/new.txt", "new");
    scratch.ok("build demo -o game.rpak --secret secret");
    let line = "build demo -o fresh.rpak --no-cache --encrypt";
    let secret = scratch.text("secret");
    scratch.run_with(line, &[("RPAK_SECRET", &secret)]).exits(0);
    assert!(scratch.read("game.rpak") == scratch.read("fresh.rpak"));
    assert_eq!(
        scratch.ok("cat game.rpak new.txt --secret secret").stdout,
        b"new"
    );
    scratch.ok("resolve new.txt --rpak game.rpak --secret secret");
    assert_eq!(scratch.run("build demo --encrypt").status, Some(2));
}

#[test]
fn resolve_shows_who_wins_and_who_is_shadowed() {
    let scratch = two_versions();
    scratch.write("bin/game", "a program");
    scratch.write("mod/a", "3");
    scratch.copy("v1.rpak", "bin/game.rpak");
    scratch.ok("pack mod -o bin/mods/1.rpak");
    scratch.ok("pack mod -o bin/mods/2.rpak --delete gone");
    let said = |path: &str| {
        scratch
            .run(&format!("resolve {path} --exe bin/game"))
            .printed()
    };
    let layers = [
        "2.rpak (found)",
        "1.rpak (shadowed)",
        "game.rpak (shadowed)",
    ];
    assert_has(&said("a"), &layers);
    assert!(said("gone").contains("2.rpak (deleted by this pack)"));
}

#[test]
fn a_split_pack_is_one_set_and_a_missing_or_mismatched_part_is_named() {
    let parts = "[[rpak.part]]\nname = 'fr'\nmatch = 'voice/fr/**'\n[[rpak.part]]\nname = 'dlc'\nmatch = 'dlc'\noptional = true";
    let scratch = Scratch::with(&[
        ("game/project.toml", parts),
        ("game/dlc/a", "1"),
        ("exe", "a program"),
    ]);
    for number in 0..6 {
        scratch.write(
            format!("game/{}{number}", ["voice/fr/", "z"][number % 2]),
            noise(number as u64, 40_000),
        );
    }
    let sizes = |folder: &str| {
        let files = scratch.tree(folder).into_values();
        Vec::from_iter(files.map(|it| it.unwrap().len()))
    };
    scratch.ok("build game -o out/game.rpak --max-size 50kB");
    assert!(sizes("out").len() == 7 && sizes("out").iter().all(|size| *size <= 50_000));
    scratch.ok("build game -o out/game.rpak --max-size 100kB");
    assert_eq!(sizes("out").len(), 5);
    scratch.refuses(
        "build game -o out/game.rpak --max-size 30kB",
        &["z1", "raise the maximum"],
    );
    scratch.remove_folder("game/.rpak");
    // A build leaves rpak's own tables out of project.toml.
    scratch.write("game/project.toml", "");
    scratch.ok("pack game -o whole.rpak");
    scratch.write("game/project.toml", parts);
    scratch.ok("keygen -o key");
    scratch.ok("sign out/game.rpak --key key -o signed/g.rpak");
    scratch.ok("embed exe signed/g.rpak -o bin/g.exe");
    scratch.ok("diff whole.rpak bin/g.exe");
    scratch.ok("verify bin/g.exe --key key.pub");
    scratch.ok("resolve voice/fr/4 --exe bin/g.exe --key key.pub");
    // Parts in a folder of mods are not mods themselves.
    scratch.ok("resolve voice/fr/4 --mods signed --key key.pub");

    scratch.remove("out/game.dlc.rpak");
    assert_eq!(scratch.listed("out/game.rpak").len(), 7);
    scratch.rename("out/game.2.rpak", "out/game.fr.rpak");
    scratch.refuses("list out/game.rpak", &["game.2.rpak", "missing"]);
    scratch.copy("signed/g.2.rpak", "out/game.2.rpak");
    scratch.refuses("list out/game.rpak", &["game.fr.rpak", "another build"]);
    scratch.refuses(
        "pack game -o p.rpak --split ../x=dlc",
        &["cannot name a part"],
    );
}

#[test]
fn a_pack_takes_its_own_old_parts_away_and_no_other_file() {
    let scratch = two_versions();
    let names = || scratch.files("out");
    scratch.ok("keygen -o key");
    scratch.ok("keygen -o secret --encryption");
    scratch.ok("pack data -o out/g.2.rpak");
    for rest in ["", "--secret secret"] {
        scratch.ok(&format!("pack data -o out/g.rpak --split x=a {rest}"));
        for line in ["sign out/g.rpak --key key", "patch v1.rpak out/g.rpak"] {
            scratch.refuses(&format!("{line} -o out/g.x.rpak {rest}"), &["an input"]);
        }
        scratch.ok(&format!("pack data -o out/g.rpak --split y=a {rest}"));
        assert_eq!(names(), ["g.2.rpak", "g.rpak", "g.y.rpak"]);
        scratch.ok(&format!("build data -o out/g.rpak {rest}"));
        assert_eq!(names(), ["g.2.rpak", "g.rpak"]);
    }
    scratch.ok("pack data -o out/g.rpak --split x=a");
    scratch.copy("v1.rpak", "out/g.x.rpak");
    scratch.ok("pack data -o out/g.rpak");
    assert_eq!(names(), ["g.2.rpak", "g.rpak", "g.x.rpak"]);
}

#[test]
fn an_executable_that_is_patched_or_signed_stays_an_executable() {
    let scratch = two_versions();
    scratch.copy_fixture("programs/elf", "elf");
    for line in [
        "keygen -o key",
        "patch v1.rpak v2.rpak -o update",
        "embed elf v1.rpak -o game",
        "embed elf v2.rpak -o wanted",
        "apply game update -o bare.rpak",
        "apply game update -o copy",
        "apply game update -o game",
    ] {
        scratch.ok(line);
    }
    assert!(scratch.read("bare.rpak") == scratch.read("v2.rpak"));
    assert!(scratch.read("copy") == scratch.read("wanted"));
    assert!(scratch.read("game") == scratch.read("wanted"));
    scratch.ok("sign game --key key -o game");
    scratch.ok("verify game --key key.pub");
    assert!(scratch.read("game").starts_with(b"\x7fELF"));
}
