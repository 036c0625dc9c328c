//! From a cargo project to the file that is uploaded: check, compile, export.

mod game;
mod toolchain;
mod wasm;

use std::path::{Path, PathBuf};

use rpak_archive::AtomicFolder;

use crate::cargo::game_folder;
use crate::diagnostic::texts;
use crate::export::{self, Listing};
use crate::setup::{Setup, warnings_denied};
use crate::{Diagnostic, Error, ExportOptions, Exported, Severity, Target, check, code};
use game::Game;

/// How [`ship`] works.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct ShipOptions {
    /// How the game and its pack are joined. The build's `profile` defaults to the platform's:
    /// `desktop`, `mobile` or `web`.
    pub export: ExportOptions,
    /// A game that was built elsewhere, in place of building one with cargo.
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
    /// Cargo's profile. The default is `release`.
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
    let setup = export::prepare(target, folder, output, &options.export)?;
    let crate_folder = game_folder(&setup.project);
    let game = match (&options.runtime, &crate_folder) {
        (Some(_), _) => None,
        (None, Some(folder)) => Some(Game::find(target, folder, &options.cargo)?),
        (None, None) => {
            let cause = "it has no Cargo.toml; give the game's folder, or a game that was built elsewhere with --runtime";
            return Err(Error::at(code::ARGUMENT, folder, cause));
        }
    };
    let package = game.as_ref().map(Game::package_folder);
    let listing = Listing::read(&setup, package.or(crate_folder.as_deref()))?;
    let mut warnings = check_assets(&setup, folder, &options.export)?;

    // It holds a web game until the export is done.
    let scratch = AtomicFolder::create(setup.project.state_dir().join("ship"))?;
    let mut runtime = options.runtime.clone().unwrap_or_default();
    if let Some(game) = &game {
        runtime = game.build()?;
        if target == Target::Web {
            let skipped = wasm::prepare(&runtime, scratch.path(), game.is_optimised())?;
            warnings.extend(setup.unless_allowed(skipped));
            runtime = scratch.path().into();
        }
    }
    if options.export.build.deny_warnings && warnings.iter().any(|it| it.code != code::CACHE) {
        warnings.push(warnings_denied(output));
        return Err(Error::of(warnings));
    }

    let mut done = export::run(
        target,
        setup,
        &runtime,
        output,
        &options.export,
        Some(&listing),
    )?;
    warnings.retain(|it| !done.diagnostics.contains(it));
    done.diagnostics.splice(..0, warnings);
    done.warnings = texts(&done.diagnostics, Severity::Warning);
    Ok(done)
}

/// Fails with what would break for players, and otherwise gives the warnings.
fn check_assets(
    setup: &Setup,
    folder: &Path,
    options: &ExportOptions,
) -> Result<Vec<Diagnostic>, Error> {
    if options.pack.is_some() {
        return Ok(Vec::new());
    }
    let project = &setup.project;
    if project.manifest().is_none() && project.asset_root().join(crate::cargo::CARGO).exists() {
        let cause = "it has no assets/ folder, so the pack would hold the game's sources; \
            make that folder, or name the assets' folder as `root` under [rpak] in project.toml";
        return Err(Error::at(code::CONFIG, folder, cause));
    }
    Error::if_any(check(folder, &options.build)?.diagnostics)
}
