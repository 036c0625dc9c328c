//! `rpak build`.

use std::path::PathBuf;

use indicatif::HumanBytes;
use rpak_cli::{BuildOptions, Shard};
use serde_json::json;

use super::pack::PackFlags;
use crate::console::{Console, Failure, Outcome, count, texts};

/// Scan a project, convert its models and pack it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  rpak build harbour -o target/release/harbour.rpak")]
pub struct Build {
    /// The project's folder
    #[arg(default_value = ".")]
    project: PathBuf,
    /// The pack to write [default: PROJECT/game.rpak]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Do only this share of the conversions, for the team's cache, and write no pack
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    flags: BuildFlags,
}

#[derive(clap::Args)]
pub struct BuildFlags {
    /// desktop, mobile, web, client, server, or a profile of project.toml [default: none; for export, client; for ship, the platform's]
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,
    /// Ship only what the game's code, main_scene, keep and recorded plays reach
    #[arg(long)]
    prune: bool,
    /// A play recorded with RPAK_RECORD, whose paths --prune keeps, check requires and the pack holds first; it can be repeated
    #[arg(long, value_name = "FILE")]
    recorded: Vec<PathBuf>,
    #[command(flatten)]
    cache: CacheFlags,
    /// Do all the work again, whatever the cache holds
    #[arg(long)]
    no_cache: bool,
    /// Fail, and write no pack, if there is any warning
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    pub pack: PackFlags,
}

#[derive(clap::Args)]
pub struct CacheFlags {
    /// The team's cache: a folder or s3://BUCKET/PREFIX [default: that of project.toml]
    #[arg(long, value_name = "URL", env = "RPAK_CACHE")]
    pub cache: Option<String>,
    /// Add nothing to the team's cache
    #[arg(long)]
    pub cache_read_only: bool,
}

impl BuildFlags {
    pub fn options(&self, console: &Console) -> Result<BuildOptions, Failure> {
        let mut options = BuildOptions::default();
        options.pack = self.pack.options(console)?;
        options.keep_level = self.pack.level.is_some();
        options.profile.clone_from(&self.profile);
        options.prune = self.prune;
        options.recorded.clone_from(&self.recorded);
        options.cache.clone_from(&self.cache.cache);
        options.cache_read_only = self.cache.cache_read_only;
        options.no_cache = self.no_cache;
        options.deny_warnings = self.deny_warnings;
        Ok(options)
    }
}

impl Build {
    pub fn run(self, console: &Console) -> Outcome {
        let mut options = self.flags.options(console)?;
        if let Some(output) = &self.output {
            self.flags.pack.check_output(output)?;
        }
        options.output = self.output;
        options.shard = self.shard;
        let built = rpak_cli::build(&self.project, &options)?;
        console.report(&built.warnings);
        let folders = built.pruned_folders.iter();
        let folders = folders
            .map(|it| json!({ "path": it.path.as_str(), "files": it.files, "bytes": it.bytes }));
        let value = json!({
            "output": self.shard.is_none().then(|| built.output.to_string_lossy()),
            "files": built.files,
            "converted": built.converted,
            "cached": built.cached,
            "bytes": built.bytes,
            "pruned": Vec::from_iter(built.pruned.iter().map(|path| path.as_str())),
            "pruned_folders": Vec::from_iter(folders),
            "warnings": texts(&built.warnings),
            "diagnostics": built.warnings,
        });
        let (files, size) = (count(built.files, "file"), HumanBytes(built.bytes));
        let work = format!("{} converted, {} cached", built.converted, built.cached);
        let last = match self.shard {
            Some(_) => format!("Finished the shard ({work})"),
            None => format!("Built {}: {files}, {size} ({work})", built.output.display()),
        };
        let pruned = built.pruned.iter().map(|path| format!("Left out {path}"));
        let folders = built.pruned_folders.iter().map(|folder| {
            let (files, size) = (count(folder.files, "file"), HumanBytes(folder.bytes));
            format!("Pruned {}/: {files}, {size}", folder.path)
        });
        console.summaries(&value, pruned.chain(folders).chain([last]))
    }
}
