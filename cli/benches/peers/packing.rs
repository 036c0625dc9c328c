//! Packing, rebuilding and unpacking two real games, beside other archivers.

use crate::measure::Target::{Above, AtLeast, AtMost, Below, Under};
use crate::measure::{Target, in_turn, row, shell};

pub const GAMES: [(&str, &str); 2] = [("stk", "SuperTuxKart"), ("0ad", "0 A.D.")];
/// Leaves no dirty pages for the next run to wait on. No timed run syncs.
const CLEAN: &str = "rm -rf out; mkdir out; sync";

const MEMORY: Target = Under(256.0, " MB");

pub fn fetch() {
    shell(concat!(
        "'",
        env!("CARGO_MANIFEST_DIR"),
        "/benches/peers/games.sh'"
    ));
}

fn megabytes(file: &str) -> f64 {
    let bytes = std::fs::read_to_string(format!("{file}.size")).unwrap();
    bytes.trim().parse::<f64>().unwrap() / 1e6
}

/// `line` writes `out/NAME`, whose size is kept for [`megabytes`].
fn sized(name: &str, line: &str) -> String {
    format!("{line}; stat --format %s out/{name} >{name}.size")
}

fn squash(tree: &str, level: u8) -> String {
    let flags = format!("-comp zstd -Xcompression-level {level} -quiet -no-progress");
    sized(
        "squashfs",
        &format!("mksquashfs {tree} out/squashfs {flags}"),
    )
}

fn pack(tree: &str, name: &str, flags: &str) -> String {
    sized(
        name,
        &format!("\"$RPAK\" pack {tree} -o out/{name} {flags}"),
    )
}

pub fn pack_games() {
    fetch();
    for (tree, game) in GAMES {
        let [ours, level_1, squashfs, tar, copy] = in_turn(
            if tree == "stk" { 9 } else { 3 },
            CLEAN,
            [
                &pack(tree, "rpak", ""),
                &pack(tree, "level-1", "--level 1"),
                &squash(tree, 3),
                &sized("tar", &format!("tar -c {tree} | zstd -q -3 -T0 -o out/tar")),
                &format!("cp -r {tree} out/copy"),
            ],
        );
        // It is several times slower than the others, so one run places it.
        let [zip] = in_turn(
            1,
            CLEAN,
            [&sized("a.zip", &format!("zip -q -r -1 out/a.zip {tree}"))],
        );
        let peers = [
            ("mksquashfs", squashfs.seconds, megabytes("squashfs")),
            ("tar+zstd", tar.seconds, megabytes("tar")),
            ("zip", zip.seconds, megabytes("a.zip")),
        ];
        let fastest = peers.iter().map(|it| it.1).fold(f64::MAX, f64::min);
        let smallest = peers.iter().map(|it| it.2).fold(f64::MAX, f64::min);
        let times = peers.map(|(name, seconds, _)| format!("{name} {seconds:.2} s"));
        let sizes = peers.map(|(name, _, size)| format!("{name} {size:.1} MB"));
        let (times, sizes) = (times.join(", "), sizes.join(", "));

        let (speed, size) = if tree == "stk" {
            (AtLeast(1.3), AtMost(1.01))
        } else {
            (Above(1.0), AtMost(0.94))
        };
        let report = |what: &str, target, result, figures: &str| {
            row(&format!("Pack {game}{what}"), target, result, figures);
        };
        let figures = format!(
            "{:.2} s; {times}; cp -r {:.2} s",
            ours.seconds, copy.seconds
        );
        report(": speed", speed, fastest / ours.seconds, &figures);
        let figures = format!("{:.1} MB; {sizes}", megabytes("rpak"));
        report(": size", size, megabytes("rpak") / smallest, &figures);
        if tree == "0ad" {
            let (speed, size) = (fastest / level_1.seconds, megabytes("level-1"));
            let figures = format!("{:.2} s", level_1.seconds);
            report(", level 1: speed", AtLeast(1.3), speed, &figures);
            let figures = format!("{size:.1} MB");
            report(", level 1: size", Below(1.0), size / smallest, &figures);
        }
        report(": peak memory", MEMORY, ours.megabytes, "");
    }
}

