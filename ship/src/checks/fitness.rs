//! Whether a compiled game can read its pack on a player's machine, told by the markers that rpak's crates leave in it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use aho_corasick::AhoCorasick;
use rpak_archive::{Entry, Executable, Message, Pack, READER_MARKER};
use rpak_codecs::marker;
use rpak_pipeline::{Error, code};
use rpak_registry::Kind;
use walkdir::WalkDir;
use zip::ZipArchive;

use crate::job::Job;

const MARKS: [&str; 4] = [
    READER_MARKER,
    marker::IMAGES,
    marker::MODELS,
    marker::SOUNDS,
];

pub(crate) fn warn_of_unfit_game(job: &mut Job, pack: &Pack) -> Result<(), Error> {
    let marks = marks_of(job.runtime).map_err(Error::io(job.runtime))?;
    if !marks.contains(READER_MARKER) {
        return job.warn(
            code::MISSING_PLUGIN,
            Message::new("the game has no code to read a pack, and will find no assets", "add `bevy_rpak::RpakPlugin::default()` before `DefaultPlugins`, as `rpak init` shows, \
            or update bevy_rpak if the game has it"),
        );
    }
    let mut missing = BTreeSet::new();
    for entry in pack.entries() {
        let entry = entry?;
        let (marker, feature) = decoder_for(&entry);
        if !marks.contains(marker)
            && !missing.contains(feature)
            && is_coded(&entry).map_err(Error::io(pack.name().as_ref()))?
        {
            missing.insert(feature);
            let path = entry.path();
            job.warn(code::MISSING_DECODER, Message::new(format!("the game cannot decode {path} and files like it"), format!("turn on the feature `{feature}` of bevy_rpak, or ship with --profile client")))?;
        }
    }
    Ok(())
}

/// The marker of the decoder that `entry` would need, and the feature that builds it in.
fn decoder_for(entry: &Entry) -> (&'static str, &'static str) {
    match Kind::of(entry.path()) {
        Kind::Audio => (marker::SOUNDS, "decode-sounds"),
        Kind::Model => (marker::MODELS, "decode-models"),
        _ => (marker::IMAGES, "decode-images"),
    }
}

fn is_coded(entry: &Entry) -> io::Result<bool> {
    let mut start = Vec::new();
    entry.reader().take(8).read_to_end(&mut start)?;
    Ok(rpak_codecs::is_coded(&start))
}

/// The marks in an executable, or in the code that a folder, an APK or an IPA holds.
fn marks_of(runtime: &Path) -> io::Result<BTreeSet<&'static str>> {
    let searcher = AhoCorasick::new(MARKS).map_err(io::Error::other)?;
    let mut marks = BTreeSet::new();
    let mut search = |code: &mut dyn Read| -> io::Result<()> {
        for found in searcher.stream_find_iter(code) {
            marks.insert(MARKS[found?.pattern()]);
        }
        Ok(())
    };
    let is_code = |name: &Path| {
        let end = name.extension();
        end.is_none_or(|end| end == "wasm" || end == "so" || end == "dylib")
    };
    if runtime.is_dir() {
        for item in WalkDir::new(runtime) {
            let place = item?.into_path();
            if place.is_file() && is_code(&place) {
                search(&mut File::open(place)?)?;
            }
        }
    } else if matches!(Executable::of(runtime), Ok(Some(_))) {
        search(&mut File::open(runtime)?)?;
    } else {
        let mut zip = ZipArchive::new(BufReader::new(File::open(runtime)?))?;
        for index in 0..zip.len() {
            if zip
                .name_for_index(index)
                .is_some_and(|name| is_code(name.as_ref()))
            {
                search(&mut zip.by_index(index)?)?;
            }
        }
    }
    Ok(marks)
}
