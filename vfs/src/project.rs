//! The layout of a project folder, shared by the build and the running game.

use std::path::{self, Path, PathBuf};
use std::{fs, io};

use rpak_archive::{AssetPath, Message};

use crate::{Manifest, ProjectError, skip};

const DEFAULT_MAIN_SCENE: &str = "scenes/main.ron";

/// A project folder: where its assets are, and where rpak keeps what it derives from them.
#[derive(Clone, Debug)]
pub struct Project {
    dir: PathBuf,
    root: PathBuf,
    name: String,
    main_scene: AssetPath,
    manifest: Option<Manifest>,
}

impl Project {
    /// Opens the project in `dir`. It needs no `project.toml`, and nothing is written.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self, ProjectError> {
        let dir = absolute_folder(dir.as_ref())?;
        let manifest = Manifest::read(&dir)?;
        let mut name = folder_name(&dir);
        let mut main_scene = AssetPath::new(DEFAULT_MAIN_SCENE).expect("the default is a path");
        let mut root = None;
        if let Some(manifest) = &manifest {
            let keys = manifest.keys()?;
            name = keys.name.map_or(name, |key| key.into_inner());
            // An engine writes an empty string for a project with no scene yet.
            if let Some(key) = keys.main_scene.filter(|key| !key.get_ref().is_empty()) {
                main_scene = AssetPath::new(key.get_ref()).map_err(|error| {
                    manifest.error(key.span(), format!("`main_scene`: {error}"))
                })?;
            }
            if let Some(key) = keys.root {
                let folder = dir.join(key.get_ref().replace('\\', "/"));
                if !folder.is_dir() {
                    let cause = Message::new(
                        format!(
                            "`root` is {:?}, which is not a folder in {}",
                            key.get_ref(),
                            dir.display()
                        ),
                        "correct it or remove the line",
                    );
                    return Err(manifest.error(key.span(), cause));
                }
                root = Some(folder.components().collect());
            }
        }
        Ok(Self {
            root: root.unwrap_or_else(|| default_root(&dir, &main_scene)),
            dir,
            name,
            main_scene,
            manifest,
        })
    }

    /// The project folder, as an absolute path.
    pub fn dir(&self) -> &Path {
        &self.dir
    }

    /// The folder that asset paths are relative to: `rpak.root` if set, else `assets/`. It is the
    /// project folder when there is no `assets/`, or when the main scene is found only there.
    pub fn asset_root(&self) -> &Path {
        &self.root
    }

    /// `name` in `project.toml`, or else the folder's name. It is free text, not a file name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// `main_scene` in `project.toml`, or else `scenes/main.ron`. The file need not exist.
    pub fn main_scene(&self) -> &AssetPath {
        &self.main_scene
    }

    /// `project.toml`, if there is one.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref()
    }

    /// Whether a build leaves out this file or folder, by its name or that of a folder above it:
    /// dot files, editor backups, `Thumbs.db`, `desktop.ini`, and Cargo's `target/` when the project
    /// folder is the asset root. The VFS does not serve such a path from a folder either.
    pub fn skips(&self, path: &AssetPath) -> bool {
        skip::skips(path, self.root == self.dir)
    }

    /// `.rpak/`, which holds only derived files and can be deleted at any time.
    pub fn state_dir(&self) -> PathBuf {
        self.dir.join(".rpak")
    }

    /// `.rpak/imported/`: converted files, under their shipped paths.
    pub fn imported_dir(&self) -> PathBuf {
        self.state_dir().join("imported")
    }

    /// `.rpak/cache/`: results that a running game never reads.
    pub fn cache_dir(&self) -> PathBuf {
        self.state_dir().join("cache")
    }
}

fn absolute_folder(dir: &Path) -> Result<PathBuf, ProjectError> {
    // `Path::parent` gives the empty path for the current folder.
    let dir = Path::new(".").join(dir);
    let dir = path::absolute(&dir).map_err(|cause| ProjectError::Io { path: dir, cause })?;
    match fs::metadata(&dir) {
        Ok(metadata) if metadata.is_dir() => Ok(dir.components().collect()),
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => {
            Err(ProjectError::Io { path: dir, cause })
        }
        _ => Err(ProjectError::NotAFolder(dir)),
    }
}

fn folder_name(dir: &Path) -> String {
    // A path that ends in `..` has a name only once it is resolved.
    let name = (dir.file_name().map(ToOwned::to_owned))
        .or_else(|| Some(fs::canonicalize(dir).ok()?.file_name()?.to_owned()));
    name.map_or("game".into(), |name| name.to_string_lossy().into_owned())
}

fn default_root(dir: &Path, main_scene: &AssetPath) -> PathBuf {
    let assets = dir.join("assets");
    let holds_scene = |folder: &Path| folder.join(main_scene.as_str()).is_file();
    if assets.is_dir() && (holds_scene(&assets) || !holds_scene(dir)) {
        assets
    } else {
        dir.into()
    }
}
