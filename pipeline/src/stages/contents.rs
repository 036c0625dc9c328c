//! What ships: the sources that need no conversion, the converted files and project.toml.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rpak_archive::{AssetPath, ContentHash};
use rpak_importer::{Blob, Imported, is_model};
use rpak_registry::{File, Index, Kind, Stamp};
use rpak_vfs::{Manifest, Project};

use crate::Error;
use crate::config::Config;
use crate::error::Findings;
use crate::hashes::Hashes;

/// One file of the pack.
#[derive(Clone)]
pub(crate) struct Shipped {
    pub path: AssetPath,
    /// Where its bytes are.
    pub place: Box<Path>,
    pub size: u64,
    pub hash: Option<ContentHash>,
    /// That of a source. What is in the cache has none.
    pub stamp: Option<Stamp>,
    pub model: Option<Box<Model>>,
}

/// What import knows of a shipped model.
#[derive(Clone)]
pub(crate) struct Model {
    pub source: AssetPath,
    /// The files that it needs, and the others that its source gave.
    pub uses: Vec<AssetPath>,
}

impl Shipped {
    /// Its path, and that of its source.
    pub fn names(&self) -> [&AssetPath; 2] {
        [
            &self.path,
            self.model
                .as_ref()
                .map_or(&self.path, |model| &model.source),
        ]
    }
}

impl From<&Blob> for Shipped {
    fn from(blob: &Blob) -> Self {
        Self {
            path: blob.path.clone(),
            place: blob.file.as_path().into(),
            size: blob.size,
            hash: Some(blob.hash),
            stamp: None,
            model: None,
        }
    }
}

/// Where `path` is in `files`, which are in path order.
pub(crate) fn position(files: &[Shipped], path: &str) -> Option<usize> {
    files
        .binary_search_by(|file| file.path.as_str().cmp(path))
        .ok()
}

/// By shipped path: each converted file, and the first model that gave it.
type Converted<'a> = BTreeMap<&'a AssetPath, (&'a Blob, &'a AssetPath)>;

pub(super) struct Contents<'a> {
    index: &'a Index,
    imports: &'a [(&'a File, Imported)],
    sources: Vec<&'a File>,
    pub converted: Converted<'a>,
    manifest: Option<(AssetPath, PathBuf, Stamp)>,
}

impl<'a> Contents<'a> {
    pub fn gather(
        project: &Project,
        config: &Config,
        index: &'a Index,
        imports: &'a [(&'a File, Imported)],
        findings: &mut Findings,
    ) -> Result<Self, Error> {
        let converted = converted(index, imports, findings);
        let manifest = project.manifest().map(manifest_file).transpose()?;

        let all = || imports.iter().map(|(_, imported)| &imported.dependencies);
        let used: HashSet<_> = all().flat_map(|files| &files.references).collect();
        let spent: HashSet<_> = all().flat_map(|files| &files.import_only).collect();
        let whole: HashSet<_> = imports
            .iter()
            .filter(|(_, imported)| imported.ships_source)
            .map(|(file, _)| &file.path)
            .collect();
        let ships = |file: &&File| {
            let path = &file.path;
            if converted.contains_key(path)
                || manifest.as_ref().is_some_and(|(name, ..)| name == path)
            {
                false
            } else if is_model(path) {
                whole.contains(path)
            } else {
                !spent.contains(path) || used.contains(path) || config.keep.matches(path)
            }
        };
        let sources: Vec<_> = index.files.iter().filter(ships).collect();

        for file in sources
            .iter()
            .filter(|file| file.kind() == Kind::Model && !is_model(&file.path))
        {
            findings.warn(&file.path, "this build of rpak cannot convert the format, so the file ships as it is; export it as glTF or FBX");
        }
        for (model, imported) in imports {
            let absent =
                |path: &&AssetPath| index.get(path).is_none() && !converted.contains_key(path);
            for path in imported.dependencies.references.iter().filter(absent) {
                findings.warn(&model.path, format_args!("it uses {path}, which the build leaves out; move that file, or stop excluding it"));
            }
        }
        Ok(Self {
            index,
            imports,
            sources,
            converted,
            manifest,
        })
    }

    /// All files, in path order, with the hashes that are known without reading them.
    pub fn shipped(&self, hashes: &Hashes) -> Vec<Shipped> {
        let on_disk = |path: &AssetPath, place: PathBuf, stamp: Stamp| Shipped {
            path: path.clone(),
            size: stamp.size,
            hash: hashes.known(&place, stamp),
            stamp: Some(stamp),
            place: place.into(),
            model: None,
        };
        let sources = self.sources.par_iter();
        let mut files: Vec<_> = sources
            .map(|file| on_disk(&file.path, self.index.location(file), file.stamp))
            .collect();
        files.extend(
            self.manifest
                .iter()
                .map(|(path, file, stamp)| on_disk(path, file.clone(), *stamp)),
        );
        files.extend(
            self.converted
                .values()
                .map(|(blob, _)| Shipped::from(*blob)),
        );
        files.sort_by(|a, b| a.path.cmp(&b.path));
        for (file, imported) in self.imports {
            let outputs = || imported.outputs.iter().map(|blob| &blob.path);
            let models = outputs().filter(|path| is_model(path));
            for path in models.chain(imported.ships_source.then_some(&file.path)) {
                let uses = imported.dependencies.references.iter().chain(outputs());
                let (source, uses) = (file.path.clone(), uses.cloned().collect());
                if let Some(at) = position(&files, path.as_str()) {
                    files[at].model = Some(Box::new(Model { source, uses }));
                }
            }
        }
        files
    }
}

fn manifest_file(manifest: &Manifest) -> Result<(AssetPath, PathBuf, Stamp), Error> {
    let (name, file) = (
        AssetPath::new(Manifest::FILE_NAME).map_err(Error::new)?,
        manifest.path(),
    );
    Ok((
        name,
        file.to_owned(),
        Stamp::from(&file.metadata().map_err(Error::io(file))?),
    ))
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
        findings.fault(format_args!(
            "{model} and {rival} would both ship as {}; rename one, or exclude it in project.toml",
            blob.path
        ));
    }
    made
}
