//! Which files of a project a build looks at.

use std::path::Path;

use rpak_archive::AssetPath;
use rpak_registry::Index;
use rpak_vfs::Project;

use crate::Error;
use crate::config::Config;
use crate::output::is_pack;

const WORKING_FILES: [&str; 7] = ["psd", "kra", "xcf", "spp", "ma", "mb", "max"];

/// The index of the sources that a build of the project in `folder` starts from.
pub fn scan(folder: &Path) -> Result<Index, Error> {
    let project = Project::open(folder)?;
    let config = Config::read(&project, &rpak_importer::Passes::default())?;
    require_sound(Index::scan(project.asset_root(), |path| {
        is_left_out(&project, &config, path)
    }))
}

pub(crate) fn is_left_out(project: &Project, config: &Config, path: &AssetPath) -> bool {
    // Any pack may be an earlier build's output, under another name than this build's.
    let only_if_kept = path.has_extension(&WORKING_FILES) || is_pack(path);
    project.skips(path)
        || config.cache_folder.as_ref() == Some(path)
        || config.exclude.matches(path)
        || only_if_kept && !config.keep.matches(path)
}

pub(crate) fn require_sound(index: Index) -> Result<Index, Error> {
    if index.faults.is_empty() {
        return Ok(index);
    }
    Err(Error {
        faults: index.faults.iter().map(ToString::to_string).collect(),
        ..Error::default()
    })
}
