//! How a project is built.

use std::path::PathBuf;

use rpak_importer::Importer;

use crate::{PackOptions, Shard};

/// How [`build`](crate::build()) works.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The pack to write. The default is `game.rpak` in the project folder.
    pub output: Option<PathBuf>,
    /// Its format and level, and who hears of progress.
    pub pack: PackOptions,
    /// Keeps the default level of `pack`, which `desktop`, `mobile` and `web` raise to 19.
    pub keep_level: bool,
    /// `client`, `server`, `desktop`, `mobile`, `web` or a profile of project.toml. Without one, nothing is stripped.
    pub profile: Option<String>,
    /// Ships only what the game's code, `main_scene`, `keep` and recorded plays reach.
    pub prune: bool,
    /// Recorded plays, beside those of project.toml. Pruning keeps their paths, and a check requires them.
    pub recorded: Vec<PathBuf>,
    /// Converts, reads and compresses everything again, whatever the cache and the last pack hold.
    pub no_cache: bool,
    /// The team's cache, in place of project.toml's: a folder, or `s3://BUCKET/PREFIX`.
    pub cache: Option<String>,
    /// Adds nothing to the team's cache.
    pub cache_read_only: bool,
    /// Does only this share of the conversions, and writes no pack.
    pub shard: Option<Shard>,
    /// Fails, and writes no pack, if there is any warning.
    pub deny_warnings: bool,
    /// The importer, whose passes a caller may change.
    pub importer: Importer,
}
