//! A model with the clips of other files. Each file is converted and cached alone, and then they are joined.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use rpak_archive::AssetPath;

use crate::cache::{Key, Record};
use crate::folders::absolute;
use crate::gltf::clips::{self, Bare};
use crate::inputs::Inputs;
use crate::panics::contain_panic;
use crate::revision::{GLTF_LIBRARIES, MATH_LIBRARIES, Revision};
use crate::warning::Warnings;
use crate::{
    Batch, Converted, Dependencies, Error, ErrorKind, Imported, Importer, Output, Project,
    Settings, Warning, is_model,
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

impl Importer {
    /// As [`import`](Self::import), with the `clips` after the model's own.
    pub fn import_with_clips(
        &self,
        project: &Project<'_>,
        source: &AssetPath,
        file: &Path,
        settings: &Settings,
        clips: &[ClipFile],
    ) -> Result<Imported, Error> {
        let model = self.import_part(project, source, file, settings, false)?;
        if clips.is_empty() && !settings.in_place {
            return Ok(model);
        }
        let mut needs = model.dependencies.clone();
        let convert =
            |it: &ClipFile| self.import_part(project, &it.path, &it.file, &it.settings, true);
        let mut parts = Vec::new();
        for clip in clips {
            let part = convert(clip).map_err(|cause| in_clips(file, &needs, clip, cause))?;
            needs.add(&part.dependencies);
            // Such as the buffer of a glTF.
            let inputs = Inputs::in_project(&clip.file, project, &clip.settings);
            let others = part
                .dependencies
                .read
                .iter()
                .filter(|it| it.file != absolute(&clip.file));
            needs
                .import_only
                .extend(others.filter_map(|it| inputs.asset_path(&it.file)));
            parts.push(part);
        }
        needs.tidy();

        let joined = join_cached(project, (source, file), settings, &model, clips, &parts);
        let mut joined = joined.map_err(|kind| failure(file, &needs, kind))?;
        let of_clips = clips
            .iter()
            .zip(&parts)
            .flat_map(|(clip, part)| warnings_of(clip, &part.warnings));
        joined.warnings = model
            .warnings
            .iter()
            .cloned()
            .chain(of_clips)
            .chain(joined.warnings)
            .collect();
        joined.cached &= model.cached && parts.iter().all(|it| it.cached);
        joined
            .outputs
            .extend(model.outputs.into_iter().filter(|it| !is_model(&it.path)));
        joined.dependencies = needs;
        Ok(joined)
    }
}

/// The outputs of `model` that are models, each with the clips in `parts`.
fn join_cached(
    project: &Project<'_>,
    (source, file): (&AssetPath, &Path),
    settings: &Settings,
    model: &Imported,
    clips: &[ClipFile],
    parts: &[Imported],
) -> Result<Imported, ErrorKind> {
    let blobs = Vec::from_iter(model.outputs.iter().filter(|it| is_model(&it.path)));
    let job = (
        (source.as_str(), settings.in_place, settings.up_axis),
        Vec::from_iter(
            blobs
                .iter()
                .map(|it| (it.path.as_str(), it.hash.to_string())),
        ),
        // A glTF that ships as it is has no blob, and its buffers never have one.
        BTreeSet::from_iter(model.dependencies.read.iter().map(|it| it.hash.to_string())),
        Vec::from_iter(
            clips
                .iter()
                .map(|it| (it.path.as_str(), it.settings.in_place)),
        ),
        Vec::from_iter(parts.iter().map(|it| it.outputs[0].hash.to_string())),
    );
    let key = Key::of(&REVISION, &job);
    if let Some(found) =
        key.and_then(|key| project.cache.recall(key, |_| Some(Dependencies::default())))
    {
        return Ok(found);
    }
    let own = model.ships_source.then_some((source, file));
    let mut models = Vec::new();
    for (path, place) in own
        .into_iter()
        .chain(blobs.iter().map(|it| (&it.path, &*it.file)))
    {
        let bytes = fs::read(place).map_err(ErrorKind::Io)?;
        models.push(Output {
            path: path.clone(),
            bytes,
        });
    }
    let bare: Result<Vec<_>, _> = parts
        .iter()
        .map(|it| fs::read(&it.outputs[0].file))
        .collect();
    let mut inputs = Inputs::in_project(file, project, settings);
    let warnings = join(
        &mut models,
        clips,
        &bare.map_err(ErrorKind::Io)?,
        settings,
        &mut inputs,
    )?;
    let converted = Converted {
        outputs: models,
        warnings,
        dependencies: Dependencies::default(),
    };
    let joined = project.cache.keep_outputs(converted, None)?;
    if let Some(key) = key {
        project.cache.remember(key, Record::of(&joined))?;
    }
    Ok(joined)
}

impl Batch<'_> {
    /// As [`convert`](Self::convert), with the `clips` after the model's own.
    pub fn convert_with_clips(
        &self,
        file: &Path,
        settings: &Settings,
        clips: &[ClipFile],
    ) -> Result<Converted, Error> {
        let mut model = self.convert_part(file, settings, false)?;
        if clips.is_empty() && !settings.in_place {
            return Ok(model);
        }
        let mut bare = Vec::new();
        for clip in clips {
            let part = self.convert_part(&clip.file, &clip.settings, true);
            let mut part =
                part.map_err(|cause| in_clips(file, &model.dependencies, clip, cause))?;
            model.dependencies.add(&part.dependencies);
            model.warnings.extend(warnings_of(clip, &part.warnings));
            bare.push(part.outputs.swap_remove(0).bytes);
        }
        model.dependencies.tidy();
        let warnings = join(
            &mut model.outputs,
            clips,
            &bare,
            settings,
            &mut Inputs::anywhere(file),
        );
        model
            .warnings
            .extend(warnings.map_err(|kind| failure(file, &model.dependencies, kind))?);
        Ok(model)
    }
}

/// Adds to each of `models` the `clips`, whose converted forms are `bare`.
fn join(
    models: &mut [Output],
    clips: &[ClipFile],
    bare: &[Vec<u8>],
    settings: &Settings,
    inputs: &mut Inputs,
) -> Result<Vec<Warning>, ErrorKind> {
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
    Ok(warnings.into_vec())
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
