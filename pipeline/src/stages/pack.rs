//! Writes the files of a build to its pack.

use std::path::Path;

use rpak_archive::{Format, Message, PackWriter};

use super::last_pack::LastPack;
use crate::cache::Caches;
use crate::setup::Setup;
use crate::shipped::Shipped;
use crate::{BuildOptions, Error, PackOptions, code};

/// Cooking takes far longer than this level does.
const COOKED_LEVEL: u8 = 19;

/// The caller's options, with what the profile and project.toml add.
pub(crate) fn options(setup: &Setup, build: &BuildOptions) -> Result<PackOptions, Error> {
    let mut options = build.pack.clone();
    let parts = setup.config.parts_in(&setup.profile);
    options.parts.splice(..0, parts.map(|it| it.rule.clone()));
    if setup.profile.is_loose {
        // The export takes the files out again.
        options.level = 0;
    }
    if setup.profile.cooks_for().is_some() {
        if options.format != Format::V3 {
            let text = Message::new(
                "version 2 cannot hold what this profile cooks",
                "write version 3, or use the profile client",
            );
            return Err(Error::new(code::ARGUMENT, text));
        }
        if !build.keep_level && options.level == PackWriter::DEFAULT_LEVEL {
            options.level = COOKED_LEVEL;
        }
    }
    Ok(options)
}

/// Gives the size of the pack, with its parts.
pub(crate) fn write(
    setup: &Setup,
    caches: &Caches,
    options: &PackOptions,
    files: Vec<Shipped>,
    output: &Path,
) -> Result<u64, Error> {
    let hashes = &caches.state.hashes;
    let last = LastPack::at(output, &setup.project.state_dir(), caches.is_trusted)?;
    let written = last.renew(files, options, hashes);
    match written {
        // Losing them costs the next build time, and nothing else.
        Ok(_) => _ = hashes.save(),
        Err(_) => hashes.forget(),
    }
    written
}
