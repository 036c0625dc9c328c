//! The files that a loose mount held when it was last looked at.

use std::collections::BTreeMap;
use std::time::SystemTime;

use rpak_archive::AssetPath;

use crate::asset::Location;
use crate::mount::Mount;

pub(super) struct Snapshot(BTreeMap<String, Stamp>);

#[derive(PartialEq)]
struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    /// Tells a file that was swapped for one of the same size and mtime.
    #[cfg(unix)]
    status: (u64, i64, i64),
}

impl Snapshot {
    pub fn of(mount: &Mount) -> Self {
        let mut files = BTreeMap::new();
        list(mount, &AssetPath::root(), &mut files);
        Self(files)
    }

    pub fn has(&self, path: &AssetPath) -> bool {
        self.0.contains_key(path.as_str())
    }

    /// Looks again at `path` and all below it. Gives the files that differ, each with whether it was
    /// there before. A file at `path` itself counts as different: a stamp can miss a quick save.
    pub fn renew(&mut self, mount: &Mount, path: &AssetPath) -> Vec<(AssetPath, bool)> {
        let mut old: BTreeMap<_, _> = if path.is_root() {
            std::mem::take(&mut self.0)
        } else {
            // `0` is the byte after `/`.
            let below = format!("{path}/")..format!("{path}0");
            self.0.extract_if(below, |_, _| true).collect()
        };
        old.extend(self.0.remove_entry(path.as_str()));
        let mut new = BTreeMap::new();
        match stamp(mount, path) {
            Some(stamp) => _ = new.insert(path.to_string(), stamp),
            None => list(mount, path, &mut new),
        }
        let mut changed = Vec::new();
        for (file, stamp) in &new {
            let before = old.remove(file);
            if file == path.as_str() || before.as_ref() != Some(stamp) {
                changed.push((file.clone(), before.is_some()));
            }
        }
        changed.extend(old.into_keys().map(|file| (file, true)));
        self.0.extend(new);
        let parse = |(file, existed): (String, _)| Some((AssetPath::new(&file).ok()?, existed));
        changed.into_iter().filter_map(parse).collect()
    }
}

/// What cannot be read is left out: it reports that when a game asks for it.
fn list(mount: &Mount, folder: &AssetPath, files: &mut BTreeMap<String, Stamp>) {
    for child in mount.read_dir(folder).unwrap_or_default() {
        if child.is_dir {
            list(mount, &child.path, files);
        } else if let Some(stamp) = stamp(mount, &child.path) {
            files.insert(child.path.to_string(), stamp);
        }
    }
}

fn stamp(mount: &Mount, path: &AssetPath) -> Option<Stamp> {
    #[cfg(unix)]
    use std::os::unix::fs::MetadataExt;

    let Location::Loose { path: file, size } = mount.file(path).ok()??.0 else {
        return None;
    };
    let metadata = file.metadata().ok()?;
    Some(Stamp {
        size,
        modified: metadata.modified().ok(),
        #[cfg(unix)]
        status: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
    })
}
