//! Every file access of one conversion: confined to the allowed folders, and recorded for the cache.

pub(crate) mod find;
pub(crate) mod placeholder;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use rpak_archive::{AssetPath, Message};

use crate::cache::images::ImageCache;
use crate::folders::{Folders, absolute};
use crate::{ContentHash, Dependencies, Error, ErrorKind, Input, Project, Settings};

#[derive(Default)]
pub(crate) struct Inputs {
    model: PathBuf,
    bounds: Option<Bounds>,
    read: BTreeMap<PathBuf, ContentHash>,
    /// Each path that was asked for, and the file that answered to it.
    lookups: BTreeMap<PathBuf, Option<PathBuf>>,
    folders: Arc<Folders>,
    references: BTreeSet<AssetPath>,
    import_only: BTreeSet<AssetPath>,
}

struct Bounds {
    root: PathBuf,
    folder: PathBuf,
    allowed: Vec<PathBuf>,
    images: Arc<ImageCache>,
}

impl Bounds {
    /// An absolute path into the project holds in one checkout only, so it is not followed.
    fn admit(&self, file: &Path, relative: bool) -> Result<(), Unavailable> {
        let own = [&self.root, &self.folder].into_iter().filter(|_| relative);
        let folders = own
            .map(|f| (f, false))
            .chain(self.allowed.iter().map(|f| (f, true)));
        let mut fault = Unavailable::Outside;
        for (folder, named) in folders {
            let Ok(below) = file.strip_prefix(folder) else {
                continue;
            };
            let hidden = below
                .iter()
                .any(|part| part.as_encoded_bytes().starts_with(b"."));
            if !hidden || (named && file.parent() == Some(folder)) {
                return Ok(());
            }
            fault = Unavailable::Hidden;
        }
        Err(fault)
    }
}

/// A file that a model named, and its content.
pub(crate) struct Found {
    pub(crate) file: PathBuf,
    pub(crate) bytes: Vec<u8>,
}

/// Why a named file was not read.
#[derive(Debug)]
pub(crate) enum Unavailable {
    Absent,
    Outside,
    Hidden,
    Unreadable(io::Error),
}

impl Unavailable {
    /// The end of a sentence about the file, and the fix.
    pub(crate) fn message(&self) -> Message {
        match self {
            Self::Absent => Message::new("was not found", "put it beside the model"),
            Self::Outside => Message::new(
                "is outside the project and was not found in it",
                "move it in, or add its folder to `allow_folders`",
            ),
            Self::Hidden => Message::new(
                "is hidden, or in a hidden folder",
                "rename it, or add its folder to `allow_folders`",
            ),
            Self::Unreadable(cause) => format!("cannot be read: {cause}").into(),
        }
    }
}

impl Inputs {
    pub(crate) fn anywhere(model: &Path) -> Self {
        Self {
            model: absolute(model),
            ..Self::default()
        }
    }

    /// Shares the listings of folders with other conversions.
    pub(crate) fn with_folders(mut self, folders: &Arc<Folders>) -> Self {
        self.folders = Arc::clone(folders);
        self
    }

    pub(crate) fn in_project(model: &Path, project: &Project<'_>, settings: &Settings) -> Self {
        let allowed = settings
            .allow_folders
            .iter()
            .map(|folder| absolute(&project.folder.join(folder)));
        let bounds = Bounds {
            root: project.root.clone(),
            folder: project.folder.clone(),
            allowed: allowed.collect(),
            images: Arc::clone(&project.images),
        };
        Self {
            bounds: Some(bounds),
            ..Self::anywhere(model).with_folders(&project.folders)
        }
    }

    pub(crate) fn is_in_project(&self) -> bool {
        self.bounds.is_some()
    }

    /// The images that the project's models have converted so far.
    pub(crate) fn images(&self) -> Option<&ImageCache> {
        Some(&self.bounds.as_ref()?.images)
    }

