//! A model with the clips of other files. Each file is converted and cached alone, and then they are joined.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rpak_archive::AssetPath;

use crate::cache::Key;
use crate::conversion::Job;
use crate::folders::absolute;
use crate::gltf::clips::{self, Bare};
use crate::inputs::Inputs;
use crate::panics::contain_panic;
use crate::revision::{GLTF_LIBRARIES, MATH_LIBRARIES, Revision};
use crate::warning::Warnings;
use crate::{
    Converted, Dependencies, Error, ErrorKind, Imported, Output, Project, Settings, Warning,
    is_model, model_cache,
};

/// Raise its number whenever joining gives other results.
const REVISION: Revision = Revision {
    name: "clips",
    number: 1,
    golden: "",
    libraries: &[GLTF_LIBRARIES, MATH_LIBRARIES],
};

/// A file whose clips are added to a character, named after the file.
#[derive(Clone, Debug, PartialEq)]
pub struct ClipFile {
    /// Its path in the project, or else the name that messages give it.
    pub path: AssetPath,
    /// Where it is on disk.
    pub file: PathBuf,
    /// How it is converted.
    pub settings: Settings,
}

/// The model of `job`, which is at `file`, with the `clips` after its own.
pub(crate) fn import(
    project: &Project<'_>,
    job: &Job<'_>,
    file: &Path,
    clips: &[ClipFile],
) -> Result<Imported, Error> {
    let model = model_cache::import(project, job, file)?;
    if clips.is_empty() && !job.settings.in_place {
        return Ok(model);
    }
    let mut needs = model.dependencies.clone();
    let mut parts = Vec::new();
    for clip in clips {
        let job = Job {
            source: &clip.path,
            settings: &clip.settings,
            only_clips: true,
            ..*job
        };
        let part = model_cache::import(project, &job, &clip.file);
        let part = part.map_err(|cause| in_clips(file, &needs, clip, cause))?;
        needs.add(&part.dependencies);
        // Such as the buffer of a glTF.
        let inputs = Inputs::in_project(&clip.file, project, &clip.settings);
        for input in &part.dependencies.read {
            if input.file != absolute(&clip.file) {
                needs.import_only.extend(inputs.asset_path(&input.file));
            }
        }
        parts.push(part);
    }
    needs.tidy();

    let joined = join_cached(project, job, file, &model, clips, &parts);
    let mut joined = joined.map_err(|kind| failure(file, &needs, kind))?;
    let mut warnings = model.warnings;
    for (clip, part) in clips.iter().zip(&parts) {
        warnings.extend(warnings_of(clip, &part.warnings));
    }
    joined.warnings.splice(..0, warnings);
    joined.cached &= model.cached && parts.iter().all(|it| it.cached);
    joined
        .outputs
        .extend(model.outputs.into_iter().filter(|it| !is_model(&it.path)));
    joined.dependencies = needs;
    Ok(joined)
}

/// The outputs of `model` that are models, each with the clips in `parts`.
fn join_cached(
    project: &Project<'_>,
    job: &Job<'_>,
    file: &Path,
    model: &Imported,
    clips: &[ClipFile],
    parts: &[Imported],
) -> Result<Imported, ErrorKind> {
    let (source, settings) = (job.source, job.settings);
    let blobs = Vec::from_iter(model.outputs.iter().filter(|it| is_model(&it.path)));
    let hashes = blobs
        .iter()
        .map(|it| (it.path.as_str(), it.hash.to_string()));
    let names = clips
        .iter()
        .map(|it| (it.path.as_str(), it.settings.in_place));
    let identity = (
        (source.as_str(), settings.in_place, settings.up_axis),
        Vec::from_iter(hashes),
        // A glTF that ships as it is has no blob, and its buffers never have one.
        BTreeSet::from_iter(model.dependencies.read.iter().map(|it| it.hash.to_string())),
        Vec::from_iter(names),
        Vec::from_iter(parts.iter().map(|it| it.outputs[0].hash.to_string())),
    );
    let key = Key::of(&REVISION, &identity);
    if let Some(found) = project.cache.find(key) {
        return Ok(found);
    }
    let read = |file: &Path| fs::read(file).map_err(ErrorKind::Io);
    let own = model.ships_source.then_some((source, file));
    let converted = blobs.iter().map(|it| (&it.path, &*it.file));
    let mut models = Vec::new();
    for (path, place) in own.into_iter().chain(converted) {
        let (path, bytes) = (path.clone(), read(place)?);
        models.push(Output { path, bytes });
    }
    let bare = parts.iter().map(|it| read(&it.outputs[0].file));
    let bare: Vec<_> = bare.collect::<Result<_, _>>()?;
    let mut inputs = Inputs::in_project(file, project, settings);
    let warnings = join(&mut models, clips, &bare, settings, &mut inputs)?;
    let joined = Converted::new(models, warnings);
    project.cache.store(key, joined, None)
}

