//! The mounts as one tree: what a higher pack hides of those below it.

use std::collections::BTreeMap;

use rpak_archive::{AssetPath, Pack};

use crate::mount::Mount;
use crate::{Asset, DirEntry, Error};

/// A mount's rank in the search order, and the mount.
type Place<'a> = (usize, &'a Mount);

/// The mounts at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Stack<'a> {
    pub packs: &'a [Mount],
    pub loose: &'a [Mount],
}

/// `path` and the folders above it.
fn upwards(path: &AssetPath) -> impl Iterator<Item = AssetPath> {
    std::iter::successors(Some(path.clone()), AssetPath::parent).filter(|it| !it.is_root())
}

pub(crate) fn deletes(pack: &Pack, path: &AssetPath) -> bool {
    let deleted = pack.deletions();
    !deleted.is_empty() && upwards(path).any(|it| deleted.binary_search(&it).is_ok())
}

impl<'a> Stack<'a> {
    pub fn mounts(self) -> impl Iterator<Item = Place<'a>> {
        self.packs.iter().chain(self.loose).enumerate()
    }

    fn packs_above(self, rank: usize) -> impl Iterator<Item = &'a Pack> {
        self.packs.iter().take(rank).filter_map(Mount::pack)
    }

    /// Whether a higher pack deletes the file at `path`, or has a folder there, or a file above it.
    fn hides(self, rank: usize, path: &AssetPath) -> Result<bool, Error> {
        for pack in self.packs_above(rank) {
            let above = upwards(path)
                .skip(1)
                .find_map(|it| pack.entry(&it).transpose());
            if deletes(pack, path) || above.transpose()?.is_some() || pack.is_dir(path)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The mount's file at `path`, unless it is hidden.
    pub fn file(self, (rank, mount): Place, path: &AssetPath) -> Result<Option<Asset>, Error> {
        match mount.file(path)? {
            Some(asset) if !self.hides(rank, path)? => Ok(Some(asset)),
            _ => Ok(None),
        }
    }

    /// Whether the mount has a file below `path` that is not hidden.
    fn shows_folder(self, place: Place, path: &AssetPath) -> Result<bool, Error> {
        if self.packs_above(place.0).next().is_none() {
            return place.1.is_dir(path);
        }
        let children = place.1.read_dir(path)?;
        let mut shown = children.iter().map(|child| self.shows(place, child));
        shown
            .find(|it| !matches!(it, Ok(false)))
            .unwrap_or(Ok(false))
    }

    fn shows(self, place: Place, child: &DirEntry) -> Result<bool, Error> {
        if self.packs_above(place.0).next().is_none() {
            Ok(true)
        } else if child.is_dir {
            self.shows_folder(place, &child.path)
        } else {
            Ok(!self.hides(place.0, &child.path)?)
        }
    }

    pub fn is_dir(self, path: &AssetPath) -> Result<bool, Error> {
        for place in self.mounts().filter(|_| !path.is_root()) {
            if self.file(place, path)?.is_some() {
                return Ok(false);
            }
            if place.1.is_dir(path)? && self.shows_folder(place, path)? {
                return Ok(true);
            }
        }
        Ok(path.is_root())
    }

    /// In path order.
    pub fn children(self, path: &AssetPath) -> Result<Vec<DirEntry>, Error> {
        let mut merged = BTreeMap::new();
        for place in self.mounts() {
            for child in place.1.read_dir(path)? {
                if !merged.contains_key(&child.path) && self.shows(place, &child)? {
                    merged.insert(child.path, child.is_dir);
                }
            }
        }
        let entry = |(path, is_dir)| DirEntry::new(path, is_dir);
        Ok(merged.into_iter().map(entry).collect())
    }
}
