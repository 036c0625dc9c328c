//! One file of a pack, and where its bytes are.

use std::sync::Arc;

use crate::error::Fault;
use crate::v3::frames::Frames;
use crate::v3::page::{Content, File, Spliced};
use crate::v3::plan::Run;
use crate::{AssetPath, Error, Pack, Source, coded, v2};

/// A file in a pack. It keeps the pack open.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The one file that holds it, also in a split or patched pack.
    pub(crate) pack: Pack,
    pub(crate) path: AssetPath,
    pub(crate) stored: Stored,
}

#[derive(Clone, Debug)]
pub(crate) enum Stored {
    V2(v2::Content),
    V3(Content),
    Spliced(Arc<Spliced>),
    Delta(Arc<Delta>),
}

impl From<&File> for Stored {
    fn from(file: &File) -> Self {
        match file {
            File::Whole(content) => Self::V3(*content),
            File::Spliced(spliced) => Self::Spliced(spliced.clone()),
        }
    }
}

/// A file that is put together, as it is read, from runs of an old file and of a patch's data.
#[derive(Debug)]
pub(crate) struct Delta {
    pub old: Option<Entry>,
    pub data: Entry,
    pub runs: Arc<[Run]>,
}

impl Delta {
    pub fn size(&self) -> u64 {
        self.runs.last().map_or(0, |run| run.start + run.len)
    }

    pub fn new_bytes(&self) -> u64 {
        let new = self.runs.iter().filter(|run| !run.is_old());
        new.map(|run| run.len).sum()
    }
}

impl Entry {
    pub(crate) fn new(pack: &Pack, path: AssetPath, stored: Stored) -> Self {
        let pack = pack.clone();
        Self { pack, path, stored }
    }

    /// The file's path.
    pub fn path(&self) -> &AssetPath {
        &self.path
    }

    /// The size of its content.
    pub fn size(&self) -> u64 {
        match &self.stored {
            Stored::V2(content) => content.size,
            Stored::V3(content) => content.size,
            Stored::Spliced(spliced) => spliced.size(),
            Stored::Delta(delta) => delta.size(),
        }
    }

    /// If its content is in one of the codings of `rpak-codecs`, the size of the file that it stands for.
    pub fn decoded_size(&self) -> Result<Option<u64>, Error> {
        let size = match &self.stored {
            Stored::V3(content) => content.decoded_size,
            Stored::Delta(delta) if delta.size() >= coded::HEADER_LEN as u64 => {
                let mut header = [0; coded::HEADER_LEN];
                self.reader().fill_at(0, &mut header)?;
                coded::decoded_size(&header)
            }
            _ => None,
        };
        Ok(size.map(|size| size.get().into()))
    }

    /// One stored part of a spliced file, as if it were a file.
    pub(crate) fn part(&self, content: &Content) -> Self {
        Self::new(&self.pack, self.path.clone(), Stored::V3(*content))
    }

    /// The bytes that it takes in the pack, which files with the same content share. For one that a
    /// patch makes, its new bytes before compression. A GLB's images that other GLBs have too are not counted.
    pub fn stored_size(&self) -> u64 {
        match &self.stored {
            Stored::V2(content) => content.stored,
            Stored::V3(content) => content.stored,
            Stored::Spliced(spliced) => spliced.rest.stored,
            Stored::Delta(delta) => delta.new_bytes(),
        }
    }

    /// Only a file that is stored in version 3 has frames.
    pub(crate) fn frames(&self) -> Option<Frames> {
        match &self.stored {
            Stored::V3(content) => Some(Frames::new(self.pack.index()?, content)),
            _ => None,
        }
    }

    pub(crate) fn source(&self) -> &Source {
        (self.pack.index()).map_or(&self.pack.0.source, |index| &index.source)
    }

    pub(crate) fn error(&self, fault: Fault) -> Error {
        self.pack.error(fault.in_entry(&self.path))
    }
}
