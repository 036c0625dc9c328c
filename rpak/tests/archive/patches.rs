//! Patches: applied, mounted, and read by the plain reader.

use std::io::{Read, Seek, SeekFrom};

use rpak_archive::{Error, Format};

use crate::plain_reader;
use crate::samples::*;

fn edited(old: &Tree, rng: &mut fastrand::Rng) -> Tree {
    let mut new = Tree::new();
    for (name, bytes) in old {
        let (mut name, mut bytes) = (name.clone(), bytes.clone());
        let is_large = bytes.len() > FRAME;
        for _ in 0..rng.usize(..3) + usize::from(is_large) {
            let at = rng.usize(..=bytes.len());
            let cut = at..rng.usize(at..=bytes.len().min(at + 5000));
            match rng.u8(..if is_large { 4 } else { 12 }) {
                0 => drop(bytes.splice(cut, noise(rng.u64(..), rng.usize(..99)))),
                1 => bytes.rotate_left(at),
                2 => name = format!("moved/{name}"),
                3 => drop(new.insert(format!("{name}.copy"), bytes.clone())),
                4 => bytes.clear(),
                // A file becomes a folder.
                5 if !new.contains_key(&format!("{name}.copy")) => name += "/inner",
                _ => {}
            }
        }
        if rng.u8(..20) > 0 {
            new.insert(name, bytes);
        }
    }
    new
}

#[test]
fn applied_mounted_and_freshly_packed_read_the_same() {
    for seed in 0..12 {
        let rng = &mut fastrand::Rng::with_seed(seed);
        let old_tree = random_tree(rng);
        let tree = if seed == 0 {
            random_tree(rng)
        } else {
            edited(&old_tree, rng)
        };
        let old_bytes = packed(&old_tree);
        let mut new_writer = writer(&tree, Format::V3);
        new_writer.level([3, 3, 1, 0][seed as usize % 4]);
        let new_bytes = written(
            new_writer
                .add_empty_folder(path("hollow"))
                .delete(path("gone")),
        );
        let [old, new] = [&old_bytes, &new_bytes].map(|it| open(it.clone()).unwrap());
        let bytes = patch_between(&old, &new);
        assert!(
            plain_reader::patched(&old_bytes, &bytes) == (tree.clone(), new_bytes[128..160].into())
        );

        let update = open(bytes).unwrap();
        assert!(applied(&old, &update) == new_bytes, "seed {seed}");
        let (_, mounted) = update.over(&[old]).unwrap();
        assert!(
            contents(&mounted) == tree && is_sound(&mounted),
            "seed {seed}"
        );
        assert_eq!(
            (mounted.root_hash(), mounted.deletions()),
            (new.root_hash(), new.deletions())
        );
        for name in old_tree.keys().chain(tree.keys()).map(|name| path(name)) {
            let folder = name.parent().unwrap();
            assert_eq!(
                mounted.read_dir(&folder).unwrap(),
                new.read_dir(&folder).unwrap()
            );
            let (entry, bytes) = (mounted.entry(&name).unwrap(), tree.get(name.as_str()));
            assert_eq!(entry.is_some(), bytes.is_some());
            if let Some((entry, bytes)) = entry.zip(bytes) {
                let (at, mut rest, mut reader) =
                    (rng.usize(..=bytes.len()), Vec::new(), entry.reader());
                reader.seek(SeekFrom::Start(at as u64)).unwrap();
                reader.read_to_end(&mut rest).unwrap();
                assert!(rest == bytes[at..]);
            }
        }
    }
}

#[test]
fn a_patch_holds_only_what_changed() {
    // Longer than the window in which files are compared.
    let large = noise(1, 20 << 20);
    let changed = [
        &large[..999],
        b"put in",
        &large[999..18 << 20],
        &large[19 << 20..],
    ]
    .concat();
    let old = tree([("a/large", large), ("a/same", noise(2, 99_000))]);
    let new = tree([("b/large", changed), ("b/same", noise(2, 99_000))]);
    let [old, new] =
        [old, new].map(|tree| open(written(writer(&tree, Format::V3).level(0))).unwrap());
    let size = patch_between(&old, &new).len();
    assert!(size < 500, "{size}");
}

#[test]
fn patches_chain_and_carry_a_signature_and_a_new_secret() {
    let version = |number: u8| {
        let tree = tree([
            ("a", [prose(9000), vec![number]].concat()),
            ("same", noise(0, 99)),
        ]);
        let pack = written(writer(&tree, Format::V3).encrypt(&secret(number / 2)));
        signed(&open_with(pack, &[0, 1], &[]).unwrap(), 7)
    };
    let open = |bytes| open_with(bytes, &[0, 1], &[]).unwrap();
    let mut mounted = open(version(0));
    for number in 1..3 {
        let (old, new) = (open(version(number - 1)), open(version(number)));
        let bytes = patch_between(&old, &new);
        assert!(matches!(
            open_with(bytes.clone(), &[], &[]),
            Err(Error::Encrypted { .. })
        ));
        let update = open(bytes);
        assert!(applied(&old, &update) == version(number));
        mounted = update.over(&[mounted]).unwrap().1;
        assert!(contents(&mounted) == contents(&new));
        let error = update.over(&[new]).unwrap_err();
        assert!(
            matches!(error, Error::WrongBase { .. }) && error.to_string().contains("up to date")
        );
    }
}
