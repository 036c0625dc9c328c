//! Lists what ships: the sources that need no conversion, the converted files and project.toml.

use std::collections::{BTreeMap, HashSet};

use rayon::prelude::*;
use rpak_archive::{AssetPath, Message};
use rpak_importer::{Blob, Imported, is_model};
use rpak_references::maps::is_map;
use rpak_registry::{File, Index, Kind};
use rpak_vfs::Manifest;

use super::import::Imports;
use super::manifest;
use crate::cache::Caches;
use crate::cache::state::place;
use crate::diagnostic::Findings;
use crate::links::named;
use crate::setup::Setup;
use crate::shipped::{Model, Shipped, position, sort};
use crate::{BuildOptions, Diagnostic, Error, code, private};

/// What ships before it is pruned or cooked, in path order. Converted files also go where a running
/// game reads them.
pub(crate) fn shipped(
    setup: &Setup,
    caches: &Caches,
    options: &BuildOptions,
    sources: &Index,
    imports: Imports,
    findings: &mut Findings,
) -> Result<Vec<Shipped>, Error> {
    let state = &caches.state;
    let converted = converted(sources, &imports.models, findings);
    let manifest = manifest::for_players(setup)?;
    let as_is = shipped_as_is(setup, sources, &imports, &converted, manifest.is_some());
    warn_of_unknown_formats(&as_is, findings);
    warn_of_excluded_files(sources, &imports, &converted, findings);
    let outputs = || converted.values();
    // Only a build that knows every model removes any, so that one that broke keeps its last good form.
    if imports.is_complete && !findings.has_errors() {
        state.sweep(&outputs().map(|(blob, model)| place(model, blob)).collect())?;
    }
    outputs()
        .par_bridge()
        .try_for_each(|(blob, model)| state.publish(model, blob).map(drop))?;

    let on_disk =
        |it: &&File| Shipped::on_disk(&it.path, sources.location(it), it.stamp, &state.hashes);
    let mut files: Vec<_> = as_is.par_iter().map(on_disk).collect();
    files.extend(manifest);
    files.extend(outputs().map(|(blob, _)| Shipped::from(*blob)));
    files.extend_from_slice(&imports.unconverted);
    sort(&mut files);
    // A working file that `keep` names is among the sources too.
    files.dedup_by(|a, b| a.path == b.path);
    describe_models(&mut files, &imports);
    files.retain(|file| setup.profile.ships_if_named(&file.path));

    // What a built-in rule would leave out ships after all if `keep` or anything else names it.
    let import_only = import_only(&imports, &converted);
    let is_held_back = |file: &mut Shipped| {
        let path = &file.path;
        (import_only.contains(path) || !setup.profile.ships(path))
            && !setup.config.keep.matches(path)
    };
    let held_back = Vec::from_iter(files.extract_if(.., is_held_back));
    files.extend(named::among(setup, options, sources, &files, held_back));
    sort(&mut files);
    refuse_private(&files, findings);
    Ok(files)
}

fn refuse_private(files: &[Shipped], findings: &mut Findings) {
    // A hash is known of a file that an earlier build has packed, and so looked at.
    let is_due = |it: &&Shipped| it.hash.is_none() || private::is_likely(&it.path);
    let found = files.par_iter().filter(is_due).filter_map(|file| {
        let what = private::in_file(&file.path, &file.place, file.size)?;
        Some((&file.path, what))
    });
    for (path, what) in found.collect::<Vec<_>>() {
        findings.error(code::PRIVATE_FILE, path, private::refusal(what));
    }
}

/// By shipped path: each converted file, and the first model that gave it.
type Converted<'a> = BTreeMap<&'a AssetPath, (&'a Blob, &'a AssetPath)>;

/// The sources that nothing takes the place of.
fn shipped_as_is<'a>(
    setup: &Setup,
    index: &'a Index,
    imports: &Imports,
    converted: &Converted,
    has_manifest: bool,
) -> Vec<&'a File> {
    let unchanged = imports.models.iter().filter(|(_, it)| it.ships_source);
    let unchanged: HashSet<_> = unchanged.map(|(file, _)| &file.path).collect();
    let ships = |file: &&File| {
        let path = &file.path;
        let is_manifest = path.as_str() == Manifest::FILE_NAME
            && (has_manifest || setup.project.asset_root() == setup.project.dir());
        let is_replaced = converted.contains_key(path) || is_manifest;
        !is_replaced && (!setup.config.imports(path) || unchanged.contains(path))
    };
    index.files.iter().filter(ships).collect()
}

