//! Chooses the page of a web game, and makes it start the game.

use std::path::{Path, PathBuf};

use rpak_archive::{AssetPath, Message};
use rpak_pipeline::internal::{game_folder, workspace_of};
use rpak_pipeline::{Error, code};
use rpak_registry::Index;

use super::html::{Html, escape, read_text};
use super::page::Page;
use super::trunk::{self, Copies};
use super::{PAGE, bevy_cli, start};
use crate::job::Job;
use crate::output::copy::starts_with;

impl Page {
    /// The page that project.toml names, or else the runtime's, one that the project has for another
    /// tool, or a plain one. It starts the game.
    pub fn read(job: &mut Job, runtime: &Index) -> Result<Self, Error> {
        let has_module = has_sound_module(runtime)?;
        if let Some(name) = &job.setup.config.ship.page {
            let file = job.setup.project.dir().join(name);
            return Self::of_project(job, runtime, &file);
        }
        let own = job.runtime.join(PAGE);
        if own.is_file() && has_module {
            let html = Html::new(read_text(&own)?);
            // The tool that built the runtime's page has made it start the game, in whatever way.
            if trunk::is_source_page(&html) {
                return Self::for_trunk(job, runtime, &own, html);
            }
            return Ok(Self::new(html));
        }
        if let Some(page) = Self::for_another_tool(job, runtime)? {
            return Ok(page);
        }
        let title = escape(job.listing.map_or(job.setup.project.name(), |it| &it.name));
        let mut page = Self::new(Html::new(
            include_str!("index.html").replace("{title}", &title),
        ));
        page.add_start(job, runtime, PAGE.as_ref())?;
        Ok(page)
    }

    fn new(html: Html) -> Self {
        Self {
            html,
            copies: Copies::default(),
            moved: Vec::new(),
        }
    }

    fn of_project(job: &mut Job, runtime: &Index, file: &Path) -> Result<Self, Error> {
        let text = read_text(file)?;
        job.guard.protect(file);
        let html = Html::new(text);
        if trunk::is_source_page(&html) {
            return Self::for_trunk(job, runtime, file, html);
        }
        if let Some(html) = bevy_cli::page(html.as_str(), file, runtime) {
            return Self::for_bevy_cli(job, runtime, file, html);
        }
        let mut page = Self::new(html);
        if !start::is_in(&page.html, runtime, |path| page.find(job, runtime, path)) {
            page.add_start(job, runtime, file)?;
        }
        Ok(page)
    }

    /// The page that the Bevy CLI or Trunk would take. Any other `index.html` may be a web site's.
    fn for_another_tool(job: &mut Job, runtime: &Index) -> Result<Option<Self>, Error> {
        let game = game_folder(&job.setup.project);
        let project = job
            .has_project()
            .then(|| job.setup.project.dir().to_owned());
        let tops = Vec::from_iter(project.iter().chain(&game).map(PathBuf::as_path));
        let workspace = game.as_deref().and_then(workspace_of).map(|it| it.0);

        for top in tops.iter().chain(&workspace) {
            let file = top.join(bevy_cli::FOLDER).join(PAGE);
            let text = read_text(&file).unwrap_or_default();
            if let Some(html) = bevy_cli::page(&text, &file, runtime) {
                job.guard.protect(&file);
                return Self::for_bevy_cli(job, runtime, &file, html).map(Some);
            }
        }
        for file in tops.iter().map(|top| top.join(PAGE)) {
            let html = Html::new(read_text(&file).unwrap_or_default());
            if !trunk::is_source_page(&html) {
                continue;
            }
            job.guard.protect(&file);
            let faults = match Self::for_trunk(job, runtime, &file, html) {
                Ok(page) => return Ok(Some(page)),
                Err(error) => error.diagnostics,
            };
            for fault in faults {
                let cause = format!("it has a plain page in place of {PAGE}: {}", fault.message);
                let fix = fault.fix.unwrap_or("mend that".into());
                job.warn(code::SKIPPED_STEP, Message::new(cause, fix))?;
            }
            break;
        }
        Ok(None)
    }

    fn for_trunk(job: &mut Job, runtime: &Index, file: &Path, html: Html) -> Result<Self, Error> {
        let mut page = Self::new(html);
        page.copies = trunk::build(&mut page.html, file, &job.setup.project)?;
        page.add_start(job, runtime, file)?;
        for input in &page.copies.inlined {
            job.guard.protect(input);
        }
        Ok(page)
    }

    fn for_bevy_cli(job: &Job, runtime: &Index, file: &Path, html: Html) -> Result<Self, Error> {
        let games = start::games(runtime);
        let paths = runtime.files.iter().map(|it| &it.path);
        let snippets = paths.filter(|it| it.as_str().starts_with("snippets/"));
        let code = games
            .iter()
            .flat_map(|it| [it.script, it.module])
            .chain(snippets);
        let moved = code.filter(|it| !it.as_str().starts_with(bevy_cli::CODE_FOLDER));
        Ok(Self {
            html,
            copies: bevy_cli::copies(job, file)?,
            moved: moved.cloned().collect(),
        })
    }

    fn add_start(&mut self, job: &Job, runtime: &Index, file: &Path) -> Result<(), Error> {
        let markup = start::markup(job, &self.html, runtime)?;
        if !self.html.append_to_body(&markup) {
            let cause = Message::new(
                "it ends inside a comment, a tag or a script, so nothing can start the game",
                "close that",
            );
            return Err(Error::at(code::RUNTIME, file, cause));
        }
        Ok(())
    }

    /// The place on disk of what ships as `path`.
    fn find(&self, job: &Job, runtime: &Index, path: &AssetPath) -> Option<PathBuf> {
        let of_runtime = runtime.get(path).map(|it| runtime.location(it));
        let top = path.as_str().split('/').next()?;
        let extras = job.setup.config.ship.files.iter();
        let extra = extras
            .map(|it| job.setup.project.dir().join(it))
            .find(|it| it.ends_with(top))
            .map(|it| it.with_file_name(path.as_str()));
        of_runtime
            .or(self.copies.files.get(path).cloned())
            .or(extra)
    }
}

/// Whether the runtime has any WebAssembly. A damaged module is an error.
fn has_sound_module(runtime: &Index) -> Result<bool, Error> {
    for file in start::modules(runtime).map(|module| runtime.location(module)) {
        if !starts_with(&file, b"\0asm") {
            let cause = Message::new("it is damaged, or is not WebAssembly", "build it again");
            return Err(Error::at(code::RUNTIME, &file, cause));
        }
    }
    Ok(start::modules(runtime).next().is_some())
}
