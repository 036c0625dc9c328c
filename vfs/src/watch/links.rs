//! The links below the watched folders: where each leads, and under which names a change there shows.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Bound::{Included, Unbounded};
use std::path::{Path, PathBuf};

use super::roots::Roots;
use super::watch_set::{Folders, cover};

/// As many links in a row as Linux follows.
const MAX_HOPS: usize = 40;

#[derive(Default)]
pub(super) struct Links {
    /// For each link, the real path of every further link on its way, and then of its end.
    targets: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// The same, from each target to its links.
    names: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
}

impl Links {
    pub fn is_empty(&self) -> bool {
        self.targets.is_empty()
    }

    /// Whether a link leads to the real path `folder`, or below it.
    pub fn leads_into(&self, folder: &Path) -> bool {
        below(&self.names, folder).next().is_some()
    }

    /// Looks again at `path` and all below it that concerns `roots`. Says whether any link differs.
    pub fn renew(&mut self, path: &Path, roots: &Roots) -> bool {
        let mut found = BTreeMap::new();
        find(path, roots, &mut found);
        if below(&self.targets, path).eq(&found) {
            return false;
        }
        let old = Vec::from_iter(below(&self.targets, path).map(|(link, _)| link.clone()));
        for link in old {
            for target in self.targets.remove(&link).unwrap_or_default() {
                let names = self.names.entry(target.clone()).or_default();
                names.remove(&link);
                if names.is_empty() {
                    self.names.remove(&target);
                }
            }
        }
        for (link, targets) in found {
            for target in &targets {
                self.names
                    .entry(target.clone())
                    .or_default()
                    .insert(link.clone());
            }
            self.targets.insert(link, targets);
        }
        true
    }

    /// The paths through links that a change at the real path `changed` bears on.
    pub fn names_of(&self, changed: &Path) -> Vec<PathBuf> {
        let whole = below(&self.names, changed).flat_map(|(_, links)| links);
        let mut names = Vec::from_iter(whole.cloned());
        for folder in changed.ancestors().skip(1) {
            if let (Some(links), Ok(rest)) = (self.names.get(folder), changed.strip_prefix(folder))
            {
                names.extend(links.iter().map(|link| link.join(rest)));
            }
        }
        names
    }

    /// A target is watched through the nearest folder above it too, so that it may come and go.
    pub fn folders(&self) -> Folders {
        let (mut flat, mut deep) = (Vec::new(), Vec::new());
        for target in self.names.keys() {
            let above = target.ancestors().skip(1).find(|folder| folder.is_dir());
            flat.extend(above.map(Path::to_owned));
            if target.symlink_metadata().is_ok_and(|it| it.is_dir()) {
                deep.push(target.clone());
            }
        }
        cover(flat, deep)
    }
}

/// The entries at `path` and below it.
pub(super) fn below<'a, T>(
    map: &'a BTreeMap<PathBuf, T>,
    path: &'a Path,
) -> impl Iterator<Item = (&'a PathBuf, &'a T)> {
    let from = map.range::<Path, _>((Included(path), Unbounded));
    from.take_while(move |(key, _)| key.starts_with(path))
}

fn find(path: &Path, roots: &Roots, found: &mut BTreeMap<PathBuf, Vec<PathBuf>>) {
    if path.is_symlink() && !roots.has_folder(path) {
        if leads_back(path) {
            return;
        }
        found.insert(path.into(), hops(path));
    }
    for child in fs::read_dir(path).into_iter().flatten().flatten() {
        if child.file_type().is_ok_and(|it| !it.is_file()) && roots.concern(&child.path()) {
            find(&child.path(), roots, found);
        }
    }
}

/// Whether `link` leads to a folder that holds it, and so makes a loop.
fn leads_back(link: &Path) -> bool {
    let Some(target) = link.canonicalize().ok().filter(|it| it.is_dir()) else {
        return false;
    };
    let mut above = link.ancestors().skip(1).flat_map(Path::canonicalize);
    above.any(|folder| folder.starts_with(&target))
}

fn hops(link: &Path) -> Vec<PathBuf> {
    let (mut hops, mut at) = (Vec::new(), link.to_owned());
    while hops.len() < MAX_HOPS
        && let Ok(target) = fs::read_link(&at)
    {
        at.pop();
        at = real(&at.join(target));
        hops.push(at.clone());
    }
    hops
}

/// `path` with the links above it followed, as far as it exists.
fn real(path: &Path) -> PathBuf {
    for known in path.ancestors().skip(path.is_symlink().into()) {
        if let (Ok(mut real), Ok(rest)) = (known.canonicalize(), path.strip_prefix(known)) {
            real.extend(rest);
            return real;
        }
    }
    path.into()
}
