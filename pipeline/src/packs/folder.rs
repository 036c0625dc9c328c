//! Packs a folder as it is.

use std::path::Path;

use rpak_archive::{AssetPath, Message, Written};
use rpak_registry::Index;

use super::output::PackOutput;
use crate::files::{path_under, require_sound};
use crate::{Error, PackOptions, code};

/// Packs every file under `folder` into `output`, following links. Nothing is converted or left out,
/// apart from `output` itself and its parts.
pub fn pack(folder: &Path, output: &Path, options: &PackOptions) -> Result<Written, Error> {
    if !folder.is_dir() {
        let fix = "give the folder that holds the files to pack";
        let text = Message::new("no such folder", fix);
        return Err(Error::at(code::ARGUMENT, folder, text));
    }
    let place = PackOutput::new(output, folder, options)?;
    let own_folder = path_under(folder, output).and_then(|it| it.parent());
    let is_temporary = |path: &AssetPath| path.extension() == Some("rpak-tmp");
    let mut index = require_sound(Index::scan(folder, is_temporary))?;
    place.leave_out_of(&mut index)?;

    let mut writer = options.writer(index.files.iter().map(|file| file.stamp.size).sum());
    for file in std::mem::take(&mut index.files) {
        let location = index.location(&file);
        writer.add_file(file.path, location, file.stamp.size);
    }
    // A folder that an earlier run made for its output would otherwise change the next run's bytes.
    for folder in index.empty_folders {
        if own_folder.as_ref() != Some(&folder) {
            writer.add_empty_folder(folder);
        }
    }
    options.write(&mut writer, output)
}
