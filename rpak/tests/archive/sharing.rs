//! Images that several GLBs embed, filtered KTX2 files and coded files, through everything that a pack can do.

use std::io::{Read, Seek, SeekFrom};

use rpak_archive::{ContentHash, Format, Pack, PackWriter, Part};

use crate::golden::{assert_writes_golden, golden_bytes};
use crate::samples::*;

fn glb(name: &str, images: &[&[u8]]) -> Vec<u8> {
    let (mut data, mut views, mut users) = (name.as_bytes().to_vec(), Vec::new(), Vec::new());
    for image in images {
        users.push(format!(r#"{{"bufferView":{}}}"#, views.len()));
        let (offset, len) = (data.len(), image.len());
        views.push(format!(
            r#"{{"buffer":0,"byteOffset":{offset},"byteLength":{len}}}"#
        ));
        data.extend(*image);
    }
    let json = format!(
        r#"{{"images":[{}],"bufferViews":[{}]}}"#,
        users.join(","),
        views.join(",")
    );
    let word = |number: usize| (number as u32).to_le_bytes();
    let head = [
        *b"glTF",
        word(2),
        word(28 + json.len() + data.len()),
        word(json.len()),
        *b"JSON",
    ];
    [
        head.as_flattened(),
        json.as_bytes(),
        &word(data.len()),
        b"BIN\0",
        &data,
    ]
    .concat()
}

fn ktx2(vulkan_format: u8) -> Vec<u8> {
    let mut bytes = [
        &b"\xabKTX 20\xbb\r\n\x1a\n"[..],
        &[vulkan_format],
        &[0; 147],
    ]
    .concat();
    let data = noise(vulkan_format.into(), 6400).into_iter().enumerate();
    bytes.extend(data.map(|(at, byte)| byte & 15 | (at % 8 * 32) as u8));
    bytes
}

fn kit(atlas_len: usize) -> Tree {
    let (atlas, trim, own) = (noise(1, atlas_len), noise(2, 5000), noise(3, 5000));
    tree([
        ("a.glb", glb("a", &[&atlas, &own, &trim])),
        ("b.glb", glb("b", &[&trim, &atlas, &atlas])),
        ("bc1.ktx2", ktx2(133)),
        ("bc5.ktx2", ktx2(141)),
        ("bc7.ktx2", ktx2(146)),
        ("c/copy.glb", glb("b", &[&trim, &atlas, &atlas])),
        (
            "coded.png",
            b"\x89rpak\r\n\x01\x39\x30\0\0 and its body".into(),
        ),
        ("cut.glb", glb("cut", &[&atlas])[..4500].into()),
        ("loose.png", atlas),
    ])
}

fn required_bits(pack: &[u8]) -> u8 {
    pack[8]
}

fn decoded_size(pack: &Pack, name: &str) -> Option<u64> {
    entry(pack, name).decoded_size().unwrap()
}

#[test]
fn an_image_is_stored_once_and_every_file_keeps_its_bytes() {
    let atlas_len = 5 * FRAME + 7;
    let tree = kit(atlas_len);
    for is_encrypted in [false, true] {
        let mut writer = writer(&tree, Format::V3);
        if is_encrypted {
            writer.encrypt(&secret(1));
        }
        let bytes = written(&mut writer);
        assert!(bytes.len() < atlas_len + 40_000, "{}", bytes.len());
        let pack = open_with(bytes, &[1], &[]).unwrap();
        assert!(contents(&pack) == tree && is_sound(&pack));
        assert_eq!(
            ["coded.png", "a.glb"].map(|it| decoded_size(&pack, it)),
            [Some(12_345), None]
        );

        let (entry, file) = (entry(&pack, "b.glb"), &tree["b.glb"]);
        assert_eq!(entry.hash().unwrap(), ContentHash::of(file));
        let (mut reader, mut piece) = (entry.reader(), [0; 6000]);
        for at in [atlas_len + 2000, 0, file.len() - piece.len()] {
            reader.seek(SeekFrom::Start(at as u64)).unwrap();
            reader.read_exact(&mut piece).unwrap();
            assert!(file[at..].starts_with(&piece));
        }
    }
}

#[test]
fn a_pack_requires_only_the_features_that_it_uses() {
    let bits = |names: &[&str]| {
        let mut tree = kit(5000);
        tree.retain(|name, _| names.contains(&name.as_str()));
        required_bits(&packed(&tree))
    };
    assert_eq!(bits(&["b.glb", "c/copy.glb", "cut.glb", "loose.png"]), 0);
    assert_eq!(bits(&["a.glb", "b.glb"]), 32);
    assert_eq!(
        ["bc1.ktx2", "bc5.ktx2", "bc7.ktx2"].map(|it| bits(&[it])),
        [64; 3]
    );
    assert_eq!(bits(&["coded.png"]), 128);
}

#[test]
fn damage_to_a_shared_image_is_corrupt_in_each_of_its_files() {
    let tree = kit(5000);
    let mut bytes = packed(&tree);
    let at = position(&bytes, &tree["loose.png"][..64]);
    bytes[at] ^= 1;
    let pack = open(bytes).unwrap();
    for name in ["a.glb", "b.glb"] {
        assert!(entry(&pack, name).read().unwrap_err().is_corrupt());
    }
}

#[test]
fn patches_and_rebuilds_give_the_bytes_of_a_fresh_pack_as_sharing_comes_and_goes() {
    let mut lone = kit(5000);
    lone.retain(|name, _| ["a.glb", "loose.png"].contains(&name.as_str()));
    let trees = [lone, kit(5000), kit(6000)];
    for (old, new) in trees
        .iter()
        .flat_map(|old| trees.iter().map(move |new| (old, new)))
    {
        let (base, fresh) = (pack_of(old), packed(new));
        let update = patch_between(&base, &open(fresh.clone()).unwrap());
        assert_eq!(required_bits(&update) & 128, required_bits(&fresh) & 128);
        let update = open(update).unwrap();
        assert!(applied(&base, &update) == fresh);
        let (_, mounted) = update.over(std::slice::from_ref(&base)).unwrap();
        assert!(contents(&mounted) == *new);
        if new.contains_key("coded.png") {
            assert_eq!(decoded_size(&mounted, "coded.png"), Some(12_345));
        }

        let (folder, mut rebuild) = (tempfile::tempdir().unwrap(), PackWriter::new());
        for (number, (name, bytes)) in new.iter().enumerate() {
            let file = folder.path().join(number.to_string());
            std::fs::write(&file, bytes).unwrap();
            rebuild.add_hashed_file(path(name), file, bytes.len() as u64, ContentHash::of(bytes));
        }
        assert!(written(rebuild.reuse(base)) == fresh);
    }
}

#[test]
fn each_part_of_a_split_pack_holds_the_images_of_its_own_files() {
    let (tree, folder) = (kit(5000), tempfile::tempdir().unwrap());
    let (file, part) = (folder.path().join("kit.rpak"), Part::new("c"));
    let part_of = |path: &rpak_archive::AssetPath| path.as_str().starts_with("c").then_some(&part);
    writer(&tree, Format::V3)
        .write_split(&file, part_of, None)
        .unwrap();
    let pack = Pack::open(&file).unwrap();
    assert!(contents(&pack) == tree && is_sound(&pack));
    assert_eq!(decoded_size(&pack, "coded.png"), Some(12_345));
}

/// `v3-unshared.rpak` and its patch from an empty pack are of the release before these features.
#[test]
fn the_golden_packs_open_and_the_older_ones_patch_still_gives_it() {
    let mut tree = kit(5000);
    assert_writes_golden(&mut writer(&tree, Format::V3), "v3-shared.rpak");

    tree.remove("coded.png");
    let older = golden_bytes("v3-unshared.rpak");
    let update = open(golden_bytes("v3-unshared-patch.rpak")).unwrap();
    assert!(applied(&pack_of(&Tree::new()), &update) == older);
    assert!(contents(&open(older).unwrap()) == tree);
}
