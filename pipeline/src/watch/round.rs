//! What a watch knows of a project, and one round of bringing it up to date.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use rpak_archive::AssetPath;
use rpak_importer::{Imported, is_model};
use rpak_registry::Index;
use rpak_vfs::Manifest;

use super::event::{Event, WatchOptions};
use crate::cache::state::place;
use crate::cache::{Caches, team_of};
use crate::setup::Setup;
use crate::stages::clips::Clips;
use crate::stages::{choose, import, scan};
use crate::{BuildOptions, Diagnostic, Error, Progress};

pub(super) struct Watched {
    setup: Setup,
    options: WatchOptions,
    /// As of the last time that a model may have come or gone.
    sources: Index,
    clips: Clips,
    models: BTreeMap<AssetPath, Model>,
    /// Faults and warnings about the tree that still hold, so that each is told once.
    told: BTreeSet<String>,
    /// Whether the last round ran to its end. If not, the next one looks at everything.
    in_step: bool,
}

struct Model {
    file: PathBuf,
    last_good: Option<Imported>,
    failure: Option<rpak_importer::Error>,
    /// Whether a file of its clips has come or gone since it was converted.
    has_other_clips: bool,
}

impl Model {
    fn depends_on(&self, changed: &Path) -> bool {
        match (&self.failure, &self.last_good) {
            _ if self.has_other_clips || self.file == changed => true,
            (Some(failure), _) => failure.concerns(changed),
            (None, Some(imported)) => imported.dependencies.concerns(changed),
            (None, None) => true,
        }
    }
}

fn read_setup(folder: &Path, options: &WatchOptions) -> Result<Setup, Error> {
    Setup::read(
        folder,
        options.importer.passes(),
        None,
        options.cache.as_deref(),
    )
}

impl Watched {
    pub fn open(folder: &Path, options: WatchOptions) -> Result<Self, Error> {
        // The importer and the watcher must spell each path alike.
        let absolute = std::path::absolute(folder)
            .ok()
            .and_then(|folder| lexical(&folder));
        Ok(Self {
            setup: read_setup(absolute.as_deref().unwrap_or(folder), &options)?,
            options,
            sources: Index::default(),
            clips: Clips::default(),
            models: BTreeMap::new(),
            told: BTreeSet::new(),
            in_step: false,
        })
    }

    /// Every folder that a model may read from.
    pub fn folders(&self) -> Vec<PathBuf> {
        let dir = self.setup.project.dir();
        let others = self
            .setup
            .config
            .allowed_folders()
            .map(|folder| dir.join(folder))
            .chain([self.setup.project.asset_root().into()]);
        let outside = others
            .filter_map(|folder| lexical(&folder))
            .filter(|folder| !folder.starts_with(dir));
        [dir.to_owned()]
            .into_iter()
            .chain(BTreeSet::from_iter(outside))
            .collect()
    }

    /// Tells the paths that are not worth watching. `.rpak/imported/` is, to mend it if it is deleted.
    pub fn noise(&self) -> impl Fn(&Path) -> bool + Send + use<> {
        let (folders, imported) = (self.folders(), self.setup.project.imported_dir());
        let target = self.setup.project.dir().join("target");
        move |path| {
            let hidden = |below: &Path| {
                below
                    .iter()
                    .any(|part| part.as_encoded_bytes().starts_with(b"."))
            };
            let plain = folders
                .iter()
                .any(|folder| path.strip_prefix(folder).is_ok_and(|below| !hidden(below)));
            path.starts_with(&target)
                || !(plain || imported.starts_with(path) || path.starts_with(&imported))
        }
    }

