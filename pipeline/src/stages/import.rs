//! A project opened for a build or a check, and the first stage of both: from sources to shipped files.

use std::path::Path;

use rayon::prelude::*;
use rpak_archive::AssetPath;
use rpak_importer::{Imported, shipped_path};
use rpak_registry::{File, Index};
use rpak_vfs::Project;

use super::contents::{Contents, Shipped};
use crate::config::{Config, Profile};
use crate::error::Findings;
use crate::output::{PackOutput, path_under};
use crate::scan::is_left_out;
use crate::state::{State, place};
use crate::team::Team;
use crate::{BuildOptions, Error, Stage, models};

/// Whether rules may run outside programs.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Steps {
    Run,
    Skip,
}

/// It holds the project's lock.
pub(crate) struct Session<'a> {
    pub project: &'a Project,
    pub options: &'a BuildOptions,
    pub config: Config,
    pub profile: Profile,
    pub state: State,
    pub steps: Steps,
    pub trusts_cache: bool,
    team: Option<Team>,
    pub findings: Findings,
    pub converted: u64,
    pub cached: u64,
}

impl<'a> Session<'a> {
    pub fn open(project: &'a Project, options: &'a BuildOptions) -> Result<Self, Error> {
        Self::new(
            project,
            options,
            options.profile.as_deref(),
            !options.no_cache,
        )
    }

    pub fn new(
        project: &'a Project,
        options: &'a BuildOptions,
        profile: Option<&str>,
        trusts_cache: bool,
    ) -> Result<Self, Error> {
        let mut config = Config::read(project, options.importer.passes())?;
        // project.toml speaks only of its own cache.
        let read_only =
            options.cache_read_only || config.cache_read_only && options.cache.is_none();
        let team = match (&options.cache, &config.cache) {
            (Some(url), _) => Team::open(url, Path::new(""), read_only),
            (_, Some(url)) => Team::open(url, project.dir(), read_only),
            _ => None,
        };
        let mut findings = Findings {
            warnings: std::mem::take(&mut config.warnings),
            ..Findings::default()
        };
        if options.shard.is_some() && (team.is_none() || read_only) {
            findings.warn("--shard", "with no team cache to write to, its work stays in this checkout; name one with --cache");
        }
        let session = Self {
            profile: config.profiles.get(profile)?,
            state: State::lock(project, trusts_cache)?,
            steps: Steps::Run,
            converted: 0,
            cached: 0,
            project,
            options,
            config,
            trusts_cache,
            team,
            findings,
        };
        session.cache().clear_unfinished();
        Ok(session)
    }

    pub fn cache(&self) -> rpak_importer::Project<'_> {
        let (project, hashes) = (self.project, &self.state.hashes);
        let cache =
            rpak_importer::Project::new(project.dir(), project.asset_root(), &project.cache_dir())
                .with_hashes(|file| hashes.of(file))
                .reuse_cached(self.trusts_cache);
        match &self.team {
            Some(team) => cache.with_shared(team),
            None => cache,
        }
    }

    /// The sources, and in path order what ships of them before it is pruned or cooked.
    pub fn gather(&mut self, output: Option<&PackOutput>) -> Result<(Index, Vec<Shipped>), Error> {
        let (project, config) = (self.project, &self.config);
        let team_cache = (self.options.cache.as_ref())
            .and_then(|place| path_under(project.asset_root(), Path::new(place)));
        let mut index = Index::scan(project.asset_root(), |path| {
            team_cache.as_ref() == Some(path) || is_left_out(project, config, path)
        });
        if let Some(output) = output {
            output.leave_out_of(&mut index)?;
        }
        index
            .faults
            .iter()
            .for_each(|fault| self.findings.fault(fault));

        let mut models = models::choose(&index, &mut self.findings);
        let all = models.len();
        models.retain(|model| self.profile.ships(&shipped_path(&model.path)));
        let mut turns = self.turns(models).map(|models| self.import(&index, models));
        let mut imports = Vec::from_iter(turns.iter_mut().flat_map(std::mem::take));
        imports.sort_by_key(|(file, _)| &file.path);
        if let Some(output) = output {
            let read = imports.iter().flat_map(|(_, it)| &it.dependencies.read);
            output.require_none_of(read.map(|input| input.file.as_path()))?;
        }

        let contents =
            Contents::gather(project, &self.config, &index, &imports, &mut self.findings)?;
        let outputs = || contents.converted.values();
        // Only a build that knows every model removes any, so that one that broke keeps its last good form.
        if imports.len() == all && self.findings.faults.is_empty() {
            (self.state).sweep(&outputs().map(|(blob, model)| place(model, blob)).collect())?;
        }
        (outputs().par_bridge())
            .try_for_each(|(blob, model)| self.state.publish(model, blob).map(drop))?;
        let mut files = contents.shipped(&self.state.hashes);
        files.retain(|file| self.profile.ships(&file.path));
        drop(imports);
        Ok((index, files))
    }

    /// Whether a shard has to know every model, since any of them may say what a texture is for.
    pub fn knows_all_models(&self) -> bool {
        self.options.shard.is_none() || self.config.cooks_textures(&self.profile)
    }

    /// A shard's own models, then the others that it needs, which by then may be in the team's cache.
    fn turns<'f>(&self, models: Vec<&'f File>) -> [Vec<&'f File>; 2] {
        let mut turns = [Vec::new(), Vec::new()];
        for (number, model) in models.into_iter().enumerate() {
            if self.options.shard.is_none_or(|shard| shard.has(number)) {
                turns[0].push(model);
            } else if self.knows_all_models() {
                turns[1].push(model);
            }
        }
        turns
    }

    fn import<'f>(&mut self, index: &Index, models: Vec<&'f File>) -> Vec<(&'f File, Imported)> {
        if models.is_empty() {
            return Vec::new();
        }
        let (cache, options) = (self.cache(), self.options);
        let advance = options
            .pack
            .progress
            .start(Stage::Import, models.len() as u64);
        let results = models.par_iter().with_max_len(1).map(|file| {
            let settings = self.config.settings(&file.path);
            let result =
                options
                    .importer
                    .import(&cache, &file.path, &index.location(file), &settings);
            advance(1);
            result
        });
        let results: Vec<_> = results.collect();
        drop(cache);
        let noted =
            |(file, result): (&'f File, _)| Some((file, self.note(&file.path, result, true)?));
        models.into_iter().zip(results).filter_map(noted).collect()
    }

    /// Takes down the fault or the warnings of one job.
    pub fn note(
        &mut self,
        path: &AssetPath,
        result: Result<Imported, rpak_importer::Error>,
        counts: bool,
    ) -> Option<Imported> {
        let done = result
            .map_err(|error| self.findings.fault(format_args!("{path}: {}", error.kind)))
            .ok()?;
        done.warnings
            .iter()
            .for_each(|warning| self.findings.warn(path, warning));
        self.cached += u64::from(counts && done.cached);
        self.converted += u64::from(counts && !done.cached);
        Some(done)
    }

    /// The warnings, if `output` may be written.
    pub fn conclude(&mut self, output: &Path) -> Result<Vec<String>, Error> {
        let mut findings = std::mem::take(&mut self.findings);
        if self.options.deny_warnings && !findings.warnings.is_empty() {
            let output = output.display();
            findings.fault(format_args!(
                "{output}: not written, because warnings are denied"
            ));
        }
        // These are never denied, since they say nothing about the pack.
        findings
            .warnings
            .extend(self.team.iter().flat_map(Team::warnings));
        findings.warnings.extend(self.state.warning.take());
        findings.finish()
    }
}
