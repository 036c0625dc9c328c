//! `scan`, `list`, `cat` and `diff`, and what all commands share.

use serde_json::json;

use crate::run::Run;
use crate::scratch::{Scratch, noise};

#[test]
fn scan_gives_path_kind_size_and_mtime() {
    let scratch = Scratch::with(&[
        ("assets/Level.BSN", "12345"),
        ("assets/.hidden", ""),
        ("outside.txt", ""),
    ]);
    let time = std::time::UNIX_EPOCH + std::time::Duration::from_secs(1_000_000);
    scratch.set_modified("assets/Level.BSN", time);
    assert_eq!(
        scratch.json("scan"),
        json!([{"path": "Level.BSN", "kind": "scene", "size": 5, "mtime": 1_000_000}])
    );
    assert!(!scratch.exists(".rpak"));
}

#[test]
fn list_gives_the_hash_that_b3sum_does() {
    let scratch = Scratch::new();
    let bytes = [noise(1, 700_000), vec![0; 900_000]].concat();
    scratch.write("data/a", &bytes);
    for format in [2, 3] {
        scratch.ok(&format!("pack data -o p.rpak --format {format}"));
        let row = &scratch.json("list p.rpak")[0];
        assert_eq!(row["size"], 1_600_000);
        assert_eq!(row["blake3"], blake3::hash(&bytes).to_string());
        assert!((700_000..710_000).contains(&row["stored"].as_u64().unwrap()));
        assert!(scratch.ok(r"cat p.rpak .\a").stdout == bytes);
    }
    scratch.refuses("cat p.rpak A", &["p.rpak", "not found", "did you mean a?"]);
}

#[test]
fn diff_compares_contents() {
    let scratch = Scratch::with(&[
        ("a/gone", "1"),
        ("a/same", "2"),
        ("a/x", "3"),
        ("b/new", ""),
        ("b/same", "2"),
        ("b/x", "4"),
    ]);
    for line in [
        "pack a -o a.rpak",
        "pack a -o a2.rpak --format 2",
        "pack b -o b.rpak",
    ] {
        scratch.ok(line);
    }
    assert_eq!(scratch.json("diff a.rpak a2.rpak"), json!([]));
    let run = scratch.run("diff a.rpak b.rpak").exits(1);
    assert_eq!(run.stdout, b"removed  gone\nadded    new\nchanged  x\n");
}

#[test]
fn wrong_usage_is_status_2() {
    for line in [
        "",
        "frobnicate",
        "pack .",
        "pack . -o p --level 23",
        "pack . -o p --format 4",
        "scan --jobs 0",
    ] {
        assert_eq!(Scratch::new().run(line).status, Some(2), "{line}");
    }
}

#[test]
fn quiet_prints_nothing_and_a_pipe_gets_no_progress() {
    let scratch = Scratch::with(&[("data/a", "1")]);
    let quiet = scratch.ok("pack data -o p.rpak --quiet");
    let plain = scratch.ok("pack data -o p.rpak");
    assert!(quiet.stdout.is_empty() && quiet.stderr.is_empty() && plain.stderr.is_empty());
    assert!(plain.stdout.starts_with(b"Packed p.rpak: 1 file"));
}

#[test]
#[cfg(unix)] // Windows allows none in a name.
fn control_characters_do_not_reach_the_terminal() {
    let scratch = Scratch::with(&[("data/a\x1b[2Jb\nc", "")]);
    scratch.ok("pack data -o p.rpak");
    let printed = scratch.ok("list p.rpak").stdout;
    assert!(printed.ends_with(b" a\\u{1b}[2Jb\\nc\n"));
}

#[test]
fn a_closed_pipe_is_quiet() {
    let scratch = Scratch::with(&[("data/a", "1")]);
    scratch.ok("pack data -o p.rpak");
    for line in ["list p.rpak", "list p.rpak --json", "cat p.rpak a"] {
        let (_, closed) = std::io::pipe().unwrap();
        let run = Run::of(scratch.command(line).stdout(closed)).exits(0);
        assert_eq!(run.stderr, "", "{line}");
    }
}
