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
use crate::cache::hashes::Hashes;
use crate::cache::state::place;
use crate::diagnostic::Findings;
use crate::links::named;
use crate::setup::Setup;
use crate::shipped::{Model, Shipped, position};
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
    let contents = Contents::gather(setup, sources, &imports, findings)?;
    let outputs = || contents.converted.values();
    // Only a build that knows every model removes any, so that one that broke keeps its last good form.
    if imports.is_complete && !findings.has_errors() {
        state.sweep(&outputs().map(|(blob, model)| place(model, blob)).collect())?;
    }
    outputs()
        .par_bridge()
        .try_for_each(|(blob, model)| state.publish(model, blob).map(drop))?;
    let mut files = contents.shipped(&state.hashes);
    files.retain(|file| setup.profile.ships_if_named(&file.path));

    // What a built-in rule would leave out ships after all if `keep` or anything else names it.
    let is_held_back = |file: &mut Shipped| {
        let path = &file.path;
        (contents.import_only.contains(path) || !setup.profile.ships(path))
            && !setup.config.keep.matches(path)
    };
    let held_back = Vec::from_iter(files.extract_if(.., is_held_back));
    files.extend(named::among(setup, options, sources, &files, held_back));
    files.sort_by(|a, b| a.path.cmp(&b.path));
    refuse_private(&files, findings);
    Ok(files)
}

fn refuse_private(files: &[Shipped], findings: &mut Findings) {
    // A hash is known of a file that an earlier build has packed, and so looked at.
    let due = files
        .par_iter()
        .filter(|it| it.hash.is_none() || private::is_likely(&it.path));
    let found = due.filter_map(|file| {
        Some((
            &file.path,
            private::in_file(&file.path, &file.place, file.size)?,
        ))
    });
    for (path, what) in found.collect::<Vec<_>>() {
        findings.error(code::PRIVATE_FILE, path, private::refusal(what));
    }
}

/// By shipped path: each converted file, and the first model that gave it.
type Converted<'a> = BTreeMap<&'a AssetPath, (&'a Blob, &'a AssetPath)>;

struct Contents<'a> {
    index: &'a Index,
    imports: &'a [(&'a File, Imported)],
    unconverted: &'a [Shipped],
    sources: Vec<&'a File>,
    /// Those of `sources` that have only served to convert a model.
    import_only: HashSet<&'a AssetPath>,
    converted: Converted<'a>,
    manifest: Option<Shipped>,
}

impl<'a> Contents<'a> {
    fn gather(
        setup: &Setup,
        index: &'a Index,
        imports: &'a Imports<'a>,
        findings: &mut Findings,
    ) -> Result<Self, Error> {
        let (unconverted, imports) = (&imports.unconverted, &imports.models);
        let converted = converted(index, imports, findings);
        let manifest = manifest::for_players(setup)?;

        let all = || imports.iter().map(|(_, imported)| &imported.dependencies);
        let mut import_only: HashSet<_> = all().flat_map(|files| &files.import_only).collect();
        for (file, imported) in imports {
            let needs = &imported.dependencies;
            // The game's own loader reads what the importer did.
            let is_unconverted = position(unconverted, file.path.as_str()).is_some();
            let inputs = needs.import_only.iter().filter(|_| is_unconverted);
            for path in needs.references.iter().chain(inputs).chain([&file.path]) {
                import_only.remove(path);
            }
        }
        import_only.retain(|path| {
            !converted.contains_key(path) && position(unconverted, path.as_str()).is_none()
        });
        let whole: HashSet<_> = imports
            .iter()
            .filter(|(_, imported)| imported.ships_source)
            .map(|(file, _)| &file.path)
            .collect();
        let ships = |file: &&File| {
            let path = &file.path;
            let is_manifest = path.as_str() == Manifest::FILE_NAME
                && (manifest.is_some() || setup.project.asset_root() == setup.project.dir());
            if converted.contains_key(path) || is_manifest {
                false
            } else {
                !setup.config.imports(path) || whole.contains(path)
            }
        };
        let sources: Vec<_> = index.files.iter().filter(ships).collect();

        for file in sources
            .iter()
            .filter(|file| file.kind() == Kind::Model && !is_model(&file.path))
        {
            findings.warn(
                code::CANNOT_CONVERT,
                &file.path,
                Message::new(
                    "this build of rpak cannot convert the format, so the file ships as it is",
                    "export it as glTF or FBX",
                ),
            );
        }
        for (model, imported) in imports {
            let absent =
                |path: &&AssetPath| index.get(path).is_none() && !converted.contains_key(path);
            for path in imported.dependencies.references.iter().filter(absent) {
                findings.warn(
                    code::EXCLUDED_FILE,
                    &model.path,
                    Message::new(
                        format!("it uses {path}, which the build leaves out"),
                        "move that file, or stop excluding it",
                    ),
                );
            }
        }
        Ok(Self {
            index,
            imports,
            unconverted,
            sources,
            import_only,
            converted,
            manifest,
        })
    }

