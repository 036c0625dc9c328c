//! Compares the files of a pack with those of the project that it was built from.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use rayon::prelude::*;
use rpak_archive::{AssetPath, ContentHash, Entry, Guard, Pack};
use rpak_cook::{is_image, likeness, moved_images};
use rpak_vfs::Project;
use serde_json::{Value, json};

use super::web_code;
use crate::Error;

/// How many images are shown.
const WORST: usize = 12;

struct Sources {
    folders: [PathBuf; 2],
    /// The models that hold the images which were moved out, by how the paths of those start.
    models: HashMap<String, PathBuf>,
}

/// A row for each file of the pack, with its source's size and its quality, the worst images, and the web code.
pub(super) fn describe(pack: &Pack, folder: &Path, output: &Path) -> Result<Value, Error> {
    let project = Project::open(folder)?;
    let entries: Vec<_> = pack.entries().collect::<Result<_, _>>()?;
    let sources = Sources::of(&project, &entries);
    let mut guard = Guard::default();
    for file in entries.iter().filter_map(|it| sources.file(it.path())) {
        guard.protect(&file);
    }
    guard.check(output)?;

    let rows = entries.par_iter().map(|entry| {
        let path = entry.path();
        let Some(source) = sources.image(path) else {
            let found = sources.file(path).and_then(|it| it.metadata().ok());
            return Ok((found.map(|it| it.len()), None));
        };
        let decibels = if entry.hash()? == ContentHash::of(&source) {
            Some(f64::INFINITY)
        } else {
            likeness(&source, &entry.read()?).map(|it| it.decibels)
        };
        Ok((Some(source.len() as u64), decibels))
    });
    let rows: Vec<_> = rows.collect::<Result<_, Error>>()?;

    let qualities = entries.iter().zip(&rows);
    let mut lossy = Vec::from_iter(qualities.filter_map(|(entry, row)| Some((row.1?, entry))));
    lossy.retain(|(decibels, _)| decibels.is_finite());
    lossy.sort_by(|a, b| a.0.total_cmp(&b.0));
    let worst = lossy.par_iter().take(WORST).filter_map(|(_, entry)| {
        let found = likeness(&sources.image(entry.path())?, &entry.read().ok()?)?;
        let details = found.details.map(|it| STANDARD.encode(it));
        Some(json!([entry.path().as_str(), found.decibels, details]))
    });
    let row = |(size, decibels): &(_, Option<f64>)| match decibels {
        Some(f64::INFINITY) => json!([size, "exact"]),
        _ => json!([size, decibels]),
    };
    Ok(json!({
        "rows": Vec::from_iter(rows.iter().map(row)),
        "worst": worst.collect::<Vec<_>>(),
        "code": web_code::read(&project),
    }))
}

impl Sources {
    fn of(project: &Project, entries: &[Entry]) -> Self {
        let mut sources = Self {
            folders: [project.asset_root().into(), project.imported_dir()],
            models: HashMap::new(),
        };
        let paths = || entries.iter().map(Entry::path);
        if paths().any(|path| is_image(path) && sources.file(path).is_none()) {
            for model in paths().filter(|path| path.has_extension(&["glb", "gltf"])) {
                let Some(file) = sources.file(model) else {
                    continue;
                };
                for (start, _) in moved_images(&fs::read(&file).unwrap_or_default()) {
                    sources.models.insert(start, file.clone());
                }
            }
        }
        sources
    }

    fn file(&self, path: &AssetPath) -> Option<PathBuf> {
        let mut places = self.folders.iter().map(|it| it.join(path.as_str()));
        places.find(|place| place.is_file())
    }

    fn image(&self, path: &AssetPath) -> Option<Vec<u8>> {
        if !is_image(path) {
            return None;
        }
        if let Some(file) = self.file(path) {
            return fs::read(file).ok();
        }
        let start = &path.as_str()[..=path.as_str().rfind('-')?];
        let mut images = moved_images(&fs::read(self.models.get(start)?).ok()?).into_iter();
        images.find(|image| image.0 == start).map(|image| image.1)
    }
}
