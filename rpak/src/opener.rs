//! Opens packs: finds one in its file, checks its signature, and gathers the parts of a split one.

use std::io;
use std::path::{Path, PathBuf};

use crate::error::Fault;
use crate::locate::{hint, locate};
use crate::pack::Contents;
use crate::parts::{part_file, waiting_parts};
use crate::regular_file::open_file;
use crate::v3::cipher::Cipher;
use crate::v3::index::Index;
use crate::v3::trailer;
use crate::wire::Fields;
use crate::{Error, Message, Pack, PublicKey, Secret, Source, v2};

/// More parts than this are not held open, since macOS lets a process open only 256 files.
const MOST_OPEN_PARTS: usize = 32;

/// How packs are opened. The default is what [`Pack::open`] does.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Opener {
    /// Uses positioned reads in place of a map: the file may shrink or change, and a pass over all of
    /// it keeps none of it resident.
    pub unmapped: bool,
    /// Opens the file for each read and holds it no longer. On exFAT and FAT32, Windows replaces no file
    /// that is open, so this is how to open a pack that is written in place.
    pub reopens: bool,
    /// If there are any, a pack must be signed by one. The check costs the same for any size of pack.
    pub trusted: Vec<PublicKey>,
    /// For encrypted packs.
    pub secrets: Vec<Secret>,
    /// Opens the main file of a split pack alone.
    pub without_parts: bool,
}

impl Pack {
    /// Maps a pack, or a file that embeds one. [`Source::map`] says what the file must not do, and
    /// [`Opener`] has the other ways to open it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Opener::default().open(path)
    }
}

impl Opener {
    /// Opens a pack, or a file that embeds one, with the parts beside it.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Pack, Error> {
        let path = path.as_ref();
        self.with_parts(self.alone(path)?, Some(path))
    }

    /// As [`Opener::open`], for a file that need not hold a pack. A damaged one is still an error.
    pub fn open_embedded(&self, path: impl AsRef<Path>) -> Result<Option<Pack>, Error> {
        match self.alone(path.as_ref()) {
            Err(Error::NotAPack { .. }) => Ok(None),
            main => self.with_parts(main?, Some(path.as_ref())).map(Some),
        }
    }

    /// Opens the pack that `source` is or embeds. Errors call it `name`.
    pub fn open_source(&self, name: impl Into<String>, source: Source) -> Result<Pack, Error> {
        self.with_parts(self.read(name.into(), source, None)?, None)
    }

    /// As [`Opener::open_source`], for a pack that may be split. `part` gets the name of each part, such as
    /// `fr`, and gives what errors call that file, with its bytes unless it is absent.
    pub fn open_split_source(
        &self,
        name: impl Into<String>,
        source: Source,
        part: impl Fn(&str) -> (String, io::Result<Option<Source>>),
    ) -> Result<Pack, Error> {
        self.gather(self.read(name.into(), source, None)?, |_, name| {
            let (name, source) = part(name);
            (name.into(), source)
        })
    }

    fn alone(&self, path: &Path) -> Result<Pack, Error> {
        let source = self.source(path).map_err(Error::io(path))?;
        self.read(path.display().to_string(), source, Some(path))
    }

    fn source(&self, path: &Path) -> io::Result<Source> {
        if self.reopens {
            return Source::reopened(vec![path.into()]);
        }
        let file = open_file(path)?;
        // A 32-bit process may have no room for the map, and some file systems offer none.
        let mapped = (!self.unmapped).then(|| Source::map(&file).ok()).flatten();
        mapped.map_or_else(|| Source::positioned(file), Ok)
    }

    fn read(&self, name: String, source: Source, file: Option<&Path>) -> Result<Pack, Error> {
        let range = locate(&source.unmapped()).map_err(|fault| fault.in_file(&name))?;
        let Some(source) = range.and_then(|it| source.range(it.start, it.end - it.start)) else {
            let (seems, fix) = hint(&source);
            return Err(Error::NotAPack {
                file: name,
                seems,
                fix,
            });
        };
        let contents = self
            .contents(&source)
            .map_err(|fault| fault.in_file(&name))?;
        Ok(Pack::new(name, source, contents, file.map(Into::into)))
    }

    fn contents(&self, source: &Source) -> Result<Contents, Fault> {
        match Fields(&source.unmapped().get(4, 4)?).u32()? {
            2 if !self.trusted.is_empty() => Err(trailer::unsigned()),
            2 => v2::read_index(source).map(Contents::V2),
            version @ ..2 => Err(Fault::Corrupt(format!(
                "it claims format version {version}, and rpak reads 2 and 3"
            ))),
            // Later versions keep version 3's root hash, which tells them from a damaged number.
            _ => {
                let ciphers = Vec::from_iter(self.secrets.iter().map(Cipher::new));
                Index::open(source, &ciphers, &self.trusted).map(Contents::V3)
            }
        }
    }

    fn with_parts(&self, main: Pack, path: Option<&Path>) -> Result<Pack, Error> {
        if !main.is_split() {
            return Ok(main);
        }
        let waiting = (path.zip(main.root_hash()))
            .map(|(path, root_hash)| waiting_parts(path, root_hash))
            .filter(|folder| folder.exists());
        let place = PathBuf::from(path.unwrap_or(main.name().as_ref()));
        self.gather(main, |opened, name| {
            let file = part_file(&place, name);
            let waiting = (waiting.as_ref())
                .map(|folder| folder.join(format!("{name}.rpak")))
                .filter(|file| file.exists());
            if path.is_none() || waiting.is_none() && file.symlink_metadata().is_err() {
                return (file, Ok(None));
            }
            let opener = Self {
                reopens: self.reopens || opened >= MOST_OPEN_PARTS,
                ..self.clone()
            };
            let source = match waiting {
                // A writer may move it to its place at any moment.
                Some(waiting) => Source::reopened(vec![waiting, file.clone()]),
                None => opener.source(&file),
            };
            (file, source.map(Some))
        })
    }

    /// `find` gets the number of parts that are open so far, and the name of the next.
    fn gather(
        &self,
        main: Pack,
        find: impl Fn(usize, &str) -> (PathBuf, io::Result<Option<Source>>),
    ) -> Result<Pack, Error> {
        let links = main.part_links();
        if links.is_empty() || self.without_parts {
            return Ok(main);
        }
        // The main file vouches for them by their hashes.
        let opener = Self {
            trusted: Vec::new(),
            ..self.clone()
        };
        let (mut parts, name) = (Vec::new(), main.name());
        for link in links {
            let (file, source) = find(parts.len(), &link.name);
            let refused = |state: &str, fix: &str| {
                let cause = Message::new(format!("this part of {name} {state}"), fix);
                Err(Error::refused(file.display(), cause))
            };
            let Some(source) = source.map_err(Error::io(&file))? else {
                if link.optional {
                    continue;
                }
                return refused("is missing", "put it beside that file");
            };
            let part = opener.read(file.display().to_string(), source, Some(&file))?;
            if part.root_hash() != Some(link.root_hash) {
                let fix = "install the parts of one build together";
                return refused("is from another build", fix);
            }
            parts.push((link.name.clone(), part));
        }
        let (name, source) = (name.to_owned(), main.0.source.clone());
        Ok(Pack::new(name, source, Contents::Split(main, parts), None))
    }
}
