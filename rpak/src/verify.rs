//! Checks every byte of a pack.

use rayon::prelude::*;

use crate::entry::Stored;
use crate::error::{Fault, require};
use crate::pack::Contents;
use crate::path::file_with_children;
use crate::v3::frames::Frames;
use crate::v3::header::HEADER_LEN;
use crate::v3::index::Index;
use crate::v3::page::{Content, File};
use crate::{ContentHash, Entry, Error, Pack, Source};

/// What [`Pack::verify`] found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Verified {
    /// How many files the pack holds.
    pub files: u64,
    /// The size of their contents.
    pub bytes: u64,
    /// Files of a version 2 pack that carry no checksum. They were decoded, and no more can be said.
    pub unchecked: u64,
    /// An error for each damaged file. The pack is sound only if there is none.
    pub damaged: Vec<Error>,
}

impl Pack {
    /// Checks every byte, on the current rayon pool. Damage to the pack's structure is the error, and
    /// damage to files is listed in the result. `progress` hears the size of each file when it is done.
    pub fn verify(&self, progress: impl Fn(u64) + Sync) -> Result<Verified, Error> {
        let entries = self.entries().collect::<Result<Vec<_>, _>>()?;
        if let Some(file) = file_with_children(&entries, |entry| entry.path.as_str()) {
            return Err(file.error(Fault::corrupt("it is both a file and a folder")));
        }
        self.check_structure()?;
        let damaged = entries.par_iter().with_max_len(16).filter_map(|entry| {
            let checked = check_entry(entry);
            progress(entry.size());
            checked.err()
        });
        let unchecked = |entry: &&Entry| matches!(entry.stored, Stored::V2(file) if file.crc == 0 && file.size > 0);
        Ok(Verified {
            damaged: damaged.collect(),
            files: entries.len() as u64,
            bytes: entries
                .iter()
                .fold(0, |sum, entry| entry.size().saturating_add(sum)),
            unchecked: entries.iter().filter(unchecked).count() as u64,
        })
    }

    fn check_structure(&self) -> Result<(), Error> {
        match &self.0.contents {
            Contents::V2(_) => Ok(()),
            Contents::V3(index) => {
                self.empty_folders()?;
                check_layout(index).map_err(|fault| self.error(fault))?;
                self.is_patch().then(|| self.read_patch()).transpose()?;
                self.signer().map(drop)
            }
            Contents::Split(..) => self.members().try_for_each(Self::check_structure),
            Contents::Patched(patched) => [&patched.base, &patched.data.pack]
                .into_iter()
                .try_for_each(Self::check_structure),
        }
    }

    /// As [`Pack::verify`], with the first damage as the error.
    pub fn require_sound(&self) -> Result<(), Error> {
        let damaged = self.verify(|_| {})?.damaged;
        damaged.into_iter().next().map_or(Ok(()), Err)
    }
}

fn check_entry(entry: &Entry) -> Result<(), Error> {
    let checked = match (&entry.stored, entry.frames()) {
        (Stored::V3(content), Some(frames)) => check_frames(entry.source(), content, frames),
        (Stored::V2(content), _) => content.stream(entry.source(), |_| Ok(())),
        (Stored::Spliced(spliced), _) => {
            (spliced.contents()).try_for_each(|content| check_entry(&entry.part(content)))?;
            let is_same = entry.hash_by_reading()? == spliced.hash;
            require(is_same, "its content does not match its hash")
        }
        _ => return entry.copy_to(std::io::sink()).map(drop),
    };
    checked.map_err(|fault| entry.error(fault))
}

fn check_frames(source: &Source, content: &Content, mut frames: Frames) -> Result<(), Fault> {
    let (mut nodes, mut end) = (Vec::new(), content.offset);
    for number in 0..frames.count() {
        let frame = frames.get(source, number)?;
        require(frame.offset == end, "its frames are out of order")?;
        end += frame.stored;
        let bytes = frame.read(source)?;
        nodes.push(if frame.is_plain() {
            frame.check
        } else {
            ContentHash::of_frame(&bytes, frame.start, content.size)
        });
    }
    require(
        end == content.offset + frames.data_len()?,
        "it has bytes after its last frame",
    )?;
    require(
        ContentHash::of_frames(&nodes) == content.hash,
        "its content does not match its hash",
    )
}

/// Every byte must belong to the header, a page, the sections or one file's content, or be zero.
fn check_layout(index: &Index) -> Result<(), Fault> {
    let Index { header, source, .. } = index;
    let mut files = Vec::new();
    for record in index.records_from(b"") {
        files.extend(record?.1);
    }
    require(
        files.len() as u64 == header.files,
        "the index does not hold the stated number of files",
    )?;

    let mut parts = vec![
        (0, HEADER_LEN),
        (header.sections.offset, header.sections.len),
    ];
    let pages = index.pages_read();
    parts.extend(pages.iter().map(|page| (page.offset, page.len)));
    let place = |content: &Content| (content.offset, content.stored);
    for file in files {
        match file {
            File::Whole(content) => parts.push(place(content)),
            File::Spliced(spliced) => parts.extend(spliced.contents().map(place)),
        }
    }
    parts.retain(|&(_, len)| len > 0);
    parts.sort_unstable();
    parts.dedup();
    parts.push((header.length, 0));

    let mut end = 0;
    for (offset, len) in parts {
        let gap = offset
            .checked_sub(end)
            .ok_or_else(|| Fault::corrupt("two parts of the pack overlap"))?;
        for piece in source.pieces(end, gap) {
            require(
                piece?.iter().all(|&byte| byte == 0),
                "the padding between entries is not zero",
            )?;
        }
        end = offset.saturating_add(len);
    }
    Ok(())
}
