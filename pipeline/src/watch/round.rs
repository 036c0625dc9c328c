//! What a watch knows of a project, and one round of bringing it up to date.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use rpak_archive::AssetPath;
use rpak_importer::{Imported, is_model};
use rpak_registry::Index;
use rpak_vfs::Manifest;

use super::event::{Event, WatchOptions};
use crate::cache::state::place;
use crate::cache::{Caches, team_of};
use crate::diagnostic::Findings;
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

#[derive(Default)]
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
    let passes = options.importer.passes();
    Setup::read(folder, passes, None, options.cache.as_deref())
}

impl Watched {
    pub fn open(folder: &Path, options: WatchOptions) -> Result<Self, Error> {
        // The importer and the watcher must spell each path alike.
        let absolute = std::path::absolute(folder).ok().and_then(|it| lexical(&it));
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
        let allowed = self.setup.config.allowed_folders().map(|it| dir.join(it));
        let others = allowed.chain([self.setup.project.asset_root().into()]);
        let mut outside = BTreeSet::from_iter(others.filter_map(|folder| lexical(&folder)));
        outside.retain(|folder| !folder.starts_with(dir));
        [dir.to_owned()].into_iter().chain(outside).collect()
    }

    /// Tells the paths that are not worth watching. `.rpak/imported/` is, to mend it if it is deleted.
    pub fn noise(&self) -> impl Fn(&Path) -> bool + Send + use<> {
        let (folders, imported) = (self.folders(), self.setup.project.imported_dir());
        let target = self.setup.project.dir().join("target");
        move |path| {
            let is_hidden = |name: &OsStr| name.as_encoded_bytes().starts_with(b".");
            let mut below = folders.iter().flat_map(|folder| path.strip_prefix(folder));
            let plain = below.any(|it| !it.iter().any(is_hidden));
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
        let mut events = Vec::new();
        let dir = self.setup.project.dir();
        // An `assets/` folder that comes or goes moves the root.
        let layout = [dir.join(Manifest::FILE_NAME), dir.join("assets")];
        let is_layout = |path: &PathBuf| layout.contains(path);
        let changed = changed.filter(|paths| {
            self.in_step && !paths.iter().any(is_layout) && !self.lost_outputs(paths)
        });
        if changed.is_none() {
            events.extend(self.read_manifest());
        }
        let rescan = changed
            .is_none_or(|paths| paths.iter().any(|path| self.may_add_or_remove_models(path)));
        if rescan {
            events.extend(self.rescan());
        }
        let is_due = |model: &Model| {
            changed.is_none_or(|paths| paths.iter().any(|path| model.depends_on(path)))
        };
        let due = self.models.iter().filter(|(_, model)| is_due(model));
        let due = Vec::from_iter(due.map(|(path, _)| path.clone()));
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
            let removed = caches.state.sweep(&self.places())?;
            events.extend(removed.into_iter().map(Event::Removed));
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
        let project = &self.setup.project;
        let (state, imported) = (project.state_dir(), project.imported_dir());
        let good = self.models.iter().filter(|it| it.1.failure.is_none());
        let mut places = good.flat_map(|(path, model)| {
            let outputs = model.last_good.iter().flat_map(|last| &last.outputs);
            outputs.map(|blob| place(path, blob))
        });
        let is_gone = |path: &PathBuf| path.starts_with(&state) && !path.is_file();
        changed.iter().any(is_gone) && places.any(|place| !imported.join(place).exists())
    }

    fn may_add_or_remove_models(&self, changed: &Path) -> bool {
        let below = changed.strip_prefix(self.setup.project.asset_root()).ok();
        let Some(path) = below.and_then(|it| AssetPath::new(it.to_str()?).ok()) else {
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
        let sources = self.sources.files.iter();
        let drawings = sources.filter(|it| config.is_drawing(&it.path));
        let mut outputs = drawings.flat_map(|it| config.shipped_paths(&it.path));
        path.has_extension(&["png", "json"])
            && outputs.any(|it| it.as_str().to_lowercase() == lower)
    }

    fn rescan(&mut self) -> Vec<Event> {
        let mut findings = self.setup.findings();
        let (index, _) = scan::sources(&self.setup, &mut findings);
        let mut known = std::mem::take(&mut self.models);
        let clips = Clips::find(&self.setup, &BuildOptions::default(), &index, &mut findings);
        let config = &self.setup.config;
        for file in choose::sources(config, &index, &clips, &|_| false, &mut findings) {
            let mut model = known.remove(&file.path).unwrap_or_default();
            model.file = index.location(file);
            model.has_other_clips = clips.of(&file.path) != self.clips.of(&file.path);
            self.models.insert(file.path.clone(), model);
        }
        (self.sources, self.clips) = (index, clips);
        let found = self.setup.conclude(findings, None);
        let found = found.iter().map(ToString::to_string).collect();
        let told = std::mem::replace(&mut self.told, found);
        let new = self.told.difference(&told).cloned();
        new.map(Event::Warning).collect()
    }

    fn convert(
        &mut self,
        due: &[AssetPath],
        caches: &Caches,
        progress: &Progress,
        events: &mut Vec<Event>,
    ) -> Result<(), Error> {
        let files = Vec::from_iter(due.iter().filter_map(|path| self.sources.get(path)));
        let (setup, importer) = (&self.setup, &self.options.importer);
        let (sources, clips) = (&self.sources, &self.clips);
        let results = import::convert(setup, caches, importer, sources, clips, &files, progress);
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
                let mut found = Findings::default();
                found.warn_of_all(path, &imported.warnings);
                events.extend(warnings(setup, found.0));
            }
            // Textures first, so that a game that reloads the model finds them.
            for blob in imported.outputs.iter().rev() {
                if caches.state.publish(path, blob)? && blob.path != shipped {
                    events.push(Event::Converted(blob.path.clone()));
                }
            }
            // A build may have published the same result a moment ago, so the disk is no guide here.
            let hash = |imported: &Imported| {
                let own = imported.outputs.iter().find(|blob| blob.path == shipped);
                own.map(|blob| blob.hash)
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
                    let present = Index::scan(self.setup.project.imported_dir(), |_| false);
                    let present = present.files.into_iter().map(|file| file.path);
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
