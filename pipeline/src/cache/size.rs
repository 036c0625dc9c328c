//! The size of a project's own cache.

use std::path::Path;

use rpak_importer::CacheSize;
use rpak_vfs::Project;

use super::state::State;
use crate::Error;

/// Measures the cache of the project in `folder`. With `trim_to`, the results that were used longest
/// ago are removed first, until no more than that many bytes are left.
pub fn cache(folder: &Path, trim_to: Option<u64>) -> Result<CacheSize, Error> {
    let project = Project::open(folder)?;
    let place = project.cache_dir();
    let cache = rpak_importer::Project::new(project.dir(), project.asset_root(), &place);
    if let Some(bytes) = trim_to.filter(|_| place.exists()) {
        let _lock = State::lock(&project, false)?;
        cache.trim_cache(bytes).map_err(Error::io(&place))?;
    }
    Ok(cache.cache_size())
}
