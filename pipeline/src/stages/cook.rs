//! Gives each file that ships to the importer's cooks.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use rpak_archive::{AssetPath, ContentHash};
use rpak_cook::{COOKS, Cook, Cooked, Request, Rules};
use rpak_registry::Index;

use super::contents::clash;
use super::work::Work;
use crate::cache::Caches;
use crate::diagnostic::Findings;
use crate::purposes::Purposes;
use crate::setup::Setup;
use crate::shipped::{Model, Shipped, position, sort};
use crate::{BuildOptions, Stage};

/// Whether rules may run outside programs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Steps {
    Run,
    Skip,
}

pub(crate) struct Cooking<'a> {
    setup: &'a Setup,
    options: &'a BuildOptions,
    steps: Steps,
    needs_usages: bool,
    purposes: Purposes,
}

impl<'a> Cooking<'a> {
    pub fn plan(
        setup: &'a Setup,
        options: &'a BuildOptions,
        steps: Steps,
        sources: &Index,
        files: &[Shipped],
    ) -> Self {
        let mut purposes = Purposes::default();
        let needs_usages = setup.config.needs_usages(&setup.profile);
        if needs_usages {
            purposes = Purposes::of(setup, sources, files);
        }
        Self {
            setup,
            options,
            steps,
            needs_usages,
            purposes,
        }
    }

    /// Puts the cooked form of each file in its place.
    pub fn run(
        &mut self,
        caches: &Caches,
        files: &mut Vec<Shipped>,
        findings: &mut Findings,
    ) -> Work {
        let allowed = |cook: &&Cook| self.steps == Steps::Run || !cook.runs_program();
        let (last, first): (Vec<_>, _) = COOKS.iter().filter(allowed).partition(|it| it.is_final());
        let mut work = self.round(&first, caches, files, findings);
        if self.setup.profile.cooks_for().is_some() {
            self.purposes.add_moved(files);
        }
        work += self.round(&last, caches, files, findings);
        work
    }

    fn round(
        &self,
        cooks: &[&Cook],
        caches: &Caches,
        files: &mut Vec<Shipped>,
        findings: &mut Findings,
    ) -> Work {
        let is_due = |file: &&Shipped| self.any_suits(cooks, file) && self.is_ours(file);
        let due: Vec<_> = files.par_iter().filter(is_due).collect();
        if due.is_empty() {
            return Work::default();
        }
        let cache = caches.for_importer(self.setup);
        let results = self.options.pack.progress.map(Stage::Cook, &due, |file| {
            let rules = self.setup.cooking(file);
            let locate = |path: &str| position(files, path).map(|at| files[at].place.clone());
            let mut request = self.request(file, &rules);
            request.locate = &locate;
            let cooked = rpak_cook::cook(&cache, cooks, &request, &file.place);
            (file.path.clone(), cooked)
        });

        let mut work = Work::default();
        for (path, cooked) in &results {
            findings.warn_of_all(path, &cooked.warnings);
            if let Some(error) = &cooked.error {
                findings.error(error.code(), path, error.message());
            }
            work.converted += cooked.converted;
            work.cached += cooked.cached;
        }
        let origins = origins(files, &results);
        replace(files, &results, findings);
        for (path, model) in origins {
            if let Some(at) = position(files, path.as_str()) {
                files[at].model = Some(model.into());
            }
        }
        work
    }

    /// How many of `files` a build gives to an outside program.
    pub fn count_outside_steps(&self, files: &[Shipped]) -> u64 {
        let cooks = Vec::from_iter(COOKS.iter().filter(|cook| cook.runs_program()));
        files.iter().filter(|it| self.any_suits(&cooks, it)).count() as u64
    }

    fn any_suits(&self, cooks: &[&Cook], file: &Shipped) -> bool {
        let rules = self.setup.cooking(file);
        let request = self.request(file, &rules);
        cooks.iter().any(|cook| cook.suits(&request))
    }

