//! Reads the references of each file that ships.

use std::collections::HashSet;

use rayon::prelude::*;
use rpak_archive::{AssetPath, Message};
use rpak_references::{Kind, Reference, ScannedFormat};
use rpak_registry::{Index, Kind as FileKind};
use rpak_vfs::Manifest;

use super::licences;
use crate::files::stem;
use crate::setup::Setup;
use crate::shipped::{Shipped, position};
use crate::{Diagnostic, code};

/// The references of one file, or why it cannot be read.
pub(super) type Read = Result<Vec<Reference>, Box<Diagnostic>>;

/// How a file is read.
enum Reading {
    /// It names no other file.
    Leaf,
    As(ScannedFormat),
    /// As plain text, for want of better.
    Unknown,
}

fn reading(setup: &Setup, path: &AssetPath) -> Reading {
    if setup.config.is_drawing(path) {
        return Reading::Leaf;
    }
    if let Some(declared) = setup.config.format_of(path) {
        return declared.map_or(Reading::Leaf, Reading::As);
    }
    // Credits name every file, used or not.
    if licences::covered_folder(path).is_some() {
        return Reading::Leaf;
    }
    match ScannedFormat::of_path(path) {
        Some(format) => Reading::As(format),
        // A `.bin` is a glTF's buffer.
        None if FileKind::of(path) != FileKind::Other || path.has_extension(&["bin"]) => {
            Reading::Leaf
        }
        None => Reading::Unknown,
    }
}

/// The references in each file's source, where a person can mend them. Those in text of no known grammar
/// can only keep a file, so such files are opened only `to_prune`.
pub(super) fn all(setup: &Setup, sources: &Index, files: &[Shipped], to_prune: bool) -> Vec<Read> {
    let read = files.par_iter().map(|it| one(setup, sources, it, to_prune));
    let mut read: Vec<_> = read.collect();
    let numbers = (0..files.len()).into_par_iter();
    let expanded: Vec<_> = numbers.map(|at| templates(files, &read, at)).collect();
    for (found, more) in read.iter_mut().zip(expanded) {
        if let Ok(found) = found {
            found.extend(more);
        }
    }
    read
}

fn one(setup: &Setup, sources: &Index, file: &Shipped, to_prune: bool) -> Read {
    let path = file.source();
    if let Some(manifest) = setup.project.manifest()
        && path.as_str() == Manifest::FILE_NAME
    {
        return Ok(of_manifest(manifest, path, setup.project.main_scene()));
    }
    let format = match reading(setup, path) {
        Reading::As(format) if to_prune || !format.is_plain_text() => format,
        Reading::Unknown if to_prune => ScannedFormat::plain_text(),
        _ => return Ok(Vec::new()),
    };
    let source = file.model.as_ref().and_then(|_| sources.get(path));
    let source = source.map(|source| sources.location(source));
    let place = source.as_deref().unwrap_or(&file.place);
    let found = format.read(path, place, &setup.profile.components);
    found.map_err(|cause| unreadable(path, cause.into()))
}

pub(super) fn unreadable(path: &AssetPath, cause: Message) -> Box<Diagnostic> {
    Diagnostic::at(code::UNREADABLE, path, cause.after("cannot be read: ")).into()
}

/// The `${name}` templates of a material and of those that it inherits from, filled in for it.
fn templates(files: &[Shipped], read: &[Read], material: usize) -> Vec<Reference> {
    let path = &files[material].path;
    let (mut filled, mut ancestors) = (Vec::new(), vec![material]);
    let mut line = None;
    while let Some(Ok(references)) = ancestors.last().map(|at| &read[*at]) {
        for template in references.iter().filter(|it| it.kind == Kind::Template) {
            let text = template.text.replace("${name}", stem(path));
            let beside = path.parent().and_then(|folder| folder.join(&text).ok());
            let from_root = AssetPath::new(text.trim_start_matches('/')).ok();
            let places = beside.into_iter().chain(from_root).collect();
            let line = line.unwrap_or(template.line);
            filled.push(Reference::new(&text, line, Kind::Guess, places));
        }
        let Some(inherits) = references.iter().find(|it| it.kind == Kind::Inherits) else {
            break;
        };
        line = line.or(Some(inherits.line));
        let mut places = inherits.places.iter().rev();
        match places.find_map(|it| position(files, it.as_str())) {
            Some(parent) if !ancestors.contains(&parent) => ancestors.push(parent),
            _ => break,
        }
    }
    filled
}

/// The warning for a file that stays, if pruning may have missed some of what it names.
pub(crate) fn doubt(setup: &Setup, file: &Shipped) -> Option<Diagnostic> {
    let path = &file.path;
    let text = match reading(setup, path) {
        Reading::Leaf => return None,
        _ if file.model.is_some() => return None,
        Reading::As(format) => {
            let cause = format.doubt(&file.place).ok()??;
            Message::new(
                format!("{cause}, so --prune may have left out files that it names"),
                "mend it, or name those in `keep`",
            )
        }
        Reading::Unknown => {
            let done = match ScannedFormat::plain_text().doubt(&file.place) {
                Ok(None) => "only searched its text for paths",
                _ => "cannot see the files that it names",
            };
            Message::new(
                format!("rpak does not know this kind of file, so --prune {done}"),
                "declare it with [[rpak.format]] in project.toml, or name those files in `keep`",
            )
        }
    };
    Some(Diagnostic::warning(code::UNKNOWN_REFERENCES, text).in_asset(path))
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
