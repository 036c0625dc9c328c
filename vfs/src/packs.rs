//! The rpak layer, whose packs can change while a game runs.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use rpak_archive::{AssetPath, ContentHash};

use crate::mount::Mount;
use crate::search::Search;
use crate::{Change, Error, Vfs};

pub(crate) struct Packs {
    /// Locked for the whole of a change, so that two cannot cross.
    search: Mutex<Search>,
    mounts: RwLock<Arc<[Mount]>>,
}

impl Packs {
    pub fn open(mut search: Search) -> Result<Self, Error> {
        Ok(Self {
            mounts: RwLock::new(search.run()?.into()),
            search: search.into(),
        })
    }

    /// In search order.
    pub fn mounts(&self) -> Arc<[Mount]> {
        let mounts = self.mounts.read();
        mounts.unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn search(&self) -> MutexGuard<'_, Search> {
        self.search.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Vfs {
    /// What is left out of the mounted packs, as lines for a log: each patch in `mods/` whose base is not mounted.
    pub fn warnings(&self) -> Vec<String> {
        self.0.packs.search().warnings.clone()
    }

    /// Opens the packs again, as after a rebuild or a change in `mods/`, and gives the files that differ.
    /// Listeners hear of them too. On an error the old packs stay, and what was opened before reads on
    /// either way.
    pub fn remount(&self) -> Result<Vec<Change>, Error> {
        self.change_packs(|_| Ok(()))
    }

    /// Mounts a pack over all others, or a patch over its base. Otherwise as [`remount`](Self::remount).
    pub fn mount(&self, file: impl AsRef<Path>) -> Result<Vec<Change>, Error> {
        let file = self.anchored(file.as_ref());
        self.change_packs(|search| {
            search.later.retain(|other| *other != file);
            search.later.push(file.clone());
            // If it was named or is a mod, it leaves that place.
            search.unmounted.push(file);
            Ok(())
        })
    }

    /// Takes away a pack that was named, mounted or found in `mods/`. Otherwise as [`remount`](Self::remount).
    pub fn unmount(&self, file: impl AsRef<Path>) -> Result<Vec<Change>, Error> {
        let file = self.anchored(file.as_ref());
        self.change_packs(|search| {
            let was_found = search.named.contains(&file) || file.parent() == search.mods.as_deref();
            if !search.later.contains(&file) && (!was_found || search.unmounted.contains(&file)) {
                return Err(Error::NotMounted(file));
            }
            search.later.retain(|other| *other != file);
            search.unmounted.push(file);
            Ok(())
        })
    }

    fn anchored(&self, file: &Path) -> PathBuf {
        self.0.anchor.join(file).components().collect()
    }

    fn change_packs(
        &self,
        change: impl FnOnce(&mut Search) -> Result<(), Error>,
    ) -> Result<Vec<Change>, Error> {
        let packs = &self.0.packs;
        let mut search = packs.search();
        let mut changed = search.clone();
        change(&mut changed)?;
        let (old, new) = (packs.mounts(), Arc::<[Mount]>::from(changed.run()?));
        let mut changes = self.differences(&old, &new)?;
        let untold = (changed.warnings.iter()).filter(|it| !search.warnings.contains(it));
        changes.extend(untold.cloned().map(Change::Failed));
        *packs.mounts.write().unwrap_or_else(PoisonError::into_inner) = new;
        *search = changed;
        drop(search);
        self.0.listeners.tell(&changes);
        Ok(changes)
    }

    fn differences(&self, old: &[Mount], new: &[Mount]) -> Result<Vec<Change>, Error> {
        // A pack that was overwritten in place no longer tells what it held.
        let (old, new) = (served(old).unwrap_or_default(), served(new)?);
        let exists = |served: &Served, path: &AssetPath| match served.get(path) {
            Some(hash) => hash.is_some(),
            None => (self.0.loose.iter()).any(|mount| matches!(mount.file(path), Ok(Some(_)))),
        };
        let paths = new
            .keys()
            .chain(old.keys().filter(|path| !new.contains_key(*path)));
        let changes = paths
            .filter(|path| old.get(*path) != new.get(*path))
            .filter_map(|path| match (exists(&old, path), exists(&new, path)) {
                (true, true) => Some(Change::Modified(path.clone())),
                (false, true) => Some(Change::Added(path.clone())),
                (true, false) => Some(Change::Removed(path.clone())),
                (false, false) => None,
            });
        Ok(changes.collect())
    }
}

/// The hash of each file that the packs serve, and `None` for each that they delete.
type Served = BTreeMap<AssetPath, Option<ContentHash>>;

fn served(mounts: &[Mount]) -> Result<Served, Error> {
    let mut served = Served::new();
    for pack in mounts.iter().rev().filter_map(Mount::pack) {
        for path in pack.deletions() {
            // `0` is the byte after `/`.
            let (start, end) = (format!("{path}/"), format!("{path}0"));
            let below =
                served.range_mut::<str, _>((Bound::Included(&*start), Bound::Excluded(&*end)));
            below.for_each(|(_, hash)| *hash = None);
            served.insert(path.clone(), None);
        }
        for entry in pack.entries() {
            let entry = entry?;
            served.insert(entry.path().clone(), Some(entry.hash()?));
        }
    }
    Ok(served)
}
