//! What saves a build work: the project's `.rpak/`, and the team's cache.

pub mod hashes;
pub mod size;
pub mod state;
pub mod team;
pub mod verdicts;

use std::path::Path;

use rpak_archive::Message;

use crate::setup::Setup;
use crate::{BuildOptions, Diagnostic, Error, Shard, code};
use state::State;
use team::Team;

/// It holds the project's lock.
pub(crate) struct Caches {
    pub state: State,
    team: Option<Team>,
    /// If not, all work is done again, and only stored.
    pub is_trusted: bool,
}

/// The team's cache that the caller names with `url`, or else that of project.toml.
pub(crate) fn team_of(setup: &Setup, url: Option<&str>, read_only: bool) -> Option<Team> {
    if let Some(url) = url {
        return Team::open(url, Path::new(""), read_only);
    }
    let configured = &setup.config.cache;
    let read_only = read_only || configured.read_only;
    Team::open(configured.url.as_ref()?, setup.project.dir(), read_only)
}

impl Caches {
    /// Waits for any other build of the project to finish.
    pub fn open(setup: &Setup, team: Option<Team>, is_trusted: bool) -> Result<Self, Error> {
        let caches = Self {
            state: State::lock(&setup.project, is_trusted)?,
            team,
            is_trusted,
        };
        caches.for_importer(setup).clear_unfinished();
        Ok(caches)
    }

    pub fn of_build(setup: &Setup, options: &BuildOptions) -> Result<Self, Error> {
        let team = team_of(setup, options.cache.as_deref(), options.cache_read_only);
        Self::open(setup, team, !options.no_cache)
    }

    pub fn for_importer(&self, setup: &Setup) -> rpak_importer::Project<'_> {
        let project = &setup.project;
        let local =
            rpak_importer::Project::new(project.dir(), project.asset_root(), &project.cache_dir())
                .with_hashes(|file| self.state.hashes.of(file))
                .reuse_cached(self.is_trusted);
        match &self.team {
            Some(team) => local.with_shared(team),
            None => local,
        }
    }

    /// What has gone wrong with them so far.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let team = self.team.iter().flat_map(Team::warnings);
        team.chain(self.state.warning.clone()).collect()
    }

    /// The warning for a shard whose work nobody else will get.
    pub fn unshared(&self, shard: Option<Shard>) -> Option<Diagnostic> {
        let is_shared = self.team.as_ref().is_some_and(|team| !team.read_only);
        let text = Message::new(
            "with no team cache to write to, its work stays in this checkout",
            "name one with --cache",
        );
        (shard.is_some() && !is_shared)
            .then(|| Diagnostic::warning(code::CACHE, text).about("--shard"))
    }
}
