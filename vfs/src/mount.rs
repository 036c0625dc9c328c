//! One place that the VFS searches. A layer is one or more of these.

#[cfg(feature = "watch")]
use std::path::Path;
use std::path::PathBuf;

use rpak_archive::{AssetPath, Pack};

use crate::folder::{Folder, file_at};
use crate::{Asset, Attempt, DirEntry, Error, Layer, Manifest, Outcome};

pub(crate) enum Mount {
    Pack(Pack),
    /// Where a pack was sought in vain. It stays, so that "not found" can say so.
    NoPack(PathBuf),
    /// `project.toml`, which may lie outside the asset root.
    Manifest(PathBuf),
    /// Authored glTF files that a rule changed. They ship under their own paths, so these come first.
    Edited(Folder),
    Folder(Layer, Folder),
}

impl Mount {
    pub fn pack(&self) -> Option<&Pack> {
        match self {
            Self::Pack(pack) => Some(pack),
            _ => None,
        }
    }

    /// The file or folder on disk, unless this is a pack.
    #[cfg(feature = "watch")]
    pub fn place(&self) -> Option<&Path> {
        match self {
            Self::Pack(_) => None,
            Self::NoPack(file) | Self::Manifest(file) => Some(file),
            Self::Edited(folder) | Self::Folder(_, folder) => Some(folder.root()),
        }
    }

    /// The path under which this mount would serve what is at `on_disk`.
    #[cfg(feature = "watch")]
    pub fn path_of(&self, on_disk: &Path) -> Option<AssetPath> {
        match self {
            Self::Manifest(file) if file == on_disk => AssetPath::new(Manifest::FILE_NAME).ok(),
            Self::Edited(folder) | Self::Folder(_, folder) => {
                let below = on_disk.strip_prefix(folder.root()).ok()?.to_str()?;
                AssetPath::new(below)
                    .ok()
                    .filter(|path| !folder.skips(path))
            }
            _ => None,
        }
    }

    pub fn file(&self, path: &AssetPath) -> Result<Option<Asset>, Error> {
        match self {
            Self::Pack(pack) => pack.entry(path)?.map(Asset::packed).transpose(),
            Self::Manifest(file) if path.as_str() == Manifest::FILE_NAME => file_at(file),
            Self::Edited(folder) | Self::Folder(_, folder) => folder.file(path),
            Self::NoPack(_) | Self::Manifest(_) => Ok(None),
        }
    }

    pub fn is_dir(&self, path: &AssetPath) -> Result<bool, Error> {
        match self {
            Self::Pack(pack) => Ok(pack.is_dir(path)?),
            Self::Edited(folder) | Self::Folder(_, folder) => folder.is_dir(path),
            Self::NoPack(_) | Self::Manifest(_) => Ok(false),
        }
    }

    pub fn read_dir(&self, path: &AssetPath) -> Result<Vec<DirEntry>, Error> {
        match self {
            Self::Pack(pack) => Ok(pack.read_dir(path)?),
            Self::Manifest(file) if path.is_root() && file_at(file)?.is_some() => {
                Ok(vec![DirEntry::new(Manifest::FILE_NAME.parse()?, false)])
            }
            Self::Edited(folder) | Self::Folder(_, folder) => folder.read_dir(path),
            Self::NoPack(_) | Self::Manifest(_) => Ok(Vec::new()),
        }
    }

    /// The record of a search for `path` here. There is none if this place has no bearing on it.
    pub fn attempt(&self, path: &AssetPath, found: bool) -> Option<Attempt> {
        let mut outcome = if found {
            Outcome::Found
        } else {
            Outcome::Absent
        };
        let (layer, place) = match self {
            Self::Pack(pack) => (Layer::Rpak, pack.name().into()),
            Self::NoPack(file) => {
                outcome = Outcome::NoPack;
                (Layer::Rpak, file.display().to_string())
            }
            Self::Manifest(_) if path.as_str() != Manifest::FILE_NAME => return None,
            Self::Manifest(file) => (Layer::Project, file.display().to_string()),
            Self::Edited(_) if !found || path.is_root() => return None,
            Self::Edited(folder) => (Layer::Project, folder.location(path)),
            Self::Folder(layer, folder) => {
                if folder.skips(path) {
                    outcome = Outcome::Skipped;
                }
                (*layer, folder.location(path))
            }
        };
        Some(Attempt {
            layer,
            place,
            outcome,
        })
    }
}
