//! Signed and encrypted packs.

use std::collections::HashSet;

use rpak_archive::{Error, Format, Part};

use crate::plain_reader;
use crate::samples::*;

/// Makes every hash of a pack with one page and files of one frame true again, as a forger would.
fn rehash(pack: &mut [u8], original: &[u8], files: &Tree) {
    let swap = |pack: &mut [u8], range: std::ops::Range<usize>| {
        let old = blake3::hash(&original[range.clone()]);
        let new = blake3::hash(&pack[range]);
        let at = position(original, old.as_bytes());
        pack[at..at + 32].copy_from_slice(new.as_bytes());
    };
    for bytes in files.values() {
        let at = position(original, bytes);
        swap(pack, at..at + bytes.len());
    }
    let word = |at: usize| usize::from(u16::from_le_bytes([original[at], original[at + 1]]));
    swap(pack, word(40)..word(16));
    swap(pack, 0..128);
    let (body, end) = (word(16), pack.len() - 32);
    let check = blake3::hash(&[&pack[128..160], &pack[body..end]].concat());
    pack[end..].copy_from_slice(check.as_bytes());
}

#[test]
fn no_changed_byte_of_a_signed_pack_gets_changed_content_served() {
    let tree = tree([("a", noise(0, 40)), ("b/c", noise(1, 50))]);
    let original = signed(&pack_of(&tree), 1);
    assert!(contents(&open_with(original.clone(), &[], &[2, 1]).unwrap()) == tree);
    let mut forgeries = 0;
    for (at, recomputes) in (0..original.len()).flat_map(|at| [(at, false), (at, true)]) {
        let mut pack = original.clone();
        pack[at] ^= 1 << (at % 8);
        if recomputes {
            rehash(&mut pack, &original, &tree);
        }
        let serves_other = |trusted: &[u8]| {
            open_with(pack.clone(), &[], trusted).is_ok_and(|pack| {
                let is_other = |entry: rpak_archive::Entry| {
                    (entry.read())
                        .is_ok_and(|bytes| tree.get(entry.path().as_str()) != Some(&bytes.to_vec()))
                };
                let is_hidden = |name: &String| matches!(pack.entry(&path(name)), Ok(None));
                pack.entries().flatten().any(is_other) || tree.keys().any(is_hidden)
            })
        };
        assert!(!serves_other(&[1]), "byte {at}");
        forgeries += usize::from(serves_other(&[]));
    }
    // Without the key, the same forgeries work.
    assert!(forgeries >= 90, "{forgeries}");
}

#[test]
fn a_trusted_key_takes_only_its_own_signature() {
    let tree = tree([("a", prose(99))]);
    let plain = packed(&tree);
    let once = signed(&open(plain.clone()).unwrap(), 1);
    let twice = signed(&open(once.clone()).unwrap(), 2);
    assert!(once.starts_with(&plain) && once.len() == twice.len());
    let signer = plain_reader::read_all(&twice, None).signer.unwrap();
    let signer = blake3::Hash::from_slice(&signer).unwrap().to_hex();
    assert!(signing_key(2).public().to_string().ends_with(&*signer));
    for (pack, words) in [
        (plain, "not signed"),
        (twice, "another key"),
        (written(&mut writer(&tree, Format::V2)), "not signed"),
    ] {
        let error = open_with(pack, &[], &[1]).unwrap_err();
        assert!(
            matches!(error, Error::Untrusted { .. }) && error.to_string().contains(words),
            "{error}"
        );
    }
}

#[test]
fn an_encrypted_pack_shows_no_name_or_content_and_is_reproducible() {
    let mut tree = random_tree(&mut fastrand::Rng::with_seed(1));
    tree.insert("licensed-song".into(), noise(9, 3 * FRAME));
    tree.extend(
        (0..600).map(|number| (format!("tiny/{number}"), vec![number as u8; number / 300])),
    );
    let write = |key| {
        written(
            writer(&tree, Format::V3)
                .level(0)
                .encrypt(&secret(key))
                .delete(path("hidden-name")),
        )
    };
    let bytes = write(1);
    assert!(bytes == write(1) && bytes != write(2));
    let song = &tree["licensed-song"];
    let secrets = [
        &b"licensed-song"[..],
        b"hidden-name",
        &prose(20),
        &song[FRAME..],
        blake3::hash(song).as_bytes(),
    ]
    .map(|it| it[..11].to_vec());
    let secrets = HashSet::from(secrets);
    assert!(!bytes.windows(11).any(|window| secrets.contains(window)));

    let plain = plain_reader::read_all(&bytes, Some([1; 32]));
    assert!(plain.files == tree && plain.deleted == ["hidden-name"]);
    let pack = open_with(bytes.clone(), &[2, 1], &[]).unwrap();
    assert!(contents(&pack) == tree && is_sound(&pack));
    for (secrets, words) in [(&[][..], "no secret"), (&[2], "wrong key")] {
        let error = open_with(bytes.clone(), secrets, &[]).unwrap_err();
        assert!(error.to_string().contains(words));
    }
}

#[test]
fn a_split_pack_lists_its_parts_by_hash() {
    let (folder, mut dlc) = (tempfile::tempdir().unwrap(), Part::new("dlc"));
    dlc.optional = true;
    let whole = pack_of(&tree([("a", prose(99)), ("dlc/b", prose(9))]));
    let part_of = |path: &rpak_archive::AssetPath| path.as_str().starts_with("dlc").then_some(&dlc);
    whole
        .split(&folder.path().join("game.rpak"), part_of, None)
        .unwrap();
    let [main, part] =
        ["game.rpak", "game.dlc.rpak"].map(|name| std::fs::read(folder.path().join(name)).unwrap());
    assert_eq!(
        plain_reader::read_all(&main, None).parts,
        [("dlc".into(), true, part[128..160].to_vec())]
    );
    assert!(part == packed(&tree([("dlc/b", prose(9))])));
}
