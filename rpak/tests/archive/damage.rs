//! Damage is always found and never served.

use std::io::{ErrorKind, Read};

use rpak_archive::{Error, Format, Pack};

use crate::samples::*;

/// Each file must read as it was packed or fail as corrupt, whole and as a stream.
fn assert_never_wrong(pack: &Pack, tree: &Tree) {
    for (name, content) in tree {
        let entry = match pack.entry(&path(name)) {
            Ok(entry) => entry.expect("damage must not read as absent"),
            Err(error) => {
                assert!(error.is_corrupt(), "{error}");
                continue;
            }
        };
        let mut streamed = Vec::new();
        match (entry.read(), entry.reader().read_to_end(&mut streamed)) {
            (Ok(bytes), Ok(_)) => assert!(*bytes == **content && streamed == *content),
            (Err(whole), Err(stream)) => {
                assert!(
                    whole.to_string().contains("corrupt")
                        && stream.kind() == ErrorKind::InvalidData
                );
                assert!(content.starts_with(&streamed));
            }
            mixed => panic!("{mixed:?}"),
        }
    }
}

fn change_each_byte(tree: &Tree, pack: &[u8]) {
    assert!(is_sound(&open(pack.to_vec()).unwrap()));
    for at in 0..pack.len() {
        let mut damaged = pack.to_vec();
        // The lowest bit also turns version 3 into version 2.
        damaged[at] ^= if at < 8 { 1 } else { 1 << (at % 8) };
        match open(damaged) {
            Ok(pack) => {
                assert!(!is_sound(&pack), "byte {at}");
                assert_never_wrong(&pack, tree);
            }
            Err(error) => assert!(error.is_corrupt() || at < 4, "byte {at}: {error}"),
        }
    }
}

#[test]
fn every_changed_byte_of_every_kind_of_entry_is_found() {
    let framed = [vec![7; FRAME], noise(1, 40)].concat();
    let tree = tree([
        ("a/coded", prose(900)),
        ("a/raw", noise(0, 50)),
        ("empty", vec![]),
        ("framed", framed),
        ("twin", prose(900)),
    ]);
    change_each_byte(
        &tree,
        &written(writer(&tree, Format::V3).add_empty_folder(path("hollow"))),
    );
}

#[test]
fn every_changed_byte_of_an_index_with_branches_is_found() {
    let tree = Tree::from_iter((0..4).map(|i| (format!("{i}{}", "n".repeat(1400)), vec![i])));
    change_each_byte(&tree, &packed(&tree));
}

#[test]
fn every_cut_and_any_addition_is_found() {
    let pack = packed(&tree([("a", prose(900))]));
    assert!((4..pack.len()).all(|len| open(pack[..len].to_vec()).unwrap_err().is_corrupt()));
    for added in [1, 100] {
        assert!(!is_sound(
            &open([pack.clone(), vec![0; added]].concat()).unwrap()
        ));
    }
}

#[test]
fn a_file_that_shrinks_under_positioned_reads_is_corrupt() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, packed(&tree([("a", noise(0, 9000))]))).unwrap();
    let mut opener = rpak_archive::Opener::default();
    opener.unmapped = true;
    let entry = entry(&opener.open(&file).unwrap(), "a");
    file.as_file().set_len(500).unwrap();
    assert!(entry.read().unwrap_err().is_corrupt());
}

#[test]
fn later_versions_and_required_features_are_told_from_damage() {
    let with_header_byte = |at: usize, value| {
        let mut pack = packed(&tree([("a", vec![1])]));
        pack[at] = value;
        let root = blake3::hash(&pack[..128]);
        pack[128..160].copy_from_slice(root.as_bytes());
        open(pack)
    };
    for (at, value) in [(4, 4), (11, 0x80)] {
        let opened = with_header_byte(at, value);
        assert!(
            matches!(opened, Err(Error::Unsupported { .. })),
            "byte {at}"
        );
    }
    assert!(is_sound(&with_header_byte(15, 0x80).unwrap()));
}
