//! Remembers what decoding each media file showed, so that a check decodes only what changed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use rpak_archive::ContentHash;

use super::Caches;
use crate::files::{read_checked, write_checked};
use crate::media::{Fault, Verdict};
use crate::setup::Setup;
use crate::shipped::Shipped;

/// Raise the last number when some file would get another verdict.
const REVISION: &str = concat!(env!("CARGO_PKG_VERSION"), "-1");

/// A model has a verdict for each of its images, and any other file has one.
type ByKey = BTreeMap<String, Vec<Verdict>>;

pub(crate) struct Verdicts<'a> {
    caches: &'a Caches,
    file: PathBuf,
    kept: ByKey,
    used: Mutex<ByKey>,
}

impl<'a> Verdicts<'a> {
    pub fn open(setup: &Setup, caches: &'a Caches) -> Self {
        let file = setup.project.state_dir().join("verdicts");
        let kept = read_checked(&file).filter(|_| caches.is_trusted);
        let kept = kept.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Self {
            caches,
            file,
            kept: kept.unwrap_or_default(),
            used: Mutex::default(),
        }
    }

    /// What `judge` says of the bytes of `file`, read as `format`. It runs only for new content.
    pub fn of(
        &self,
        file: &Shipped,
        format: &str,
        judge: impl FnOnce(&[u8]) -> Vec<Verdict>,
    ) -> io::Result<Vec<Verdict>> {
        let mut hash = match file.hash {
            Some(hash) => hash,
            None => self.caches.state.hashes.of(&file.place)?,
        };
        let key = |hash: ContentHash| format!("{REVISION} {format} {hash}");
        let verdicts = match self.kept.get(&key(hash)) {
            Some(kept) => kept.clone(),
            None => {
                let bytes = fs::read(&file.place)?;
                // The file may have changed since it was hashed.
                hash = ContentHash::of(&bytes);
                judge(&bytes)
            }
        };
        let is_about_machine = |it: &Verdict| matches!(it.fault, Some(Fault::OutOfMemory));
        if !verdicts.iter().any(is_about_machine) {
            let mut used = self.used.lock().unwrap_or_else(PoisonError::into_inner);
            used.insert(key(hash), verdicts.clone());
        }
        Ok(verdicts)
    }

    /// If anything was decoded, keeps what this run used. A failure only costs the next check time.
    pub fn save(self) {
        _ = self.caches.state.hashes.save_adding();
        let used = (self.used.into_inner()).unwrap_or_else(PoisonError::into_inner);
        if used.keys().any(|key| !self.kept.contains_key(key))
            && let Ok(bytes) = serde_json::to_vec(&used)
        {
            _ = write_checked(&self.file, &bytes);
        }
    }
}
