//! The cache's size, and making it smaller.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::{Cache, Key, blob_file, parse_hash};

pub(super) const UNFINISHED: &str = "unfinished";

/// What a cache holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CacheSize {
    /// The number of jobs whose results it has.
    pub entries: u64,
    /// The size of all its files.
    pub bytes: u64,
}

/// An entry's mtime is when it was last used, to the minute.
pub(super) fn mark_used(entry: &Path) -> Option<()> {
    let age = entry.metadata().ok()?.modified().ok()?.elapsed().ok()?;
    if age <= Duration::from_secs(60) {
        return Some(());
    }
    let file = File::options().write(true).open(entry).ok()?;
    file.set_modified(SystemTime::now()).ok()
}

impl Cache<'_> {
    pub(crate) fn size(&self) -> CacheSize {
        let (entries, blobs) = (self.files("entries"), self.files("blobs"));
        CacheSize {
            entries: entries.len() as u64,
            bytes: entries.iter().chain(&blobs).map(|it| it.1.len()).sum(),
        }
    }

    pub(crate) fn trim(&self, bytes: u64) -> io::Result<()> {
        self.clear_unfinished();
        let mut entries = self.files("entries");
        entries.sort_by_key(|(_, found)| std::cmp::Reverse(found.modified().ok()));
        let (mut unclaimed, mut total) = (HashMap::<_, _>::from_iter(self.files("blobs")), 0);
        for (entry, found) in entries {
            let key = entry
                .file_name()
                .and_then(|name| parse_hash(name.to_str()?));
            let records = key.map(|key| self.records(Key(key))).unwrap_or_default();
            let outputs = records.iter().flat_map(|record| &record.outputs);
            let files = outputs.filter_map(|it| Some(blob_file(&self.folder, parse_hash(&it.1)?)));
            let blobs = Vec::from_iter(files.filter_map(|file| unclaimed.remove_entry(&file)));
            total += found.len() + blobs.iter().map(|blob| blob.1.len()).sum::<u64>();
            if total > bytes {
                fs::remove_file(entry)?;
                unclaimed.extend(blobs);
            }
        }
        unclaimed.into_keys().try_for_each(fs::remove_file)
    }

    pub(crate) fn clear_unfinished(&self) {
        _ = fs::remove_dir_all(self.folder.join(UNFINISHED));
    }

    fn files(&self, kind: &str) -> Vec<(PathBuf, Metadata)> {
        let list = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten().flatten();
        let items = list(self.folder.join(kind)).flat_map(|folder| list(folder.path()));
        Vec::from_iter(items.filter_map(|item| Some((item.path(), item.metadata().ok()?))))
    }
}
