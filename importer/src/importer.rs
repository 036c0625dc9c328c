//! The two ways in: one self-contained model, or a cached model of a project.

use std::path::Path;
use std::sync::Arc;

use rpak_archive::AssetPath;

use crate::conversion::Job;
use crate::convert;
use crate::folders::Folders;
use crate::inputs::Inputs;
use crate::model_cache::CacheEntry;
use crate::{Converted, Error, ErrorKind, Imported, Passes, Project, Settings};

/// Converts models. It is `Send + Sync`, so one importer serves many threads.
#[derive(Debug, Default)]
pub struct Importer {
    passes: Passes,
}

impl Importer {
    /// An importer with the built-in passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// The passes, in order.
    pub fn passes(&self) -> &Passes {
        &self.passes
    }

    /// The passes, to add, switch or remove some.
    pub fn passes_mut(&mut self) -> &mut Passes {
        &mut self.passes
    }

    /// Converts `file` to a GLB with its textures inside. Nothing is written or cached.
    ///
    /// There is no project to stay in, so the model may name any file that the process can read.
    pub fn convert(&self, file: &Path, settings: &Settings) -> Result<Converted, Error> {
        self.batch().convert(file, settings)
    }

    /// Starts converting many models as [`convert`](Self::convert) does.
    pub fn batch(&self) -> Batch<'_> {
        Batch {
            passes: &self.passes,
            folders: Arc::default(),
        }
    }

    /// Converts the model `source` of `project`, found on disk at `file`, unless the cache has it.
    ///
    /// A PNG or JPEG under the asset root is referred to by URI. Any other texture file becomes
    /// one more output, shared by the models that use it.
    pub fn import(
        &self,
        project: &Project<'_>,
        source: &AssetPath,
        file: &Path,
        settings: &Settings,
    ) -> Result<Imported, Error> {
        self.import_with_clips(project, source, file, settings, &[])
    }

    /// Converts one file of a model that may have several.
    pub(crate) fn import_part(
        &self,
        project: &Project<'_>,
        source: &AssetPath,
        file: &Path,
        settings: &Settings,
        only_clips: bool,
    ) -> Result<Imported, Error> {
        let job = Job {
            source,
            settings,
            passes: &self.passes,
            only_clips,
        };
        let mut inputs = Inputs::in_project(file, project, settings);
        let entry = CacheEntry::new(project, &job);
        if let Some(imported) = entry.load(file, &inputs) {
            return Ok(imported);
        }
        convert::run(&job, &mut inputs)
            .and_then(|converted| entry.store(file, converted, &inputs))
            .map_err(|kind| Error {
                path: file.into(),
                kind,
                tried: inputs.tried(),
            })
    }
}

/// Converts models outside a project, and lists each of their folders only once. One serves all threads.
///
/// It does not see a file that arrives in a folder after that was listed.
#[derive(Debug)]
pub struct Batch<'a> {
    passes: &'a Passes,
    folders: Arc<Folders>,
}

impl Batch<'_> {
    /// Gives what [`Importer::convert`] does.
    pub fn convert(&self, file: &Path, settings: &Settings) -> Result<Converted, Error> {
        self.convert_with_clips(file, settings, &[])
    }

    /// Converts one file of a model that may have several.
    pub(crate) fn convert_part(
        &self,
        file: &Path,
        settings: &Settings,
        only_clips: bool,
    ) -> Result<Converted, Error> {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let mut inputs = Inputs::anywhere(file).with_folders(&self.folders);
        AssetPath::new(&name)
            .map_err(|cause| ErrorKind::Setting(cause.to_string().into()))
            .and_then(|source| {
                let job = Job {
                    source: &source,
                    settings,
                    passes: self.passes,
                    only_clips,
                };
                convert::run(&job, &mut inputs)
            })
            .map_err(|kind| Error {
                path: file.into(),
                kind,
                tried: inputs.tried(),
            })
    }
}
