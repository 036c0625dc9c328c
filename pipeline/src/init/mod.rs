//! Sets up an existing game.

mod icon;
mod installed;
mod next;
mod workflow;

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rpak_archive::Message;
use rpak_vfs::{Manifest, Project};

use self::installed::Installed;
use crate::cargo::CARGO;
use crate::files::write_whole;
use crate::{Error, code};

const IGNORED: [&str; 3] = ["/.rpak/", "/game.rpak", "/dist/"];
const PLUGIN: &str = "App::new().add_plugins((bevy_rpak::RpakPlugin::default(), DefaultPlugins))";

/// How [`init`] works.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct InitOptions {
    /// Also writes a workflow for GitHub Actions.
    pub github: bool,
}

/// What [`init`] did, and what is left for the game's author.
#[derive(Debug)]
#[non_exhaustive]
pub struct Initialised {
    /// The files that were made or added to.
    pub files: Vec<PathBuf>,
    /// The files that were there already, and are unchanged.
    pub kept: Vec<PathBuf>,
    /// The icon that a new project.toml names.
    pub icon: Option<String>,
    /// The folder that the workflow installs rpak from, if rpak has no source that a hosted runner can reach.
    pub local_source: Option<PathBuf>,
    /// The command that ships the game for this machine.
    pub ship: String,
    /// The command that adds the plugin's crate, or why the plugin does not suit this game.
    pub dependency: Result<String, String>,
    /// The line of Rust that adds the plugin.
    pub plugin: &'static str,
}

/// Writes project.toml and git's ignore lines for the game whose Cargo.toml is in `folder`. It replaces no file.
pub fn init(folder: &Path, options: &InitOptions) -> Result<Initialised, Error> {
    if !folder.join(CARGO).is_file() {
        let cause = Message::new(
            "it has no Cargo.toml",
            "give the game's folder, or start a project with `rpak new`",
        );
        return Err(Error::at(code::ARGUMENT, folder, cause));
    }
    let project = Project::open(folder)?;
    if project.manifest().is_none() && project.asset_root() == project.dir() {
        let cause = Message::new(
            "it has no assets/ folder",
            "make one, or give the folder of the crate that has it",
        );
        return Err(Error::at(code::ARGUMENT, folder, cause));
    }
    let manifest = folder.join(Manifest::FILE_NAME);
    let icon = icon::find(folder).filter(|_| manifest.symlink_metadata().is_err());
    let mut settings = include_str!("project.toml").to_owned();
    if let Some(icon) = &icon {
        settings = settings.replace("# icon = \"icon.png\"", &format!("icon = \"{icon}\""));
    }
    let mut new = vec![(manifest, settings)];
    let mut local_source = None;
    if options.github {
        let source = installed::installed_from().for_other_machines();
        new.push(workflow::of(folder, &source)?);
        if let Installed::Checkout(top) = source {
            local_source = Some(top);
        }
    }

    let mut done = Initialised {
        files: Vec::new(),
        kept: Vec::new(),
        icon,
        local_source,
        ship: next::ship(folder),
        dependency: next::add_plugin(&project, folder),
        plugin: PLUGIN,
    };
    for (file, text) in new {
        if file.symlink_metadata().is_ok() {
            done.kept.push(file);
        } else {
            write_whole(&file, text.as_bytes())?;
            done.files.push(file);
        }
    }
    let ignore = folder.join(".gitignore");
    if add_ignore_lines(&ignore).map_err(Error::io(&ignore))? {
        done.files.push(ignore);
    } else {
        done.kept.push(ignore);
    }
    Ok(done)
}

/// Says whether any was missing.
fn add_ignore_lines(file: &Path) -> io::Result<bool> {
    let present = match fs::read(file) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
        read => read?,
    };
    let present = encoding_rs::UTF_8.decode_with_bom_removal(&present).0;
    let has = |line: &str| {
        let mut lines = present.lines();
        lines.any(|it| it.trim().trim_matches('/') == line.trim_matches('/'))
    };
    let has_returns = present.contains("\r\n");
    let end = if has_returns { "\r\n" } else { "\n" };
    let missing = IGNORED.iter().filter(|it| !has(it));
    let mut added = String::from_iter(missing.map(|it| format!("{it}{end}")));
    if added.is_empty() {
        return Ok(false);
    }
    if !present.is_empty() && !present.ends_with('\n') {
        added.insert_str(0, end);
    }
    let mut out = OpenOptions::new().append(true).create(true).open(file)?;
    out.write_all(added.as_bytes()).map(|()| true)
}
