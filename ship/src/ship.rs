//! From a cargo project to the file that is uploaded: check, compile, export, deliver.

use std::path::{Path, PathBuf};

use rpak_archive::{AtomicFolder, Message};
use rpak_pipeline::internal::{Setup, game_folder};
use rpak_pipeline::{Diagnostic, Error, code};
use rpak_vfs::Project;

use crate::advice::Code;
use crate::cargo::game::Game;
use crate::cargo::{assets, wasm};
use crate::checks::plugin;
use crate::contents::notices;
use crate::deliver::adb::Install;
use crate::deliver::itch::Upload;
use crate::job::{Compiled, Job};
use crate::listing::Listing;
use crate::output::place;
use crate::targets::{android, ios};
use crate::{Exported, ShipOptions, Target, export, tools};

/// Checks the project in `folder`, builds its game with cargo, and exports both to `output`, with the
/// game's name, version, icon and licences. Cargo prints its progress and errors to stderr.
pub fn ship(
    target: Target,
    folder: &Path,
    output: &Path,
    mut options: ShipOptions,
) -> Result<Exported, Error> {
    let profile = match target {
        Target::Linux | Target::Windows | Target::Macos => "desktop",
        Target::Android | Target::Ios => "mobile",
        Target::Web => "web",
    };
    options.export.build.profile.get_or_insert(profile.into());
    // What the output is decides which tools it needs.
    place::check_format(target, output)?;
    let runtimes = &options.runtimes;
    check_can_be_joined(target, runtimes)?;
    let given = Project::open(folder)?;
    let crate_folder = game_folder(&given);
    let games = match &crate_folder {
        _ if !runtimes.is_empty() => Vec::new(),
        Some(folder) => Game::find(target, folder, &options.cargo)?,
        None => {
            let cause = Message::new(
                "it has no Cargo.toml",
                "give the game's folder, or a game that was built elsewhere with --runtime",
            );
            return Err(Error::at(code::ARGUMENT, folder, cause));
        }
    };
    Error::if_any(tools::missing(target, &games, output, &options))?;
    let package = (games.first().map(Game::package_folder)).or(crate_folder.as_deref());
    let other = match crate_folder.as_deref().zip(package) {
        Some((start, package)) => assets::other_project(&given, start, package)?,
        None => None,
    };
    let folder = other.as_deref().unwrap_or(folder);
    let mut setup = export::read_project(folder, &options.export)?;
    export::check_request(target, &setup, output, &options.export)?;
    // The package of an Android library has settings for its app, also if the library was built elsewhere.
    let library = package.filter(|_| target == Target::Android && games.is_empty());
    let library = library.and_then(|it| Game::find(target, it, &options.cargo).ok()?.pop());
    let listed = library.as_ref().map(Game::package_folder).or(package);
    let listing = Listing::read(&setup, target, listed)?;
    let is_phone = matches!(target, Target::Android | Target::Ios);
    let makes_app = is_phone && runtimes.iter().all(|it| target.is_bare_code(it));
    if makes_app {
        notices::check_output(&setup, output)?;
    }
    if target == Target::Android && makes_app {
        android::app::check(&listing)?;
    }
    let install = options.install.then(|| Install::prepare(target, output));
    let install = install.transpose()?;
    let upload =
        (options.upload).then(|| Upload::prepare(target, &setup, &listing, output, &options));
    let upload = upload.transpose()?;
    check_code(&mut setup, &games, &options)?;
    let mut warnings = export::check_assets(&setup, folder, &options.export)?;

    // It also keeps a second run away from wasm-bindgen's folder until the export is done.
    let work = AtomicFolder::create(setup.project.state_dir().join("ship"))?;
    let mut compiled = Vec::from_iter(runtimes.iter().cloned().map(Compiled::from));
    for game in &games {
        let built = game.build()?;
        warnings.extend(setup.unless_allowed(builder_paths(game, &built.executable)?));
        plugin::check_runtime(&mut setup, &built.executable, &options.export)?;
        compiled.push(built);
    }
    let metadata = || match games.first() {
        Some(game) => game.metadata(true),
        None => Game::find(target, package?, &options.cargo).ok()?[0].metadata(false),
    };
    let first = &compiled[0].executable;
    let mut code = None;
    let runtime = match target {
        Target::Android if makes_app => {
            android::app::make(&setup, &listing, &compiled, work.path(), output)?
        }
        Target::Ios if makes_app => ios::app::make(&setup, &listing, first, work.path())?,
        Target::Web if first.is_file() => {
            let module = std::fs::read(first).map_err(Error::io(first))?;
            let optimise = games.iter().all(Game::is_optimised);
            let bound = setup.project.state_dir().join("wasm-bindgen");
            let progress = &options.export.build.pack.progress;
            wasm::prepare(first, &module, &bound, optimise, progress)?;
            code = rpak_wasm::sizes_by_crate(&module).ok().map(|sizes| Code {
                sizes,
                metadata: &metadata,
            });
            bound
        }
        _ => first.clone(),
    };
    let mut job = Job::new(target, setup, &runtime, &compiled, output, &options.export);
    job.listing = Some(&listing);
    job.must_install = options.install;
    let mut done = export::run(job, code, warnings)?;
    done.advice
        .extend(games.first().and_then(|it| it.reach_advice(&done)));

    if let Some(install) = install {
        install.run(output)?;
    }
    done.uploaded = upload.map(|it| it.run(&done, work.path())).transpose()?;
    Ok(done)
}

fn check_can_be_joined(target: Target, runtimes: &[PathBuf]) -> Result<(), Error> {
    for runtime in runtimes.iter().filter(|_| runtimes.len() > 1) {
        runtime.metadata().map_err(Error::io(runtime))?;
        if !(target.takes_several_cpus() && target.is_bare_code(runtime)) {
            let cause = Message::new(
                "only libraries for Android and executables for macOS can be joined",
                "give one --runtime, or one such file for each CPU",
            );
            return Err(Error::at(code::ARGUMENT, runtime, cause));
        }
    }
    Ok(())
}

/// Learns what it can of the game before that is built.
fn check_code(setup: &mut Setup, games: &[Game], options: &ShipOptions) -> Result<(), Error> {
    for game in games {
        let dynamic = Diagnostic::error(code::DYNAMIC_LINKING, "");
        let crates = game.check_crates(setup.allows(&dynamic))?;
        setup.set_crates(crates);
        plugin::check_crates(setup, crates, game.manifest(), &options.export)?;
    }
    (options.runtimes.iter()).try_for_each(|it| plugin::check_runtime(setup, it, &options.export))
}

/// A warning for each folder of this machine that the game's own code, or C code, has put into `executable`.
fn builder_paths(game: &Game, executable: &Path) -> Result<Vec<Diagnostic>, Error> {
    let code = std::fs::read(executable).map_err(Error::io(executable))?;
    // So short a path as `/src` says nothing of the builder, and is a part of many others.
    let folders = game
        .private_folders()
        .filter(|it| it.components().count() > 2);
    let held = folders
        .filter(|it| memchr::memmem::find(&code, it.as_os_str().as_encoded_bytes()).is_some());
    let warning = |folder: &Path| {
        let text = Message::new(
            format!(
                "the game holds the path {}, which players can read and do not have",
                folder.display()
            ),
            "look for `env!` in its code, and for C code that is built with debug information",
        );
        Diagnostic::warning(code::BUILDER_PATH, text).in_file(executable)
    };
    Ok(held.map(warning).collect())
}