pub fn smallest() {
    fetch();
    // Every eleventh file, in the order of their names.
    shell(
        "rm -rf sample; mkdir sample; cd 0ad
         find . -type f | LC_ALL=C sort | awk 'NR % 11 == 0' | xargs -d '\\n' cp --parents -t ../sample",
    );
    for (tree, game) in [GAMES[0], ("sample", "a 300 MB sample of 0 A.D.")] {
        let [ours, theirs] = in_turn(
            1,
            CLEAN,
            [&pack(tree, "rpak", "--level 19"), &squash(tree, 19)],
        );
        let (size, peer) = (megabytes("rpak"), megabytes("squashfs"));
        let figures = format!(
            "{size:.1} MB in {:.0} s; mksquashfs {peer:.1} MB in {:.0} s",
            ours.seconds, theirs.seconds
        );
        row(
            &format!("Size at level 19, {game}"),
            Below(1.0),
            size / peer,
            &figures,
        );
    }
}

pub fn memory() {
    fetch();
    shell(
        "rm -rf large; mkdir large; { tar -c 0ad stk 0ad || true; } | head -c 5000000000 >large/file",
    );
    let [large] = in_turn(1, CLEAN, [&pack("large", "rpak", "")]);
    shell("rm -rf large");
    row(
        "Pack one 5 GB file: peak memory",
        MEMORY,
        large.megabytes,
        "",
    );

    if !std::path::Path::new("million/999/999.txt").exists() {
        for folder in 0..1000 {
            std::fs::create_dir_all(format!("million/{folder}")).unwrap();
            for file in 0..1000 {
                let path = format!("million/{folder}/{file}.txt");
                // Most are empty, which spares the disk 4 GB of blocks.
                std::fs::write(&path, if file % 10 == 0 { path.as_str() } else { "" }).unwrap();
            }
        }
    }
    let build = "\"$RPAK\" build million -o out/rpak; rm -r million/.rpak";
    let [packed, built] = in_turn(1, CLEAN, [&pack("million", "rpak", ""), build]);
    let figures = format!(
        "`pack` {:.0} MB, `build` {:.0} MB",
        packed.megabytes, built.megabytes
    );
    row(
        "A million files: peak memory",
        Under(512.0, " MB"),
        packed.megabytes.max(built.megabytes),
        &figures,
    );
}

pub fn rebuild() {
    fetch();
    for (tree, game) in GAMES {
        let build = format!("\"$RPAK\" build {tree} -o out/game.rpak");
        shell(&format!(
            "{CLEAN}; echo 0 >{tree}/changing.txt; {build}; {build}; sync"
        ));
        let stamp = || {
            std::fs::metadata("out/game.rpak")
                .and_then(|it| it.modified())
                .unwrap()
        };
        let before = stamp();
        // Ten runs a time, so that starting the shell and the timer count for little.
        let ten = |line: &str| format!("for _ in {{1..10}}; do {line}; done");
        let find = format!("find {tree} -type f -printf '%s %T@\\n'");
        let [ours, find] = in_turn(5, "", [&ten(&build), &ten(&find)]);
        assert_eq!(stamp(), before, "the pack was written again");
        let figures = format!(
            "{:.0} ms; find {:.0} ms; not rewritten",
            ours.seconds * 100.0,
            find.seconds * 100.0
        );
        row(
            &format!("Build {game}, nothing changed"),
            AtMost(2.0),
            ours.seconds / find.seconds,
            &figures,
        );

        // Both replace an older file of that size.
        let copy = "cp out/game.rpak out/copy";
        shell(copy);
        let change = format!("date +%N >>{tree}/changing.txt; sync");
        let [copy, ours] = in_turn(5, &change, [copy, &build]);
        shell(&format!(
            "\"$RPAK\" build {tree} --no-cache -o out/fresh.rpak; cmp out/game.rpak out/fresh.rpak
             rm -r {tree}/changing.txt {tree}/.rpak"
        ));
        let figures = format!(
            "{:.2} s; cp {:.2} s; same bytes as from nothing",
            ours.seconds, copy.seconds
        );
        row(
            &format!("Build {game}, one file changed"),
            AtMost(1.5),
            ours.seconds / copy.seconds,
            &figures,
        );
    }
}

pub fn unpack() {
    fetch();
    for (tree, game) in GAMES {
        shell(&format!(
            "{CLEAN}; {}; {}",
            pack(tree, "rpak", ""),
            squash(tree, 3)
        ));
        let [verify, extract, theirs] = in_turn(
            3,
            "rm -rf out/tree; sync",
            [
                "\"$RPAK\" verify out/rpak",
                "\"$RPAK\" extract out/rpak -o out/tree",
                "unsquashfs -quiet -no-progress -d out/tree out/squashfs",
            ],
        );
        for (job, ours) in [("Verify", verify), ("Extract", extract)] {
            let figures = format!("{:.2} s; unsquashfs {:.2} s", ours.seconds, theirs.seconds);
            row(
                &format!("{job} {game}: speed"),
                Above(1.0),
                theirs.seconds / ours.seconds,
                &figures,
            );
        }
    }
}
