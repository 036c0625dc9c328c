//! Writes a build's pack with the least work: not at all, or copying from the one that it replaces.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::prelude::*;
use rpak_archive::{AssetPath, ContentHash};
use rpak_registry::Stamp;
use serde::{Deserialize, Serialize};

use crate::cache::hashes::{Hashes, Key, stamp_bytes};
use crate::files::{read_checked, write_checked};
use crate::shipped::Shipped;
use crate::{Error, PackOptions};

/// What is known of the pack that a build last wrote to one place.
#[derive(Serialize, Deserialize)]
struct Record {
    recipe: String,
    root_hash: Option<[u8; 32]>,
    /// The main file and then each part, by name.
    stamps: Vec<(OsString, [[u8; 8]; 4])>,
    /// Of every path and content, and of how they are split.
    listing: [u8; 32],
}

impl Record {
    /// Those files of the pack at `output` that nothing has touched since, with their sizes.
    fn untouched(&self, output: &Path) -> impl Iterator<Item = (PathBuf, u64)> {
        self.stamps.iter().filter_map(|(name, stamp)| {
            let file = output.with_file_name(name);
            let now = Stamp::from(&file.metadata().ok()?);
            (stamp_bytes(now) == *stamp).then_some((file, now.size))
        })
    }
}

/// What a file's record needs. It is kept beside the writer's own list, at half the size of a `Shipped`.
struct Packed {
    path: AssetPath,
    hash: Option<ContentHash>,
    key: Option<Key>,
}

pub(crate) struct LastPack<'a> {
    output: &'a Path,
    file: PathBuf,
    record: Option<Record>,
    trust: bool,
    /// Whether the pack lies in `.rpak/`, where every file is rpak's.
    is_state: bool,
}

