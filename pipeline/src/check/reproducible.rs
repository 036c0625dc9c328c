//! Builds twice and compares.

use std::fs;
use std::path::Path;

use rpak_archive::ContentHash;
use rpak_vfs::Project;

use crate::build::{Session, Steps};
use crate::{BuildOptions, Error, diff};

/// Builds the project in `folder` as usual, then from nothing on another number of threads, both
/// without outside steps. Gives the hash of the pack, or fails with the first entry that differs.
pub fn check_reproducible(folder: &Path, options: &BuildOptions) -> Result<ContentHash, Error> {
    let project = Project::open(folder)?;
    let build = |trusts_cache: bool| {
        let mut session =
            Session::new(&project, options, options.profile.as_deref(), trusts_cache)?;
        session.steps = Steps::Skip;
        let file = project
            .state_dir()
            .join(format!("compared-{}.rpak", u8::from(trusts_cache)));
        let pack = options
            .pack
            .opener()
            .open(session.build(file.clone())?.output)?;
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
    let pool = pool.stack_size(8 << 20).build().map_err(Error::new)?;
    let (second, other) = pool.install(|| build(false))?;
    if hash == other {
        return Ok(hash);
    }
    let fix =
        "its source changed in between, or its conversion or the cache gives other bytes each time";
    Err(match diff(&first, &second)?.first() {
        Some(first) => Error::new(format_args!(
            "{}: the first entry that differs between two builds; {fix}",
            first.path
        )),
        None => Error::at(
            folder,
            "two builds have the same files, but store them in other bytes",
        ),
    })
}
