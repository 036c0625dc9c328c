//! Damaged, foreign and hostile files given as packs.

use crate::scratch::{Scratch, noise};

const READERS: [&str; 7] = [
    "list bad.rpak",
    "verify bad.rpak",
    "cat bad.rpak b",
    "extract bad.rpak -o out",
    "diff good.rpak bad.rpak",
    "embed data/a bad.rpak -o game",
    "resolve b --rpak bad.rpak --project data",
];

fn packed(format: u8) -> (Scratch, Vec<u8>) {
    let scratch = Scratch::with(&[("data/a", "first"), ("out/a", "older")]);
    scratch.write("data/b", noise(1, 4000));
    scratch.ok(&format!("pack data -o good.rpak --format {format}"));
    let pack = scratch.read("good.rpak");
    (scratch, pack)
}

#[test]
fn a_cut_short_or_foreign_file_is_named_by_every_command() {
    let ((scratch, v3), (_, v2)) = (packed(3), packed(2));
    for (bytes, cause) in [
        (&v3[..v3.len() - 1], "cut short"),
        (&v3[..6], "cut short"),
        (&v2[..v2.len() / 2], "cut short"),
        (b"", "empty"),
        (
            b"PK\x03\x04 some other archive's bytes",
            "not an rpak archive",
        ),
        (
            b"version https://git-lfs.github.com/spec/v1\n",
            "git lfs pull",
        ),
    ] {
        scratch.write("bad.rpak", bytes);
        for line in READERS {
            scratch.refuses(line, &["bad.rpak", cause]);
        }
    }
}

#[test]
fn a_damaged_entry_is_named_and_nothing_is_written() {
    for (scratch, mut pack) in [packed(2), packed(3)] {
        pack[2000] ^= 1;
        scratch.write("bad.rpak", pack);
        for line in [
            "verify bad.rpak",
            "cat bad.rpak b",
            "extract bad.rpak -o out",
            "extract bad.rpak -o fresh",
            "embed data/a bad.rpak -o game",
        ] {
            scratch.refuses(line, &["bad.rpak", "corrupt", "\"b\""]);
        }
        assert!(scratch.run("cat bad.rpak b").stdout.is_empty());
        assert_eq!(scratch.ok("cat bad.rpak a").stdout, b"first");
    }
}

/// A version 2 pack of one raw byte, with no checksum.
fn version_2(path: &str, size: u64, compression: u8) -> Vec<u8> {
    let mut index = [1, path.len() as u32].map(u32::to_le_bytes).concat();
    index.extend(path.as_bytes());
    index.extend([32, 1, size].map(u64::to_le_bytes).concat());
    index.extend([compression, 0, 0, 0, 0, 0, 0, 0]);
    let len = index.len() as u32;
    [
        &b"RPAK"[..],
        &[2, 0, 33, 0, len, len, 0].map(u32::to_le_bytes).concat(),
        b"x",
        &index,
    ]
    .concat()
}

#[test]
fn a_path_that_leaves_the_folder_or_a_size_that_lies_is_refused() {
    let scratch = Scratch::new();
    scratch.write("p.rpak", version_2("a\\b", 1, 0));
    assert_eq!(scratch.ok("cat p.rpak a/b").stdout, b"x");
    assert_eq!(scratch.json("verify p.rpak")["unchecked"], 1);

    let absolute = scratch.path("evil").to_str().unwrap().to_owned();
    for path in ["../evil", "a/../../evil", "..\\evil", &absolute, "C:\\evil"] {
        scratch.write("p.rpak", version_2(path, 1, 0));
        scratch.refuses("extract p.rpak -o out", &["p.rpak", "evil", "outside"]);
    }
    for (size, compression) in [(2, 0), (1 << 40, 1), (5, 1)] {
        scratch.write("p.rpak", version_2("a", size, compression));
        scratch.refuses("extract p.rpak -o out", &["p.rpak", "corrupt"]);
    }
}