    /// Follows up on the paths that `changed`, or with `None` on everything.
    pub fn update(
        &mut self,
        changed: Option<&[PathBuf]>,
        progress: &Progress,
    ) -> Result<Vec<Event>, Error> {
        let (mut events, manifest) = (
            Vec::new(),
            self.setup.project.dir().join(Manifest::FILE_NAME),
        );
        // An `assets/` folder that comes or goes moves the root.
        let layout =
            |path: &PathBuf| *path == manifest || *path == self.setup.project.dir().join("assets");
        let changed = changed
            .filter(|paths| self.in_step && !paths.iter().any(layout) && !self.lost_outputs(paths));
        if changed.is_none() {
            events.extend(self.read_manifest());
        }
        let rescan = changed
            .is_none_or(|paths| paths.iter().any(|path| self.may_add_or_remove_models(path)));
        if rescan {
            events.extend(self.rescan());
        }
        let due = |model: &Model| {
            changed.is_none_or(|paths| paths.iter().any(|path| model.depends_on(path)))
        };
        let due = Vec::from_iter(
            self.models
                .iter()
                .filter(|(_, model)| due(model))
                .map(|(path, _)| path.clone()),
        );
        if rescan || !due.is_empty() {
            self.in_step = false;
            let (setup, options) = (&self.setup, &self.options);
            // What was saved a moment ago is in nobody's cache, and its reload must not wait for a server.
            let team = match changed {
                None => team_of(setup, options.cache.as_deref(), options.cache_read_only),
                Some(_) => None,
            };
            let caches = Caches::open(setup, team, true)?;
            self.convert(&due, &caches, progress, &mut events)?;
            events.extend(
                caches
                    .state
                    .sweep(&self.places())?
                    .into_iter()
                    .map(Event::Removed),
            );
            if changed.is_none() {
                events.extend(warnings(&self.setup, caches.warnings()));
                // Losing them costs the next start time, and nothing else.
                _ = caches.state.hashes.save_adding();
            }
            self.in_step = true;
        }
        Ok(events)
    }

    fn read_manifest(&mut self) -> Vec<Event> {
        match read_setup(self.setup.project.dir(), &self.options) {
            Ok(setup) => {
                self.setup = setup;
                Vec::new()
            }
            Err(error) => {
                let path = || Manifest::FILE_NAME.parse().expect("it is a path");
                let errors = error.diagnostics.into_iter().filter(Diagnostic::is_error);
                errors.map(|error| Event::failed(path(), error)).collect()
            }
        }
    }

    fn lost_outputs(&self, changed: &[PathBuf]) -> bool {
        let (state, imported) = (
            self.setup.project.state_dir(),
            self.setup.project.imported_dir(),
        );
        let good = self
            .models
            .iter()
            .filter(|(_, model)| model.failure.is_none());
        let mut places = good.flat_map(|(path, model)| {
            model
                .last_good
                .iter()
                .flat_map(|last| &last.outputs)
                .map(|blob| place(path, blob))
        });
        changed
            .iter()
            .any(|path| path.starts_with(&state) && !path.is_file())
            && places.any(|place| !imported.join(place).exists())
    }

    fn may_add_or_remove_models(&self, changed: &Path) -> bool {
        let below = changed
            .strip_prefix(self.setup.project.asset_root())
            .ok()
            .and_then(Path::to_str);
        let Some(path) = below.and_then(|below| AssetPath::new(below).ok()) else {
            return false;
        };
        let is_known = self.models.contains_key(&path) || self.clips.is_spent(&path);
        if self.setup.leaves_out(&path) || is_known && changed.is_file() {
            return false;
        }
        self.setup.config.imports(&path)
            || self.competes_with_a_drawing(&path)
            || changed.is_dir()
            || self.models.iter().any(|(path, model)| {
                let mut clips = self.clips.of(path).iter();
                model.file.starts_with(changed) || clips.any(|it| it.file.starts_with(changed))
            })
    }

    /// Whether a file at `path` keeps a drawing from being converted.
    fn competes_with_a_drawing(&self, path: &AssetPath) -> bool {
        let (config, lower) = (&self.setup.config, path.as_str().to_lowercase());
        let drawings = self
            .sources
            .files
            .iter()
            .filter(|it| config.is_drawing(&it.path));
        let mut outputs = drawings.flat_map(|it| config.shipped_paths(&it.path));
        path.has_extension(&["png", "json"])
            && outputs.any(|it| it.as_str().to_lowercase() == lower)
    }

