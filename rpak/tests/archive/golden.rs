//! Packs that earlier releases wrote still open, and the writer's bytes do not drift unnoticed.

use std::fs;
use std::path::{Path, PathBuf};

use rpak_archive::{Format, Pack, PackWriter};

use crate::samples::*;

fn golden_tree() -> Tree {
    let mut tree = tree([
        ("empty", vec![]),
        ("noise.bin", noise(0, 1000)),
        ("text/café.txt", prose(3000)),
        ("text/long.txt", [prose(2 * FRAME), noise(1, 100)].concat()),
        ("text/twin.txt", prose(3000)),
    ]);
    tree.extend((0..150).map(|i| (format!("many/{i}"), i.to_string().into_bytes())));
    tree
}

fn golden(name: &str) -> PathBuf {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../fixtures/golden");
    Path::new(folder).join(name)
}

pub fn golden_bytes(name: &str) -> Vec<u8> {
    fs::read(golden(name)).unwrap()
}

/// It leaves what `writer` gives in Cargo's folder for tests, to be looked at or made golden.
pub fn assert_writes_golden(writer: &mut PackWriter, name: &str) {
    let now = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    writer.write(&now).unwrap();
    let is_same = fs::read(&now).unwrap() == golden_bytes(name);
    assert!(is_same, "{} differs", now.display());
}

#[test]
fn golden_packs_open_whole() {
    for name in ["v2.rpak", "v3.rpak"] {
        let pack = Pack::open(golden(name)).unwrap();
        assert!(
            contents(&pack) == golden_tree() && is_sound(&pack),
            "{name}"
        );
    }
}

/// When the writer or zstd changes on purpose, add the new pack beside the old ones and name it here.
#[test]
fn the_writer_gives_the_newest_golden_bytes() {
    for (name, format) in [("v2.rpak", Format::V2), ("v3.rpak", Format::V3)] {
        let mut writer = writer(&golden_tree(), format);
        assert_writes_golden(writer.add_empty_folder(path("hollow")), name);
    }
}

#[test]
fn the_golden_pack_with_filters_opens_and_is_what_the_writer_gives() {
    let (tree, name) = (textures(5003), "v3-filters.rpak");
    assert_writes_golden(&mut writer(&tree, Format::V3), name);
    assert!(contents(&open(golden_bytes(name)).unwrap()) == tree);
}

/// A patch holds no compressed frame of the new pack, so this also pins the writer that applies it.
#[test]
fn the_golden_patch_applies_to_give_the_signed_encrypted_and_split_golden_pack() {
    let mut tree = golden_tree();
    tree.get_mut("text/long.txt").unwrap().insert(FRAME, b'!');
    let open = |name| open_with(golden_bytes(name), &[1], &[]).unwrap();
    assert!(applied(&open("v3.rpak"), &open("v3-patch.rpak")) == golden_bytes("v3-keys.rpak"));

    let mut opener = rpak_archive::Opener::default();
    (opener.secrets, opener.trusted) = (vec![secret(1)], vec![signing_key(2).public()]);
    let pack = opener.open(golden("v3-keys.rpak")).unwrap();
    assert!(contents(&pack) == tree && is_sound(&pack));
    assert_eq!(
        (pack.parts().count(), pack.deletions()),
        (1, &[path("gone")][..])
    );
}
