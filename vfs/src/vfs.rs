//! Lookups and listings over the layers.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use rpak_archive::{AssetPath, Bytes, Pack};

use crate::change::{Change, Listeners, Subscription};
use crate::folder::file_at;
use crate::mount::Mount;
use crate::packs::Packs;
use crate::record::Recorder;
use crate::stack::{Stack, deletes};
use crate::{Asset, AssetFile, Attempt, DirEntry, Error, Layer, Outcome, Project, Resolution};

/// The layers that serve a game's assets. A clone is a reference count.
///
/// A path is an [`AssetPath`] in any spelling that [`AssetPath::new`] takes, or the absolute path of
/// a file. The search moves to the next [`Layer`] only when the path is absent, never on an error.
#[derive(Clone)]
pub struct Vfs(pub(crate) Arc<Layers>);

#[derive(Clone)]
pub(crate) struct Layers {
    pub packs: Arc<Packs>,
    /// What is searched after the packs, in order.
    pub loose: Arc<[Mount]>,
    pub listeners: Arc<Listeners>,
    pub project: Option<Project>,
    pub pack_only: bool,
    pub recorder: Option<Arc<Recorder>>,
    /// The executable's folder and the working directory, which may each hold the asset folder.
    pub bases: Vec<(Layer, std::path::PathBuf)>,
    /// What the paths of packs are relative to.
    pub anchor: std::path::PathBuf,
}

impl Vfs {
    /// The project that backs the project layer, if that layer is on.
    pub fn project(&self) -> Option<&Project> {
        self.0.project.as_ref()
    }

    /// Calls `on_change` with the files that differ whenever packs are mounted or unmounted, on the
    /// thread that does so. It watches no folder.
    pub fn subscribe(&self, on_change: impl FnMut(&[Change]) + Send + 'static) -> Subscription {
        self.0.listeners.add(on_change)
    }

    /// The mounted packs, in search order.
    pub fn packs(&self) -> Vec<Pack> {
        let mounts = self.0.packs.mounts();
        mounts.iter().filter_map(Mount::pack).cloned().collect()
    }

    /// The file at `path`, or `None`. This is the cheap way to probe for a file that may be absent.
    pub fn find(&self, path: impl AsRef<str>) -> Result<Option<Asset>, Error> {
        let asset = self.search(path.as_ref(), None)?;
        if let (Some(recorder), Some(_)) = (&self.0.recorder, &asset) {
            recorder.file(path.as_ref())?;
        }
        Ok(asset)
    }

    /// The file at `path`, or an [`Error::NotFound`] that says where the lookup went.
    pub fn get(&self, path: impl AsRef<str>) -> Result<Asset, Error> {
        if let Some(recorder) = &self.0.recorder {
            recorder.file(path.as_ref())?;
        }
        let (asset, resolution) = self.trace(path.as_ref())?;
        asset.ok_or_else(|| Error::NotFound(resolution.into()))
    }

    /// All the bytes of the file at `path`.
    pub fn read(&self, path: impl AsRef<str>) -> Result<Bytes, Error> {
        self.get(path)?.read()
    }

    /// A stream over the file at `path`.
    pub fn open(&self, path: impl AsRef<str>) -> Result<AssetFile, Error> {
        self.get(path)?.open()
    }

    /// Looks the file up as [`read`](Self::read) does, and returns what that lookup did, with the
    /// other layers that have the file.
    pub fn resolve(&self, path: impl AsRef<str>) -> Result<Resolution, Error> {
        let mut resolution = self.trace(path.as_ref())?.1;
        let Ok(path) = AssetPath::new(path.as_ref()) else {
            return Ok(resolution);
        };
        let winner = resolution.layer.and(resolution.tried.last());
        let packs = self.0.packs.mounts();
        let mounts = packs.iter().chain(&*self.0.loose);
        let holders = mounts.filter(|it| matches!(it.file(&path), Ok(Some(_))));
        for mut other in holders.filter_map(|it| it.attempt(&path, true)) {
            // The working directory's `assets/` is often the project's.
            let mut listed = winner.into_iter().chain(&resolution.shadowed);
            if listed.all(|it| it.place != other.place) {
                other.outcome = Outcome::Shadowed;
                resolution.shadowed.push(other);
            }
        }
        Ok(resolution)
    }

    fn stack<'a>(&'a self, packs: &'a [Mount]) -> Stack<'a> {
        Stack {
            packs,
            loose: &self.0.loose,
        }
    }