    pub(crate) fn model_stem(&self) -> std::borrow::Cow<'_, str> {
        self.model.file_stem().unwrap_or_default().to_string_lossy()
    }

    /// How many folders above the model's a search may start in.
    pub(crate) fn levels_above(&self) -> usize {
        const WITHOUT_PROJECT: usize = 3;
        self.bounds.as_ref().map_or(WITHOUT_PROJECT, |bounds| {
            let inside =
                |path: &&Path| path.starts_with(&bounds.folder) || path.starts_with(&bounds.root);
            self.model.ancestors().skip(2).take_while(inside).count()
        })
    }

    pub(crate) fn read_model(&mut self) -> Result<Vec<u8>, ErrorKind> {
        self.record(self.model.clone())
            .map(|found| found.bytes)
            .inspect_err(|_| _ = self.lookups.insert(self.model.clone(), None))
            .map_err(ErrorKind::Io)
    }

    /// Reads the file at `path`, which is absolute or relative to the model's folder. Letter case
    /// and Unicode form need not match.
    pub(crate) fn read(&mut self, path: &str) -> Result<Found, Unavailable> {
        // Merely probing a `//host/share` path would contact that host on Windows.
        if matches!(path.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..]) && self.bounds.is_none() {
            return Err(Unavailable::Absent);
        }
        let asked = absolute(&self.model.parent().unwrap_or(&self.model).join(path));
        if let Some(bounds) = &self.bounds {
            bounds.admit(&asked, !Path::new(path).has_root())?;
        }
        let found = match self.locate(&asked) {
            Some(file) => self.record(file).map_err(Unavailable::Unreadable),
            None => Err(Unavailable::Absent),
        };
        // An unreadable file counts as missed, so no cached result hides its repair.
        let file = found.as_ref().ok().map(|found| found.file.clone());
        self.lookups.entry(asked).or_insert(file);
        found
    }

    /// The file that answers to the absolute path `asked`. The part that names an allowed folder, or
    /// one on the way to the model, is taken as it is, so no other spelling leads out of bounds.
    pub(crate) fn locate(&self, asked: &Path) -> Option<PathBuf> {
        let is_known = |folder: &&Path| {
            self.model.starts_with(folder)
                || folder.parent().is_none()
                || self.bounds.as_ref().is_some_and(|bounds| {
                    let mut known = bounds.allowed.iter().chain([&bounds.root, &bounds.folder]);
                    known.any(|it| it.starts_with(folder))
                })
        };
        let base = asked.ancestors().find(is_known)?;
        self.folders.locate(base, asked.strip_prefix(base).ok()?)
    }

    /// Whether the project has a file of its own at `path`.
    pub(crate) fn is_taken(&mut self, path: &AssetPath) -> bool {
        let Some(bounds) = &self.bounds else {
            return false;
        };
        let asked = absolute(&bounds.root.join(path.as_str()));
        // Reading it makes its removal a change.
        let file = self
            .locate(&asked)
            .and_then(|file| Some(self.record(file).ok()?.file));
        self.lookups.entry(asked).or_insert(file).is_some()
    }

    fn record(&mut self, file: PathBuf) -> io::Result<Found> {
        // Reading a pipe or a device may never end.
        if !file.metadata()?.is_file() {
            return Err(io::Error::other("it is a folder, pipe or device"));
        }
        let bytes = fs::read(&file)?;
        // If the file changes between two reads, the first hash makes the result stale.
        self.read
            .entry(file.clone())
            .or_insert_with(|| ContentHash::of(&bytes));
        Ok(Found { file, bytes })
    }

    /// The path of `file` as an asset, if it is under the asset root and not hidden.
    pub(crate) fn asset_path(&self, file: &Path) -> Option<AssetPath> {
        let relative = file.strip_prefix(&self.bounds.as_ref()?.root).ok()?;
        let path = AssetPath::new(relative.to_str()?).ok()?;
        (!path.as_str().split('/').any(|part| part.starts_with('.'))).then_some(path)
    }

    /// Notes that an output refers to `path` by URI.
    pub(crate) fn refer_to(&mut self, path: AssetPath) {
        self.references.insert(path);
    }

    /// Notes that `file` has no use beyond this import.
    pub(crate) fn mark_import_only(&mut self, file: &Path) {
        self.import_only.extend(self.asset_path(file));
    }

    pub(crate) fn lookups(&self) -> &BTreeMap<PathBuf, Option<PathBuf>> {
        &self.lookups
    }

    fn missed(&self) -> impl Iterator<Item = &PathBuf> {
        self.lookups
            .iter()
            .filter_map(|(asked, found)| (found.as_ref() != Some(asked)).then_some(asked))
    }

    pub(crate) fn tried(&self) -> Vec<PathBuf> {
        self.read.keys().chain(self.missed()).cloned().collect()
    }

    /// The error of the model that the caller named `file`, with all that was read or looked for.
    pub(crate) fn failure(&self, file: &Path, kind: ErrorKind) -> Error {
        Error {
            path: file.into(),
            kind,
            tried: self.tried(),
        }
    }

    pub(crate) fn dependencies(&self) -> Dependencies {
        let read = self.read.clone().into_iter();
        Dependencies {
            read: read.map(|(file, hash)| Input { file, hash }).collect(),
            missed: self.missed().cloned().collect(),
            references: self.references.iter().cloned().collect(),
            import_only: self.import_only.iter().cloned().collect(),
        }
    }
}
