//! Mods, deletions, patches and keys in the rpak layer.

use std::collections::BTreeMap;
use std::fs;

use rpak_archive::{Pack, PackWriter, SigningKey};
use rpak_vfs::{AssetPath, Change, Outcome, Vfs};

use crate::scratch::{Scratch, text};

fn path(text: &str) -> AssetPath {
    text.parse().unwrap()
}

fn walk(vfs: &Vfs, folder: &str, found: &mut BTreeMap<String, String>) {
    let children = vfs.read_dir(folder).unwrap();
    assert!(
        folder.is_empty() || !children.is_empty(),
        "{folder} is empty"
    );
    for child in children {
        let name = child.path.as_str();
        assert_eq!(
            (vfs.is_dir(name).unwrap(), vfs.find(name).unwrap().is_none()),
            (child.is_dir, child.is_dir)
        );
        match child.is_dir {
            true => walk(vfs, name, found),
            false => _ = found.insert(name.into(), text(vfs, name)),
        }
    }
}

#[test]
fn listings_and_reads_agree_with_unpacking_each_mod_in_turn() {
    let names = ["a", "b", "a/a", "a/b", "b/a", "a/a/a", "a/b/a", "b/a/b"];
    let is_within = |name: &str, other: &str| format!("{name}/").starts_with(&format!("{other}/"));
    let clashes = |name: &str, other: &str| is_within(name, other) || is_within(other, name);
    for seed in 0..150 {
        let (scratch, mut rng) = (Scratch::new(), fastrand::Rng::with_seed(seed));
        let mut expected = BTreeMap::from([("a/b/a".to_owned(), "loose".to_owned())]);
        scratch.write("bin/assets/a/b/a", "loose");
        for pack in [
            "bin/game.rpak",
            "bin/mods/a.rpak",
            "bin/mods/B.RPAK",
            "bin/mods/c.rpak",
        ] {
            let (mut writer, mut own) = (PackWriter::new(), Vec::<&str>::new());
            for deleted in rng
                .choose_multiple(names, 2)
                .into_iter()
                .filter(|_| seed % 3 > 0)
            {
                writer.delete(path(deleted));
                expected.retain(|name, _| !is_within(name, deleted));
            }
            for name in rng.choose_multiple(names, 2) {
                if own.iter().all(|other| !clashes(name, other)) {
                    own.push(name);
                    writer.add_bytes(path(name), pack);
                    expected.retain(|other, _| !clashes(name, other));
                    expected.insert(name.into(), pack.into());
                }
            }
            writer.write(scratch.path(pack)).unwrap();
        }
        let (vfs, mut listed) = (scratch.vfs(), BTreeMap::new());
        walk(&vfs, "", &mut listed);
        assert_eq!(listed, expected, "seed {seed}");
        for name in names {
            assert_eq!(
                vfs.find(name).unwrap().is_some(),
                expected.contains_key(name),
                "seed {seed}: {name}"
            );
        }
    }
}

#[test]
fn packs_and_patches_come_and_go_while_the_game_runs() {
    let scratch = Scratch::new();
    let base = scratch.pack("bin/game.rpak", &[("a", "1"), ("d/b", "1"), ("same", "1")]);
    let next = scratch.pack("next.rpak", &[("a", "2"), ("d/b", "1"), ("same", "1")]);
    let [base, next] = [base, next].map(|file| Pack::open(file).unwrap());
    rpak_archive::patch(&base, &next, &scratch.path("update.rpak")).unwrap();
    let mut dlc = PackWriter::new();
    dlc.add_bytes(path("a"), "dlc")
        .add_bytes(path("new"), "")
        .add_bytes(path("same"), "1");
    dlc.delete(path("d"))
        .write(scratch.path("dlc.rpak"))
        .unwrap();

    let vfs = scratch.vfs();
    let changes = [
        Change::Modified(path("a")),
        Change::Removed(path("d/b")),
        Change::Added(path("new")),
    ];
    assert_eq!(vfs.mount("dlc.rpak").unwrap(), changes);
    let found = vfs.resolve("d/b").unwrap();
    assert_eq!(
        (found.tried[0].outcome, found.shadowed.len()),
        (Outcome::Deleted, 1)
    );
    // The patch takes its base's place, under the DLC.
    assert_eq!(vfs.mount("update.rpak").unwrap(), []);
    assert_eq!(vfs.unmount("./dlc.rpak").unwrap().len(), 3);
    assert_eq!(
        (text(&vfs, "a"), text(&vfs, "d/b")),
        ("2".into(), "1".into())
    );
    assert!(vfs.unmount("dlc.rpak").is_err() && vfs.mount("bin/game").is_err());
    assert_eq!(vfs.unmount("update.rpak").unwrap(), changes[..1]);
    assert_eq!(text(&vfs, "a"), "1");
}

