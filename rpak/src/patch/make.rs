//! Makes the patch from one pack to another.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::Write;
use std::path::Path;

use super::matcher::matches;
use super::{DATA, MAX_PLAN_LEN, PLAN, apply};
use crate::entry::Stored;
use crate::pack::Contents;
use crate::v3::header::{CODED_FILES, PATCH};
use crate::v3::index::Index;
use crate::v3::plan::{Change, Plan, Run};
use crate::v3::trailer;
use crate::{AssetPath, AtomicFile, AtomicFolder, Entry, Error, Message, Pack, PackWriter, Source};

/// A new file is compared this much at a time, with twice as much more of the old one around it.
const WINDOW: u64 = 16 << 20;

/// What [`patch`] wrote.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PatchSummary {
    /// Files that the old pack lacks, under any name.
    pub added: u64,
    /// Files that are stored as their difference from an old one.
    pub changed: u64,
    /// Files whose content the old pack has under another name.
    pub moved: u64,
    /// Paths that the new pack lacks.
    pub removed: u64,
    /// The size of the patch.
    pub bytes: u64,
}

/// Writes the patch that turns `old` into `new`, after a trial shows that it does so byte for byte.
/// It is encrypted if `new` is.
pub fn patch(old: &Pack, new: &Pack, output: &Path) -> Result<PatchSummary, Error> {
    let (base, target) = (patchable(old)?, patchable(new)?);
    let name = Path::new(old.name()).file_name().unwrap_or_default();
    let trailer = trailer::read(&new.0.source, &target.header)
        .and_then(|bytes| trailer::signer(&bytes, target.root_hash).map(|_| bytes.into()));
    let mut plan = Plan {
        base_root: base.root_hash,
        base_name: name.to_string_lossy().into(),
        new_root: target.root_hash,
        level: target.header.level,
        reuses_frames: base.cipher == target.cipher,
        trailer: trailer.map_err(|fault| new.error(fault))?,
        sections: target.sections.clone(),
        empty_folders: new.empty_folders()?,
        changes: BTreeMap::new(),
    };
    let out = AtomicFile::create(output)?;
    // Never committed. Its name makes it the next run's to clear.
    let scratch = AtomicFolder::create(output.with_added_extension("data.rpak-tmp"))?;
    let data = scratch.path().join(DATA);
    let mut maker = Maker {
        data: File::create(&data).map_err(Error::io(output))?,
        len: 0,
        output,
        summary: PatchSummary::default(),
    };
    maker.compare(old, new, &mut plan)?;
    let plan = plan.encode();
    if plan.len() as u64 > MAX_PLAN_LEN {
        let cause = Message::new("too much has changed for a patch", "ship the pack itself");
        return Err(Error::refused(new.name(), cause));
    }

    let path = |name: &str| AssetPath::stored(name.as_bytes()).map_err(|fault| new.error(fault));
    let mut writer = PackWriter::new();
    // A game that mounts it reads the new pack's files.
    writer.required = PATCH | target.header.required & CODED_FILES;
    (writer.cipher, writer.later_features) = (target.cipher, 0);
    // Every player downloads it, so a small one is worth the slowest search.
    let level = match maker.len >> 20 {
        ..16 => 19,
        16..512 => 9,
        _ => PackWriter::DEFAULT_LEVEL,
    };
    (writer.level(level).add_bytes(path(PLAN)?, plan)).add_file(path(DATA)?, data, maker.len);
    maker.summary.bytes = writer.write_into(out.file(), output)?.pack_bytes;

    let source = out.file().try_clone().and_then(Source::positioned);
    let written = Pack::read_back(output, source.map_err(Error::io(output))?, target.cipher)?;
    let trial = apply::rebuild(old, &written, &mut std::io::empty(), output, |_| {});
    if let Err(Error::Refused { .. }) = trial {
        let cause = Message::new(
            "this rpak does not write the same bytes for its files",
            "make the patch with the version that built it",
        );
        return Err(Error::refused(new.name(), cause));
    }
    trial?;
    out.commit().map(|()| maker.summary)
}

fn patchable(pack: &Pack) -> Result<&Index, Error> {
    let cause = match &pack.0.contents {
        Contents::V3(index) if !pack.is_patch() => return Ok(index),
        Contents::V2(_) => Message::new(
            "version 2 has no hash for a patch to name",
            "build both packs in version 3",
        ),
        Contents::Split(..) => Message::new(
            "a split pack is patched one file at a time",
            "open it without its parts",
        ),
        _ => Message::new("this is a patch", "give the pack that it leads to"),
    };
    Err(Error::refused(pack.name(), cause))
}

