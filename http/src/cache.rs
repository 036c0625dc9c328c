//! Keeps fetched pieces on disk by their content. No failure here is an error, since a piece can be fetched again.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::SystemTime;

use rpak_archive::ContentHash;

const EXTENSION: &str = "rpak-piece";

pub(crate) struct Cache {
    folder: PathBuf,
    limit: u64,
    /// The bytes that it holds, as far as this process knows.
    size: AtomicU64,
}

impl Cache {
    pub fn open(folder: PathBuf, limit: u64) -> Self {
        let cache = Self {
            folder,
            limit,
            size: AtomicU64::new(0),
        };
        cache.trim(limit);
        cache
    }

    fn file(&self, key: ContentHash) -> PathBuf {
        self.folder.join(format!("{key:.32}.{EXTENSION}"))
    }

    /// Whether it filled `buffer`. The caller checks the bytes.
    pub fn read(&self, key: ContentHash, buffer: &mut [u8]) -> bool {
        let mut read = || {
            let mut file = File::options()
                .read(true)
                .write(true)
                .open(self.file(key))?;
            _ = file.set_modified(SystemTime::now());
            file.read_exact(buffer)
        };
        read().is_ok()
    }

    /// A piece that is cut short fails its check, so it needs no temporary name.
    pub fn write(&self, key: ContentHash, bytes: &[u8]) {
        let len = bytes.len() as u64;
        if len > self.limit / 4 {
            return;
        }
        if self.size.fetch_add(len, Ordering::Relaxed) + len > self.limit {
            self.trim(self.limit / 4 * 3);
            self.size.fetch_add(len, Ordering::Relaxed);
        }
        let write = || -> io::Result<()> {
            fs::create_dir_all(&self.folder)?;
            File::create(self.file(key))?.write_all(bytes)
        };
        _ = write();
    }

    /// Removes the pieces that were used longest ago, and no other file.
    fn trim(&self, most: u64) {
        let items = self.folder.read_dir().into_iter().flatten().flatten();
        let pieces = items.filter(|item| item.path().extension().is_some_and(|it| it == EXTENSION));
        let mut pieces = Vec::from_iter(pieces.filter_map(|item| {
            let found = item.metadata().ok()?;
            Some((found.modified().ok()?, found.len(), item.path()))
        }));
        pieces.sort();
        let mut size: u64 = pieces.iter().map(|piece| piece.1).sum();
        for (_, len, file) in pieces {
            if size > most && fs::remove_file(file).is_ok() {
                size -= len;
            }
        }
        self.size.store(size, Ordering::Relaxed);
    }
}
