//! From a cargo project to the file that is uploaded: check, compile, export.

use std::path::{Path, PathBuf};

use rpak_archive::{AtomicFolder, Message};
use rpak_pipeline::internal::game_folder;
use rpak_pipeline::{Diagnostic, Error, code};
use rpak_vfs::Project;

use crate::advice::Code;
use crate::cargo::game::Game;
use crate::cargo::{assets, wasm};
use crate::checks::plugin;
use crate::export::{self, Runtime};
use crate::listing::Listing;
use crate::targets::android;
use crate::{ExportOptions, Exported, Target, code_sizes};

/// How [`ship`] works.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ShipOptions {
    /// How the game and its pack are joined. The build's `profile` defaults to the platform's:
    /// `desktop`, `mobile` or `web`.
    pub export: ExportOptions,
    /// A game that was built elsewhere, in place of building one with cargo. For the web, it is cargo's
    /// `.wasm` or the folder that wasm-bindgen wrote.
    pub runtime: Option<PathBuf>,
    /// How cargo builds the game.
    pub cargo: CargoOptions,
}

/// What [`ship`] passes to `cargo build`.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct CargoOptions {
    /// The package, in a workspace that has several games.
    pub package: Option<String>,
    /// The binary, in a package that has several.
    pub bin: Option<String>,
    /// The features to turn on.
    pub features: Vec<String>,
    /// Turns off the default features.
    pub no_default_features: bool,
    /// Cargo's profile. The default is `release`. For the web, it is `web-release` if the game has that,
    /// and else `release` with settings for size.
    pub profile: Option<String>,
    /// The target triple. The default is this machine's, or the usual one for another platform.
    pub triple: Option<String>,
    /// Fails if Cargo.lock is out of date.
    pub locked: bool,
    /// Has cargo print no progress.
    pub quiet: bool,
}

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
    let given = Project::open(folder)?;
    let crate_folder = game_folder(&given);
    let game = match (&options.runtime, &crate_folder) {
        (Some(_), _) => None,
        (None, Some(folder)) => Some(Game::find(target, folder, &options.cargo)?),
        (None, None) => {
            let cause = Message::new(
                "it has no Cargo.toml",
                "give the game's folder, or a game that was built elsewhere with --runtime",
            );
            return Err(Error::at(code::ARGUMENT, folder, cause));
        }
    };
    Error::if_any(missing_tools(target, game.as_ref(), output, &options))?;
    let package = game
        .as_ref()
        .map(Game::package_folder)
        .or(crate_folder.as_deref());
    let other = match crate_folder.as_deref().zip(package) {
        Some((start, package)) => assets::other_project(&given, start, package)?,
        None => None,
    };
    let folder = other.as_deref().unwrap_or(folder);
    let mut setup = export::prepare(target, folder, output, &options.export)?;
    let listing = Listing::read(&setup, package)?;
    if let Some(game) = &game {
        let dynamic = Diagnostic::error(code::DYNAMIC_LINKING, "");
        let crates = game.check_crates(setup.allows(&dynamic))?;
        setup.set_crates(crates);
        plugin::check_crates(&mut setup, crates, game.manifest(), &options.export)?;
    }
    if let Some(runtime) = &options.runtime {
        plugin::check_runtime(&mut setup, runtime, &options.export)?;
    }
    let mut warnings = export::check_assets(&setup, folder, &options.export)?;

    // It keeps a second run away from wasm-bindgen's folder until the export is done.
    let _lock = AtomicFolder::create(setup.project.state_dir().join("ship"))?;
    let mut runtime = options.runtime.clone().unwrap_or_default();
    let mut library_folders = Vec::new();
    if let Some(game) = &game {
        let compiled = game.build()?;
        warnings.extend(setup.unless_allowed(builder_paths(game, &compiled.executable)?));
        (runtime, library_folders) = (compiled.executable, compiled.library_folders);
        plugin::check_runtime(&mut setup, &runtime, &options.export)?;
    }
    let metadata = || match &game {
        Some(game) => game.metadata(true),
        None => Game::find(target, package?, &options.cargo)
            .ok()?
            .metadata(false),
    };
    let mut code = None;
    if target == Target::Web && runtime.is_file() {
        let module = std::fs::read(&runtime).map_err(Error::io(&runtime))?;
        let optimise = game.as_ref().is_none_or(Game::is_optimised);
        let bound = setup.project.state_dir().join("wasm-bindgen");
        let progress = &options.export.build.pack.progress;
        wasm::prepare(&runtime, &module, &bound, optimise, progress)?;
        runtime = bound;
        code = code_sizes::by_crate(&module).ok().map(|sizes| Code {
            sizes,
            metadata: &metadata,
        });
    }
    let game = Runtime {
        path: &runtime,
        library_folders: &library_folders,
        code,
    };
    export::run(
        target,
        setup,
        game,
        output,
        &options.export,
        Some(&listing),
        warnings,
    )
}

/// An error for each outside program that a later step would miss.
fn missing_tools(
    target: Target,
    game: Option<&Game>,
    output: &Path,
    options: &ShipOptions,
) -> Vec<Diagnostic> {
    let mut faults = Vec::new();
    let file = options.runtime.as_deref().filter(|it| it.is_file());
    if let Some(module) = file.filter(|_| target == Target::Web) {
        faults.extend(wasm::require_bindgen_for(module).err());
    }
    if target == Target::Android && android::is_bundle(output) {
        faults.extend(android::require_aapt2(output).err());
    }
    if target == Target::Android && options.export.keystore.is_some() {
        faults.extend(android::require_apksigner(output).err());
    }
    #[cfg(feature = "run")]
    if let Some(test) = &options.export.test {
        faults.extend(crate::test::prepare(target, test).err());
    }
    let mut missing = game.map_or(Vec::new(), |it| it.missing_tools());
    missing.extend(faults.into_iter().flat_map(|it| it.diagnostics));
    missing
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
