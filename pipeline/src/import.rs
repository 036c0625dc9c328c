//! Converts models outside any project, each to a self-contained GLB.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rpak_archive::{AssetPath, Guard, Message};
use rpak_importer::{Batch, Importer, Settings};
use rpak_registry::Index;

use crate::diagnostic::Findings;
use crate::files::{path_under, write_whole};
use crate::stages::choose;
use crate::{Diagnostic, Error, Progress, Stage, clip_files, code};

/// How [`import`] converts.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// The settings for every model.
    pub settings: Settings,
    /// The files, folders and patterns of the models whose clips are added to the one that is converted.
    pub clips: Vec<PathBuf>,
    /// Hears how far the job has come.
    pub progress: Progress,
}

/// What [`import`] wrote.
#[derive(Debug)]
#[non_exhaustive]
pub struct ImportedModels {
    /// The GLB files.
    pub outputs: Vec<PathBuf>,
    /// What was lost or guessed, each with its model.
    pub warnings: Vec<Diagnostic>,
}

/// Converts the model `source` to the GLB `output`, or every model under the folder `source` to the
/// same place under the folder `output`. A model that fails does not stop the others.
pub fn import(
    source: &Path,
    output: &Path,
    options: &ImportOptions,
) -> Result<ImportedModels, Error> {
    let mut findings = Findings::default();
    let jobs = if source.is_dir() {
        if !options.clips.is_empty() {
            let text = Message::new(
                "clips are added to one model, and this is a folder",
                "give the character's file",
            );
            return Err(Error::at(code::ARGUMENT, source, text));
        }
        folder_jobs(source, output, &mut findings)?
    } else if output.is_dir() {
        let glb = output.join(source.file_name().unwrap_or_default());
        vec![(source.to_owned(), glb.with_extension("glb"))]
    } else {
        vec![(source.to_owned(), output.to_owned())]
    };

    let mut guard = Guard::default();
    for (model, _) in &jobs {
        guard.protect(model);
    }
    let glbs = HashSet::from_iter(jobs.iter().map(|(_, glb)| glb.as_path()));
    let importer = Importer::new();
    let batch = importer.batch();
    let results = options.progress.map(Stage::Import, &jobs, |(model, glb)| {
        convert(&batch, model, glb, options, &guard, &glbs)
    });
    let mut outputs = Vec::new();
    for result in results {
        match result {
            Ok((files, warnings)) => {
                outputs.extend(files);
                findings.0.extend(warnings);
            }
            Err(error) => findings.0.extend(error.diagnostics),
        }
    }
    let warnings = Error::if_any(findings.0)?;
    Ok(ImportedModels { outputs, warnings })
}

fn folder_jobs(
    source: &Path,
    output: &Path,
    findings: &mut Findings,
) -> Result<Vec<(PathBuf, PathBuf)>, Error> {
    if Guard::default().protect(source).is_input(output) {
        let cause = "the GLBs would be taken for sources by the next run";
        let text = Message::new(cause, "give another folder as the output");
        return Err(Error::at(code::OUTPUT, output, text));
    }
    let own = path_under(source, output);
    let index = Index::scan(source, |path: &AssetPath| {
        path.file_name().starts_with('.') || own.as_ref() == Some(path)
    });
    index.faults.iter().for_each(|fault| findings.add(fault));
    let mut jobs = BTreeMap::new();
    for file in choose::models(index.files.iter(), &|_| false, findings) {
        // Only a `.gltf` beside another source gets here twice: a build ships it under its own name.
        let glb = output.join(file.path.as_str()).with_extension("glb");
        let model = index.location(file);
        if let Some(other) = jobs.insert(glb.clone(), model.clone()) {
            let [first, second, both] = [&other, &model, &glb].map(|it| it.display());
            let cause = format!("{first} and {second} would both become {both}");
            findings.add(Diagnostic::error(
                code::OUTPUT_CLASH,
                Message::new(cause, "rename one"),
            ));
            jobs.remove(&glb);
        }
    }
    if jobs.is_empty() && !findings.has_errors() {
        let formats = Vec::from_iter(rpak_importer::extensions()).join(", ");
        let fix = format!("rpak converts {formats}");
        let text = Message::new("no model is in this folder", fix);
        return Err(Error::at(code::ARGUMENT, source, text));
    }
    Ok(jobs.into_iter().map(|(glb, model)| (model, glb)).collect())
}

/// Gives the files that it wrote, and the warnings. `guard` protects the models of the whole batch, and `glbs` are their outputs.
fn convert(
    batch: &Batch,
    model: &Path,
    glb: &Path,
    options: &ImportOptions,
    guard: &Guard,
    glbs: &HashSet<&Path>,
) -> Result<(Vec<PathBuf>, Vec<Diagnostic>), Error> {
    let extension = glb.extension().unwrap_or_default();
    if !extension.eq_ignore_ascii_case("glb") {
        let text = Message::new("the output is a GLB", "give it a name that ends in .glb");
        return Err(Error::at(code::OUTPUT, glb, text));
    }
    guard.check(glb)?;
    let clips = clip_files::find(&options.clips, &options.settings, model, glb)?;
    let converted = batch
        .convert_with_clips(model, &options.settings, &clips)
        .map_err(|error| Diagnostic::from(&error))?;
    let model_name = converted.outputs[0].path.file_name();
    let (model_stem, _) = model_name.rsplit_once('.').unwrap_or_default();
    let glb_stem = glb.file_stem().unwrap_or_default();
    let mut read = Guard::default();
    for input in &converted.dependencies.read {
        read.protect(&input.file);
    }
    let mut outputs = Vec::new();
    for (number, output) in converted.outputs.iter().enumerate() {
        // `hero_lod1.glb` follows `hero.glb` to its new name.
        let name = output.path.file_name();
        let mut renamed = glb_stem.to_owned();
        renamed.push(name.strip_prefix(model_stem).unwrap_or(name));
        let file = if number == 0 {
            glb.to_owned()
        } else {
            glb.with_file_name(renamed)
        };
        if number > 0 && glbs.contains(file.as_path()) {
            let cause = format!("{} and another model would both write it", model.display());
            let text = Message::new(cause, "rename one");
            return Err(Error::at(code::OUTPUT, &file, text));
        }
        guard.check(&file)?;
        read.check(&file)?;
        outputs.push(file);
    }
    for (file, output) in outputs.iter().zip(&converted.outputs) {
        write_whole(file, &output.bytes)?;
    }
    let in_model = |warning| Diagnostic::from(warning).in_file(model);
    Ok((outputs, converted.warnings.iter().map(in_model).collect()))
}
