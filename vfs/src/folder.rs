//! A folder on disk, seen as a pack built from it would be: names are NFC and case-sensitive on
//! every file system, and a folder exists only if a file is under it.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;
use std::{fs, io};

use rpak_archive::AssetPath;
use unicode_normalization::UnicodeNormalization;

use crate::asset::Location;
use crate::{Asset, DirEntry, Error, lock, skip};

/// A folder's children: each NFC name, and its spelling on disk.
type Names = BTreeMap<String, OsString>;
type Listings = HashMap<PathBuf, (Option<SystemTime>, Arc<Names>)>;

pub(crate) struct Folder {
    root: PathBuf,
    is_project_dir: bool,
    /// Only a listing tells a name's true case, and one for each lookup would make loading a large
    /// folder quadratic. Each is kept with the folder's mtime.
    listings: Mutex<Listings>,
}

struct Node {
    disk: PathBuf,
    metadata: fs::Metadata,
    /// The real folders in which a link was followed on the way here, to notice a loop.
    left_by_link: Vec<PathBuf>,
}

impl Folder {
    pub fn new(root: PathBuf, is_project_dir: bool) -> Self {
        Self {
            root,
            is_project_dir,
            listings: Mutex::default(),
        }
    }

    #[cfg(feature = "watch")]
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where `path` would be on disk, for a message.
    pub fn location(&self, path: &AssetPath) -> String {
        let mut file = self.root.clone();
        file.extend(path.as_str().split_terminator('/'));
        file.display().to_string()
    }

    pub fn skips(&self, path: &AssetPath) -> bool {
        skip::skips(path, self.is_project_dir)
    }

    pub fn file(&self, path: &AssetPath) -> Result<Option<Asset>, Error> {
        let node = self.walk(path)?;
        Ok(node.and_then(|node| as_asset(node.disk, &node.metadata)))
    }

    pub fn is_dir(&self, path: &AssetPath) -> Result<bool, Error> {
        match self.walk(path)? {
            Some(node) if node.metadata.is_dir() => Ok(!self.children(&node, path, 1)?.is_empty()),
            _ => Ok(false),
        }
    }

    pub fn read_dir(&self, path: &AssetPath) -> Result<Vec<DirEntry>, Error> {
        match self.walk(path)? {
            Some(node) if node.metadata.is_dir() => self.children(&node, path, usize::MAX),
            _ => Ok(Vec::new()),
        }
    }

    fn children(&self, dir: &Node, path: &AssetPath, limit: usize) -> Result<Vec<DirEntry>, Error> {
        let mut children = Vec::new();
        for (name, spelling) in self.list(dir)?.iter() {
            let Some(child) = path.join(name).ok().filter(|child| !self.skips(child)) else {
                continue;
            };
            let is_dir = match dir.step(spelling) {
                Ok(Some(node)) if node.metadata.is_file() => false,
                Ok(Some(node)) if node.metadata.is_dir() => {
                    // A folder that cannot be read is listed, and reports that when it is entered.
                    match self.children(&node, &child, 1) {
                        Ok(found) if found.is_empty() => continue,
                        _ => true,
                    }
                }
                Ok(_) => continue,
                // Likewise a bad link: it fails when it is read, and spares its neighbours.
                Err(Error::Link(_)) => false,
                Err(error) => return Err(error),
            };
            children.push(DirEntry::new(child, is_dir));
            if children.len() == limit {
                break;
            }
        }
        Ok(children)
    }

    fn walk(&self, path: &AssetPath) -> Result<Option<Node>, Error> {
        if self.skips(path) {
            return Ok(None);
        }
        let Some(metadata) = stat(&self.root)? else {
            return Ok(None);
        };
        let mut node = Node {
            disk: self.root.clone(),
            metadata,
            left_by_link: Vec::new(),
        };
        for name in path.as_str().split_terminator('/') {
            if !node.metadata.is_dir() {
                return Ok(None);
            }
            match self.child(&node, name)? {
                Some(child) => node = child,
                None => return Ok(None),
            }
        }
        Ok(Some(node))
    }

