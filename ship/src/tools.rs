//! The outside programs that `ship` will need, so that it names all that are missing before it builds anything.

use std::path::{Path, PathBuf};

use rpak_pipeline::{Diagnostic, code};

use crate::cargo::game::Game;
use crate::cargo::wasm;
use crate::targets::android::sdk::{Framework, Tool};
use crate::targets::android::{debug_key, is_bundle};
use crate::{ShipOptions, Target};

/// An error for each. `runtimes` are those that were given in place of `games`.
pub(crate) fn missing(
    target: Target,
    games: &[Game],
    runtimes: &[PathBuf],
    output: &Path,
    options: &ShipOptions,
) -> Vec<Diagnostic> {
    let mut missing = Vec::new();
    for error in games.iter().flat_map(Game::missing_tools) {
        if !missing.contains(&error) {
            missing.push(error);
        }
    }
    let mut faults = Vec::new();
    let file = runtimes.first().filter(|it| it.is_file());
    if let Some(module) = file.filter(|_| target == Target::Web) {
        faults.extend(wasm::require_bindgen_for(module).err());
    }
    #[cfg(feature = "run")]
    if let Some(test) = &options.export.test {
        faults.extend(crate::test::prepare(target, test).err());
    }
    missing.extend(faults.into_iter().flat_map(|it| it.diagnostics));
    if target == Target::Android {
        let makes_app = runtimes.iter().all(|it| target.is_bare_code(it));
        missing.extend(for_android(makes_app, output, options));
    }
    missing
}

fn for_android(makes_app: bool, output: &Path, options: &ShipOptions) -> Vec<Diagnostic> {
    let has_keystore = options.export.keystore.is_some();
    let is_for_debugging = (makes_app || options.install) && !has_keystore && !is_bundle(output);
    let tools = [
        (Tool::Aapt2, makes_app || is_bundle(output)),
        (Tool::Apksigner, has_keystore || is_for_debugging),
        (
            Tool::Keytool,
            is_for_debugging && !debug_key::place().exists(),
        ),
    ];
    let needed = tools.into_iter().filter(|it| it.1);
    let mut missing = Vec::from_iter(needed.filter_map(|it| it.0.command().err()));
    missing.extend(Framework::find().err().filter(|_| makes_app));
    let error = |text| Diagnostic::error(code::TOOLCHAIN, text).in_file(output);
    missing.into_iter().map(error).collect()
}