/// The sources that have only served to convert a model.
fn import_only<'a>(imports: &'a Imports, converted: &Converted) -> HashSet<&'a AssetPath> {
    let all = imports.models.iter().map(|(_, it)| &it.dependencies);
    let mut import_only: HashSet<_> = all.flat_map(|files| &files.import_only).collect();
    for (file, imported) in &imports.models {
        let needs = &imported.dependencies;
        // The game's own loader reads what the importer did.
        let is_unconverted = imports.is_unconverted(&file.path);
        let inputs = needs.import_only.iter().filter(|_| is_unconverted);
        for path in needs.references.iter().chain(inputs).chain([&file.path]) {
            import_only.remove(path);
        }
    }
    import_only.retain(|path| !converted.contains_key(path) && !imports.is_unconverted(path));
    import_only
}

fn warn_of_unknown_formats(files: &[&File], findings: &mut Findings) {
    for file in files {
        if file.kind() == Kind::Model && !is_model(&file.path) {
            let cause = "this build of rpak cannot convert the format, so the file ships as it is";
            let text = Message::new(cause, "export it as glTF or FBX");
            findings.warn(code::CANNOT_CONVERT, &file.path, text);
        }
    }
}

fn warn_of_excluded_files(
    index: &Index,
    imports: &Imports,
    converted: &Converted,
    findings: &mut Findings,
) {
    let is_absent = |path: &&AssetPath| index.get(path).is_none() && !converted.contains_key(path);
    for (model, imported) in &imports.models {
        for path in imported.dependencies.references.iter().filter(is_absent) {
            let cause = format!("it uses {path}, which the build leaves out");
            let text = Message::new(cause, "move that file, or stop excluding it");
            findings.warn(code::EXCLUDED_FILE, &model.path, text);
        }
    }
}

/// Gives each of `files` that import made or read its source, and the files that it uses.
fn describe_models(files: &mut [Shipped], imports: &Imports) {
    // A map is read for its references as it ships, like any data.
    for (file, imported) in imports.models.iter().filter(|it| !is_map(&it.0.path)) {
        let mut describe = |path: &AssetPath, uses| {
            if let Some(at) = position(files, path.as_str()) {
                let source = file.path.clone();
                files[at].model = Some(Box::new(Model { source, uses }));
            }
        };
        let needs = &imported.dependencies;
        let outputs = || imported.outputs.iter().map(|blob| &blob.path);
        // All that a drawing gives is its own, while a model shares its textures.
        let models = outputs().filter(|path| is_model(path) || !is_model(&file.path));
        for path in models.chain(imported.ships_source.then_some(&file.path)) {
            let uses = needs.references.iter().chain(outputs());
            describe(path, uses.cloned().collect());
        }
        if imports.is_unconverted(&file.path) {
            let uses = [&needs.references[..], &needs.import_only].concat();
            describe(&file.path, uses);
        }
    }
}

/// Every output of an import, once. One that would take another file's place is a fault.
fn converted<'a>(
    index: &Index,
    imports: &'a [(&File, Imported)],
    findings: &mut Findings,
) -> Converted<'a> {
    let mut made = Converted::new();
    for (file, imported) in imports {
        for blob in &imported.outputs {
            let (first, maker) = *made.entry(&blob.path).or_insert((blob, &file.path));
            let rival = match index.get(&blob.path) {
                Some(other) if other.path != file.path => &other.path,
                _ if first.hash != blob.hash => maker,
                _ => continue,
            };
            findings.add(clash(&file.path, rival, &blob.path));
        }
    }
    made
}

/// The error for two sources that give one `output`.
pub(super) fn clash(source: &AssetPath, rival: &AssetPath, output: &AssetPath) -> Diagnostic {
    let cause = format!("{source} and {rival} would both ship as {output}");
    let text = Message::new(cause, "rename one, or exclude it in project.toml");
    Diagnostic::error(code::OUTPUT_CLASH, text)
}
