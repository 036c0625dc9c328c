//! Turns changes on disk into changes of what the VFS serves.

mod folders;
mod links;
mod roots;
mod settle;
mod snapshot;
mod watch_set;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rpak_archive::AssetPath;

use crate::change::{Change, Subscription};
use crate::mount::Mount;
use crate::{Error, Vfs, lock};
pub use folders::FolderWatcher;
pub use settle::FolderChanges;
use snapshot::Snapshot;

/// Reports a [`Vfs`]'s changes until it is dropped.
pub struct VfsWatcher {
    _folders: FolderWatcher,
    _listener: Subscription,
}

impl Vfs {
    /// Calls `on_change`, on another thread, with each batch of changes: files saved in a folder
    /// layer, and the entries that differ once a rebuilt pack has been mounted again.
    ///
    /// It starts by listing the folder layers, so that it can name the files of a deleted folder.
    pub fn watch(
        &self,
        on_change: impl FnMut(&[Change]) + Send + 'static,
    ) -> Result<VfsWatcher, Error> {
        let listener = self.subscribe(on_change);
        let loose = self.0.loose.iter();
        let mut roots: Vec<PathBuf> = loose.filter_map(|it| it.place()).map(Into::into).collect();
        roots.extend(lock(&self.0.packs.search).places());

        let (vfs, mods) = (self.clone(), lock(&self.0.packs.search).mods.clone());
        let skip = move |path: &Path| {
            let serves = |mount: &Mount| mount.path_of(path).is_some();
            !vfs.0.loose.iter().any(serves) && path.parent() != mods.as_deref()
        };
        // Held until the listing is done, which has to follow the start of the watch.
        let tracker = Arc::new(Mutex::new(None));
        let mut first = tracker.lock().expect("no other thread has it yet");
        let (shared, hears) = (tracker.clone(), listener.0.clone());
        let folders = FolderWatcher::start(&roots, skip, move |changes| {
            if let Ok(Some(tracker)) = shared.lock().as_deref_mut() {
                crate::change::tell(&hears, &Tracker::follow(tracker, &changes));
            }
        })?;
        *first = Some(Tracker::new(self));
        Ok(VfsWatcher {
            _folders: folders,
            _listener: listener,
        })
    }
}

impl std::fmt::Debug for VfsWatcher {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("VfsWatcher").finish_non_exhaustive()
    }
}

struct Tracker {
    vfs: Vfs,
    /// One for each loose mount.
    snapshots: Vec<Snapshot>,
}

impl Tracker {
    fn new(vfs: &Vfs) -> Self {
        Self {
            snapshots: vfs.0.loose.iter().map(Snapshot::of).collect(),
            vfs: vfs.clone(),
        }
    }

    fn follow(&mut self, on_disk: &FolderChanges) -> Vec<Change> {
        let mut changes = Vec::new();
        let paths = || on_disk.paths.iter();
        let touched = |place: &Path| on_disk.lost_events || paths().any(|it| place.starts_with(it));
        let holds = |place: &Path| paths().any(|it| it.parent() == Some(place));
        let places = lock(&self.vfs.0.packs.search).places();
        if places.iter().any(|place| touched(place) || holds(place))
            && let Err(error) = self.vfs.remount()
        {
            changes.push(Change::Failed(format!(
                "{error}; the pack that was mounted stays"
            )));
        }

        // For each path: the first mount in which it changed, and whether a mount had it before.
        let mut changed = BTreeMap::<AssetPath, (usize, bool)>::new();
        let mounts = self.vfs.0.loose.iter().zip(&mut self.snapshots);
        for (rank, (mount, snapshot)) in mounts.enumerate() {
            let saved = paths().filter_map(|path| mount.path_of(path));
            let all = mount.place().is_some_and(touched).then(AssetPath::root);
            // A path can come up twice, and the first time tells what was there before.
            let mut here = BTreeMap::new();
            for (path, existed) in saved.chain(all).flat_map(|it| snapshot.renew(mount, &it)) {
                here.entry(path).or_insert(existed);
            }
            for (path, existed) in here {
                changed.entry(path).or_insert((rank, existed));
            }
        }
        let served = changed.into_iter();
        changes
            .extend(served.filter_map(|(path, (rank, existed))| self.judge(path, rank, existed)));
        changes
    }

    /// What a game notices of a change to `path` in the loose mount `rank`.
    fn judge(&self, path: AssetPath, rank: usize, existed: bool) -> Option<Change> {
        let has = |snapshot: &Snapshot| snapshot.has(&path);
        if self.snapshots[..rank].iter().any(has) {
            return None;
        }
        let (mount, exists) = (&self.vfs.0.loose[rank], has(&self.snapshots[rank]));
        for pack in self.vfs.packs() {
            if let Ok(Some(packed)) = pack.entry(&path) {
                let saved = mount.file(&path).ok().flatten()?;
                let is_stale =
                    saved.size() != packed.size() || saved.hash().ok() != packed.hash().ok();
                let pack = pack.name().into();
                return is_stale.then_some(Change::Hidden { path, pack });
            }
            if crate::stack::deletes(&pack, &path) {
                return None;
            }
        }
        // The working directory's `assets/` is often the project's, and is then no second copy.
        let lower = self.vfs.0.loose.iter().zip(&self.snapshots).skip(rank + 1);
        let mut lower = lower.filter(|(other, _)| other.place() != mount.place());
        let is_below = lower.any(|(_, snapshot)| has(snapshot));
        Change::of(path, existed || is_below, exists || is_below)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::fs;

    #[test]
    fn after_lost_events_exactly_the_differences_are_reported() {
        let dir = tempfile::tempdir().unwrap();
        for name in ["same", "edited", "gone"] {
            fs::write(dir.path().join(name), "old").unwrap();
        }
        let mut tracker = Tracker::new(&Vfs::builder().project(dir.path()).build().unwrap());
        fs::write(dir.path().join("edited"), "longer").unwrap();
        fs::rename(dir.path().join("gone"), dir.path().join("new")).unwrap();
        let lost = FolderChanges {
            paths: Vec::new(),
            lost_events: true,
        };
        let path = |text| AssetPath::new(text).unwrap();
        let expected = [
            Change::Modified(path("edited")),
            Change::Removed(path("gone")),
            Change::Added(path("new")),
        ];
        assert_eq!(tracker.follow(&lost), expected);
        assert_eq!(tracker.follow(&lost), []);
    }
}
