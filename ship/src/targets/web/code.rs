//! A web game's code: compressed, named by its content, and split by a recorded play.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rpak_archive::{ContentHash, Message};
use rpak_pipeline::internal::{read_checked, write_checked};
use rpak_pipeline::{Error, Stage, code};
use rpak_wasm::{COMPRESSION_VERSION, Coverage, Part, compress};
use serde::{Deserialize, Serialize};

use super::{LARGEST_FILE, hashed};
use crate::job::Job;

/// One module, as the page lists it.
#[derive(Serialize, Deserialize)]
pub(super) struct ListedPart {
    /// Joined, these are its compressed form.
    pub files: Vec<String>,
    pub bytes: u64,
    /// The slot of its first function.
    pub slot: u32,
}

/// Writes the code of the module `file` into `folder`. The first part starts the game.
pub(super) fn write(job: &mut Job, file: &Path, folder: &Path) -> Result<Vec<ListedPart>, Error> {
    let whole = fs::read(file).map_err(Error::io(file))?;
    let parts = rpak_wasm::parts(whole, &coverage(job)).map_err(|cause| {
        let text = Message::new(format!("it is damaged: {cause}"), "build it again");
        Error::at(code::RUNTIME, file, text)
    })?;

    let mut listed = Vec::new();
    for (part, compressed) in parts.iter().zip(compress_all(job, &parts)?) {
        let pieces = compressed.chunks(LARGEST_FILE as usize);
        listed.push(ListedPart {
            files: pieces
                .map(|it| hashed::write(folder, "code", "bin", it))
                .collect::<Result<_, _>>()?,
            bytes: compressed.len() as u64,
            slot: part.first_slot,
        });
    }
    Ok(listed)
}

/// Writes wasm-bindgen's script into `folder`, as a part is written.
pub(super) fn write_script(text: &str, folder: &Path) -> Result<ListedPart, Error> {
    let compressed = compress(text.as_bytes(), false, &|_| {}).map_err(Error::internal)?;
    Ok(ListedPart {
        files: vec![hashed::write(folder, "code", "bin", &compressed)?],
        bytes: compressed.len() as u64,
        slot: 0,
    })
}

fn coverage(job: &Job) -> Coverage {
    let setup = &job.setup;
    let configured = (setup.config.recorded.iter()).map(|it| setup.project.dir().join(it));
    let mut coverage = Coverage::default();
    for file in configured.chain(job.options.build.recorded.iter().cloned()) {
        // The build has reported one that cannot be read.
        coverage.read(fs::read_to_string(file).unwrap_or_default().lines());
    }
    coverage
}

/// The project keeps the results of its last export, since most releases change only assets.
fn compress_all(job: &Job, parts: &[Part]) -> Result<Vec<Vec<u8>>, Error> {
    let cache = job.state_folder("web-code");
    let place = |part: &Part| {
        let cache = cache.as_ref()?;
        let hash = ContentHash::of(&part.bytes);
        Some(cache.join(format!("{COMPRESSION_VERSION}-{hash}")))
    };
    let places: Vec<Option<PathBuf>> = parts.iter().map(place).collect();
    for item in cache.iter().flat_map(fs::read_dir).flatten().flatten() {
        if !places.contains(&Some(item.path())) {
            _ = fs::remove_file(item.path());
        }
    }
    let total = parts.iter().map(|it| it.bytes.len() as u64).sum();
    let advance = job.options.build.pack.progress.start(Stage::Code, total);
    let kept_or_compressed = |(part, place): (&Part, &Option<PathBuf>)| {
        if let Some(kept) = place.as_deref().and_then(read_checked) {
            advance(part.bytes.len() as u64);
            return Ok(kept);
        }
        let compressed = compress(&part.bytes, false, &advance).map_err(Error::internal)?;
        if let Some(place) = place {
            // Without it, the next export only takes longer.
            _ = write_checked(place, &compressed);
        }
        Ok(compressed)
    };
    parts
        .par_iter()
        .zip(&places)
        .map(kept_or_compressed)
        .collect()
}