impl<'a> LastPack<'a> {
    pub fn at(output: &'a Path, state_dir: &Path, trust: bool) -> Result<Self, Error> {
        let place = std::path::absolute(output).map_err(Error::io(output))?;
        let name = ContentHash::of(place.as_os_str().as_encoded_bytes()).to_string();
        let file = state_dir.join("packs").join(&name[..32]);
        let bytes = read_checked(&file);
        let record = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok());
        Ok(Self {
            output,
            file,
            record,
            trust,
            is_state: output.parent() == Some(state_dir),
        })
    }

    /// Makes the output a pack of `files`, which are in path order, and gives its size.
    pub fn renew(
        self,
        mut files: Vec<Shipped>,
        options: &PackOptions,
        hashes: &Hashes,
    ) -> Result<u64, Error> {
        let recipe = options.recipe();
        let record = (self.record.as_ref()).filter(|record| self.trust && record.recipe == recipe);
        // The size of the pack, if it holds these files already.
        let holds = |files: &[Shipped]| {
            let record = record?;
            let untouched = Vec::from_iter(record.untouched(self.output));
            let files = files.iter().map(|file| (&file.path, file.hash));
            (untouched.len() == record.stamps.len() && listing(files, options)? == record.listing)
                .then(|| untouched.iter().map(|(_, size)| size).sum())
        };
        if let Some(size) = holds(&files) {
            return Ok(size);
        }

        // Its root hash shows that it was written by this recipe, whatever has happened to the file.
        let last = record.and_then(|record| {
            let pack = options.opener().open(self.output).ok()?;
            (pack.root_hash().map(|hash| *hash.as_bytes()) == record.root_hash).then_some(pack)
        });
        if let Some(last) = &last {
            // A checkout gives new stamps to old content, and hashing is quicker than compressing.
            let unknown = files.par_iter_mut().filter(|file| file.hash.is_none());
            unknown.for_each(|file| {
                let old = last.entry(&file.path).ok().flatten();
                if old.is_some_and(|old| old.size() == file.size) {
                    file.hash = hashes.of(&file.place).ok();
                }
            });
            if let Some(size) = holds(&files) {
                return Ok(size);
            }
        }

        let mut writer = options.writer(files.iter().map(|file| file.size).sum());
        let mut packed = Vec::with_capacity(files.len());
        for file in files {
            let (path, hash) = (file.path.clone(), file.hash);
            let unknown = file.stamp.filter(|_| hash.is_none());
            let key = unknown.and_then(|stamp| hashes.lasting_key(&file.place, stamp));
            packed.push(Packed { path, hash, key });
            match hash {
                Some(hash) => writer.add_hashed_file(file.path, file.place, file.size, hash),
                None => writer.add_file(file.path, file.place, file.size),
            };
        }
        if let Some(last) = last {
            writer.reuse(last);
        }
        self.remove_orphans(options)?;
        let written = options.write(&mut writer, self.output)?;
        drop(writer);
        // The pack is whole by now. Without a record, the next build only has more to do.
        _ = self.remember(packed, options, written.root_hash, hashes);
        Ok(written.pack_bytes)
    }

    /// Removes the parts that an earlier build wrote and that no main file has any more.
    fn remove_orphans(&self, options: &PackOptions) -> Result<(), Error> {
        let mut written = Vec::new();
        if let Some(record) = &self.record {
            written.extend(record.untouched(self.output).map(|(file, _)| file));
        }
        if let Some(folder) = self.output.parent().filter(|_| self.is_state) {
            let files = folder.read_dir().into_iter().flatten().flatten();
            let files = files.map(|item| item.path());
            written.extend(files.filter(|file| file.file_prefix() == self.output.file_prefix()));
        }
        written.retain(|file| file != self.output);
        written.sort();
        written.dedup();
        // It refuses a part for as long as its main file is there.
        let guard = options.guard();
        for file in written.iter().filter(|file| guard.check(file).is_ok()) {
            fs::remove_file(file).map_err(Error::io(file))?;
        }
        Ok(())
    }

    fn remember(
        &self,
        mut files: Vec<Packed>,
        options: &PackOptions,
        root: Option<ContentHash>,
        hashes: &Hashes,
    ) -> Option<()> {
        let pack = options.opener().open(self.output).ok();
        let pack = pack.filter(|pack| pack.root_hash() == root)?;
        let unknown = files.par_iter_mut().filter(|file| file.hash.is_none());
        unknown.try_for_each(|file| {
            let hash = pack.entry(&file.path).ok()??.hash().ok()?;
            hashes.learn(file.key, hash);
            file.hash = Some(hash);
            Some(())
        })?;
        let parts = pack.parts().map(|part| Path::new(part.name()));
        let stamps = [self.output].into_iter().chain(parts).map(|file| {
            let stamp = self.lasting_stamp(file).ok()?;
            Some((file.file_name()?.to_owned(), stamp_bytes(stamp)))
        });
        let record = Record {
            recipe: options.recipe(),
            root_hash: root.map(|hash| *hash.as_bytes()),
            stamps: stamps.collect::<Option<_>>()?,
            listing: listing(files.iter().map(|file| (&file.path, file.hash)), options)?,
        };
        write_checked(&self.file, &serde_json::to_vec(&record).ok()?).ok()
    }

    /// The stamp of a file of the pack, which any later write will change.
    fn lasting_stamp(&self, file: &Path) -> io::Result<Stamp> {
        let found = file.metadata()?;
        let stamp = Stamp::from(&found);
        let mut earlier = self.record.iter().flat_map(|record| &record.stamps);
        if earlier.any(|(_, known)| *known == stamp_bytes(stamp)) {
            return Ok(stamp);
        }
        // An mtime just in the past is one that no later write can leave, even in the same tick.
        let file = File::options().write(true).open(file)?;
        file.set_modified(found.modified()? - Duration::from_micros(1))?;
        Ok(Stamp::from(&file.metadata()?))
    }
}

/// `None` while the content of any file is unknown.
fn listing<'a>(
    files: impl Iterator<Item = (&'a AssetPath, Option<ContentHash>)>,
    options: &PackOptions,
) -> Option<[u8; 32]> {
    // BLAKE3 is several times as fast on long inputs.
    let mut hasher = BufWriter::with_capacity(1 << 16, blake3::Hasher::new());
    for (path, hash) in files {
        for part in [path.as_str().as_bytes(), &[0], hash?.as_bytes()] {
            hasher.write_all(part).ok()?;
        }
        if let Some(part) = options.part_of(path) {
            write!(hasher, "{part:?}").ok()?;
        }
    }
    write!(hasher, "{:?}", options.max_size).ok()?;
    Some(hasher.into_inner().ok()?.finalize().into())
}
