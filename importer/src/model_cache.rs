//! A model's conversions in the cache, each with the files that it read and missed.

use std::path::{Component, Path, PathBuf};

use rpak_archive::AssetPath;

use crate::cache::{Key, Record, parse_hash};
use crate::conversion::Job;
use crate::folders::absolute;
use crate::inputs::Inputs;
use crate::{
    Converted, Dependencies, Error, ErrorKind, Imported, Input, Project, Settings, convert, read,
};

/// Converts the one model file at `file`, unless the cache has the result.
pub(crate) fn import(project: &Project<'_>, job: &Job<'_>, file: &Path) -> Result<Imported, Error> {
    let mut inputs = Inputs::in_project(file, project, job.settings);
    let entry = CacheEntry { project, job };
    if let Some(imported) = entry.load(file, &inputs) {
        return Ok(imported);
    }
    convert::run(job, &mut inputs)
        .and_then(|converted| entry.store(file, converted, &inputs))
        .map_err(|kind| inputs.failure(file, kind))
}

/// The place of one job in a project's cache.
struct CacheEntry<'a> {
    project: &'a Project<'a>,
    job: &'a Job<'a>,
}

impl CacheEntry<'_> {
    /// The result for the model at `file`, if one still holds.
    fn load(&self, file: &Path, inputs: &Inputs) -> Option<Imported> {
        let file = absolute(file);
        let model = Input {
            hash: self.project.hash_of(&file).ok()?,
            file,
        };
        let holds = |record: &Record| self.dependencies(record, &model, inputs);
        self.project.cache.recall(self.key(&model)?, holds)
    }

    /// The record's inputs, if all are as they were.
    fn dependencies(
        &self,
        record: &Record,
        model: &Input,
        inputs: &Inputs,
    ) -> Option<Dependencies> {
        let on_disk = |path: &String| absolute(&self.project.root.join(path));
        let holds = |file: &Path, hash| self.project.hash_of(file).is_ok_and(|now| now == hash);
        let assets = |paths: &[String]| {
            Option::from_iter(paths.iter().map(|path| AssetPath::new(path).ok()))
        };

        let mut missed = Vec::new();
        for (asked, found) in &record.lookups {
            let (asked, found) = (on_disk(asked), found.as_ref().map(on_disk));
            // A file that has gone is noticed below, when its hash is asked for.
            if inputs.locate(&asked).is_some_and(|now| Some(now) != found) {
                return None;
            }
            if found.as_ref() != Some(&asked) {
                missed.push(asked);
            }
        }
        let read = record.read.iter().map(|(path, hash)| {
            let input = Input {
                file: on_disk(path),
                hash: parse_hash(hash)?,
            };
            (input == *model || holds(&input.file, input.hash)).then_some(input)
        });
        let mut read: Vec<_> = read.collect::<Option<_>>()?;
        missed.sort();
        read.sort_by(|a, b| a.file.cmp(&b.file));
        Some(Dependencies {
            read,
            missed,
            references: assets(&record.references)?,
            import_only: assets(&record.import_only)?,
        })
    }

    /// Stores the conversion of the model at `file`.
    fn store(
        &self,
        file: &Path,
        converted: Converted,
        inputs: &Inputs,
    ) -> Result<Imported, ErrorKind> {
        let file = absolute(file);
        let read = &converted.dependencies.read;
        let model = read.iter().find(|input| input.file == file).cloned();
        let source = model.as_ref().map(|model| (self.job.source, model.hash));
        let imported = self.project.cache.keep_outputs(converted, source)?;
        let key = model.and_then(|model| self.key(&model));
        if let Some((key, record)) = key.zip(self.record(&imported, inputs)) {
            self.project.cache.remember(key, record)?;
        }
        Ok(imported)
    }

    fn record(&self, imported: &Imported, inputs: &Inputs) -> Option<Record> {
        let (mut record, needs) = (Record::of(imported), &imported.dependencies);
        for Input { file, hash } in &needs.read {
            record.read.push((self.portable(file)?, hash.to_string()));
        }
        for (asked, found) in inputs.lookups() {
            let found = match found {
                Some(file) => Some(self.portable(file)?),
                None => None,
            };
            record.lookups.push((self.portable(asked)?, found));
        }
        record.references = needs.references.iter().map(AssetPath::to_string).collect();
        record.import_only = needs.import_only.iter().map(AssetPath::to_string).collect();
        Some(record)
    }

    /// `file` relative to the asset root, so that it moves with the checkout, unless it is in a
    /// folder that the settings name by an absolute path.
    fn portable(&self, file: &Path) -> Option<String> {
        let Project { root, folder, .. } = self.project;
        let allowed = self.job.settings.allow_folders.iter();
        let mut fixed = allowed.filter(|allowed| allowed.is_absolute());
        let stays =
            !file.starts_with(folder) && fixed.any(|allowed| file.starts_with(absolute(allowed)));
        let pairs = root.components().zip(file.components());
        let shared = pairs.take_while(|(a, b)| a == b).count();
        if stays || shared == 0 {
            return file.to_str().map(Into::into);
        }
        let up = root.components().skip(shared).map(|_| Component::ParentDir);
        let relative = PathBuf::from_iter(up.chain(file.components().skip(shared)));
        relative.to_str().map(Into::into)
    }

    fn key(&self, model: &Input) -> Option<Key> {
        let (source, settings) = (self.job.source, self.job.settings);
        let (_, revision) = read::converter_for(source)?;
        let places = (
            source.as_str(),
            self.portable(&model.file)?,
            self.portable(&self.project.folder)?,
        );
        let job = (
            places,
            model.hash.to_string(),
            // Which version converts matters, and where it is installed does not.
            Settings {
                blender: None,
                ..settings.clone()
            },
            read::program_version(source, settings),
            self.job.passes.switches(),
            self.job.only_clips,
        );
        Key::of(revision, &job)
    }
}
