//! Which shipped file refers to which, and the references that lead nowhere.

mod broken;
mod fuzzy;
mod habits;
mod judge;
pub(crate) mod licences;
mod loaders;
mod lookup;
mod mentions;
pub(crate) mod named;
mod opened;
mod origin;
mod outside;
mod patterns;
mod reach;
mod read;
mod targets;
mod written;

use std::collections::BTreeMap;

use rayon::prelude::*;
use rpak_archive::AssetPath;
use rpak_references::{Kind, Reference};
use rpak_registry::Index;
use rpak_vfs::Manifest;

use crate::setup::Setup;
use crate::shipped::{Shipped, position};
use crate::{BuildOptions, Diagnostic, Error, code};
use broken::Broken;
use judge::Judge;
use lookup::Lookup;
pub(crate) use mentions::Mentions;
pub use opened::Opened;
use origin::{Origin, Style};
pub(crate) use outside::asset_folder;
pub(crate) use read::doubt;
use targets::Targets;

/// Why a pruned pack holds a file. Files are positions in the list that the links are of.
#[derive(Clone, Copy)]
pub(crate) enum Reason {
    Root(&'static str),
    /// A reference on this line of one of [`Links::outside`].
    Outside(usize, usize),
    /// A reference in this file, on this line if it is written there.
    From(usize, Option<usize>),
}

type Edges = Vec<(Targets, Option<usize>)>;

pub(crate) struct Links {
    roots: Vec<(Targets, Reason)>,
    /// The Rust files and the recordings, each with which of the two it is.
    pub outside: Vec<(AssetPath, &'static str)>,
    /// For each file, those that it refers to, with the line.
    edges: Vec<Edges>,
    /// The files, in an order in which those that complete one partial path lie together.
    completed_files: Vec<usize>,
    /// Each with its file, unless that is outside the assets.
    pub problems: Vec<(Option<usize>, Diagnostic)>,
}

impl Links {
    /// `files` are in path order. Unless they are `to_prune` by, links that can only keep a file may be left out.
    pub fn of(
        setup: &Setup,
        options: &BuildOptions,
        sources: &Index,
        files: &[Shipped],
        to_prune: bool,
    ) -> Result<Self, Error> {
        let mut outside = outside::code(setup);
        outside.extend(outside::recordings(setup, options)?);
        let read = read::all(setup, sources, files, to_prune);
        let mut names = BTreeMap::new();
        for (at, found) in read.iter().enumerate() {
            let references = found.iter().flatten();
            let defined = references.filter(|it| it.kind == Kind::DefinesName);
            names.extend(defined.map(|it| (it.text.as_str(), at)));
        }
        let lookup = &Lookup::new(files);
        let declared = Vec::from_iter(files.iter().map(|file| declared_uses(setup, file)));
        let in_code = outside.iter().flat_map(|it| it.references.iter().flatten());
        let mut judge = Judge::new(lookup, in_code.chain(declared.iter().flatten()));
        judge.names = names;
        let broken = Broken::new(setup, sources, lookup);

        let linked = files.par_iter().enumerate().map(|(at, file)| {
            let origin = Origin::of_asset(file.source(), file.model.is_some());
            let unwritten = declared[at]
                .iter()
                .flat_map(|it| judge.targets(&origin, it));
            let unwritten = companions(file, files).map(Targets::file).chain(unwritten);
            let mut edges = Vec::from_iter(unwritten.map(|to| (to, None)));
            let problems = follow(&judge, &broken, &origin, &read[at], &mut edges);
            (edges, problems)
        });
        let (edges, of_files): (_, Vec<_>) = linked.unzip();
        let mut problems = Vec::new();
        for (at, found) in of_files.into_iter().enumerate() {
            problems.extend(found.into_iter().map(|it| (Some(at), it)));
        }

        let mut roots = roots(setup, files);
        for (number, file) in outside.iter().enumerate() {
            let mut edges = Vec::new();
            let found = follow(&judge, &broken, &file.origin, &file.references, &mut edges);
            problems.extend(found.into_iter().map(|it| (None, it)));
            for (to, line) in edges {
                roots.push((to, Reason::Outside(number, line.unwrap_or(1))));
            }
        }
        problems.extend(kept_and_dropped(setup, sources).map(|it| (None, it)));
        let named = |origin: Origin| match origin.style {
            Style::Rust => (origin.path, "code"),
            _ => (origin.path, "recorded"),
        };
        Ok(Self {
            roots,
            outside: outside.into_iter().map(|it| named(it.origin)).collect(),
            edges,
            completed_files: lookup.completed_files(),
            problems,
        })
    }

