//! The second level of the cache, which a team shares. Nothing from it is used unchecked.

use std::fs;

use super::{Cache, Key, Record, blob_file, name, parse_hash, replace};
use crate::{Blob, ContentHash};

/// Storage for conversions that other machines read too. Names are relative paths with `/`.
///
/// It reports its own failures, since a conversion goes on without it.
pub trait SharedCache: Sync {
    /// The bytes under `name`, unless they are absent or out of reach.
    fn get(&self, name: &str) -> Option<Vec<u8>>;
    /// Whether [`put`](Self::put) is of any use.
    fn is_writable(&self) -> bool;
    /// Stores `bytes` under `name`, whole or not at all, and says whether it did.
    fn put(&self, name: &str, bytes: Vec<u8>) -> bool;
    /// Hears that what `name` held failed its check.
    fn damaged(&self, name: &str);
}

impl Cache<'_> {
    fn shared_get<T>(&self, name: &str, check: impl Fn(Vec<u8>) -> Option<T>) -> Option<T> {
        let shared = self.shared?;
        check(shared.get(name)?).or_else(|| {
            shared.damaged(name);
            None
        })
    }

    pub(super) fn shared_records(&self, key: Key) -> Vec<Record> {
        (self.shared_get(&key.name(), |entry| key.decode(&entry))).unwrap_or_default()
    }

    /// Brings a blob into the local cache, and says whether it is there now.
    pub(super) fn fetch(&self, blob: &Blob) -> bool {
        let sound = |bytes: Vec<u8>| (ContentHash::of(&bytes) == blob.hash).then_some(bytes);
        let bytes = self.shared_get(&name("blobs", blob.hash), sound);
        bytes.is_some_and(|bytes| replace(&blob.file, &bytes).is_ok())
    }

    /// Uploads a result that the shared cache lacks. One that is `fresh` goes up regardless, since
    /// damage there may be why it was made.
    pub(super) fn share(&self, key: Key, record: &Record, fresh: bool) {
        let Some(shared) = self.shared.filter(|shared| shared.is_writable()) else {
            return;
        };
        let theirs = self.shared_records(key);
        if !fresh && theirs.contains(record) {
            return;
        }
        // The entry goes last, so that nobody finds it without its blobs.
        for (_, hash, _) in &record.outputs {
            let Some(hash) = parse_hash(hash) else { return };
            let bytes = fs::read(blob_file(&self.folder, hash));
            if !bytes.is_ok_and(|bytes| shared.put(&name("blobs", hash), bytes)) {
                return;
            }
        }
        shared.put(&key.name(), key.encode(record, &theirs));
    }
}