    fn rescan(&mut self) -> Vec<Event> {
        let mut findings = self.setup.findings();
        let index = scan::sources(&self.setup, &mut findings);
        let mut known = std::mem::take(&mut self.models);
        let clips = Clips::find(&self.setup, &BuildOptions::default(), &index, &mut findings);
        for file in choose::sources(
            &self.setup.config,
            &index,
            &clips,
            &|_| false,
            &mut findings,
        ) {
            let (last_good, failure) = known
                .remove(&file.path)
                .map_or((None, None), |model| (model.last_good, model.failure));
            self.models.insert(
                file.path.clone(),
                Model {
                    file: index.location(file),
                    last_good,
                    failure,
                    has_other_clips: clips.of(&file.path) != self.clips.of(&file.path),
                },
            );
        }
        (self.sources, self.clips) = (index, clips);
        let found = self.setup.conclude(findings, None);
        let told = std::mem::replace(
            &mut self.told,
            found.iter().map(ToString::to_string).collect(),
        );
        self.told
            .difference(&told)
            .cloned()
            .map(Event::Warning)
            .collect()
    }

    fn convert(
        &mut self,
        due: &[AssetPath],
        caches: &Caches,
        progress: &Progress,
        events: &mut Vec<Event>,
    ) -> Result<(), Error> {
        let files = Vec::from_iter(due.iter().filter_map(|path| self.sources.get(path)));
        let importer = &self.options.importer;
        let results = import::convert(
            &self.setup,
            caches,
            importer,
            (&self.sources, &self.clips),
            &files,
            progress,
        );
        for (result, file) in results.into_iter().zip(files) {
            let path = &file.path;
            let Some(model) = self.models.get_mut(path) else {
                continue;
            };
            let shipped = self.setup.config.shipped_path(path);
            model.has_other_clips = false;
            let was_broken = model.failure.take().is_some();
            let imported = match result {
                Ok(imported) => imported,
                Err(failure) => {
                    events.push(Event::failed(shipped, choose::failure(path, &failure)));
                    model.failure = Some(failure);
                    continue;
                }
            };
            let last = model.last_good.as_ref();
            if last.is_none_or(|last| last.warnings != imported.warnings) {
                let found = imported
                    .warnings
                    .iter()
                    .map(|it| Diagnostic::from(it).in_asset(path));
                events.extend(warnings(&self.setup, found.collect()));
            }
            // Textures first, so that a game that reloads the model finds them.
            for blob in imported.outputs.iter().rev() {
                if caches.state.publish(path, blob)? && blob.path != shipped {
                    events.push(Event::Converted(blob.path.clone()));
                }
            }
            // A build may have published the same result a moment ago, so the disk is no guide here.
            let hash = |imported: &Imported| {
                imported
                    .outputs
                    .iter()
                    .find(|blob| blob.path == shipped)
                    .map(|blob| blob.hash)
            };
            if was_broken
                || last.and_then(hash) != hash(&imported)
                || !imported.cached && !imported.ships_source
            {
                events.push(Event::Converted(shipped));
            }
            model.last_good = Some(imported);
        }
        Ok(())
    }

    /// What belongs in `.rpak/imported/`.
    fn places(&self) -> HashSet<String> {
        let mut places = HashSet::new();
        for (path, model) in &self.models {
            match &model.last_good {
                Some(imported) => {
                    places.extend(imported.outputs.iter().map(|blob| place(path, blob)))
                }
                None if self.setup.config.is_drawing(path) => {
                    let outputs = self.setup.config.shipped_paths(path);
                    places.extend(outputs.iter().map(AssetPath::to_string));
                }
                // It was broken from the start, so its last good form and any texture of that must stay.
                None => {
                    let present = Index::scan(self.setup.project.imported_dir(), |_| false)
                        .files
                        .into_iter()
                        .map(|file| file.path);
                    let shipped = self.setup.config.shipped_path(path);
                    let kept = present.filter(|file| *file == shipped || !is_model(file));
                    places.extend(kept.map(|file| file.to_string()));
                }
            }
        }
        places
    }
}

fn warnings(setup: &Setup, found: Vec<Diagnostic>) -> Vec<Event> {
    let found = setup.unless_allowed(found).into_iter();
    found.map(|it| Event::Warning(it.to_string())).collect()
}

/// `folder` with `..` resolved by name, as the importer spells the files in it.
fn lexical(folder: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in folder.components() {
        match part {
            std::path::Component::ParentDir if plain.parent().is_none() => return None,
            std::path::Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    Some(plain)
}
