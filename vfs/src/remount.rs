//! Changes the mounted packs, and works out which files differ.

use std::path::Path;
use std::sync::Arc;

use rpak_archive::AssetPath;

use crate::hashes::{Hashes, Served};
use crate::mount::Mount;
use crate::search::Search;
use crate::url::anchored;
use crate::{Change, Error, Vfs, lock};

impl Vfs {
    /// What is left out of the mounted packs, as lines for a log: each patch in `mods/` whose base is not mounted.
    pub fn warnings(&self) -> Vec<String> {
        lock(&self.0.packs.search).warnings.clone()
    }

    /// Opens the packs again, as after a rebuild or a change in `mods/`, and gives the files that differ.
    /// Listeners hear of them too. On an error the old packs stay, and what was opened before reads on
    /// either way.
    pub fn remount(&self) -> Result<Vec<Change>, Error> {
        self.change_packs(|_| Ok(()))
    }

    /// Mounts a pack over all others, or a patch over its base. With the feature `http`, `file` may be a URL.
    /// Otherwise as [`remount`](Self::remount).
    pub fn mount(&self, file: impl AsRef<Path>) -> Result<Vec<Change>, Error> {
        let file = anchored(&self.0.anchor, file.as_ref());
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
        let file = anchored(&self.0.anchor, file.as_ref());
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

    fn change_packs(
        &self,
        change: impl FnOnce(&mut Search) -> Result<(), Error>,
    ) -> Result<Vec<Change>, Error> {
        let packs = &self.0.packs;
        let mut search = lock(&packs.search);
        let mut changed = search.clone();
        change(&mut changed)?;
        let mounts = Arc::<[Mount]>::from(changed.run()?);
        let mut hashes = lock(&packs.hashes);
        // A pack that was overwritten in place no longer tells what it held.
        let old = hashes.get_or_insert_with(|| {
            Hashes::read(&packs.mounts(), &Hashes::default()).unwrap_or_default()
        });
        let new = Hashes::read(&mounts, old)?;
        let mut changes = self.differences(&old.served(), &new.served());
        let untold = (changed.warnings.iter()).filter(|it| !search.warnings.contains(it));
        changes.extend(untold.cloned().map(Change::Failed));
        packs.set_mounts(mounts);
        *hashes = Some(new);
        *search = changed;
        drop((hashes, search));
        self.0.listeners.tell(&changes);
        Ok(changes)
    }

    fn differences(&self, old: &Served, new: &Served) -> Vec<Change> {
        let exists = |served: &Served, path: &AssetPath| match served.get(path) {
            Some(hash) => hash.is_some(),
            None => (self.0.loose.iter()).any(|mount| matches!(mount.file(path), Ok(Some(_)))),
        };
        let gone = old.keys().filter(|path| !new.contains_key(*path));
        let paths = new.keys().chain(gone);
        paths
            .filter(|path| old.get(*path) != new.get(*path))
            .filter_map(|path| Change::of(path.clone(), exists(old, path), exists(new, path)))
            .collect()
    }
}
