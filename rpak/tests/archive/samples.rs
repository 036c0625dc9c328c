//! Trees to pack, and packing them in memory.

use std::collections::BTreeMap;

use rpak_archive::{
    AssetPath, Entry, Error, Format, Opener, Pack, PackWriter, Secret, SigningKey, Source,
};

pub const FRAME: usize = 1 << 18;

pub type Tree = BTreeMap<String, Vec<u8>>;

pub fn path(text: &str) -> AssetPath {
    AssetPath::new(text).unwrap()
}

/// Bytes that do not compress, and that no release of any crate can change.
pub fn noise(seed: u64, len: usize) -> Vec<u8> {
    let mut bytes = vec![0; len];
    blake3::Hasher::new()
        .update(&seed.to_le_bytes())
        .finalize_xof()
        .fill(&mut bytes);
    bytes
}

pub fn prose(len: usize) -> Vec<u8> {
    let line = b"gulls over the harbour wall\n";
    line.iter().copied().cycle().take(len).collect()
}

/// Where `bytes` first occur in `pack`.
pub fn position(pack: &[u8], bytes: &[u8]) -> usize {
    let mut windows = pack.windows(bytes.len());
    windows.position(|it| it == bytes).unwrap()
}

pub fn tree<const N: usize>(files: [(&str, Vec<u8>); N]) -> Tree {
    files
        .into_iter()
        .map(|(name, bytes)| (name.to_owned(), bytes))
        .collect()
}

/// Names that sort around `/`, and contents of every kind with sizes around a frame's.
pub fn random_tree(rng: &mut fastrand::Rng) -> Tree {
    let names = ["a", "a.b", "a0", "a b", "é", "z"];
    let file = |number| {
        let folders = Vec::from_iter(
            (0..rng.usize(..3)).map(|_| names[rng.usize(..names.len())].to_owned() + "/"),
        );
        let len = match rng.u8(..40) {
            0 => FRAME * rng.usize(1..7) + rng.usize(..3) - 1,
            _ => rng.usize(..2000),
        };
        let raw = [0, len, rng.usize(..=len)][rng.usize(..3)];
        (
            format!("{}a-{number}", folders.concat()),
            [noise(rng.u64(..3), raw), prose(len - raw)].concat(),
        )
    };
    (0..150).map(file).collect()
}

pub fn writer(tree: &Tree, format: Format) -> PackWriter {
    let mut writer = PackWriter::new();
    writer.format(format);
    for (name, bytes) in tree {
        writer.add_bytes(path(name), bytes.clone());
    }
    writer
}

pub fn written(writer: &mut PackWriter) -> Vec<u8> {
    output(|file| writer.write(file))
}

pub fn packed(tree: &Tree) -> Vec<u8> {
    written(&mut writer(tree, Format::V3))
}

pub fn pack_of(tree: &Tree) -> Pack {
    open(packed(tree)).unwrap()
}

pub fn open_source(source: Source) -> Pack {
    Opener::default().open_source("p", source).unwrap()
}

pub fn open(bytes: Vec<u8>) -> Result<Pack, Error> {
    open_with(bytes, &[], &[])
}

pub fn entry(pack: &Pack, name: &str) -> Entry {
    pack.entry(&path(name)).unwrap().unwrap()
}

pub fn contents(pack: &Pack) -> Tree {
    let entries = pack.entries().map(Result::unwrap);
    entries
        .map(|entry| (entry.path().to_string(), entry.read().unwrap().into_vec()))
        .collect()
}

pub fn is_sound(pack: &Pack) -> bool {
    pack.verify(|_| {})
        .is_ok_and(|found| found.damaged.is_empty())
}

/// A DDS file of each kind that has a filter, with data that compresses only field by field.
pub fn textures(len: usize) -> Tree {
    let texture = |(four_cc, record_len): (&str, usize)| {
        let mut bytes = vec![0; if four_cc == "DX10" { 148 } else { 128 }];
        bytes[..4].copy_from_slice(b"DDS ");
        bytes[84..84 + four_cc.len()].copy_from_slice(four_cc.as_bytes());
        bytes[88] = 32;
        if four_cc == "DX10" {
            bytes[128] = 77;
        }
        let data = noise(record_len as u64, len).into_iter().enumerate();
        bytes.extend(data.map(|(at, byte)| byte & 15 | (at % record_len * 16) as u8));
        (format!("texture-{four_cc}"), bytes)
    };
    let kinds = [
        ("DXT1", 8),
        ("DXT3", 16),
        ("DXT5", 16),
        ("DX10", 16),
        ("", 4),
    ];
    kinds.into_iter().map(texture).collect()
}

/// What `write` leaves in a new file.
pub fn output<T>(write: impl FnOnce(&std::path::Path) -> Result<T, Error>) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("p.rpak");
    write(&file).unwrap();
    std::fs::read(file).unwrap()
}

pub fn patch_between(old: &Pack, new: &Pack) -> Vec<u8> {
    output(|file| rpak_archive::patch(old, new, file))
}

pub fn applied(base: &Pack, patch: &Pack) -> Vec<u8> {
    output(|file| rpak_archive::apply(base, patch, file, |_| {}))
}

pub fn secret(byte: u8) -> Secret {
    format!("{byte:02x}").repeat(32).parse().unwrap()
}

pub fn signing_key(byte: u8) -> SigningKey {
    let hex = format!("{byte:02x}").repeat(32);
    format!("rpak-private-signing-key-1 {hex}").parse().unwrap()
}

pub fn signed(pack: &Pack, key: u8) -> Vec<u8> {
    output(|file| pack.sign(&signing_key(key), file))
}

pub fn open_with(bytes: Vec<u8>, secrets: &[u8], trusted: &[u8]) -> Result<Pack, Error> {
    let mut opener = Opener::default();
    opener.secrets.extend(secrets.iter().copied().map(secret));
    opener
        .trusted
        .extend(trusted.iter().map(|key| signing_key(*key).public()));
    opener.open_source("p.rpak", Source::memory(bytes))
}
