//! Builds twice and compares.

use std::fs;
use std::path::Path;

use rpak_archive::{ContentHash, Message};

use crate::cache::{Caches, team_of};
use crate::setup::Setup;
use crate::stages::cook::Steps;
use crate::{BuildOptions, Diagnostic, Error, code, diff};

/// Builds the project in `folder` as usual, then from nothing on another number of threads, both
/// without outside steps. Gives the hash of the pack, or fails with the first entry that differs.
pub fn check_reproducible(folder: &Path, options: &BuildOptions) -> Result<ContentHash, Error> {
    let setup = Setup::of_build(folder, options)?;
    let build = |trusts_cache: bool| {
        let team = team_of(&setup, options.cache.as_deref(), options.cache_read_only);
        let caches = Caches::open(&setup, team, trusts_cache)?;
        let name = format!("compared-{}.rpak", u8::from(trusts_cache));
        let file = setup.project.state_dir().join(name);
        crate::build::run(&setup, &caches, options, Steps::Skip, file.clone())?;
        let pack = options.pack.opener().open(&file)?;
        // It stays readable while it is open.
        for part in [&pack].into_iter().chain(pack.parts()) {
            _ = fs::remove_file(part.name());
        }
        let mut hasher = blake3::Hasher::new();
        pack.copy_to(&mut hasher)?.map_err(Error::io(&file))?;
        Ok::<_, Error>((pack, ContentHash::from_bytes(hasher.finalize().into())))
    };
    let (first, hash) = build(true)?;
    let pool = rayon::ThreadPoolBuilder::new().num_threads(rayon::current_num_threads() + 1);
    let pool = pool.stack_size(8 << 20).build().map_err(Error::internal)?;
    let (second, other) = pool.install(|| build(false))?;
    if hash == other {
        return Ok(hash);
    }
    let fix =
        "its source changed in between, or its conversion or the cache gives other bytes each time";
    let Some(first) = diff(&first, &second)?.into_iter().next() else {
        let text = "two builds have the same files, but store them in other bytes";
        return Err(Error::at(code::NOT_REPRODUCIBLE, folder, text));
    };
    let text = Message::new("the first entry that differs between two builds", fix);
    Err(Diagnostic::at(code::NOT_REPRODUCIBLE, &first.path, text).into())
}
