//! The two ways in: one self-contained model, or a cached model of a project.

use std::path::Path;
use std::sync::Arc;

use rpak_archive::AssetPath;

use crate::conversion::Job;
use crate::folders::Folders;
use crate::inputs::Inputs;
use crate::{
    ClipFile, Converted, Error, ErrorKind, Imported, Passes, Project, Settings, character, convert,
};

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

    /// As [`import`](Self::import), with the `clips` after the model's own.
    pub fn import_with_clips(
        &self,
        project: &Project<'_>,
        source: &AssetPath,
        file: &Path,
        settings: &Settings,
        clips: &[ClipFile],
    ) -> Result<Imported, Error> {
        let job = Job {
            source,
            settings,
            passes: &self.passes,
            only_clips: false,
        };
        character::import(project, &job, file, clips)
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

    /// As [`convert`](Self::convert), with the `clips` after the model's own.
    pub fn convert_with_clips(
        &self,
        file: &Path,
        settings: &Settings,
        clips: &[ClipFile],
    ) -> Result<Converted, Error> {
        let model = self.convert_part(file, settings, false)?;
        let convert_clip = |clip: &ClipFile| self.convert_part(&clip.file, &clip.settings, true);
        character::add_clips(model, file, settings, clips, convert_clip)
    }

    /// Converts one file of a model that may have several.
    fn convert_part(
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
            .map_err(|kind| inputs.failure(file, kind))
    }
}