/// `model`, which was converted from `file` outside a project, with the `clips` after its own.
pub(crate) fn add_clips(
    mut model: Converted,
    file: &Path,
    settings: &Settings,
    clips: &[ClipFile],
    convert: impl Fn(&ClipFile) -> Result<Converted, Error>,
) -> Result<Converted, Error> {
    if clips.is_empty() && !settings.in_place {
        return Ok(model);
    }
    let mut bare = Vec::new();
    for clip in clips {
        let mut part =
            convert(clip).map_err(|cause| in_clips(file, &model.dependencies, clip, cause))?;
        model.dependencies.add(&part.dependencies);
        model.warnings.extend(warnings_of(clip, &part.warnings));
        bare.push(part.outputs.swap_remove(0).bytes);
    }
    model.dependencies.tidy();
    let mut inputs = Inputs::anywhere(file);
    let warnings = join(&mut model.outputs, clips, &bare, settings, &mut inputs);
    let warnings = warnings.map_err(|kind| failure(file, &model.dependencies, kind))?;
    model.warnings.extend(warnings.into_vec());
    Ok(model)
}

/// Adds to each of `models` the `clips`, whose converted forms are `bare`.
fn join(
    models: &mut [Output],
    clips: &[ClipFile],
    bare: &[Vec<u8>],
    settings: &Settings,
    inputs: &mut Inputs,
) -> Result<Warnings, ErrorKind> {
    let files = Vec::from_iter(clips.iter().zip(bare).map(|(clip, glb)| Bare {
        path: clip.path.as_str(),
        glb,
        in_place: clip.settings.in_place,
    }));
    let mut warnings = Warnings::default();
    contain_panic(|| {
        for model in models {
            model.bytes = clips::add(&model.bytes, &files, settings, inputs, &mut warnings)?;
        }
        Ok(())
    })?;
    Ok(warnings)
}

fn warnings_of(clip: &ClipFile, warnings: &[Warning]) -> impl Iterator<Item = Warning> {
    warnings.iter().cloned().map(|mut warning| {
        warning.cause = format!("in {}, {}", clip.path, warning.cause);
        warning
    })
}

/// The error of the character at `file`, which `needs` these files so far, for one of its `clip`.
fn in_clips(file: &Path, needs: &Dependencies, clip: &ClipFile, cause: Error) -> Error {
    let kind = ErrorKind::Clips {
        name: clip.path.to_string(),
        cause: Box::new(cause.kind),
    };
    let mut error = failure(file, needs, kind);
    error.tried.extend(cause.tried);
    error
}

fn failure(file: &Path, needs: &Dependencies, kind: ErrorKind) -> Error {
    let read = needs.read.iter().map(|it| &it.file);
    Error {
        path: file.into(),
        kind,
        tried: read.chain(&needs.missed).cloned().collect(),
    }
}

impl Dependencies {
    fn add(&mut self, other: &Self) {
        self.read.extend_from_slice(&other.read);
        self.missed.extend_from_slice(&other.missed);
    }

    fn tidy(&mut self) {
        self.read.sort_by(|a, b| a.file.cmp(&b.file));
        self.read.dedup();
        self.missed.sort();
        self.import_only.sort();
    }
}
