//! Cuts a pack into several files that open as one.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::Path;

use crate::entry::Stored;
use crate::output::StagedPack;
use crate::v3::sections::{PartLink, is_part_name};
use crate::write::LARGE_ALIGNMENT;
use crate::{AssetPath, Entry, Error, Format, Message, Pack, PackWriter, Source, Written};

/// Room for a file's header, a main file's list of parts, and a signature.
const FIXED: u64 = 4096;
const MOST_PARTS: usize = 1000;

fn needs_v3() -> Message {
    Message::new("version 2 cannot be split", "write version 3")
}

/// A group of files that [`Pack::split`] puts in `STEM.NAME.rpak`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Part {
    /// ASCII letters, digits, `-` and `_`, starting with a letter.
    pub name: String,
    /// Whether the pack opens without it, as without a DLC that was not bought.
    pub optional: bool,
}

impl Part {
    /// A part that must be present.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            optional: false,
        }
    }
}

impl PackWriter {
    /// As [`PackWriter::write`], cut as by [`Pack::split`].
    pub fn write_split<'a>(
        &mut self,
        output: &Path,
        part_of: impl Fn(&AssetPath) -> Option<&'a Part>,
        max_size: Option<u64>,
    ) -> Result<Written, Error> {
        if self.format != Format::V3 {
            return Err(Error::refused(output.display(), needs_v3()));
        }
        // Stored sizes decide the cuts, so the pack is first written whole.
        let mut out = StagedPack::create(output, self.cipher)?;
        let whole = out.scratch_file("whole", "whole")?;
        self.write_into(&File::create(&whole).map_err(Error::io(output))?, output)?;
        let source = Source::reopened(vec![whole]).map_err(Error::io(output))?;
        Pack::read_back(output, source, self.cipher)?.split_into(out, part_of, max_size, None)
    }
}

