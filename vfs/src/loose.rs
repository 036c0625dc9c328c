//! The folders that are searched after the packs.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::folder::Folder;
use crate::mount::Mount;
use crate::packs::Packs;
use crate::search::Search;
use crate::vfs::Layers;
use crate::{Error, Layer, Manifest, Project, Vfs};

pub(crate) fn of_project(project: &Project) -> [Mount; 4] {
    let root = project.asset_root();
    let authored = Folder::new(root.into(), root == project.dir());
    [
        Mount::Manifest(project.dir().join(Manifest::FILE_NAME)),
        Mount::Edited(Folder::new(project.imported_dir().join(".edited"), false)),
        Mount::Folder(Layer::Project, authored),
        Mount::Folder(Layer::Project, Folder::new(project.imported_dir(), false)),
    ]
}

/// `folder` in each of `bases`.
pub(crate) fn beside(bases: &[(Layer, PathBuf)], folder: &Path) -> Vec<Mount> {
    let mount = |(layer, dir): &(Layer, PathBuf)| {
        Mount::Folder(*layer, Folder::new(dir.join(folder), false))
    };
    bases.iter().map(mount).collect()
}

impl Vfs {
    /// The same packs, over another folder in place of `assets/`. Mounting a pack in either VFS changes both.
    ///
    /// If `folder` is the asset root of this project or of the one that holds it, as in a Cargo workspace, that
    /// project's converted files are served too.
    pub fn with_asset_folder(&self, folder: impl AsRef<Path>) -> Result<Self, Error> {
        let folder = folder.as_ref();
        let mut layers = Layers::clone(&self.0);
        let mut loose = Vec::new();
        if let Some(own) = self.project() {
            let root = own.dir().join(folder);
            match project_of(&root, own)? {
                Some(project) => {
                    loose.extend(of_project(&project));
                    layers.project = Some(project);
                }
                None => loose.push(Mount::Folder(Layer::Project, Folder::new(root, false))),
            }
        }
        loose.extend(beside(&layers.bases, folder));
        layers.loose = loose.into();
        Ok(Self(layers.into()))
    }

    /// The same folders, with no pack over them.
    pub fn without_packs(&self) -> Result<Self, Error> {
        Ok(Self(Arc::new(Layers {
            packs: Packs::open(Search::default())?.into(),
            listeners: Arc::default(),
            ..Layers::clone(&self.0)
        })))
    }
}

/// The project whose asset root is `root`: `own`, or one in or above that folder which rpak knows.
fn project_of(root: &Path, own: &Project) -> Result<Option<Project>, Error> {
    let Ok(root) = root.canonicalize() else {
        return Ok(None);
    };
    let has_root = |project: &Project| {
        project
            .asset_root()
            .canonicalize()
            .is_ok_and(|it| it == root)
    };
    if has_root(own) {
        return Ok(Some(own.clone()));
    }
    for dir in root.ancestors().take(2) {
        if dir.join(Manifest::FILE_NAME).exists() || dir.join(".rpak").exists() {
            let project = Project::open(dir)?;
            if has_root(&project) {
                return Ok(Some(project));
            }
        }
    }
    Ok(None)
}
