//! Converts a project's models, the drawings that its rules name, and the maps that name those.

use std::path::Path;

use rpak_archive::AssetPath;
use rpak_importer::{Imported, Importer};
use rpak_registry::{File, Index, Stamp};

use super::clips::Clips;
use super::work::Work;
use super::{choose, maps};
use crate::cache::Caches;
use crate::diagnostic::Findings;
use crate::links::named;
use crate::setup::Setup;
use crate::shipped::{Shipped, position};
use crate::{BuildOptions, Progress, Stage};

pub(crate) struct Imports<'a> {
    /// Those that converted, in path order.
    pub models: Vec<(&'a File, Imported)>,
    /// Whether these are all the models of the project.
    pub is_complete: bool,
    /// The sources that also ship as they are, for a loader of the game's own. In path order.
    pub unconverted: Vec<Shipped>,
    pub work: Work,
}

impl Imports<'_> {
    pub fn is_unconverted(&self, path: &AssetPath) -> bool {
        position(&self.unconverted, path.as_str()).is_some()
    }

    pub fn files_read(&self) -> impl Iterator<Item = &Path> {
        let inputs = self.models.iter().flat_map(|(_, it)| &it.dependencies.read);
        inputs.map(|input| input.file.as_path())
    }
}

/// Converts the models among `sources` that this profile and shard need.
pub(crate) fn models<'a>(
    setup: &Setup,
    caches: &Caches,
    options: &BuildOptions,
    sources: &'a Index,
    left_out: &[AssetPath],
    findings: &mut Findings,
) -> Imports<'a> {
    let candidates = not_shipped_as_is(setup, caches, sources, left_out);
    let unconverted = named::unconverted(setup, options, candidates);
    // The game reads these itself, so it is no fault if rpak cannot convert one.
    let is_optional = |path: &AssetPath| position(&unconverted, path.as_str()).is_some();
    let clips = Clips::find(setup, options, sources, findings);
    let all = choose::sources(&setup.config, sources, &clips, &is_optional, findings);
    let needs_usages = setup.config.needs_usages(&setup.profile);
    let shipped = all.iter().filter(|model| {
        let paths = setup.config.shipped_paths(&model.path);
        paths.iter().any(|path| setup.profile.ships(path))
    });
    let (mut own, mut others) = (Vec::new(), Vec::new());
    for (number, &model) in shipped.enumerate() {
        if options.shard.is_none_or(|shard| shard.has(number)) {
            own.push(model);
        } else if needs_usages {
            // Any model may say what a texture is for.
            others.push(model);
        }
    }

    let (mut models, mut work) = (Vec::new(), Work::default());
    // By the time that a shard has done its own models, the others may be in the team's cache.
    for batch in [own, others] {
        let (importer, progress) = (&options.importer, &options.pack.progress);
        let results = convert(setup, caches, importer, sources, &clips, &batch, progress);
        for (file, result) in batch.into_iter().zip(results) {
            match result {
                Ok(imported) => {
                    findings.warn_of_all(&file.path, &imported.warnings);
                    if !(imported.ships_source && setup.config.is_map(&file.path)) {
                        work.count(&imported);
                    }
                    models.push((file, imported));
                }
                Err(_) if is_optional(&file.path) => {}
                Err(error) => findings.add(choose::failure(&file.path, &error)),
            }
        }
    }
    models.sort_by_key(|(file, _)| &file.path);
    Imports {
        is_complete: models.len() == all.len(),
        models,
        unconverted,
        work,
    }
}

/// The sources that ship under another path, and the artists' working files among those `left_out`.
fn not_shipped_as_is(
    setup: &Setup,
    caches: &Caches,
    sources: &Index,
    left_out: &[AssetPath],
) -> Vec<Shipped> {
    let (config, hashes) = (&setup.config, &caches.state.hashes);
    let mut files = Vec::new();
    for file in &sources.files {
        if config.imports(&file.path) && config.shipped_path(&file.path) != file.path {
            let place = sources.location(file);
            files.push(Shipped::on_disk(&file.path, place, file.stamp, hashes));
        }
    }
    for path in left_out.iter().filter(|it| setup.is_working_file(it)) {
        let place = setup.project.asset_root().join(path.as_str());
        if let Some(found) = place.metadata().ok().filter(|it| it.is_file()) {
            files.push(Shipped::on_disk(path, place, Stamp::from(&found), hashes));
        }
    }
    files
}

/// The result for each of `models`, in their order.
pub(crate) fn convert(
    setup: &Setup,
    caches: &Caches,
    importer: &Importer,
    sources: &Index,
    clips: &Clips,
    models: &[&File],
    progress: &Progress,
) -> Vec<Result<Imported, rpak_importer::Error>> {
    if models.is_empty() {
        return Vec::new();
    }
    let project = caches.for_importer(setup);
    progress.map(Stage::Import, models, |file| {
        let (path, location) = (&file.path, sources.location(file));
        if setup.config.is_drawing(path) {
            project.import_drawing(path, &location)
        } else if setup.config.is_map(path) {
            maps::import(&setup.config, &project, sources, path, &location)
        } else {
            let settings = setup.config.settings(path);
            importer.import_with_clips(&project, path, &location, &settings, clips.of(path))
        }
    })
}
