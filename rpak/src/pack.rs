//! An open pack of either version: looking up and listing its entries.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::iter::Peekable;
use std::path::PathBuf;
use std::sync::Arc;
use std::{fmt, io};

use crate::entry::Stored;
use crate::error::Fault;
use crate::v3::index::Index;
use crate::v3::plan::Plan;
use crate::v3::sections::{PartLink, Sections};
use crate::{AssetPath, ContentHash, Entry, Error, Message, Source, v2};
#[cfg(feature = "write")]
use {crate::v3::cipher::Cipher, std::path::Path};

/// A program that can open a pack holds this text, which `rpak ship` looks for. It never changes.
#[doc(hidden)]
pub const READER_MARKER: &str = "<rpak:reads-packs>";

/// A version of the archive format.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// The Renzora engine's: no hashes, and a seek decodes the whole entry.
    V2,
    /// Verified, seekable and deduplicated.
    #[default]
    V3,
}

/// A direct child of a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct DirEntry {
    /// Its path from the asset root.
    pub path: AssetPath,
    /// Whether it is a folder.
    pub is_dir: bool,
}

impl DirEntry {
    /// A child at `path`, which is a file unless `is_dir`.
    pub fn new(path: AssetPath, is_dir: bool) -> Self {
        Self { path, is_dir }
    }
}

/// An open pack. A clone is a reference count, and any number of threads may read at once.
///
/// A folder exists where a file lies below it.
#[derive(Clone)]
pub struct Pack(pub(crate) Arc<Opened>);

pub(crate) struct Opened {
    pub name: String,
    /// The pack alone, without the file that embeds it.
    pub source: Source,
    pub contents: Contents,
    /// The file that it was opened from.
    #[cfg_attr(not(feature = "write"), expect(dead_code, reason = "only writers ask"))]
    pub file: Option<PathBuf>,
}

#[allow(
    clippy::large_enum_variant,
    reason = "there is one per pack, behind its reference count"
)]
pub(crate) enum Contents {
    V2(Vec<(AssetPath, v2::Content)>),
    V3(Index),
    /// The main file, and the parts that are present, by name. No two have the same path.
    Split(Pack, Vec<(String, Pack)>),
    Patched(Patched),
}

/// A base pack, seen through a patch.
pub(crate) struct Patched {
    pub base: Pack,
    pub plan: Plan,
    pub data: Entry,
}

pub(crate) type Entries<'a> = Box<dyn Iterator<Item = Result<Entry, Error>> + Send + 'a>;

impl Pack {
    pub(crate) fn new(
        name: String,
        source: Source,
        contents: Contents,
        file: Option<PathBuf>,
    ) -> Self {
        // The optimiser has to assume that this reads the text, and so keeps it in the program.
        std::hint::black_box(READER_MARKER);
        Self(Arc::new(Opened {
            name,
            source,
            contents,
            file,
        }))
    }

    /// The version 3 pack in `source`, which has just been written for `output`.
    #[cfg(feature = "write")]
    pub(crate) fn read_back(
        output: &Path,
        source: Source,
        cipher: Option<Cipher>,
    ) -> Result<Self, Error> {
        let name = output.display().to_string();
        let index = Index::open(&source, cipher.as_slice(), &[]).map_err(|it| it.in_file(&name))?;
        Ok(Self::new(name, source, Contents::V3(index), None))
    }

    /// The pack's path, or the name that it was given.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The pack's format version.
    pub fn format(&self) -> Format {
        match self.0.contents {
            Contents::V2(_) => Format::V2,
            _ => Format::V3,
        }
    }

    /// The hash that covers every byte the pack can serve. Version 2 has none.
    pub fn root_hash(&self) -> Option<ContentHash> {
        match &self.0.contents {
            Contents::V2(_) => None,
            Contents::V3(index) => Some(index.root_hash),
            Contents::Split(main, _) => main.root_hash(),
            Contents::Patched(patched) => Some(patched.plan.new_root),
        }
    }

    /// The other files of a split pack that are present.
    pub fn parts(&self) -> impl Iterator<Item = &Pack> {
        self.named_parts().iter().map(|(_, part)| part)
    }

    /// The main file of a split pack, and then its parts.
    pub(crate) fn members(&self) -> impl Iterator<Item = &Pack> {
        let main = match &self.0.contents {
            Contents::Split(main, _) => main,
            _ => self,
        };
        std::iter::once(main).chain(self.parts())
    }

