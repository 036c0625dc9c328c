//! Strips scenes, cooks textures and runs outside steps.

use std::collections::{BTreeMap, HashMap};
use std::fs;

use rayon::prelude::*;
use rpak_archive::{AssetPath, ContentHash};
use rpak_importer::Imported;
use rpak_importer::cook::{Recipe, Usage, texture_uses};
use rpak_vfs::Manifest;

use super::work::Work;
use crate::cache::Caches;
use crate::diagnostic::Findings;
use crate::files::write_whole;
use crate::setup::Setup;
use crate::shipped::{Shipped, position};
use crate::{BuildOptions, Error, Stage, code};

/// Whether rules may run outside programs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Steps {
    Run,
    Skip,
}

/// The result of each recipe for one file, with whether it counts as a conversion.
type Results = Vec<(Result<Imported, rpak_importer::Error>, bool)>;

pub(crate) struct Cooking<'a> {
    setup: &'a Setup,
    options: &'a BuildOptions,
    steps: Steps,
    /// What the models use each image file for.
    usages: HashMap<AssetPath, Usage>,
}

impl<'a> Cooking<'a> {
    pub fn plan(
        setup: &'a Setup,
        options: &'a BuildOptions,
        steps: Steps,
        files: &[Shipped],
    ) -> Self {
        let mut usages = HashMap::<_, Usage>::new();
        if setup.config.cooks_textures(&setup.profile) {
            let uses = files
                .par_iter()
                .flat_map_iter(|file| texture_uses(&file.path, &file.place));
            for (image, usage) in uses.collect::<Vec<_>>() {
                let known = usages.entry(image).or_insert(usage);
                *known = known.with(usage);
            }
        }
        Self {
            setup,
            options,
            steps,
            usages,
        }
    }

    /// Puts the cooked form of each file in its place.
    pub fn run(
        &self,
        caches: &Caches,
        files: &mut Vec<Shipped>,
        findings: &mut Findings,
    ) -> Result<Work, Error> {
        let Setup {
            config, profile, ..
        } = self.setup;
        if profile.is_release() {
            self.drop_editor_table(files)?;
        }
        let is_due = |file: &&Shipped| {
            let has_work = Recipe::Strip(&profile.components).suits(&file.path)
                || config.cooking(profile, file.names()).is_some();
            has_work && self.is_ours(file)
        };
        let due: Vec<_> = files.par_iter().filter(is_due).collect();
        if due.is_empty() {
            return Ok(Work::default());
        }
        let cache = caches.for_importer(self.setup);
        let advance = self
            .options
            .pack
            .progress
            .start(Stage::Cook, due.len() as u64);
        let results = due.par_iter().with_max_len(1).map(|file| {
            let results = self.cook_file(&cache, file, files);
            advance(1);
            (&file.path, results)
        });

        let (mut cooked, mut work) = (BTreeMap::new(), Work::default());
        for (path, results) in results.collect::<Vec<_>>() {
            for (result, counts) in results? {
                findings.note(path, &result);
                let Ok(done) = result else { continue };
                if counts {
                    work.count(&done);
                }
                cooked.extend(
                    done.outputs
                        .into_iter()
                        .map(|blob| (blob.path.clone(), blob)),
                );
            }
        }
        files.retain(|file| !cooked.contains_key(&file.path));
        files.extend(cooked.values().map(Shipped::from));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(work)
    }

    /// Whether the file falls to this shard.
    fn is_ours(&self, file: &Shipped) -> bool {
        self.options.shard.is_none_or(|shard| {
            // No other shard has what this one's models gave.
            let only_here = !self.setup.config.cooks_textures(&self.setup.profile)
                && (file.model.is_some() || file.stamp.is_none());
            let [low, high, ..] = *ContentHash::of(file.path.as_str().as_bytes()).as_bytes();
            only_here || shard.has(u16::from_le_bytes([low, high]).into())
        })
    }

    fn cook_file(
        &self,
        cache: &rpak_importer::Project,
        file: &Shipped,
        files: &[Shipped],
    ) -> Result<Results, Error> {
        let (mut textures, step) = self
            .setup
            .config
            .cooking(&self.setup.profile, file.names())
            .unwrap_or_default();
        textures.usage = textures.usage.or(self.usages.get(&file.path).copied());
        let meta = position(files, &format!("{}.meta", file.path)).map(|at| &*files[at].place);
        let meta = meta
            .map(|file| fs::read(file).map_err(Error::io(file)))
            .transpose()?;
        let recipes = [
            Some(Recipe::Strip(&self.setup.profile.components)),
            Some(Recipe::Texture(&textures, meta.as_deref())),
            (self.steps == Steps::Run).then_some(Recipe::Run(&step)),
        ];
        let (mut results, mut place) = (Vec::new(), file.place.to_path_buf());
        for recipe in recipes
            .into_iter()
            .flatten()
            .filter(|it| it.suits(&file.path))
        {
            let result = cache.cook(&file.path, &place, recipe);
            let mut outputs = result.iter().flat_map(|done| &done.outputs);
            if let Some(blob) = outputs.find(|blob| blob.path == file.path) {
                place.clone_from(&blob.file);
            }
            let has_failed = result.is_err();
            let counts = match recipe {
                Recipe::Strip(_) => false,
                Recipe::Texture(..) => result.as_ref().is_ok_and(|done| !done.ships_source),
                _ => true,
            };
            results.push((result, counts));
            if has_failed {
                break;
            }
        }
        Ok(results)
    }

    fn drop_editor_table(&self, files: &mut [Shipped]) -> Result<(), Error> {
        let Some((manifest, at)) = self
            .setup
            .project
            .manifest()
            .zip(position(files, Manifest::FILE_NAME))
        else {
            return Ok(());
        };
        let parsed = manifest.text().parse::<toml_edit::DocumentMut>();
        let mut document =
            parsed.map_err(|cause| Error::at(code::CONFIG, manifest.path(), cause.message()))?;
        if document.remove("editor").is_some() {
            let (text, place) = (
                document.to_string(),
                self.setup.project.state_dir().join("release.toml"),
            );
            write_whole(&place, text.as_bytes())?;
            files[at].size = text.len() as u64;
            files[at].hash = Some(ContentHash::of(text.as_bytes()));
            (files[at].place, files[at].stamp) = (place.into(), None);
        }
        Ok(())
    }
}
