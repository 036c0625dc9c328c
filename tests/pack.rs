//! `pack`, `extract` and `embed`.

use std::fs;
use std::time::SystemTime;

use crate::run::{RPAK, assert_has};
use crate::scratch::{Scratch, noise};

fn mixed(root: &str) -> Scratch {
    let scratch = Scratch::new();
    let text = "the tide is high\n".repeat(200_000).into_bytes();
    for (name, bytes) in [
        ("empty", vec![]),
        (".hidden/Thumbs.db", vec![1]),
        ("a b/café.txt", text.clone()),
        ("a b/copy.txt", text),
        ("noise.bin", noise(1, 5 << 20)),
        ("z.bin", noise(2, 300)),
    ] {
        scratch.write(format!("{root}/{name}"), bytes);
    }
    scratch
}

#[test]
fn a_folder_comes_back_identical_from_both_formats() {
    let scratch = mixed("data");
    for format in [2, 3] {
        if format == 3 {
            fs::create_dir_all(scratch.path("data/hollow/inside")).unwrap();
        }
        assert_eq!(
            scratch.json(&format!("pack data -o p.rpak --format {format}"))["files"],
            6
        );
        assert_eq!(scratch.read("p.rpak")[4], format);
        assert_eq!(scratch.json("verify p.rpak")["unchecked"], 0);
        scratch.ok(&format!("extract p.rpak -o out{format}"));
        assert!(scratch.tree("data") == scratch.tree(format!("out{format}")));
    }
}

#[test]
fn threads_place_and_mtimes_change_no_byte() {
    let (here, there) = (mixed("data"), mixed("some/where"));
    there.set_modified("some/where/z.bin", SystemTime::UNIX_EPOCH);
    for flags in ["", "--format 2", "--level 7"] {
        here.ok(&format!("pack data -o p.rpak --jobs 1 {flags}"));
        there.ok(&format!("pack some/where -o p.rpak --jobs 7 {flags}"));
        assert!(here.read("p.rpak") == there.read("p.rpak"), "{flags}");
    }
}

#[test]
fn the_output_is_not_packed_and_replaces_no_source() {
    let scratch = Scratch::with(&[("data/a.txt", "a")]);
    scratch.ok("pack data -o data/out/p.rpak");
    let first = scratch.read("data/out/p.rpak");
    scratch.ok("pack data -o data/out/p.rpak");
    assert_eq!(first, scratch.read("data/out/p.rpak"));
    scratch.refuses("pack data -o data/a.txt", &["a.txt", "would replace"]);
    scratch.refuses("pack data -o data", &["data", "folder"]);
    scratch.refuses("pack nowhere -o p.rpak", &["nowhere", "no such folder"]);
}

#[test]
#[cfg(target_os = "linux")] // Other systems cannot hold these names side by side.
fn every_bad_name_and_link_is_reported_and_the_old_pack_stays() {
    let scratch = Scratch::with(&[("data/Sea.png", ""), ("data/é", "")]);
    scratch.ok("pack data -o p.rpak");
    scratch.write("data/sea.png", "");
    scratch.write("data/e\u{301}", "");
    scratch.symlink("gone", "data/link");
    let words = [
        "Sea.png",
        "sea.png",
        "letter case",
        "Unicode form",
        "link: a broken link to gone",
    ];
    scratch.refuses("pack data -o p.rpak", &words);
    scratch.refuses("build data -o p.rpak", &words);
}

#[test]
fn extract_merges_into_a_folder() {
    let scratch = Scratch::with(&[
        ("data/sub/a", "new"),
        ("out/sub/a", "old"),
        ("out/other", "stays"),
    ]);
    scratch.ok("pack data -o p.rpak");
    scratch.ok("extract p.rpak -o out");
    assert_eq!(scratch.text("out/sub/a"), "new");
    assert_eq!(scratch.text("out/other"), "stays");
    assert_eq!(scratch.tree("out").len(), 3);
}

#[test]
#[cfg(unix)] // Symbolic links take a privilege on Windows.
fn extract_writes_through_no_link() {
    let scratch = Scratch::with(&[("data/sub/a", "new"), ("elsewhere/a", "old"), ("out/x", "")]);
    scratch.ok("pack data -o p.rpak");
    scratch.symlink("../elsewhere", "out/sub");
    scratch.refuses("extract p.rpak -o out", &["sub", "link"]);
}

#[test]
fn an_executable_that_embeds_a_pack_runs_and_gives_it_back() {
    let scratch = Scratch::with(&[("one/a", "1"), ("two/b", "2")]);
    fs::copy(RPAK, scratch.path("game")).unwrap();
    scratch.ok("pack one -o one.rpak");
    scratch.ok("pack two -o two.rpak --format 2");
    scratch.ok("embed game one.rpak -o first.exe");
    scratch.ok("embed first.exe two.rpak -o second.exe");
    scratch.ok("embed game two.rpak -o direct.exe");
    assert_eq!(scratch.ok("cat first.exe a").stdout, b"1");
    assert!(scratch.read("second.exe") == scratch.read("direct.exe"));

    let said = scratch.tool("./second.exe resolve b");
    assert_has(&said, &["served by the rpak layer"]);
}

#[test]
fn embed_refuses_swapped_arguments_and_its_own_input() {
    let scratch = Scratch::with(&[("data/a", "1"), ("game", "a program")]);
    scratch.ok("pack data -o p.rpak");
    scratch.refuses("embed p.rpak game -o out", &["game", "not an rpak archive"]);
    scratch.refuses(
        "embed p.rpak p.rpak -o out",
        &["p.rpak", "executable first"],
    );
    scratch.refuses("embed game p.rpak -o game", &["game", "would replace"]);
}