    /// The parts that it names, whether or not they are present.
    pub(crate) fn part_links(&self) -> &[PartLink] {
        self.sections().map_or(&[], |sections| &sections.parts)
    }

    pub(crate) fn named_parts(&self) -> &[(String, Pack)] {
        match &self.0.contents {
            Contents::Split(_, parts) => parts,
            _ => &[],
        }
    }

    /// Whether it is the main file of a split pack.
    pub fn is_split(&self) -> bool {
        !self.part_links().is_empty()
    }

    /// Refuses a patch, whose entries are not a game's files.
    pub fn require_whole(&self) -> Result<(), Error> {
        if !self.is_patch() {
            return Ok(());
        }
        let fix = "give the pack that `rpak apply` makes with it";
        let cause = Message::new("this is a patch", fix);
        Err(Error::refused(self.name(), cause))
    }

    /// Whether reading it may wait for a network.
    pub fn is_remote(&self) -> bool {
        let is_base_remote =
            matches!(&self.0.contents, Contents::Patched(it) if it.base.is_remote());
        is_base_remote || self.0.source.is_remote()
    }

    /// Whether it needs a secret.
    pub fn is_encrypted(&self) -> bool {
        self.index().is_some_and(|index| index.cipher.is_some())
    }

    /// The files and folders that it takes away from the packs below it, in path order.
    pub fn deletions(&self) -> &[AssetPath] {
        self.sections().map_or(&[], |sections| &sections.deleted)
    }

    /// The files that lie first in it, in the order in which a recorded play asked for them.
    pub fn load_order(&self) -> &[AssetPath] {
        self.sections().map_or(&[], |sections| &sections.load_order)
    }

    /// Where its index starts. Lookups need the header, which is 160 bytes long, and all from here to
    /// its end. Each part of a split pack has an index of its own, and this is the main file's.
    #[cfg(feature = "write")]
    pub fn index_start(&self) -> Result<Option<u64>, Error> {
        let Some(index) = self.index() else {
            return Ok(None);
        };
        // It reads every page.
        self.empty_folders()?;
        Ok(index.pages_read().iter().map(|page| page.offset).min())
    }

    pub(crate) fn sections(&self) -> Option<&Sections> {
        match &self.0.contents {
            Contents::Patched(patched) => Some(&patched.plan.sections),
            _ => self.index().map(|index| &index.sections),
        }
    }

    /// That of the one file, or the main one, of a version 3 pack.
    pub(crate) fn index(&self) -> Option<&Index> {
        match &self.0.contents {
            Contents::V3(index) => Some(index),
            Contents::Split(main, _) => main.index(),
            _ => None,
        }
    }

    /// The size of the pack itself, without any file that embeds it and without its parts.
    pub fn size(&self) -> u64 {
        self.0.source.len()
    }

    /// Writes the pack itself to `out`, unchecked. The outer error is the pack's and the inner one is `out`'s.
    pub fn copy_to(&self, mut out: impl io::Write) -> Result<io::Result<()>, Error> {
        for piece in self.0.source.pieces(0, self.size()) {
            if let Err(error) = out.write_all(&piece.map_err(|fault| self.error(fault))?) {
                return Ok(Err(error));
            }
        }
        Ok(Ok(()))
    }

    /// The file at `path`, or `None` if the pack has none. Damage is an error, never `None`.
    pub fn entry(&self, path: &AssetPath) -> Result<Option<Entry>, Error> {
        let stored = match &self.0.contents {
            Contents::V2(files) => files
                .binary_search_by(|file| file.0.cmp(path))
                .ok()
                .map(|at| Stored::V2(files[at].1)),
            Contents::V3(index) => {
                let found = index.find(path.as_str().as_bytes());
                found.map_err(|fault| self.error(fault))?.map(Stored::from)
            }
            Contents::Split(..) => {
                let mut found = self.members().map(|it| it.entry(path));
                return found.find_map(Result::transpose).transpose();
            }
            Contents::Patched(patched) => return patched.entry(path),
        };
        Ok(stored.map(|stored| Entry::new(self, path.clone(), stored)))
    }