    /// Whether the asset path is a folder with a file somewhere under it. The root always is.
    ///
    /// If a name is a file in one layer and a folder in another, the first of them decides.
    pub fn is_dir(&self, path: impl AsRef<str>) -> Result<bool, Error> {
        (self.stack(&self.0.packs.mounts())).is_dir(&AssetPath::new(path.as_ref())?)
    }

    /// The children of the folder at an asset path, merged over the layers and sorted by path.
    pub fn read_dir(&self, path: impl AsRef<str>) -> Result<Vec<DirEntry>, Error> {
        let path = AssetPath::new(path.as_ref())?;
        if let Some(recorder) = &self.0.recorder {
            recorder.folder(&path)?;
        }
        if self.is_dir(&path)? {
            return self.children(&path);
        }
        let packs = self.0.packs.mounts();
        let mounts = packs.iter().chain(&*self.0.loose);
        let resolution = Resolution {
            path: format!("{path}/"),
            layer: None,
            tried: mounts.filter_map(|it| it.attempt(&path, false)).collect(),
            near: self.near(&path, true),
            shadowed: Vec::new(),
        };
        Err(Error::NotFound(resolution.into()))
    }

    fn children(&self, path: &AssetPath) -> Result<Vec<DirEntry>, Error> {
        self.stack(&self.0.packs.mounts()).children(path)
    }

    /// The one lookup, behind reads and `resolve` alike.
    fn search(
        &self,
        text: &str,
        mut tried: Option<&mut Vec<Attempt>>,
    ) -> Result<Option<Asset>, Error> {
        if Path::new(text).is_absolute() {
            let (asset, outcome) = if self.0.pack_only {
                (None, Outcome::SwitchedOff)
            } else {
                match file_at(Path::new(text))? {
                    Some(asset) => (Some(asset), Outcome::Found),
                    None => (None, Outcome::Absent),
                }
            };
            if let Some(tried) = tried {
                tried.push(Attempt {
                    layer: Layer::Absolute,
                    place: text.into(),
                    outcome,
                });
            }
            return Ok(asset);
        }
        let (path, packs) = (AssetPath::new(text)?, self.0.packs.mounts());
        let stack = self.stack(&packs);
        for (rank, mount) in stack.mounts() {
            let asset = stack.file((rank, mount), &path)?;
            let is_deleted =
                asset.is_none() && mount.pack().is_some_and(|pack| deletes(pack, &path));
            if let Some(tried) = &mut tried
                && let Some(mut attempt) = mount.attempt(&path, asset.is_some())
            {
                if is_deleted {
                    attempt.outcome = Outcome::Deleted;
                }
                tried.push(attempt);
            }
            if asset.is_some() || is_deleted {
                return Ok(asset);
            }
        }
        Ok(None)
    }

    fn trace(&self, text: &str) -> Result<(Option<Asset>, Resolution), Error> {
        let mut tried = Vec::new();
        let asset = self.search(text, Some(&mut tried))?;
        let path = AssetPath::new(text).ok();
        let resolution = Resolution {
            path: path.as_ref().map_or(text, AssetPath::as_str).into(),
            layer: asset.as_ref().and(tried.last()).map(|last| last.layer),
            near: (path.filter(|_| asset.is_none())).and_then(|path| self.near(&path, false)),
            tried,
            shadowed: Vec::new(),
        };
        Ok((asset, resolution))
    }

    /// A file or folder that differs from `path` only in letter case.
    fn near(&self, path: &AssetPath, is_dir: bool) -> Option<AssetPath> {
        let mut matches = vec![DirEntry::new(AssetPath::root(), true)];
        for name in path.as_str().split('/').map(str::to_lowercase) {
            let folders = matches.iter().filter(|entry| entry.is_dir);
            // This is only a hint, so a folder that cannot be listed gives none.
            let children = folders.flat_map(|it| self.children(&it.path).unwrap_or_default());
            matches = children
                .filter(|child| child.path.file_name().to_lowercase() == name)
                .collect();
        }
        let near = (matches.into_iter()).find(|it| it.is_dir == is_dir && it.path != *path)?;
        Some(near.path)
    }
}

impl fmt::Debug for Vfs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let root = AssetPath::root();
        let packs = self.0.packs.mounts();
        let places = (packs.iter().chain(&*self.0.loose)).filter_map(|it| it.attempt(&root, true));
        let places: Vec<_> = places.map(|attempt| attempt.to_string()).collect();
        f.debug_tuple("Vfs").field(&places).finish()
    }
}
