//! Remembers the hashes of files by their stamps, so that a build reads only what changed.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rpak_archive::ContentHash;
use rpak_registry::Stamp;

use crate::Error;
use crate::files::{read_checked, write_checked};

const KEY_LEN: usize = 16;
/// Stands for a place and a stamp.
pub(crate) type Key = [u8; KEY_LEN];
/// A key, then the hash of the content.
type Record = [u8; KEY_LEN + 32];
const SECOND: i64 = 1_000_000_000;

pub(crate) struct Hashes {
    file: PathBuf,
    /// Sorted records, searched where they lie.
    kept: Vec<u8>,
    used: Vec<AtomicBool>,
    fresh: Mutex<Vec<Record>>,
    /// The file system's time before anything was looked at.
    start: i64,
}

impl Hashes {
    /// Opens the memory in `folder`, before the files are looked at. With `trust` off it starts empty.
    pub fn open(folder: &Path, trust: bool) -> Result<Self, Error> {
        let (file, clock) = (folder.join("hashes"), folder.join("clock"));
        let now = fs::write(&clock, "\n").and_then(|()| clock.metadata());
        let kept = if trust { read_checked(&file) } else { None };
        let kept = kept.unwrap_or_default();
        let count = kept.len() / size_of::<Record>();
        Ok(Self {
            used: (0..count).map(|_| false.into()).collect(),
            kept,
            file,
            fresh: Mutex::default(),
            start: Stamp::from(&now.map_err(Error::io(&clock))?).changed,
        })
    }

    fn records(&self) -> &[Record] {
        self.kept.as_chunks().0
    }

    fn fresh(&self) -> MutexGuard<'_, Vec<Record>> {
        self.fresh.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The hash of the file at `place`, if it had this stamp when it was last hashed.
    pub fn known(&self, place: &Path, stamp: Stamp) -> Option<ContentHash> {
        let key = u128::from_be_bytes(key(place, stamp));
        let key_of = |record: &Record| record.first_chunk().map(|key| u128::from_be_bytes(*key));
        let records = self.records();
        let at = records.binary_search_by_key(&Some(key), key_of).ok()?;
        self.used[at].store(true, Relaxed);
        Some(ContentHash::from_bytes(*records[at].last_chunk()?))
    }

    /// The hash of `file`, which is read only if it is not known.
    pub fn of(&self, file: &Path) -> io::Result<ContentHash> {
        let stamp = Stamp::from(&file.metadata()?);
        if let Some(hash) = self.known(file, stamp) {
            return Ok(hash);
        }
        let hash = ContentHash::of_file(file)?;
        self.learn(self.lasting_key(file, stamp), hash);
        Ok(hash)
    }

    /// The key to remember a file by, unless it is so new that it could change and keep its stamp.
    pub fn lasting_key(&self, place: &Path, stamp: Stamp) -> Option<Key> {
        // Whole seconds mean a file system whose tick may be two of them.
        let is_coarse = stamp.changed % SECOND == 0;
        let tick = if is_coarse { 2 * SECOND } else { 0 };
        (stamp.changed.saturating_add(tick) < self.start).then(|| key(place, stamp))
    }

    /// Notes the hash of content that was read after the stamp in `key` was taken.
    pub fn learn(&self, key: Option<Key>, hash: ContentHash) {
        if let Some(key) = key {
            let mut record = [0; _];
            record[..KEY_LEN].copy_from_slice(&key);
            record[KEY_LEN..].copy_from_slice(hash.as_bytes());
            self.fresh().push(record);
        }
    }

    /// Keeps what this run used or learned, and forgets the rest.
    pub fn save(&self) -> Result<(), Error> {
        let mut records = std::mem::take(&mut *self.fresh());
        if records.is_empty() && self.used.iter().all(|used| used.load(Relaxed)) {
            return Ok(());
        }
        for (record, used) in self.records().iter().zip(&self.used) {
            if used.load(Relaxed) {
                records.push(*record);
            }
        }
        records.sort_unstable();
        records.dedup();
        write_checked(&self.file, records.as_flattened())
    }

    /// As [`Hashes::save`], for a run that has looked at only some of the files.
    pub fn save_adding(&self) -> Result<(), Error> {
        self.used.iter().for_each(|used| used.store(true, Relaxed));
        self.save()
    }

    /// For when a remembered hash may have been wrong.
    pub fn forget(&self) {
        _ = fs::remove_file(&self.file);
    }
}

fn key(place: &Path, stamp: Stamp) -> Key {
    let place = place.as_os_str().as_encoded_bytes();
    let hash = blake3::hash(&[stamp_bytes(stamp).as_flattened(), place].concat());
    std::array::from_fn(|i| hash.as_bytes()[i])
}

pub(crate) fn stamp_bytes(stamp: Stamp) -> [[u8; 8]; 4] {
    let (modified, changed) = (stamp.modified as u64, stamp.changed as u64);
    [stamp.size, modified, changed, stamp.identity].map(u64::to_le_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_from_the_present_tick_is_not_remembered() {
        let dir = tempfile::tempdir().unwrap();
        let hashes = Hashes::open(dir.path(), true).unwrap();
        let hash = ContentHash::of(b"a");
        let at = |changed| {
            let mut stamp = Stamp::from(&dir.path().metadata().unwrap());
            (stamp.modified, stamp.changed, stamp.size) = (0, changed, 1);
            stamp
        };
        let whole_second = hashes.start / SECOND * SECOND;
        let stamps = [hashes.start, whole_second, whole_second - 1].map(at);
        stamps
            .iter()
            .for_each(|stamp| hashes.learn(hashes.lasting_key("a".as_ref(), *stamp), hash));
        hashes.save().unwrap();
        let hashes = Hashes::open(dir.path(), true).unwrap();
        assert_eq!(
            stamps.map(|stamp| hashes.known("a".as_ref(), stamp)),
            [None, None, Some(hash)]
        );
    }
}