    fn child(&self, dir: &Node, name: &str) -> Result<Option<Node>, Error> {
        let kept = lock(&self.listings).get(&dir.disk).cloned();
        // An mtime can miss a change, so the disk has to agree with a kept listing.
        if let Some((_, names)) = kept.filter(|(time, _)| *time == dir.metadata.modified().ok()) {
            let exists = |spelling: &str| dir.disk.join(spelling).symlink_metadata().is_ok();
            if let Some(spelling) = names.get(name) {
                if let Some(node) = dir.step(spelling)? {
                    return Ok(Some(node));
                }
            } else if !exists(name) && (name.is_ascii() || !exists(&String::from_iter(name.nfd())))
            {
                return Ok(None);
            }
        }
        match self.list(dir)?.get(name) {
            Some(spelling) => dir.step(spelling),
            None => Ok(None),
        }
    }

    fn list(&self, dir: &Node) -> Result<Arc<Names>, Error> {
        let failed = |cause| Error::io(&dir.disk, cause);
        let mut names = Names::new();
        let entries = match fs::read_dir(&dir.disk) {
            Err(cause) if is_absent(&cause) => return Ok(names.into()),
            entries => entries.map_err(failed)?,
        };
        for entry in entries {
            let spelling = entry.map_err(failed)?.file_name();
            // No asset path can name these.
            let Some(text) = spelling.to_str().filter(|text| !text.contains('\\')) else {
                continue;
            };
            let name: String = text.nfc().collect();
            // Of two spellings the greater wins, whatever order they come in: NFC before NFD.
            let kept = names.entry(name).or_default();
            if spelling > *kept {
                *kept = spelling;
            }
        }
        let names = Arc::new(names);
        let listing = (dir.metadata.modified().ok(), names.clone());
        lock(&self.listings).insert(dir.disk.clone(), listing);
        Ok(names)
    }
}

impl Node {
    fn step(&self, spelling: &OsString) -> Result<Option<Self>, Error> {
        let disk = self.disk.join(spelling);
        let Some(metadata) = stat(&disk)? else {
            return Ok(None);
        };
        let mut left_by_link = self.left_by_link.clone();
        if metadata.is_dir() && disk.is_symlink() {
            let real = |path: &Path| fs::canonicalize(path).map_err(|cause| Error::io(path, cause));
            let target = real(&disk)?;
            left_by_link.push(real(&self.disk)?);
            if left_by_link.iter().any(|left| left.starts_with(&target)) {
                return Err(Error::Link(disk));
            }
        }
        Ok(Some(Self {
            disk,
            metadata,
            left_by_link,
        }))
    }
}

/// The file at this path on disk, as the system resolves it.
pub(crate) fn file_at(path: &Path) -> Result<Option<Asset>, Error> {
    Ok(stat(path)?.and_then(|metadata| as_asset(path.into(), &metadata)))
}

/// Pipes and devices are not assets: reading one could block for ever.
fn as_asset(path: PathBuf, metadata: &fs::Metadata) -> Option<Asset> {
    let size = metadata.len();
    (metadata.is_file()).then_some(Asset(Location::Loose { path, size }))
}

fn stat(path: &Path) -> Result<Option<fs::Metadata>, Error> {
    match fs::metadata(path) {
        Ok(metadata) => Ok(Some(metadata)),
        Err(cause) if cause.kind() != io::ErrorKind::PermissionDenied && path.is_symlink() => {
            Err(Error::Link(path.into()))
        }
        Err(cause) if is_absent(&cause) => Ok(None),
        Err(cause) => Err(Error::io(path, cause)),
    }
}

fn is_absent(error: &io::Error) -> bool {
    use io::ErrorKind::{NotADirectory, NotFound};
    matches!(error.kind(), NotFound | NotADirectory)
}