struct Maker<'a> {
    data: File,
    len: u64,
    output: &'a Path,
    summary: PatchSummary,
}

impl Maker<'_> {
    fn compare(&mut self, old: &Pack, new: &Pack, plan: &mut Plan) -> Result<(), Error> {
        let check = |entry: &Entry| match &entry.stored {
            Stored::V3(content) => vec![(content.check, content.coding)],
            Stored::Spliced(file) => file.contents().map(|it| (it.check, it.coding)).collect(),
            _ => Vec::new(),
        };
        let (mut by_hash, mut gone) = (HashMap::new(), HashMap::new());
        for entry in old.entries() {
            let entry = entry?;
            if new.entry(entry.path())?.is_none() {
                plan.changes.insert(entry.path.clone(), Change::Removed);
                gone.insert(entry.path.file_name().to_owned(), entry.clone());
                self.summary.removed += 1;
                // A move takes less of the plan than a copy and a removal.
                by_hash.remove(&entry.hash()?);
            }
            by_hash.entry(entry.hash()?).or_insert(entry);
        }
        let mut made = HashMap::new();
        for entry in new.entries() {
            let entry = entry?;
            let (hash, before) = (entry.hash()?, old.entry(entry.path())?);
            let same = before.as_ref().filter(|it| it.hash().ok() == Some(hash));
            let namesake = gone
                .get(entry.path.file_name())
                .filter(|it| it.hash().ok() == Some(hash));
            let change = if let Some(twin) = same.or(namesake).or(by_hash.get(&hash)) {
                plan.reuses_frames &= check(twin) == check(&entry);
                if twin.path == entry.path {
                    continue;
                }
                self.summary.moved += 1;
                Change::Copied(twin.path.clone())
            } else {
                // One that moved and changed is known by its file name.
                let source = before.as_ref().or(gone.get(entry.path.file_name()));
                self.summary.changed += u64::from(source.is_some());
                self.summary.added += u64::from(source.is_none());
                match made.get(&hash) {
                    Some(twin) => Change::clone(twin),
                    None => Change::Made(
                        source.map(|it| it.path.clone()),
                        self.runs(source, &entry)?.into(),
                    ),
                }
            };
            made.insert(hash, change.clone());
            plan.changes.insert(entry.path, change);
        }
        Ok(())
    }

    fn runs(&mut self, old: Option<&Entry>, new: &Entry) -> Result<Vec<Run>, Error> {
        let read = |entry: &Entry, start: u64, len: u64| {
            let mut bytes = vec![0; len.min(entry.size().saturating_sub(start)) as usize];
            entry.reader().fill_at(start, &mut bytes).map(|()| bytes)
        };
        let mut runs = Vec::<Run>::new();
        for start in (0..new.size()).step_by(WINDOW as usize) {
            // The window follows the last long match, so that it does not fall behind after an insertion.
            let anchor = runs.iter().rfind(|run| run.is_old() && run.len >= 4096);
            let from = anchor
                .map_or(start, |run| run.offset + start - run.start)
                .saturating_sub(WINDOW);
            let around = old.map(|old| read(old, from, 3 * WINDOW)).transpose()?;
            let (bytes, mut done) = (read(new, start, WINDOW)?, 0);
            for found in around.iter().flat_map(|around| matches(around, &bytes)) {
                self.add_data(&mut runs, &bytes[done..found.new.start])?;
                let offset = from + found.old_start as u64;
                push(&mut runs, true, offset, found.new.len());
                done = found.new.end;
            }
            self.add_data(&mut runs, &bytes[done..])?;
        }
        Ok(runs)
    }

    fn add_data(&mut self, runs: &mut Vec<Run>, bytes: &[u8]) -> Result<(), Error> {
        push(runs, false, self.len, bytes.len());
        self.len += bytes.len() as u64;
        self.data.write_all(bytes).map_err(Error::io(self.output))
    }
}

fn push(runs: &mut Vec<Run>, is_old: bool, offset: u64, len: usize) {
    let start = runs.last().map_or(0, |last| last.start + last.len);
    let len = len as u64;
    match runs.last_mut() {
        _ if len == 0 => {}
        Some(last) if last.is_old() == is_old && last.offset + last.len == offset => {
            last.len += len
        }
        _ => runs.push(Run {
            start,
            len,
            source: is_old.into(),
            offset,
        }),
    }
}