    /// Whether code or a recording names any file.
    pub fn has_outside_roots(&self) -> bool {
        let mut reasons = self.roots.iter().map(|(_, reason)| reason);
        reasons.any(|it| matches!(it, Reason::Outside(..)))
    }
}

/// What the recorded plays ask for, in order.
pub(crate) fn recorded(setup: &Setup, options: &BuildOptions) -> Result<Vec<Reference>, Error> {
    let plays = outside::recordings(setup, options)?.into_iter();
    let references = plays.flat_map(|play| play.references.unwrap_or_default());
    Ok(references.collect())
}

/// What `[[rpak.format]]` says that a file uses.
fn declared_uses(setup: &Setup, file: &Shipped) -> Vec<Reference> {
    let patterns = setup.config.uses_of(file.source());
    Vec::from_iter(patterns.map(|it| Reference::new("", 0, Kind::Pattern, vec![it])))
}

/// Adds the references of one file to `edges`, and gives what is wrong with the rest.
fn follow(
    judge: &Judge,
    broken: &Broken,
    origin: &Origin,
    found: &read::Read,
    edges: &mut Edges,
) -> Vec<Diagnostic> {
    let references = match found {
        Ok(references) => references,
        Err(problem) => return vec![*problem.clone()],
    };
    let mut dangling = Vec::new();
    for reference in references {
        let targets = judge.targets(origin, reference);
        if targets.is_empty() {
            dangling.push(reference);
        }
        edges.extend(targets.into_iter().map(|to| (to, Some(reference.line))));
    }
    let has_sound_paths = dangling.len() < references.len();
    let problem = |it| broken.problem(origin, it, has_sound_paths);
    let mut problems = Vec::from_iter(dangling.into_iter().filter_map(problem));
    problems.dedup();
    problems
}

fn roots(setup: &Setup, files: &[Shipped]) -> Vec<(Targets, Reason)> {
    let named = |path, why| position(files, path).map(|at| (at, why));
    let is_kept = |file: &Shipped| file.names().iter().any(|it| setup.config.keep.matches(it));
    let kept = (0..files.len()).filter(|at| is_kept(&files[*at]));
    let roots = (named(setup.project.main_scene().as_str(), "main_scene").into_iter())
        .chain(kept.map(|at| (at, "keep")))
        .chain(named(Manifest::FILE_NAME, "always"));
    roots
        .map(|(at, why)| (Targets::file(at), Reason::Root(why)))
        .collect()
}

fn kept_and_dropped(setup: &Setup, sources: &Index) -> impl Iterator<Item = Diagnostic> {
    let paths = sources.files.iter().map(|file| &file.path);
    let paths = paths.filter(|path| !setup.config.is_drawing(path));
    let dropped =
        paths.filter(|path| setup.profile.drops_data(path) && setup.config.keep.matches(path));
    let text = || broken::dropped_data().after("`keep` names it, but it ");
    dropped.map(move |path| Diagnostic::warning(code::DROPPED_DATA, text()).in_asset(path))
}

/// What ships with a file although its text does not name it: its `.meta`, and a model's textures and LODs.
fn companions<'a>(file: &'a Shipped, files: &'a [Shipped]) -> impl Iterator<Item = usize> {
    let uses = file.model.iter().flat_map(|model| &model.uses);
    let uses = uses.map(AssetPath::to_string);
    let stem = file.model.as_ref().and(file.path.as_str().rsplit_once('.'));
    let lods = stem.into_iter().flat_map(|(stem, end)| {
        (0..10)
            .flat_map(move |level| ["lod", "LOD"].map(|lod| format!("{stem}_{lod}{level}.{end}")))
    });
    let names = uses.chain(lods).chain([format!("{}.meta", file.path)]);
    names.filter_map(|name| position(files, &name))
}
