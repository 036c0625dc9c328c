//! Writes packs. Workers read, hash and compress batches; the results are laid out in load order, and then in path order.

mod batch;
mod encoder;
mod frames;
mod index;
mod input;
mod ordered;
mod output;
mod sharing;
mod texture;
mod v2;
mod v3;

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};

use crate::entry::Stored;
use crate::limits::{MAX_FILE_SIZE, MAX_FILES};
use crate::output::StagedPack;
use crate::path::file_with_children;
use crate::v3::cipher::Cipher;
use crate::v3::header::{KTX2_FILTERS, SHARED_PARTS};
use crate::v3::sections::Sections;
use crate::{AssetPath, ContentHash, Entry, Error, Format, Message, Pack, Secret};
use input::{Input, Origin};
pub(crate) use output::Sink;

/// The largest page size of any system that runs games, and the step of a map's offset on Windows.
pub(crate) const LARGE_ALIGNMENT: u64 = 1 << 16;

/// Goes up with any change to the bytes that the writer gives.
const REVISION: u32 = 2;

/// Collects files and writes them as a pack, on the current rayon pool and in bounded memory.
///
/// The pack's bytes depend only on the paths, the contents, the format, the level, the secret and the load order.
pub struct PackWriter {
    inputs: Vec<Input>,
    pub(crate) folders: Vec<AssetPath>,
    pub(crate) sections: Sections,
    pub(crate) cipher: Option<Cipher>,
    /// Feature bits that do not follow from the rest.
    pub(crate) required: u32,
    /// Those of the later features that it may use.
    pub(crate) later_features: u32,
    pub(crate) format: Format,
    level: u8,
    last: Option<Pack>,
    progress: Box<dyn Fn(u64) + Send + Sync>,
}

/// What [`PackWriter::write`] wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Written {
    /// How many files the pack holds.
    pub files: u64,
    /// The size of their contents.
    pub content_bytes: u64,
    /// The size of the pack.
    pub pack_bytes: u64,
    /// The pack's root hash. Version 2 has none.
    pub root_hash: Option<ContentHash>,
}

impl PackWriter {
    /// The compression level of a new writer.
    pub const DEFAULT_LEVEL: u8 = 3;
    /// The highest compression level.
    pub const MAX_LEVEL: u8 = 22;

    /// A writer of an empty version 3 pack.
    pub fn new() -> Self {
        Self {
            inputs: Vec::new(),
            folders: Vec::new(),
            sections: Sections::default(),
            cipher: None,
            required: 0,
            later_features: SHARED_PARTS | KTX2_FILTERS,
            format: Format::default(),
            level: Self::DEFAULT_LEVEL,
            last: None,
            progress: Box::new(|_| {}),
        }
    }

    /// Sets the format version.
    pub fn format(&mut self, format: Format) -> &mut Self {
        self.format = format;
        self
    }

    /// Sets zstd's level, up to [`PackWriter::MAX_LEVEL`]. Level 0 stores everything raw.
    pub fn level(&mut self, level: u8) -> &mut Self {
        self.level = level.min(Self::MAX_LEVEL);
        self
    }

    /// Encrypts every frame and the index with `secret`. Version 2 cannot.
    pub fn encrypt(&mut self, secret: &Secret) -> &mut Self {
        self.cipher = Some(Cipher::new(secret));
        self
    }

    /// Has the pack take a file, or a folder with all in it, away from those mounted below it.
    /// Version 2 cannot.
    pub fn delete(&mut self, path: AssetPath) -> &mut Self {
        self.sections.deleted.push(path);
        self
    }

    /// Lays these files out first and in this order, so that one request fetches what a game needs at its
    /// start. Version 2 ignores it.
    pub fn load_order(&mut self, paths: impl IntoIterator<Item = AssetPath>) -> &mut Self {
        self.sections.load_order = paths.into_iter().collect();
        self
    }

    /// Adds a file of another pack. With `as_stored`, its frames are copied if it has any.
    pub(crate) fn add_entry(&mut self, entry: Entry, as_stored: bool) {
        let as_stored = as_stored && matches!(entry.stored, Stored::V3(_) | Stored::Spliced(_));
        let hash = as_stored.then(|| entry.hash().ok()).flatten();
        let (path, size) = (entry.path.clone(), entry.size());
        self.add(path, size, hash, Origin::Entry(entry.into()));
    }

    fn add(
        &mut self,
        path: AssetPath,
        size: u64,
        hash: Option<ContentHash>,
        origin: Origin,
    ) -> &mut Self {
        self.inputs.push(Input {
            path,
            size,
            hash,
            origin,
        });
        self
    }

    /// Has `progress` called with each number of content bytes that has been packed.
    pub fn on_progress(&mut self, progress: impl Fn(u64) + Send + Sync + 'static) -> &mut Self {
        self.progress = Box::new(progress);
        self
    }

    /// Adds the file at `file`. If it no longer has `size` bytes, or changes while it is read, the
    /// write fails.
    pub fn add_file(&mut self, path: AssetPath, file: impl Into<PathBuf>, size: u64) -> &mut Self {
        self.add(path, size, None, Origin::File(file.into().into()))
    }

    /// As [`add_file`](Self::add_file), for a file whose hash is known. A version 3 write fails if it
    /// reads other content there.
    pub fn add_hashed_file(
        &mut self,
        path: AssetPath,
        file: impl Into<PathBuf>,
        size: u64,
        hash: ContentHash,
    ) -> &mut Self {
        self.add(path, size, Some(hash), Origin::File(file.into().into()))
    }

