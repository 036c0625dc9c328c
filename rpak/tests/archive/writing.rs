//! The writer's promises: stored once, stable, and whole or absent.

use std::fs;

use rpak_archive::{AtomicFile, ContentHash, Format, PackWriter};

use crate::samples::*;

#[test]
fn identical_content_is_stored_once() {
    let (small, large) = (noise(0, 10_000), noise(1, 20 * FRAME));
    let tree = tree([
        ("a", large.clone()),
        ("b", small.clone()),
        ("c", large.clone()),
        ("d", small),
        ("e", vec![1]),
        ("f", large),
    ]);
    let bytes = packed(&tree);
    assert!(bytes.len() < 21 * FRAME);
    let pack = open(bytes).unwrap();
    assert!(contents(&pack) == tree && is_sound(&pack));
}

#[test]
fn a_change_leaves_other_entries_stored_bytes_as_they_were() {
    let mut tree = tree([
        ("a", noise(0, 100)),
        ("b", [noise(1, FRAME + 99), prose(FRAME)].concat()),
    ]);
    let old = packed(&tree);
    tree.insert("a".into(), noise(2, 1234));
    let new = packed(&tree);
    let stored = entry(&open(old.clone()).unwrap(), "b").stored_size() as usize;
    let start = |pack: &[u8]| position(pack, &tree["b"][..16]);
    assert!(
        start(&old) != start(&new) && old[start(&old)..][..stored] == new[start(&new)..][..stored]
    );
}

#[test]
fn a_failed_write_leaves_the_older_pack_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let (source, output) = (folder.path().join("source"), folder.path().join("p.rpak"));
    fs::write(&source, "12345").unwrap();
    fs::write(&output, "older").unwrap();
    for (format, size) in [
        (Format::V3, 4),
        (Format::V3, 6),
        (Format::V2, 6),
        (Format::V2, 1 << 23),
    ] {
        let error = PackWriter::new()
            .format(format)
            .add_file(path("a"), &source, size)
            .write(&output)
            .unwrap_err();
        assert!(
            error.to_string().contains("source: the file changed"),
            "{error}"
        );
    }
    for (names, cause) in [
        (["a", "b", "./a"], "two files"),
        (["a", "a.txt", "a/b"], "a file and a folder"),
        (["a", "b", ""], "needs a name"),
    ] {
        let error = writer(&tree(names.map(|name| (name, vec![]))), Format::V3)
            .write(&output)
            .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
    assert_eq!(fs::read(&output).unwrap(), b"older");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn writers_of_one_output_take_turns_and_clear_what_a_killed_one_left() {
    let folder = tempfile::tempdir().unwrap();
    let output = folder.path().join("out");
    fs::write(folder.path().join(".out.rpak-tmp"), "left behind").unwrap();
    let write = |byte: u8| {
        let out = AtomicFile::create(&output).unwrap();
        (0..500).for_each(|_| std::io::Write::write_all(&mut out.file(), &[byte]).unwrap());
        out.commit().unwrap();
    };
    std::thread::scope(|scope| (0..8).for_each(|byte| _ = scope.spawn(move || write(byte))));
    let bytes = fs::read(&output).unwrap();
    assert_eq!(bytes, [bytes[0]; 500]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn textures_are_filtered_by_content_and_read_back_by_both_readers() {
    let mut tree = textures(5 * FRAME + 5003);
    let filtered = packed(&tree);
    assert!(contents(&open(filtered.clone()).unwrap()) == tree);
    assert!(crate::plain_reader::read(&filtered) == tree);
    tree.values_mut().for_each(|bytes| bytes[0] = b'X');
    let plain = packed(&tree);
    assert_eq!((filtered[8], plain[8]), (1, 0), "the required bit");
    assert!(filtered.len() < plain.len() * 9 / 10);
}

#[test]
fn hashed_files_are_copied_from_the_last_pack_unless_it_is_damaged() {
    let mut tree = random_tree(&mut fastrand::Rng::with_seed(3));
    tree.extend(textures(FRAME + 9000));
    let (fresh, folder) = (packed(&tree), tempfile::tempdir().unwrap());
    let mut again = PackWriter::new();
    let file = |bytes| folder.path().join(ContentHash::of(bytes).to_string());
    for (name, bytes) in &tree {
        again.add_hashed_file(
            path(name),
            file(bytes),
            bytes.len() as u64,
            ContentHash::of(bytes),
        );
    }
    // None of the files exists yet.
    assert!(written(again.reuse(open(fresh.clone()).unwrap())) == fresh);

    tree.values()
        .for_each(|bytes| std::fs::write(file(bytes), bytes).unwrap());
    let mut damaged = fresh.clone();
    damaged[fresh.len() / 2] ^= 1;
    assert!(written(again.reuse(open(damaged).unwrap())) == fresh);

    let swapped = &tree["texture-DXT1"];
    std::fs::write(file(swapped), vec![0; swapped.len()]).unwrap();
    let error = again
        .reuse(pack_of(&Tree::new()))
        .write(folder.path().join("out"));
    assert!(error.unwrap_err().to_string().contains("changed"));
}

#[test]
fn a_load_order_lays_its_files_out_first_and_survives_a_patch_and_a_split() {
    let tree = random_tree(&mut fastrand::Rng::with_seed(7));
    let mut files = Vec::from_iter(tree.iter().filter(|it| it.1.len() > 500));
    files.sort_by_key(|(_, bytes)| ContentHash::of(bytes));
    files.dedup_by_key(|(_, bytes)| *bytes);
    let order = Vec::from_iter(files.iter().take(9).map(|(name, _)| path(name)));
    let starts = |pack: &rpak_archive::Pack| {
        let extents = |path| pack.entry(path).unwrap().unwrap().extents();
        Vec::from_iter(order.iter().map(|it| extents(it).remove(0).range))
    };
    let asked = [&order[..], &[path("absent"), order[0].clone()]].concat();
    let bytes = written(writer(&tree, Format::V3).load_order(asked.clone()));
    let (pack, plain) = (open(bytes.clone()).unwrap(), pack_of(&tree));
    assert!(contents(&pack) == tree && is_sound(&pack) && pack.load_order() == asked);
    let is_one_run = |ranges: Vec<std::ops::Range<u64>>| {
        ranges[0].start == 160
            && ranges
                .windows(2)
                .all(|it| it[1].start.wrapping_sub(it[0].end) < 16)
    };
    assert!(is_one_run(starts(&pack)) && !is_one_run(starts(&plain)));

    let update = open(patch_between(&plain, &pack)).unwrap();
    assert!(applied(&plain, &update) == bytes);
    let folder = tempfile::tempdir().unwrap();
    let (file, part) = (folder.path().join("a.rpak"), rpak_archive::Part::new("b"));
    pack.split(&file, |it| (!order.contains(it)).then_some(&part), None)
        .unwrap();
    let split = rpak_archive::Pack::open(file).unwrap();
    assert!(is_one_run(starts(&split)) && split.load_order() == asked && contents(&split) == tree);
}
