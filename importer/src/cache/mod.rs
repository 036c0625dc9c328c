//! Conversions kept on disk.
//!
//! `blobs/` holds outputs under their hashes. `entries/` holds a file for each job, named by all
//! that is known before converting, which lists the job's latest results. Files appear by rename and
//! are checked when read, so neither a lock nor a sync is needed: a lost or damaged file costs one
//! conversion. A shared cache has the same files.

pub(crate) mod images;
mod shared;
mod trim;

use std::env::consts::{ARCH, OS};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rpak_archive::AssetPath;
use serde::{Deserialize, Serialize};

use crate::revision::Revision;
use crate::{Blob, ContentHash, Converted, Dependencies, ErrorKind, Imported, Warning};
pub use shared::SharedCache;
pub use trim::CacheSize;

/// The results kept for one job, so that going back to a branch converts nothing.
const RECORDS: usize = 4;

type HashFile<'a> = dyn Fn(&Path) -> io::Result<ContentHash> + Send + Sync + 'a;

/// The results of conversions and cooks, in a folder and perhaps in a team's storage too.
pub(crate) struct Cache<'a> {
    pub(crate) folder: PathBuf,
    /// Whether stored results are used. New ones are stored either way.
    pub(crate) reuse: bool,
    pub(crate) shared: Option<&'a dyn SharedCache>,
    pub(crate) hash_file: Box<HashFile<'a>>,
}

/// The name of a job.
#[derive(Clone, Copy)]
pub(crate) struct Key(ContentHash);

/// One result of a job.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    /// Paths and hashes. These paths, and those in `lookups`, hold in any checkout.
    pub(crate) read: Vec<(String, String)>,
    /// Each path that was asked for, and the file that answered to it.
    pub(crate) lookups: Vec<(String, Option<String>)>,
    /// Shipped paths, hashes and sizes.
    pub(crate) outputs: Vec<(String, String, u64)>,
    pub(crate) ships_source: bool,
    pub(crate) references: Vec<String>,
    pub(crate) import_only: Vec<String>,
    pub(crate) warnings: Vec<Warning>,
}

impl Record {
    pub(crate) fn of(imported: &Imported) -> Self {
        let row = |blob: &Blob| (blob.path.to_string(), blob.hash.to_string(), blob.size);
        Self {
            outputs: imported.outputs.iter().map(row).collect(),
            ships_source: imported.ships_source,
            warnings: imported.warnings.clone(),
            ..Self::default()
        }
    }
}

impl Key {
    pub(crate) fn of(revision: &Revision, job: &impl Serialize) -> Option<Self> {
        let release = (env!("CARGO_PKG_VERSION"), OS, ARCH);
        let json = serde_json::to_vec(&(release, revision.identity(), job)).ok()?;
        Some(Self(ContentHash::of(&json)))
    }

    fn name(self) -> String {
        name("entries", self.0)
    }

    /// An entry is this check, then its JSON. The key is in it, so no entry passes for another job's.
    fn check(self, json: &[u8]) -> [u8; 32] {
        blake3::keyed_hash(self.0.as_bytes(), json).into()
    }

    fn decode(self, entry: &[u8]) -> Option<Vec<Record>> {
        let (check, json) = entry.split_first_chunk()?;
        serde_json::from_slice(json)
            .ok()
            .filter(|_| self.check(json) == *check)
    }

    /// The entry of `record` and the latest of `older`.
    fn encode(self, record: &Record, older: &[Record]) -> Vec<u8> {
        let older = older.iter().filter(|old| *old != record);
        let records = Vec::from_iter([record].into_iter().chain(older).take(RECORDS));
        let json = serde_json::to_vec(&records).unwrap_or_default();
        [&self.check(&json)[..], &json].concat()
    }
}

