//! The paths that a watcher was asked for, and the folders to watch for them.

use std::fs;
use std::path::{Path, PathBuf};

use super::watch_set::{Folders, cover};

pub(super) struct Roots {
    pub paths: Vec<PathBuf>,
    pub skip: Box<dyn Fn(&Path) -> bool + Send>,
}

impl Roots {
    pub fn concern(&self, path: &Path) -> bool {
        (self.paths.iter())
            .any(|root| root.starts_with(path) || path.starts_with(root) && !(self.skip)(path))
    }

    /// Whether [`folders`](Self::folders) has `path` as a root, and so follows it if it is a link.
    pub fn has_folder(&self, path: &Path) -> bool {
        self.paths.iter().any(|root| root == path) && path.is_dir()
    }

    /// A root is watched through its children, so that `target/` and `.git/` cost nothing, and through
    /// its parent, so that it may come and go.
    pub fn folders(&self) -> Folders {
        let (mut flat, mut deep) = (Vec::new(), Vec::new());
        for root in &self.paths {
            let above = root.ancestors().skip(1).find(|folder| folder.is_dir());
            flat.extend(above.map(Path::to_owned));
            if !root.is_dir() {
                continue;
            }
            flat.push(root.clone());
            let children = fs::read_dir(root).into_iter().flatten().flatten();
            let folders = children.filter(|child| child.file_type().is_ok_and(|it| it.is_dir()));
            deep.extend(
                folders
                    .map(|child| child.path())
                    .filter(|path| !(self.skip)(path)),
            );
        }
        cover(flat, deep)
    }
}