impl Pack {
    /// Writes the pack as `output` and its parts, with no file compressed again. `part_of` gives each
    /// file's part, or none for the main file. What would pass `max_size` goes on in `STEM.2.rpak` or
    /// `STEM.NAME.2.rpak`. The result counts all files, and has the main one's root hash.
    pub fn split<'a>(
        &self,
        output: &Path,
        part_of: impl Fn(&AssetPath) -> Option<&'a Part>,
        max_size: Option<u64>,
    ) -> Result<Written, Error> {
        let out = StagedPack::create(output, self.cipher())?;
        self.split_into(out, part_of, max_size, None)
    }

    /// Writes the pack as the one file `output`, with `order` as its [load order](Self::load_order).
    pub fn write_in_order(&self, output: &Path, order: &[AssetPath]) -> Result<Written, Error> {
        let out = StagedPack::create(output, self.cipher())?;
        self.split_into(out, |_| None, None, Some(order))
    }

    fn split_into<'a>(
        &self,
        mut out: StagedPack,
        part_of: impl Fn(&AssetPath) -> Option<&'a Part>,
        max_size: Option<u64>,
        order: Option<&[AssetPath]>,
    ) -> Result<Written, Error> {
        let order = order.unwrap_or(self.load_order());
        let output = &out.output().to_owned();
        let refused = |cause: Message| Error::refused(output.display(), cause);
        let index = self.index().ok_or_else(|| refused(needs_v3()))?;
        let mut groups = BTreeMap::from([(None, Vec::new())]);
        for entry in self.entries() {
            let entry = entry?;
            groups.entry(part_of(entry.path())).or_default().push(entry);
        }
        let rank = index.sections.ranks();
        for entries in groups.values_mut() {
            entries.sort_by_cached_key(|entry| rank(entry.path()));
        }
        let writer = |entries: Vec<Entry>| {
            let mut writer = PackWriter::new();
            let paths = entries.iter().map(Entry::path);
            writer.load_order(paths.filter(|path| rank(path) < usize::MAX).cloned());
            writer.level(index.header.level).cipher = index.cipher;
            writer.later_features = index.sections.later_features;
            for entry in entries {
                writer.add_entry(entry, true);
            }
            writer
        };
        let (folders, most) = (self.empty_folders()?, max_size.unwrap_or(u64::MAX));
        let cost = |path: &AssetPath| 2 * path.as_str().len() as u64 + 128;
        let all = groups.values().flatten().map(room).sum::<u64>();
        // An upper bound, since any two parts in a row hold more than one can.
        let links = (groups.len() as u64 + 2 * all / most.max(1)).min(MOST_PARTS as u64) * 112;
        let named = folders.iter().chain(self.deletions()).chain(order);
        let reserved = links + named.map(cost).sum::<u64>();

        let (mut main, mut total) = (writer(Vec::new()), 0);
        for (part, entries) in groups {
            let name = part.map_or("", |part| &part.name);
            let is_plain =
                is_part_name(name) && name.starts_with(char::is_alphabetic) && !name.contains('.');
            if part.is_some() && !is_plain {
                return Err(refused(Message::new(
                    format!("{name:?} cannot name a part"),
                    "use letters, digits, - and _, and start with a letter",
                )));
            }
            let volumes = volumes(entries, most, if part.is_none() { reserved } else { 0 })?;
            for (entries, number) in volumes.into_iter().zip(1..) {
                let name = match (part, number) {
                    (None, 1) => {
                        main = writer(entries);
                        continue;
                    }
                    (None, _) => number.to_string(),
                    (_, 1) => name.into(),
                    _ => format!("{name}.{number}"),
                };
                let parts = &main.sections.parts;
                if parts.len() == MOST_PARTS {
                    let cause = "it would have over 1,000 parts";
                    return Err(refused(Message::new(cause, "raise the maximum size")));
                }
                if parts.iter().any(|it| it.name.eq_ignore_ascii_case(&name)) {
                    let cause = format!("two parts are named {name}");
                    return Err(refused(Message::new(cause, "rename one")));
                }
                let written =
                    out.add_part(&name, |file, place| writer(entries).write_into(file, place))?;
                let optional = part.is_some_and(|part| part.optional);
                let link = |root_hash| PartLink {
                    name,
                    optional,
                    root_hash,
                };
                main.sections.parts.extend(written.root_hash.map(link));
                total += written.pack_bytes;
            }
        }
        (main.folders, main.sections.deleted) = (folders, self.deletions().into());
        main.load_order(order.iter().cloned());
        let mut written = main.write_into(out.file(), output)?;
        out.commit(written.root_hash, &main.sections.parts)?;
        written.pack_bytes += total;
        (written.files, written.content_bytes) = self
            .entries()
            .flatten()
            .fold((0, 0), |(files, bytes), it| (files + 1, bytes + it.size()));
        Ok(written)
    }

    /// Copies the pack itself to `output`, and its parts beside that.
    pub fn write_copy(&self, output: &Path) -> Result<(), Error> {
        let out = StagedPack::create(output, self.cipher())?;
        self.copy_to(out.file())?.map_err(Error::io(output))?;
        out.commit_copy_of(self)
    }
}

/// The most that a file adds to a pack, with its padding and its record.
fn room(entry: &Entry) -> u64 {
    let padding = if entry.size() >= 1 << 22 {
        LARGE_ALIGNMENT
    } else {
        16
    };
    let stored = match &entry.stored {
        // In a part without the files that it shares with, it is compressed again as a whole.
        Stored::Spliced(file) => entry.size() * 1001 / 1000 + 512 * file.shared.len() as u64,
        _ => entry.stored_size(),
    };
    stored + padding + 2 * entry.path.as_str().len() as u64 + 128
}

/// `entries` in runs that each fit a pack of `most` bytes, of which the first has `reserved` taken.
fn volumes(entries: Vec<Entry>, most: u64, reserved: u64) -> Result<Vec<Vec<Entry>>, Error> {
    let (mut volumes, mut open, mut size) = (Vec::new(), Vec::new(), FIXED + reserved);
    for entry in entries {
        let needs = room(&entry);
        if FIXED + needs > most {
            let cause = Message::new(
                format!("it alone needs a part of {} bytes", FIXED + needs),
                "raise the maximum size",
            );
            return Err(Error::refused(entry.path, cause));
        }
        if size + needs > most {
            volumes.push(std::mem::take(&mut open));
            size = FIXED;
        }
        size += needs;
        open.push(entry);
    }
    volumes.push(open);
    Ok(volumes)
}
