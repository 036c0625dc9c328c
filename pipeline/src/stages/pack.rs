//! Writes the files of a build to its pack.

use std::path::Path;

use super::last_pack::LastPack;
use crate::cache::Caches;
use crate::setup::Setup;
use crate::shipped::Shipped;
use crate::{Error, PackOptions};

/// Gives the size of the pack, with its parts.
pub(crate) fn write(
    setup: &Setup,
    caches: &Caches,
    options: &PackOptions,
    files: Vec<Shipped>,
    output: &Path,
) -> Result<u64, Error> {
    let mut options = options.clone();
    let parts = setup
        .config
        .parts
        .iter()
        .filter(|part| setup.profile.is_among(&part.profiles));
    options
        .parts
        .splice(..0, parts.map(|part| part.rule.clone()));

    let hashes = &caches.state.hashes;
    let last = LastPack::at(output, &setup.project.state_dir(), caches.is_trusted)?;
    let written = last.renew(files, &options, hashes);
    match written {
        // Losing them costs the next build time, and nothing else.
        Ok(_) => _ = hashes.save(),
        Err(_) => hashes.forget(),
    }
    written
}