    fn request<'r>(&'r self, file: &'r Shipped, rules: &'r Rules) -> Request<'r> {
        let mut request = Request::new(&file.path, rules, &self.setup.profile.components);
        request.platform = self.setup.profile.cooks_for();
        let purpose = self.purposes.get(&file.path);
        request.purpose = purpose.map(|it| it.0).unwrap_or_default();
        request.own_buffers = self.purposes.own_buffers(&file.path);
        request.has_texture_labels = self.purposes.has_texture_labels;
        request
    }

    /// Whether the file falls to this shard.
    fn is_ours(&self, file: &Shipped) -> bool {
        self.options.shard.is_none_or(|shard| {
            // No other shard has what this one's models gave.
            let only_here = !self.needs_usages && (file.model.is_some() || file.stamp.is_none());
            let [low, high, ..] = *ContentHash::of(file.path.as_str().as_bytes()).as_bytes();
            only_here || shard.has(u16::from_le_bytes([low, high]).into())
        })
    }
}

/// The source of each output, so that the rules for a model go on to hold for the images from inside it.
fn origins(files: &[Shipped], results: &[(AssetPath, Cooked)]) -> BTreeMap<AssetPath, Model> {
    let mut origins = BTreeMap::new();
    for (path, cooked) in results {
        let model = position(files, path.as_str()).and_then(|at| files[at].model.as_ref());
        let Some(mut model) = model.map(|it| Model::clone(it)) else {
            continue;
        };
        (model.uses).extend(cooked.outputs.iter().map(|blob| blob.path.clone()));
        for blob in &cooked.outputs {
            let mut origin = model.clone();
            if blob.path != *path {
                origin.uses.clear();
            }
            origins.entry(blob.path.clone()).or_insert(origin);
        }
    }
    origins
}

/// Puts the outputs of each source in its place. One that would take another file's place is a fault.
fn replace(files: &mut Vec<Shipped>, results: &[(AssetPath, Cooked)], findings: &mut Findings) {
    let changed = results.iter().filter(|(_, cooked)| !cooked.ships_source);
    let changed: HashSet<_> = changed.map(|(source, _)| source).collect();
    files.retain(|file| !changed.contains(&file.path));

    let mut made = BTreeMap::new();
    for (source, cooked) in results {
        for blob in &cooked.outputs {
            let path = &blob.path;
            let rival = match made.insert(path, (blob, source)) {
                Some((earlier, maker)) if earlier.hash != blob.hash => Some(maker),
                _ => position(files, path.as_str()).map(|_| path),
            };
            // A cook rewrites the authored .meta file of what it makes, and a model's own buffers.
            if let Some(rival) = rival
                && !path.has_extension(&["meta", "bin"])
            {
                findings.add(clash(source, rival, path));
            }
        }
    }
    files.retain(|file| !made.contains_key(&file.path));
    files.extend(made.values().map(|(blob, _)| Shipped::from(*blob)));
    sort(files);
}

#[cfg(test)]
mod tests {
    use rpak_cook::Components;

    use super::*;

    #[test]
    fn outputs_replace_their_source_and_no_other_file() {
        let folder = tempfile::tempdir().unwrap();
        let (folder, mut components) = (folder.path(), Components::default());
        components.drop.push("A".into());
        let (path, file) = ("made.ron".parse().unwrap(), folder.join("made.ron"));
        std::fs::write(&file, r#"(entities: {1: (components: {"A": ()})})"#).unwrap();
        let project = rpak_importer::Project::new(folder, folder, &folder.join("cache"));

        for (other, clashes) in [("other.ron", false), ("made.ron", true)] {
            let rules = Rules::new();
            let request = Request::new(&path, &rules, &components);
            let cooked = rpak_cook::cook(&project, &Vec::from_iter(COOKS), &request, &file);
            let shipped = |path: &str| Shipped {
                path: path.parse().unwrap(),
                ..Shipped::from(&cooked.outputs[0])
            };
            let mut files = vec![shipped(other), shipped("source")];
            let mut findings = Findings::default();
            let results = [("source".parse().unwrap(), cooked)];
            replace(&mut files, &results, &mut findings);
            assert_eq!(findings.has_errors(), clashes);
            assert_eq!(position(&files, "made.ron"), Some(0));
            assert_eq!(position(&files, "source"), None);
        }
    }
}
