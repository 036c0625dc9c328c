//! The texts that rpak's crates and Bevy leave in a compiled game.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use aho_corasick::AhoCorasick;
use rpak_archive::READER_MARKER;
use rpak_codecs::marker;
use walkdir::WalkDir;
use zip::ZipArchive;

/// The names of Bevy's types and log targets start with this, on every platform, and stripping keeps them.
const BEVY_MODULE: &str = "bevy_asset::";
/// Bevy reads this variable where it has a file system.
const BEVY_VARIABLE: &str = "BEVY_ASSET_ROOT";

const OURS: [&str; 4] = [
    READER_MARKER,
    marker::IMAGES,
    marker::MODELS,
    marker::SOUNDS,
];

pub(super) fn are_of_bevy(marks: &BTreeSet<&str>) -> bool {
    marks.contains(BEVY_MODULE) || marks.contains(BEVY_VARIABLE)
}

/// The marks in an executable, or in the code that a folder, an APK or an IPA holds.
pub(super) fn marks_of(runtime: &Path) -> io::Result<BTreeSet<&'static str>> {
    let texts = [&OURS[..], &[BEVY_MODULE, BEVY_VARIABLE]].concat();
    let searcher = AhoCorasick::new(&texts).map_err(io::Error::other)?;
    let mut marks = BTreeSet::new();
    let mut search = |code: &mut dyn Read| -> io::Result<()> {
        for found in searcher.stream_find_iter(code) {
            marks.insert(texts[found?.pattern().as_usize()]);
            // Nothing more matters then, and debug information can be most of the file.
            if OURS.iter().all(|it| marks.contains(it)) {
                break;
            }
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
    } else if runtime.is_file() {
        let mut file = BufReader::new(File::open(runtime)?);
        if file.fill_buf()?.starts_with(b"PK") {
            let mut zip = ZipArchive::new(file)?;
            for index in 0..zip.len() {
                if zip
                    .name_for_index(index)
                    .is_some_and(|name| is_code(name.as_ref()))
                {
                    search(&mut zip.by_index(index)?)?;
                }
            }
        } else {
            search(&mut file)?;
        }
    }
    Ok(marks)
}
