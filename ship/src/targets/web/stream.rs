//! What a page needs to stream its pack.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rpak_archive::Pack;
use rpak_pipeline::Error;
use rpak_registry::Index;
use rpak_vfs::Manifest;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::LARGEST_FILE;
use crate::job::Job;
use crate::paths::file_name;

/// In the code of a game that can wait for its files.
const MARK: &str = "rpakHoldExtents";
/// The first is for any host. An asset that is too large for it may still fit itch.io.
const FILE_LIMITS: [u64; 2] = [LARGEST_FILE, 200_000_000];
/// The page lists no more ranges than this to fetch ahead, and the game asks for the others.
const MOST_FIRST_RANGES: usize = 100;
const HEADER: Range<u64> = 0..160;

/// Whether the game among the runtime's `files` streams. One that never fetches an asset cannot wait for it.
pub(super) fn is_supported(files: &Index) -> Result<bool, Error> {
    for module in super::start::modules(files) {
        let file = files.location(module);
        let code = fs::read(&file).map_err(Error::io(&file))?;
        if memchr::memmem::find(&code, MARK.as_bytes()).is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// `pack`, cut into parts in the folder `scratch` if it is too large and this export has built it whole.
pub(super) fn within_file_limit(job: &Job, pack: Pack, scratch: &Path) -> Result<Pack, Error> {
    if pack.is_split() || job.options.pack.is_some() {
        return Ok(pack);
    }
    let file = scratch.join("game.rpak");
    for limit in FILE_LIMITS.into_iter().filter(|it| pack.size() > *it) {
        match pack.split(&file, |_| None, Some(limit)) {
            Ok(_) => return Ok(job.opener().open(file)?),
            // One asset alone is too large.
            Err(rpak_archive::Error::Refused { .. }) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(pack)
}

/// What a page needs of a streamed pack at its start.
pub(super) struct Start {
    /// Those of the loader's element, each after a space: the pack's files, and the ranges that the recorded plays read.
    pub attributes: String,
    /// The size of those ranges, and of what is read before the game starts.
    pub bytes: u64,
}

/// Gives the streamed pack beside a copy of the `page` a load order, if it has none. A game runs more of its code for
/// such a pack, and the release that a recorded play goes into has one. A signed or encrypted pack cannot be changed.
#[cfg(feature = "run")]
pub(crate) fn add_load_order(page: &Path) -> Result<(), Error> {
    let text = super::html::read_text(page)?;
    let name = super::html::Html::new(text.clone()).first_value_of("data-pack");
    let file = page.with_file_name(&*file_name(name.unwrap_or_default().as_ref()));
    let Ok(pack) = Pack::open(&file) else {
        return Ok(());
    };
    let old = describe(&pack)?.attributes;
    if !text.contains(&old) || !pack.load_order().is_empty() || pack.signer()?.is_some() {
        return Ok(());
    }
    let entries = pack.entries().flatten().filter(|it| it.size() > 0);
    let smallest = entries.min_by_key(|it| it.size());
    let order = Vec::from_iter(smallest.map(|it| it.path().clone()));
    let ordered = page.with_file_name("ordered.rpak");
    pack.write_in_order(&ordered, &order)?;
    let new = describe(&Pack::open(&ordered)?)?.attributes;
    fs::write(page, text.replace(&old, &new)).map_err(Error::io(page))
}

pub(super) fn describe(pack: &Pack) -> Result<Start, Error> {
    let (mut ranges, mut seen, mut bytes) = (Vec::new(), BTreeSet::new(), 0);
    for path in pack.load_order() {
        let extents = pack.entry(path)?.map_or(Vec::new(), |it| it.extents());
        for extent in extents.into_iter().filter(|it| seen.insert(it.key)) {
            let (name, range) = (file_name(extent.file.as_ref()), &extent.range);
            let key = format!("{:.32}", extent.key);
            ranges.push(json!([name, range.start, range.end, key]));
            bytes += range.end - range.start;
        }
    }
    ranges.truncate(MOST_FIRST_RANGES);
    let files = describe_files(pack, &mut bytes)?;
    let first = Value::from(ranges);
    let attributes = format!(" data-files='{files}' data-first='{first}'");
    Ok(Start { attributes, bytes })
}

/// For each file of the pack: its name, its size, its header, and the ranges that a game reads
/// at its start, with their SHA-256. The header holds the root hash, so the page pins the pack.
/// It adds the size of those ranges to `bytes`.
fn describe_files(pack: &Pack, bytes: &mut u64) -> Result<Value, Error> {
    let manifest = Manifest::FILE_NAME.parse().map_err(Error::internal)?;
    let settings = pack.entry(&manifest)?.map_or(Vec::new(), |it| it.extents());
    let describe_file = |part: &Pack| {
        let file = Path::new(part.name());
        let index = part.index_start()?.map(|start| start..part.size());
        let extents = settings.iter().filter(|it| it.file == part.name());
        let mut first = Vec::new();
        for range in index.into_iter().chain(extents.map(|it| it.range.clone())) {
            let digest = STANDARD.encode(Sha256::digest(read(file, &range)?));
            *bytes += range.end - range.start;
            first.push(json!([range.start, range.end, digest]));
        }
        Ok(json!({
            "name": file_name(file),
            "size": part.size(),
            "header": STANDARD.encode(read(file, &HEADER)?),
            "first": first,
        }))
    };
    [pack]
        .into_iter()
        .chain(pack.parts())
        .map(describe_file)
        .collect()
}

fn read(file: &Path, range: &Range<u64>) -> Result<Vec<u8>, Error> {
    let mut bytes = vec![0; (range.end - range.start) as usize];
    let read = File::open(file).and_then(|mut opened| {
        opened.seek(SeekFrom::Start(range.start))?;
        opened.read_exact(&mut bytes)
    });
    read.map(|()| bytes).map_err(Error::io(file))
}