impl Cache<'_> {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            reuse: true,
            shared: None,
            hash_file: Box::new(ContentHash::of_file),
        }
    }

    /// The first result of a job whose inputs still `hold`, from here or from the shared cache.
    pub(crate) fn recall(
        &self,
        key: Key,
        holds: impl Fn(&Record) -> Option<Dependencies>,
    ) -> Option<Imported> {
        let revive = |record: Record, may_fetch: bool| {
            let dependencies = holds(&record)?;
            let outputs = record.outputs.iter().map(|(path, hash, size)| {
                let blob = self.blob(AssetPath::new(path).ok()?, parse_hash(hash)?, *size);
                (self.has(&blob) || may_fetch && self.fetch(&blob)).then_some(blob)
            });
            let imported = Imported {
                cached: true,
                ships_source: record.ships_source,
                outputs: outputs.collect::<Option<_>>()?,
                warnings: record.warnings.clone(),
                dependencies,
            };
            Some((record, imported))
        };
        if !self.reuse {
            return None;
        }
        if let Some((record, found)) =
            (self.records(key).into_iter()).find_map(|it| revive(it, false))
        {
            trim::mark_used(&self.folder.join(key.name()));
            self.share(key, &record, false);
            return Some(found);
        }
        let (record, found) =
            (self.shared_records(key).into_iter()).find_map(|it| revive(it, true))?;
        // Without it, the next build only asks again.
        _ = self.add_record(key, &record);
        Some(found)
    }

    /// The result of a job that depends on nothing but its key.
    pub(crate) fn find(&self, key: Option<Key>) -> Option<Imported> {
        self.recall(key?, |_| Some(Dependencies::default()))
    }

    /// Stores the result of such a job. Without a key, only its outputs are kept.
    pub(crate) fn store(
        &self,
        key: Option<Key>,
        converted: Converted,
        source: Option<(&AssetPath, ContentHash)>,
    ) -> Result<Imported, ErrorKind> {
        let imported = self.keep_outputs(converted, source)?;
        if let Some(key) = key {
            self.remember(key, Record::of(&imported))?;
        }
        Ok(imported)
    }

    /// Stores the outputs of a job, apart from one that equals its `source`.
    pub(crate) fn keep_outputs(
        &self,
        converted: Converted,
        source: Option<(&AssetPath, ContentHash)>,
    ) -> Result<Imported, ErrorKind> {
        let mut imported = Imported {
            cached: false,
            ships_source: false,
            outputs: Vec::new(),
            warnings: converted.warnings,
            dependencies: converted.dependencies,
        };
        for output in converted.outputs {
            let (hash, size) = (ContentHash::of(&output.bytes), output.bytes.len() as u64);
            let blob = self.blob(output.path, hash, size);
            if source == Some((&blob.path, hash)) {
                imported.ships_source = true;
                continue;
            }
            // Windows refuses to replace a file that another process has just made and opened.
            if !self.has(&blob)
                && let Err(cause) = replace(&blob.file, &output.bytes)
                && !self.has(&blob)
            {
                return Err(self.unwritable(cause));
            }
            imported.outputs.push(blob);
        }
        Ok(imported)
    }

    pub(crate) fn remember(&self, key: Key, record: Record) -> Result<(), ErrorKind> {
        if let Err(cause) = self.add_record(key, &record)
            && !self.folder.join(key.name()).is_file()
        {
            return Err(self.unwritable(cause));
        }
        self.share(key, &record, true);
        Ok(())
    }

    fn records(&self, key: Key) -> Vec<Record> {
        let entry = fs::read(self.folder.join(key.name())).unwrap_or_default();
        key.decode(&entry).unwrap_or_default()
    }

    fn add_record(&self, key: Key, record: &Record) -> io::Result<()> {
        let entry = key.encode(record, &self.records(key));
        replace(&self.folder.join(key.name()), &entry)
    }

    fn blob(&self, path: AssetPath, hash: ContentHash, size: u64) -> Blob {
        Blob {
            path,
            file: blob_file(&self.folder, hash),
            hash,
            size,
        }
    }

    fn has(&self, blob: &Blob) -> bool {
        (self.hash_file)(&blob.file).is_ok_and(|hash| hash == blob.hash)
    }

    fn unwritable(&self, cause: io::Error) -> ErrorKind {
        let folder = self.folder.clone();
        ErrorKind::Cache { folder, cause }
    }
}

pub(crate) fn parse_hash(hex: &str) -> Option<ContentHash> {
    Some(ContentHash::from_bytes(
        blake3::Hash::from_hex(hex).ok()?.into(),
    ))
}

fn name(kind: &str, hash: ContentHash) -> String {
    let hex = hash.to_string();
    format!("{kind}/{}/{hex}", &hex[..2])
}

fn blob_file(cache: &Path, hash: ContentHash) -> PathBuf {
    cache.join(name("blobs", hash))
}

/// Unlike an `AtomicFile`, it takes no lock and leaves nothing beside `file` if the process is killed.
fn replace(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    // All in one folder, where the next build finds what a killed one left.
    let unfinished = file
        .ancestors()
        .nth(3)
        .unwrap_or(folder)
        .join(trim::UNFINISHED);
    fs::create_dir_all(&unfinished)?;
    // The default for temporary files is owner-only, which would lock other users out of a cache.
    let mut temporary =
        tempfile::Builder::new().make_in(unfinished, |path| fs::File::create_new(path))?;
    temporary.write_all(bytes)?;
    temporary.persist(file)?;
    Ok(())
}