    /// Every file, in path order.
    pub fn entries(&self) -> impl Iterator<Item = Result<Entry, Error>> + Send + '_ {
        self.entries_from("")
    }

    /// Whether `path` is the root or has a file below it.
    pub fn is_dir(&self, path: &AssetPath) -> Result<bool, Error> {
        let prefix = format!("{path}/");
        Ok(path.is_root() || self.first_file(&prefix, &prefix)?.is_some())
    }

    /// The direct children of the folder `path`, in path order; none if it is absent. The cost follows
    /// the children, not all that lies below them.
    pub fn read_dir(&self, path: &AssetPath) -> Result<Vec<DirEntry>, Error> {
        let prefix = if path.is_root() {
            String::new()
        } else {
            format!("{path}/")
        };
        let (mut children, mut from) = (Vec::new(), prefix.clone());
        while let Some(file) = self.first_file(&from, &prefix)? {
            let child = match file.as_str()[prefix.len()..].find('/') {
                None => DirEntry::new(file, false),
                Some(slash) => {
                    let name = &file.as_str().as_bytes()[..prefix.len() + slash];
                    let folder = AssetPath::stored(name).map_err(|fault| self.error(fault))?;
                    DirEntry::new(folder, true)
                }
            };
            // `0` is the byte after `/`, so this is the first name past a folder's contents.
            from = format!("{}{}", child.path, if child.is_dir { '0' } else { '\0' });
            children.push(child);
        }
        children.sort();
        Ok(children)
    }

    /// The first file that is not before `from`, if it starts with `prefix`.
    fn first_file(&self, from: &str, prefix: &str) -> Result<Option<AssetPath>, Error> {
        let file = self.entries_from(from).next().transpose()?;
        Ok(file
            .map(|entry| entry.path)
            .filter(|path| path.as_str().starts_with(prefix)))
    }

    pub(crate) fn entries_from(&self, from: &str) -> Entries<'_> {
        match &self.0.contents {
            Contents::V2(files) => {
                let rest = files[files.partition_point(|file| file.0.as_str() < from)..].iter();
                Box::new(rest.map(|(path, content)| {
                    Ok(Entry::new(self, path.clone(), Stored::V2(*content)))
                }))
            }
            Contents::V3(index) => {
                let files = index.records_from(from.as_bytes()).map(|record| {
                    let (key, Some(file)) = record? else {
                        return Ok(None);
                    };
                    Ok(Some(Entry::new(self, AssetPath::stored(key)?, file.into())))
                });
                Box::new(
                    files.filter_map(|file| file.map_err(|fault| self.error(fault)).transpose()),
                )
            }
            Contents::Split(..) => merged(self.members().map(|it| it.entries_from(from))),
            Contents::Patched(patched) => patched.entries_from(from),
        }
    }

    /// The folders that were packed with nothing in them. Only extraction sees these.
    #[cfg(feature = "write")]
    pub(crate) fn empty_folders(&self) -> Result<Vec<AssetPath>, Error> {
        match (&self.0.contents, self.index()) {
            (Contents::Patched(patched), _) => Ok(patched.plan.empty_folders.clone()),
            (_, Some(index)) => index.empty_folders().map_err(|fault| self.error(fault)),
            (_, None) => Ok(Vec::new()),
        }
    }

    /// The files on disk that it reads.
    #[cfg(feature = "write")]
    pub(crate) fn files(&self) -> Vec<&Path> {
        match &self.0.contents {
            Contents::Split(..) => self.members().flat_map(Self::files).collect(),
            Contents::Patched(patched) => {
                [patched.base.files(), patched.data.pack.files()].concat()
            }
            _ => Vec::from_iter(self.0.file.as_deref()),
        }
    }

    #[cfg(feature = "write")]
    pub(crate) fn cipher(&self) -> Option<Cipher> {
        self.index().and_then(|index| index.cipher)
    }

    pub(crate) fn error(&self, fault: Fault) -> Error {
        fault.in_file(self.name())
    }
}

/// The entries of all, in path order. An error comes as soon as it is met.
pub(crate) fn merged<'a>(all: impl IntoIterator<Item = Entries<'a>>) -> Entries<'a> {
    let mut all = Vec::from_iter(all.into_iter().map(Iterator::peekable));
    let head = |entries: &mut Peekable<Entries>, at: usize| {
        let path = entries.peek()?.as_ref().ok().map(|it| it.path.clone());
        Some(Reverse((path, at)))
    };
    let mut heads: BinaryHeap<_> = (all.iter_mut().enumerate())
        .filter_map(|(at, entries)| head(entries, at))
        .collect();
    Box::new(std::iter::from_fn(move || {
        let Reverse((_, at)) = heads.pop()?;
        let entry = all[at].next();
        heads.extend(head(&mut all[at], at));
        entry
    }))
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pack").field(&self.0.name).finish()
    }
}
