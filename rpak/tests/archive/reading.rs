//! What was packed is what is read, listed and sought.

use std::collections::BTreeSet;
use std::io::{Read, Seek, SeekFrom};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rpak_archive::{AssetPath, ContentHash, Format, ReadAt, Source};

use crate::plain_reader;
use crate::samples::*;

#[test]
fn random_trees_read_list_and_seek_as_they_were() {
    for seed in 0..12 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let tree = random_tree(&mut rng);
        let format = [Format::V3, Format::V2, Format::V3][seed as usize % 3];
        let bytes = written(writer(&tree, format).add_empty_folder(path("a/hollow")));
        assert!(
            format == Format::V2 || plain_reader::read(&bytes) == tree,
            "seed {seed}"
        );
        let pack = open(bytes).unwrap();
        assert!(contents(&pack) == tree && is_sound(&pack), "seed {seed}");

        for (name, content) in &tree {
            let entry = entry(&pack, name);
            assert_eq!(entry.hash().unwrap(), ContentHash::of(content));
            assert!(pack.entry(&path(&format!("{name}!"))).unwrap().is_none());
            let (mut ours, mut theirs) = (entry.reader(), std::io::Cursor::new(content));
            let reach = content.len() as i64 + 9;
            for to in [
                SeekFrom::End(rng.i64(-reach..9)),
                SeekFrom::Start(rng.u64(..reach as u64)),
                SeekFrom::Current(rng.i64(-reach..reach)),
            ] {
                assert_eq!(ours.seek(to).ok(), theirs.seek(to).ok());
                let (mut got, mut wanted, len) = (Vec::new(), Vec::new(), rng.u64(..reach as u64));
                (&mut ours).take(len).read_to_end(&mut got).unwrap();
                (&mut theirs).take(len).read_to_end(&mut wanted).unwrap();
                assert!(got == wanted, "seed {seed}, {name}, {to:?}");
            }
        }
        for folder in ["", "a/", "a b/é/", "a/hollow/", "absent/"] {
            let below = tree.keys().filter_map(|name| name.strip_prefix(folder));
            let wanted = BTreeSet::from_iter(below.map(|rest| {
                (
                    format!("{folder}{}", rest.split('/').next().unwrap()),
                    rest.contains('/'),
                )
            }));
            let listed = pack
                .read_dir(&path(folder))
                .unwrap()
                .into_iter()
                .map(|child| (child.path.to_string(), child.is_dir));
            assert_eq!(pack.is_dir(&path(folder)).unwrap(), !wanted.is_empty());
            assert_eq!(Vec::from_iter(listed), Vec::from_iter(wanted));
        }
    }
}

#[test]
fn an_empty_pack_and_the_longest_names_work() {
    let long = Tree::from_iter((0..40).map(|i| {
        (
            format!("{i:02}{}", "x".repeat(AssetPath::MAX_LEN - 2)),
            vec![i],
        )
    }));
    for tree in [Tree::new(), long] {
        let pack = pack_of(&tree);
        assert!(contents(&pack) == tree && is_sound(&pack));
    }
}

struct Counted(Vec<u8>, Arc<AtomicUsize>);

impl ReadAt for Counted {
    fn read_exact_at(&self, buffer: &mut [u8], offset: u64) -> std::io::Result<()> {
        self.1.fetch_add(buffer.len(), Ordering::Relaxed);
        (&self.0[offset as usize..]).read_exact(buffer)
    }
}

/// How many bytes of the pack it takes to open it and read 10 bytes of `name` at `position`.
fn cost(tree: &Tree, name: &str, position: usize) -> usize {
    let (bytes, count) = (packed(tree), Arc::new(AtomicUsize::new(0)));
    assert!(plain_reader::read(&bytes) == *tree);
    let len = bytes.len() as u64;
    let pack = open_source(Source::custom(Counted(bytes, count.clone()), len));
    let (mut reader, mut got) = (entry(&pack, name).reader(), [0; 10]);
    reader.seek(SeekFrom::Start(position as u64)).unwrap();
    reader.read_exact(&mut got).unwrap();
    assert_eq!(got, tree[name][position..][..10]);
    count.load(Ordering::Relaxed)
}

#[test]
fn a_lookup_reads_a_few_pages_and_a_seek_one_frame() {
    let many = Tree::from_iter((0..30_000).map(|i| (format!("props/{i}.ron"), noise(i, 10))));
    assert!(cost(&many, "props/17000.ron", 0) < 13_000);
    let long = tree([("long", noise(0, 140 * FRAME))]);
    assert!(cost(&long, "long", 135 * FRAME + 7) < FRAME + 7000);
}

#[test]
fn raw_entries_are_lent_and_aligned() {
    let bytes: Arc<[u8]> = packed(&tree([
        ("a", prose(999)),
        ("b", noise(0, 99)),
        ("c", noise(0, 16 * FRAME)),
    ]))
    .into();
    let pack = open_source(Source::memory(bytes.clone()));
    for (name, alignment) in [("b", 16), ("c", 1 << 16)] {
        let lent = entry(&pack, name).read().unwrap();
        assert!(bytes.as_ptr_range().contains(&lent.as_ptr()));
        assert_eq!(
            (lent.as_ptr().addr() - bytes.as_ptr().addr()) % alignment,
            0
        );
    }
}

#[test]
fn a_pack_opens_from_a_range_of_another_file() {
    let tree = tree([("a", prose(5000))]);
    let pack = packed(&tree);
    let host = Source::memory([&b"before"[..], &pack, b"after"].concat());
    let pack = open_source(host.range(6, pack.len() as u64).unwrap());
    assert!(contents(&pack) == tree && is_sound(&pack));
    assert!(host.range(6, u64::MAX).is_none());
}
