//! The main job: scan a project, convert its models, cook and prune for a release, and pack what ships.

mod contents;
mod cook;
mod last_pack;
mod session;
mod shard;

use std::path::{Path, PathBuf};

use rpak_archive::AssetPath;
use rpak_importer::Importer;
use rpak_vfs::Project;

use crate::links::Links;
use crate::output::PackOutput;
use crate::{Error, PackOptions};
pub(crate) use contents::{Shipped, position};
use last_pack::LastPack;
pub(crate) use session::{Session, Steps};
pub use shard::Shard;

/// How [`build`] works.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The pack to write. The default is `game.rpak` in the project folder.
    pub output: Option<PathBuf>,
    /// Its format and level, and who hears of progress.
    pub pack: PackOptions,
    /// `client`, `server` or a profile of project.toml. Without one, nothing is stripped.
    pub profile: Option<String>,
    /// Ships only what `main_scene` and `keep` reach.
    pub prune: bool,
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

/// What [`build`] did.
#[derive(Debug)]
#[non_exhaustive]
pub struct Built {
    /// The pack.
    pub output: PathBuf,
    /// How many files it holds. None for a shard.
    pub files: u64,
    /// Its size, with all its parts.
    pub bytes: u64,
    /// How many models were converted, textures cooked and outside steps run.
    pub converted: u64,
    /// How many of these came from a cache instead.
    pub cached: u64,
    /// What pruning left out.
    pub pruned: Vec<AssetPath>,
    /// What was lost, guessed or left out, each with its file.
    pub warnings: Vec<String>,
}

/// Builds the project in `folder` into a pack, on the current rayon pool. On any fault the older pack
/// stays, and the error lists all faults.
pub fn build(folder: &Path, options: &BuildOptions) -> Result<Built, Error> {
    let project = Project::open(folder)?;
    let output = options
        .output
        .clone()
        .unwrap_or_else(|| folder.join("game.rpak"));
    Session::open(&project, options)?.build(output)
}

impl Session<'_> {
    pub fn build(&mut self, output: PathBuf) -> Result<Built, Error> {
        let place = PackOutput::new(&output, self.project.dir(), &self.options.pack)?;
        let (sources, mut files) = self.gather(Some(&place))?;
        // Before pruning, so that a texture is cooked alike with and without it.
        let usages = self.usages(&files);
        let pruned = match self.options.prune && self.options.shard.is_none() {
            true => {
                let links = Links::of(self, &sources, &files);
                self.prune(&links, &mut files)
            }
            false => Vec::new(),
        };
        drop(sources);
        self.cook(&mut files, &usages)?;
        // Only a whole build, with its outside steps, knows the sizes that ship.
        if self.options.shard.is_none() && self.steps == Steps::Run {
            let passed = self.over_budget(&files)?;
            (self.findings.warnings).extend(passed.iter().map(ToString::to_string));
        }
        let warnings = self.conclude(&output)?;

        let mut built = Built {
            files: 0,
            bytes: 0,
            converted: self.converted,
            cached: self.cached,
            output,
            pruned,
            warnings,
        };
        if self.options.shard.is_some() {
            return Ok(built);
        }
        let mut pack = self.options.pack.clone();
        let parts = self
            .config
            .parts
            .iter()
            .filter(|part| self.profile.is_among(&part.0));
        pack.parts.splice(..0, parts.map(|part| part.1.clone()));
        let last = LastPack::at(&built.output, &self.project.state_dir(), self.trusts_cache)?;
        built.files = files.len() as u64;
        let written = last.renew(files, &pack, &self.state.hashes);
        match written {
            // Losing them costs the next build time, and nothing else.
            Ok(_) => _ = self.state.hashes.save(),
            Err(_) => self.state.hashes.forget(),
        }
        built.bytes = written?;
        Ok(built)
    }

    /// Takes out of `files` what no root reaches, and gives its paths.
    pub fn prune(&mut self, links: &Links, files: &mut Vec<Shipped>) -> Vec<AssetPath> {
        let main_scene = self.project.main_scene();
        if self.config.keep.is_empty() && !files.iter().any(|file| file.path == *main_scene) {
            self.findings.fault(format_args!(
                "{main_scene}: there is no such main scene, so --prune would leave nothing; set `main_scene` or `keep` in project.toml"
            ));
        }
        let reached = links.reach();
        for (at, problem) in &links.problems {
            match reached[*at] {
                // All that it names would be left out.
                Some(_) if links.unreadable.contains(at) => self.findings.fault(problem),
                Some(_) if problem.is_error => self.findings.warnings.push(problem.to_string()),
                _ => {}
            }
        }
        let mut reached = reached.iter();
        let pruned = files.extract_if(.., |_| reached.next().is_some_and(Option::is_none));
        pruned.map(|file| file.path).collect()
    }
}