#[test]
fn a_game_with_a_key_mounts_only_what_is_signed_and_serves_no_loose_file() {
    let (scratch, key) = (Scratch::new(), SigningKey::generate().unwrap());
    let sign = |file| {
        let file = scratch.path(file);
        Pack::open(&file).unwrap().sign(&key, &file).unwrap()
    };
    let trusting = || scratch.builder().trust(key.public());
    let loose = scratch.write("bin/assets/loose", "");
    for file in ["bin/game.rpak", "bin/mods/a.rpak"] {
        scratch.pack(file, &[("a", file)]);
        let error = trusting().build().unwrap_err().to_string();
        assert!(
            error.contains("not signed") && error.contains(&file[file.len() - 6..]),
            "{error}"
        );
        sign(file);
        assert_eq!(text(&trusting().build().unwrap(), "a"), file);
    }
    let vfs = trusting().build().unwrap();
    assert!(
        vfs.find("loose").unwrap().is_none()
            && vfs.find(loose.to_str().unwrap()).unwrap().is_none()
    );
    let lenient = trusting().allow_loose().build().unwrap();
    assert!(lenient.find("loose").unwrap().is_some());
    assert!(vfs.mount(scratch.pack("cheat.rpak", &[("a", "")])).is_err());
    fs::remove_file(scratch.path("bin/game.rpak")).unwrap();
    assert!(trusting().no_mods().build().is_err());
}

#[test]
#[cfg(feature = "watch")]
fn a_mod_that_is_dropped_into_the_folder_is_mounted() {
    let scratch = Scratch::new();
    scratch.pack("bin/game.rpak", &[("a", "1")]);
    scratch.write("bin/mods/readme.txt", "");
    let (vfs, (sender, heard)) = (scratch.vfs(), std::sync::mpsc::channel());
    let _watcher = vfs
        .watch(move |changes| _ = sender.send(changes.to_vec()))
        .unwrap();
    scratch.pack("bin/mods/m.rpak", &[("a", "2")]);
    let changes = heard.recv_timeout(std::time::Duration::from_secs(60));
    assert_eq!(changes.unwrap(), [Change::Modified(path("a"))]);
}

#[test]
fn a_split_mod_is_unmounted_with_its_parts() {
    let (scratch, part) = (Scratch::new(), rpak_archive::Part::new("x"));
    scratch.pack("bin/game.rpak", &[("a", "1")]);
    let whole = Pack::open(scratch.pack("whole.rpak", &[("a", "2")])).unwrap();
    let file = scratch.path("bin/mods/m.rpak");
    whole.split(&file, |_| Some(&part), None).unwrap();
    let vfs = scratch.vfs();
    assert_eq!(text(&vfs, "a"), "2");
    vfs.unmount(file).unwrap();
    assert_eq!(text(&vfs, "a"), "1");
}

#[test]
fn a_patch_left_in_mods_after_an_update_costs_only_a_warning() {
    let scratch = Scratch::new();
    let install = |version| scratch.pack("bin/game.rpak", &[("a", version)]);
    let packs = [install("1"), scratch.pack("next.rpak", &[("a", "2")])];
    let [base, next] = packs.map(|file| Pack::open(file).unwrap());
    scratch.pack("bin/mods/z.rpak", &[("b", "mod")]);
    let patch = scratch.path("bin/mods/update.rpak");
    rpak_archive::patch(&base, &next, &patch).unwrap();
    let running = scratch.vfs();
    assert_eq!(
        (text(&running, "a"), running.warnings()),
        ("2".into(), vec![])
    );

    for version in ["2", "3"] {
        install(version);
        let vfs = scratch.vfs();
        assert_eq!([text(&vfs, "a"), text(&vfs, "b")], [version, "mod"]);
        let [warning] = vfs.warnings().try_into().unwrap();
        assert!(warning.contains("update.rpak") && warning.contains("left out"));
        let changes = running.remount().unwrap();
        assert!(changes.contains(&Change::Failed(warning)));
        assert_eq!(running.remount().unwrap(), []);
        // One that is asked for by name must fit.
        assert!(vfs.mount(&patch).is_err());
        let named = scratch.builder().pack("bin/game.rpak").pack(&patch);
        assert!(named.build().is_err());
    }
}
