//! Which shipped file refers to which, and the references that lead nowhere.

mod judge;
mod lookup;
mod reach;
mod slips;

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use rpak_archive::AssetPath;
use rpak_references::{Kind, Reference};
use rpak_registry::Index;
use rpak_vfs::Manifest;

use crate::setup::Setup;
use crate::shipped::{Shipped, position};
use crate::{Problem, code};
use judge::Judge;
use reach::Targets;

/// Why a pruned pack holds a file. Files are positions in the list that the links are of.
#[derive(Clone, Copy)]
pub(crate) enum Reason {
    Root(&'static str),
    /// A reference in this file, on this line if it is written there.
    From(usize, Option<usize>),
}

pub(crate) struct Links {
    roots: Vec<(usize, &'static str)>,
    /// For each file, those that it refers to, with the line.
    edges: Vec<Vec<(Targets, Option<usize>)>>,
    /// The files, in an order in which those that complete one partial path lie together.
    completed_files: Vec<usize>,
    pub problems: Vec<(usize, Problem)>,
}

impl Links {
    /// `files` are in path order.
    pub fn of(setup: &Setup, sources: &Index, files: &[Shipped]) -> Self {
        let read: Vec<_> = files
            .par_iter()
            .map(|file| read(setup, sources, file))
            .collect();
        let mut names = BTreeMap::new();
        for (at, found) in read.iter().enumerate() {
            let defined = found
                .iter()
                .flatten()
                .filter(|it| it.kind == Kind::DefinesName);
            names.extend(defined.map(|it| (it.text.as_str(), at)));
        }
        let judge = Judge::new(setup, sources, files, names);
        let linked = files.par_iter().zip(&read).map(|(file, found)| {
            let companions = companions(file, files).map(Targets::file);
            let mut edges = Vec::from_iter(companions.map(|to| (to, None)));
            let mut problems = Vec::from_iter(found.as_ref().err().cloned());
            for reference in found.iter().flatten() {
                match judge.targets(file, reference) {
                    Ok(targets) => {
                        edges.extend(targets.into_iter().map(|to| (to, Some(reference.line))))
                    }
                    Err(problem) => problems.push(problem),
                }
            }
            problems.dedup();
            (edges, problems)
        });
        let (edges, problems): (_, Vec<_>) = linked.unzip();
        let problems = problems.into_iter().enumerate();
        Self {
            roots: roots(setup, files),
            edges,
            completed_files: judge.lookup.completed_files(),
            problems: problems
                .flat_map(|(at, all)| all.into_iter().map(move |it| (at, it)))
                .collect(),
        }
    }
}

fn roots(setup: &Setup, files: &[Shipped]) -> Vec<(usize, &'static str)> {
    let named = |path, why| position(files, path).map(|at| (at, why));
    let is_kept = |file: &Shipped| {
        file.names()
            .iter()
            .any(|name| setup.config.keep.matches(name))
    };
    let kept = (0..files.len()).filter(|at| is_kept(&files[*at]));
    (named(setup.project.main_scene().as_str(), "main_scene").into_iter())
        .chain(kept.map(|at| (at, "keep")))
        .chain(named(Manifest::FILE_NAME, "always"))
        .collect()
}

/// What ships with a file although its text does not name it: its `.meta`, and a model's textures and LODs.
fn companions<'a>(file: &'a Shipped, files: &'a [Shipped]) -> impl Iterator<Item = usize> {
    let uses = file
        .model
        .iter()
        .flat_map(|model| &model.uses)
        .map(AssetPath::to_string);
    let stem = file.model.as_ref().and(file.path.as_str().rsplit_once('.'));
    let lods = stem.into_iter().flat_map(|(stem, end)| {
        (0..10)
            .flat_map(move |level| ["lod", "LOD"].map(|lod| format!("{stem}_{lod}{level}.{end}")))
    });
    let names = uses.chain(lods).chain([format!("{}.meta", file.path)]);
    names.filter_map(|name| position(files, &name))
}

/// The references in a file's source, where a person can mend them.
fn read(setup: &Setup, sources: &Index, file: &Shipped) -> Result<Vec<Reference>, Problem> {
    let [_, path] = file.names();
    if let Some(manifest) = setup
        .project
        .manifest()
        .filter(|_| path.as_str() == Manifest::FILE_NAME)
    {
        return Ok(of_manifest(manifest, path, setup.project.main_scene()));
    }
    let source = file.model.as_ref().and_then(|_| sources.get(path));
    let source = source.map(|source| sources.location(source));
    rpak_references::in_file(
        path,
        source.as_deref().unwrap_or(&file.place),
        &setup.profile.components,
    )
    .map_err(|cause| {
        Problem::error(
            code::UNREADABLE,
            path,
            None,
            format!("cannot be read: {cause}"),
        )
    })
}

/// The engine's settings name files. rpak's own patterns and the editor's state do not.
fn of_manifest(manifest: &Manifest, path: &AssetPath, main_scene: &AssetPath) -> Vec<Reference> {
    let mut top: toml::Table = manifest.text().parse().unwrap_or_default();
    top.retain(|key, _| !["rpak", "editor", "name"].contains(&key));
    let settings = rpak_references::in_text(path, &top.to_string());
    let settings = HashSet::<_>::from_iter(settings.into_iter().map(|it| it.text));
    let mut found = rpak_references::in_text(path, manifest.text());
    found.retain(|it| settings.contains(&it.text));
    for reference in found.iter_mut().filter(|it| it.places.contains(main_scene)) {
        reference.kind = Kind::Certain;
    }
    found
}
