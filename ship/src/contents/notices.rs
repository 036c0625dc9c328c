//! The files that ship beside a game for people to read: licences, credits and what project.toml names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rpak_archive::{Executable, Message};
use rpak_pipeline::internal::{Setup, game_folder, require_sound, workspace_of};
use rpak_pipeline::{Error, code};
use rpak_registry::Index;

use crate::contents::licences;
use crate::job::Job;
use crate::output::archive::Archive;
use crate::output::copy::copy_file;
use crate::output::place::misplaced;
use crate::paths::resolved;

/// Each file's place on disk, by its path in the export.
pub(crate) fn find(setup: &Setup) -> Result<BTreeMap<String, PathBuf>, Error> {
    let game = game_folder(&setup.project);
    let workspace = game.as_deref().and_then(workspace_of).map(|it| it.0);
    let mut files = BTreeMap::new();
    // The nearest folder comes last, and so wins.
    let folders = [workspace, game.as_deref(), Some(setup.project.dir())];
    for folder in folders.into_iter().flatten() {
        files.extend(licences::in_folder(folder));
    }
    let mut named = BTreeMap::new();
    for path in &setup.config.ship.files {
        let place = setup.project.dir().join(path);
        let refused = |cause: &str, fix: &str| {
            let text = Message::new(cause, fix).after("`files` under [rpak.ship] names this, but ");
            Error::at(code::CONFIG, &place, text)
        };
        let Some(name) = place.file_name().filter(|_| place.exists()) else {
            let fix = "give the path of a file or a folder";
            return Err(refused("it is not there", fix));
        };
        if resolved(setup.project.asset_root()).starts_with(resolved(&place)) {
            let cause = "it holds the assets, which ship in the pack";
            return Err(refused(cause, "remove it from the list"));
        }
        let earlier = named.insert(name.to_string_lossy().into_owned(), place.clone());
        if earlier.is_some_and(|it| it != place) {
            return Err(refused("another of them has the same name", "rename one"));
        }
    }
    for (name, place) in named {
        if place.is_dir() {
            let below = require_sound(Index::scan(&place, |path| setup.project.skips(path)))?;
            let found = below.files.iter();
            files.extend(found.map(|it| (format!("{name}/{}", it.path), below.location(it))));
        } else {
            files.insert(name, place);
        }
    }
    Ok(files)
}

/// Those that go into a phone's app, each by its path there. Programs and libraries are for other systems.
pub(crate) fn for_phones(setup: &Setup) -> Result<Vec<(String, PathBuf)>, Error> {
    let mut files = find(setup)?;
    files.retain(|_, place| matches!(Executable::of(place), Ok(None)));
    // In an app bundle, a `#` in a folder's name says which devices get it.
    let named = |(name, place): (String, _)| (format!("notices/{}", name.replace('#', "_")), place);
    Ok(files.into_iter().map(named).collect())
}

/// Fails if `output` would replace one of them, or be taken for one by the next export.
pub(crate) fn check_output(setup: &Setup, output: &Path) -> Result<(), Error> {
    let place = resolved(output);
    let refused = |cause: String| Err(misplaced(output, &cause, "choose another place"));
    for folder in &setup.config.ship.files {
        if place.starts_with(resolved(&setup.project.dir().join(folder))) {
            return refused(format!(
                "the output would replace or lie in {folder}, which ships"
            ));
        }
    }
    for (name, file) in find(setup)? {
        if resolved(&file).starts_with(&place) {
            return refused(format!(
                "the output would replace or hold {name}, which ships"
            ));
        }
    }
    Ok(())
}

/// Copies them into `folder`, which holds the game, unless this is a plain export to a folder.
pub(crate) fn add(job: &mut Job, folder: &Path) -> Result<(), Error> {
    let is_for_players = job.listing.is_some() || Archive::named(job.output).is_some();
    if !is_for_players || !job.has_project() && game_folder(&job.setup.project).is_none() {
        return Ok(());
    }
    check_output(&job.setup, job.output)?;
    for (name, place) in find(&job.setup)? {
        let to = folder.join(&name);
        if !to.exists() {
            job.guard.protect(&place);
            copy_file(&place, &to)?;
            job.notices.insert(to);
        } else if std::fs::read(&to).ok() != std::fs::read(&place).ok() {
            let text = Message::new(
                format!(
                    "{} does not ship, because the game has its own {name}",
                    place.display()
                ),
                "rename it",
            );
            job.warn(code::SKIPPED_STEP, text)?;
        }
    }
    Ok(())
}