    /// All files, in path order, with the hashes that are known without reading them.
    fn shipped(&self, hashes: &Hashes) -> Vec<Shipped> {
        let on_disk = |path, place, stamp| Shipped::on_disk(path, place, stamp, hashes);
        let sources = self.sources.par_iter();
        let mut files: Vec<_> = sources
            .map(|file| on_disk(&file.path, self.index.location(file), file.stamp))
            .collect();
        files.extend(self.manifest.clone());
        files.extend(
            self.converted
                .values()
                .map(|(blob, _)| Shipped::from(*blob)),
        );
        files.extend_from_slice(self.unconverted);
        files.sort_by(|a, b| a.path.cmp(&b.path));
        // A working file that `keep` names is among the sources too.
        files.dedup_by(|a, b| a.path == b.path);
        // A map is read for its references as it ships, like any data.
        for (file, imported) in self.imports.iter().filter(|it| !is_map(&it.0.path)) {
            let outputs = || imported.outputs.iter().map(|blob| &blob.path);
            // All that a drawing gives is its own, while a model shares its textures.
            let models = outputs().filter(|path| is_model(path) || !is_model(&file.path));
            for path in models.chain(imported.ships_source.then_some(&file.path)) {
                let uses = imported.dependencies.references.iter().chain(outputs());
                let (source, uses) = (file.path.clone(), uses.cloned().collect());
                if let Some(at) = position(&files, path.as_str()) {
                    files[at].model = Some(Box::new(Model { source, uses }));
                }
            }
            if position(self.unconverted, file.path.as_str()).is_some()
                && let Some(at) = position(&files, file.path.as_str())
            {
                let needs = &imported.dependencies;
                let uses = [&needs.references[..], &needs.import_only].concat();
                let source = file.path.clone();
                files[at].model = Some(Box::new(Model { source, uses }));
            }
        }
        files
    }
}

/// Every output of an import, once. One that would take another file's place is a fault.
fn converted<'a>(
    index: &Index,
    imports: &'a [(&File, Imported)],
    findings: &mut Findings,
) -> Converted<'a> {
    let mut made = Converted::new();
    for (model, blob) in imports
        .iter()
        .flat_map(|(file, imported)| imported.outputs.iter().map(|blob| (&file.path, blob)))
    {
        let (first, maker) = *made.entry(&blob.path).or_insert((blob, model));
        let rival = match index.get(&blob.path) {
            Some(file) if file.path != *model => &file.path,
            _ if first.hash != blob.hash => maker,
            _ => continue,
        };
        let text = Message::new(
            format!("{model} and {rival} would both ship as {}", blob.path),
            "rename one, or exclude it in project.toml",
        );
        findings.add(Diagnostic::error(code::OUTPUT_CLASH, text));
    }
    made
}
