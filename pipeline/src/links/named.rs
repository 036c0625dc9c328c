//! Of the files that a built-in rule would leave out, those that the game asks for.

use std::collections::BTreeMap;

use rpak_references::{Kind, Reference};
use rpak_registry::{Index, Role};

use super::judge::Judge;
use super::loaders::Loaders;
use super::lookup::Lookup;
use super::origin::{Origin, Style};
use super::outside::{self, Outside};
use super::read;
use super::targets::Unseen;
use crate::BuildOptions;
use crate::config::is_editor_camera;
use crate::setup::Setup;
use crate::shipped::{Shipped, sort};

/// The references of one file.
type Naming = (Origin, Vec<Reference>);

/// Those of `sources` that the game loads unconverted, with a loader of its own. In path order.
pub(crate) fn unconverted(
    setup: &Setup,
    options: &BuildOptions,
    mut sources: Vec<Shipped>,
) -> Vec<Shipped> {
    if sources.is_empty() {
        return sources;
    }
    let code = outside::of_game(setup);
    let loaders = Loaders::of(&code);
    if !loaders.may_have_any {
        return Vec::new();
    }
    let mut loaded = Vec::from_iter(sources.extract_if(.., |file| loaders.read(&file.path)));
    let mut namings = with_recordings(setup, options, code);
    for (_, references) in &mut namings {
        // A string in a test, or one that is only compared, is no reason to publish a source.
        references.retain(|it| it.kind != Kind::Guess);
    }
    loaded.extend(take_named(&mut sources, &namings));
    sort(&mut loaded);
    loaded
}

/// Those of `held_back` that the code, a recorded play or one of the shipped `files` names.
pub(crate) fn among(
    setup: &Setup,
    options: &BuildOptions,
    sources: &Index,
    files: &[Shipped],
    mut held_back: Vec<Shipped>,
) -> Vec<Shipped> {
    if held_back.is_empty() {
        return held_back;
    }
    let in_data = |files: &[Shipped]| {
        let mut namings = Vec::new();
        for (file, found) in files.iter().zip(read::all(setup, sources, files, true)) {
            // What a model's source names is inside the converted model.
            if let (None, Ok(found)) = (&file.model, found) {
                namings.push((Origin::of_asset(&file.path, false), found));
            }
        }
        namings
    };
    let mut namings = with_recordings(setup, options, outside::of_game(setup));
    // Only a model names a `.mtl`, so those alone are no reason to read every file.
    if (held_back.iter()).any(|file| Role::of(&file.path) != Role::ModelInput) {
        namings.extend(in_data(files));
    }
    let mut named = Vec::new();
    while !namings.is_empty() {
        let mut more = take_named(&mut held_back, &namings);
        sort(&mut more);
        namings = in_data(&more);
        named.extend(more);
    }
    named
}

fn with_recordings(setup: &Setup, options: &BuildOptions, code: Vec<Outside>) -> Vec<Naming> {
    // A later stage reports a recording that cannot be read.
    let plays = outside::recordings(setup, options).unwrap_or_default();
    let files = code.into_iter().chain(plays);
    Vec::from_iter(files.map(|it| (it.origin, it.references.unwrap_or_default())))
}

/// Takes out of `candidates` those that are named. Any mention keeps a camera file, even one of its
/// folder. Other files must be named with their extension, since a folder of models also holds their inputs.
fn take_named(candidates: &mut Vec<Shipped>, namings: &[Naming]) -> Vec<Shipped> {
    let mut by_ending = BTreeMap::<String, Vec<Shipped>>::new();
    for file in candidates.drain(..) {
        let ending = match file.path.extension() {
            Some(extension) if !is_editor_camera(&file.path) => format!(".{extension}"),
            _ => String::new(),
        };
        by_ending.entry(ending).or_default().push(file);
    }
    let mut named = Vec::new();
    for (ending, mut files) in by_ending {
        sort(&mut files);
        let is_named = named_with(&ending, &files, namings);
        for (file, is_named) in files.into_iter().zip(is_named) {
            if is_named {
                named.push(file);
            } else {
                candidates.push(file);
            }
        }
    }
    named
}

/// For each of `files`, whether a reference that ends in `ending` means it.
fn named_with(ending: &str, files: &[Shipped], namings: &[Naming]) -> Vec<bool> {
    let mut references = Vec::<(&Origin, &Reference)>::new();
    for (origin, found) in namings {
        // A recorded folder is followed by each file that was loaded from it.
        let counts = |it: &&Reference| {
            it.text.ends_with(ending) && (origin.style, it.kind) != (Style::Recording, Kind::Folder)
        };
        references.extend(found.iter().filter(counts).map(|it| (origin, it)));
    }
    let lookup = &Lookup::new(files);
    let judge = Judge::new(lookup, references.iter().map(|it| it.1));
    let targets = references.iter();
    let targets = Vec::from_iter(targets.flat_map(|(origin, it)| judge.targets(origin, it)));
    let completed = lookup.completed_files();
    let mut unseen = Unseen::new(files.len(), &completed);
    let mut is_named = vec![false; files.len()];
    for at in targets.iter().flat_map(|it| unseen.take(it)) {
        is_named[at] = true;
    }
    is_named
}
