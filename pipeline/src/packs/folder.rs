//! Packs a folder as it is.

use std::path::Path;

use rpak_archive::{AssetPath, Format, Guard, Opener, PackWriter, Secret, Written};
use rpak_registry::Index;

use crate::output::{PackOutput, path_under};
use crate::scan::require_sound;
use crate::{Error, PartRule, Progress, Stage};

/// How a pack is written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PackOptions {
    /// The format version.
    pub format: Format,
    /// zstd's level, from 1 to 22, or 0 to store everything raw.
    pub level: u8,
    /// Encrypts the pack with this.
    pub secret: Option<Secret>,
    /// Files and folders that the pack takes away from those mounted below it.
    pub delete: Vec<AssetPath>,
    /// Splits the pack by path.
    pub parts: Vec<PartRule>,
    /// Splits it further, so that no file has more bytes than this.
    pub max_size: Option<u64>,
    /// Hears how far the job has come.
    pub progress: Progress,
}

impl Default for PackOptions {
    fn default() -> Self {
        Self {
            format: Format::default(),
            level: PackWriter::DEFAULT_LEVEL,
            secret: None,
            delete: Vec::new(),
            parts: Vec::new(),
            max_size: None,
            progress: Progress::default(),
        }
    }
}

impl PackOptions {
    pub(crate) fn recipe(&self) -> String {
        self.silent_writer().recipe()
    }

    fn silent_writer(&self) -> PackWriter {
        let mut writer = PackWriter::new();
        writer.format(self.format).level(self.level);
        self.secret.iter().fold(&mut writer, PackWriter::encrypt);
        self.delete
            .iter()
            .cloned()
            .fold(&mut writer, PackWriter::delete);
        writer
    }

    /// A writer for `bytes` of content.
    pub(crate) fn writer(&self, bytes: u64) -> PackWriter {
        let mut writer = self.silent_writer();
        writer.on_progress(self.progress.start(Stage::Pack, bytes));
        writer
    }

    pub(crate) fn guard(&self) -> Guard {
        Guard::new(self.secret.as_slice())
    }

    /// Opens what these options write.
    pub(crate) fn opener(&self) -> Opener {
        let mut opener = Opener::default();
        opener.unmapped = true;
        opener.secrets.extend(self.secret.clone());
        opener
    }
}

/// Packs every file under `folder` into `output`, following links. Nothing is converted or left out,
/// apart from `output` itself and its parts.
pub fn pack(folder: &Path, output: &Path, options: &PackOptions) -> Result<Written, Error> {
    if !folder.is_dir() {
        return Err(Error::at(
            folder,
            "no such folder; give the folder that holds the files to pack",
        ));
    }
    let place = PackOutput::new(output, folder, options)?;
    let own = path_under(folder, output);
    let is_temporary = |path: &AssetPath| path.extension() == Some("rpak-tmp");
    let mut index = require_sound(Index::scan(folder, is_temporary))?;
    place.leave_out_of(&mut index)?;

    let mut writer = options.writer(index.files.iter().map(|file| file.stamp.size).sum());
    for file in std::mem::take(&mut index.files) {
        let location = index.location(&file);
        writer.add_file(file.path, location, file.stamp.size);
    }
    // A folder that an earlier run made for its output would otherwise change the next run's bytes.
    for folder in index
        .empty_folders
        .into_iter()
        .filter(|folder| own.as_ref().and_then(AssetPath::parent).as_ref() != Some(folder))
    {
        writer.add_empty_folder(folder);
    }
    options.write(&mut writer, output)
}