    /// Copies each hashed file that `last` holds under the same path, in place of reading and
    /// compressing it. Every copied frame is checked, and a damaged pack is done without.
    ///
    /// The result has the bytes of a fresh write if `last` was written with the same
    /// [`recipe`](Self::recipe).
    pub fn reuse(&mut self, last: Pack) -> &mut Self {
        self.last = Some(last).filter(|last| last.format() == Format::V3);
        self
    }

    /// Names all that decides a pack's bytes, apart from the files.
    pub fn recipe(&self) -> String {
        let (rpak, zstd) = (env!("CARGO_PKG_VERSION"), zstd::zstd_safe::version_number());
        format!(
            "rpak {rpak}.{REVISION} zstd {zstd} {:?} level {} secret {:?} deletes {:?} order {}",
            self.format,
            self.level,
            self.cipher.map(|cipher| cipher.id),
            self.sections.deleted,
            ContentHash::of(format!("{:?}", self.sections.load_order).as_bytes()),
        )
    }

    /// Adds a file with this content.
    pub fn add_bytes(&mut self, path: AssetPath, bytes: impl Into<Vec<u8>>) -> &mut Self {
        let bytes = bytes.into();
        self.add(path, bytes.len() as u64, None, Origin::Memory(bytes.into()))
    }

    /// Records a folder with nothing in it, for [`Pack::extract`](crate::Pack::extract) to make again.
    /// Lookups and listings do not see it, and version 2 cannot hold it.
    pub fn add_empty_folder(&mut self, path: AssetPath) -> &mut Self {
        self.folders.push(path);
        self
    }

    /// Writes the pack to `output`, whole or not at all. If that was a split pack, its parts go with it.
    pub fn write(&mut self, output: impl AsRef<Path>) -> Result<Written, Error> {
        let out = StagedPack::create(output.as_ref(), self.cipher)?;
        let written = self.write_into(out.file(), output.as_ref())?;
        out.commit(written.root_hash, &[]).map(|()| written)
    }

    pub(crate) fn write_into(&mut self, mut file: &File, name: &Path) -> Result<Written, Error> {
        let written = self.write_to(&mut file, name)?;
        // It is about to be replaced, which some file systems refuse while it is open.
        self.last = None;
        // What was written and then taken back may reach past the end.
        file.set_len(written.pack_bytes).map_err(Error::io(name))?;
        Ok(written)
    }

    pub(crate) fn write_to(&mut self, sink: &mut dyn Sink, name: &Path) -> Result<Written, Error> {
        self.inputs.sort_by(|a, b| a.path.cmp(&b.path));
        self.sections.deleted.sort();
        self.sections.deleted.dedup();
        self.check_names()?;
        if let Some(cipher) = self.cipher {
            (self.inputs.iter()).try_for_each(|input| input.check_is_not(cipher))?;
        }
        if let Some(input) = self.inputs.iter().find(|it| it.size > MAX_FILE_SIZE) {
            let cause = Message::new(
                "a file in a pack is at most 256 GiB",
                "split it, or leave it out",
            );
            return Err(Error::refused(&input.path, cause));
        }
        if self.inputs.len() as u64 > MAX_FILES {
            let cause = Message::new("a pack holds at most 4,000,000 files", "make several packs");
            return Err(Error::refused(name.display(), cause));
        }
        let (pack_bytes, root_hash) = match self.format {
            Format::V2 if self.cipher.is_some() || !self.sections.deleted.is_empty() => {
                let cause = Message::new(
                    "version 2 has no encryption and no deletions",
                    "write version 3",
                );
                return Err(Error::refused(name.display(), cause));
            }
            Format::V2 => (v2::write(self, sink, name)?, None),
            Format::V3 => {
                if !self.sections.load_order.is_empty() {
                    let rank = self.sections.ranks();
                    self.inputs.sort_by_cached_key(|input| rank(&input.path));
                }
                let (len, root) = match v3::write(self, self.last.as_ref(), sink, name) {
                    Err(error) if error.is_corrupt() && self.last.is_some() => {
                        sink.rewind().map_err(Error::io(name))?;
                        v3::write(self, None, sink, name)
                    }
                    written => written,
                }?;
                (len, Some(root))
            }
        };
        let content_bytes = self.inputs.iter().map(|input| input.size).sum();
        Ok(Written {
            files: self.inputs.len() as u64,
            content_bytes,
            pack_bytes,
            root_hash,
        })
    }

    fn check_names(&self) -> Result<(), Error> {
        let is_file = |path: &AssetPath| {
            self.inputs
                .binary_search_by(|input| input.path.cmp(path))
                .is_ok()
        };
        if is_file(&AssetPath::root()) || self.sections.deleted.contains(&AssetPath::root()) {
            return Err(Error::refused("\"\"", "a file in a pack needs a name"));
        }
        let mut pairs = self.inputs.windows(2);
        if let Some(pair) = pairs.find(|pair| pair[0].path == pair[1].path) {
            let cause = Message::new("two files were added under this path", "rename one");
            return Err(Error::refused(&pair[0].path, cause));
        }
        let upwards =
            |path: &AssetPath| std::iter::successors(Some(path.clone()), AssetPath::parent);
        let clash = match file_with_children(&self.inputs, |input| input.path.as_str()) {
            Some(input) => Some(input.path.clone()),
            None => self.folders.iter().flat_map(upwards).find(is_file),
        };
        let Some(path) = clash else {
            return Ok(());
        };
        let cause = Message::new("this path is both a file and a folder", "rename one");
        Err(Error::refused(path, cause))
    }
}

impl Default for PackWriter {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for PackWriter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "PackWriter({} files, {:?}, level {})",
            self.inputs.len(),
            self.format,
            self.level
        )
    }
}
