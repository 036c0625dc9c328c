//! Change events, driven by the ways that programs really save.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use rpak_vfs::{Change, Vfs, VfsBuilder, VfsWatcher};

use crate::scratch::Scratch;

struct Watched {
    scratch: Scratch,
    vfs: Vfs,
    changes: Receiver<Change>,
    _watcher: VfsWatcher,
}

impl Watched {
    fn new(files: &[&str]) -> Self {
        Self::with(Scratch::new(), files, Vfs::builder())
    }

    fn with(scratch: Scratch, files: &[&str], settings: VfsBuilder) -> Self {
        for file in files {
            scratch.write(file, "old");
        }
        let vfs = settings.cwd(scratch.path("")).project(".");
        let (vfs, (sender, changes)) = (vfs.build().unwrap(), mpsc::channel());
        let hear = move |batch: &[Change]| batch.iter().for_each(|it| _ = sender.send(it.clone()));
        let _watcher = vfs.watch(hear).unwrap();
        Self {
            scratch,
            vfs,
            changes,
            _watcher,
        }
    }

    fn path(&self, path: &str) -> PathBuf {
        self.scratch.path(path)
    }

    fn save(&self, path: &str, text: &str) {
        self.scratch.write(path, text);
    }

    fn rename(&self, from: &str, to: &str) {
        fs::rename(self.path(from), self.path(to)).unwrap();
    }

    fn next(&self) -> String {
        self.changes
            .recv_timeout(Duration::from_secs(60))
            .unwrap()
            .to_string()
    }

    /// The next changes are exactly these, in any order.
    #[track_caller]
    fn expect(&self, wanted: &[&str]) {
        let mut got: Vec<_> = wanted.iter().map(|_| self.next()).collect();
        got.sort();
        assert_eq!(got, wanted);
    }
}

#[test]
fn a_save_through_a_temporary_name_is_one_change() {
    let it = Watched::new(&["assets/a.png", "assets/sub/b.png"]);
    it.save("assets/.a.png.part", "new");
    it.rename("assets/.a.png.part", "assets/a.png");
    it.expect(&["a.png was modified"]);
    it.save("notes.txt", "outside the root");
    it.save("assets/sub/b.png~", "backup");
    it.save("project.toml", "");
    it.expect(&["project.toml was added"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_save_in_slow_pieces_is_reported_once_it_is_closed() {
    let it = Watched::new(&["assets/slow.png", "assets/quick.png"]);
    let mut file = fs::File::create(it.path("assets/slow.png")).unwrap();
    for piece in ["one", "two"] {
        file.write_all(piece.as_bytes()).unwrap();
        it.save("assets/quick.png", piece);
        it.expect(&["quick.png was modified"]);
    }
    drop(file);
    it.expect(&["slow.png was modified"]);
}

#[test]
fn a_checkout_of_many_files_misses_none() {
    let it = Watched::new(&["assets/keep"]);
    let names = (0..3000).map(|number| format!("{}/{}/{number}", number % 7, number % 30));
    let mut missing: std::collections::BTreeSet<_> = names.collect();
    missing
        .iter()
        .for_each(|name| it.save(&format!("assets/{name}"), "new"));
    while !missing.is_empty() {
        let change = it.next();
        assert!(!change.ends_with("removed"), "{change}");
        missing.remove(change.strip_suffix(" was added").unwrap_or_default());
    }
}

#[test]
fn folders_are_followed_as_they_move_go_and_return() {
    let it = Watched::new(&["assets/old/deep/a", "spare/b"]);
    it.rename("assets/old", "assets/new");
    it.expect(&["new/deep/a was added", "old/deep/a was removed"]);
    it.rename("assets/new/deep", "assets/new/deeper");
    it.expect(&["new/deep/a was removed", "new/deeper/a was added"]);
    it.save("assets/new/deeper/a", "new");
    it.expect(&["new/deeper/a was modified"]);
    fs::remove_dir_all(it.path("assets")).unwrap();
    it.expect(&["new/deeper/a was removed"]);
    it.rename("spare", "assets");
    it.expect(&["b was added"]);
    it.save("assets/b", "new");
    it.expect(&["b was modified"]);
}

#[test]
fn layers_decide_what_a_game_notices() {
    let it = Watched::new(&["assets/a.glb", "made/imported/a.glb", "made/imported/b.glb"]);
    it.rename("made", ".rpak");
    it.expect(&["b.glb was added"]);
    fs::remove_file(it.path("assets/a.glb")).unwrap();
    it.expect(&["a.glb was modified"]);
    it.rename(".rpak", ".gone");
    it.expect(&["a.glb was removed", "b.glb was removed"]);
}

#[test]
fn a_save_that_a_stale_pack_hides_names_the_pack_and_a_rebuild_is_mounted() {
    let scratch = Scratch::new();
    scratch.pack("game.rpak", &[("a", "old"), ("same", "old"), ("gone", "")]);
    let settings = Vfs::builder().pack("game.rpak").unmapped();
    let it = Watched::with(scratch, &["assets/a", "assets/same"], settings);
    it.save("assets/same", "old");
    it.save("assets/a", "new");
    let warning = it.next();
    assert!(
        warning.starts_with("a was saved") && warning.contains("game.rpak"),
        "{warning}"
    );
    let opened_before = it.vfs.get("a").unwrap();

    it.save("half", "RPAK\x03");
    it.rename("half", "game.rpak");
    assert!(it.next().ends_with("the pack that was mounted stays"));
    assert_eq!(&*it.vfs.read("a").unwrap(), b"old");

    let rebuilt = [("a", "new"), ("same", "old"), ("fresh", "")];
    it.scratch.pack("game.rpak", &rebuilt);
    it.expect(&["a was modified", "fresh was added", "gone was removed"]);
    assert_eq!(&*it.vfs.read("a").unwrap(), b"new");
    assert_eq!(&*opened_before.read().unwrap(), b"old");
    assert_eq!(it.vfs.remount().unwrap(), []);
}

#[test]
#[cfg(unix)]
fn a_file_behind_a_link_is_reported_under_the_name_of_the_link() {
    let watched = Watched::new(&["assets/ui/keep", "library/real.png"]);
    std::os::unix::fs::symlink("../../library/real.png", watched.path("assets/ui/a.png")).unwrap();
    watched.expect(&["ui/a.png was added"]);
    watched.save("library/real.png", "new");
    watched.expect(&["ui/a.png was modified"]);
}
