//! The outside programs that `ship` will need, so that it names all that are missing before it builds anything.

use std::path::Path;

use rpak_pipeline::{Diagnostic, code};

use crate::cargo::game::Game;
use crate::cargo::wasm;
use crate::targets::android::sdk::{Framework, Tool};
use crate::targets::android::{debug_key, is_bundle};
use crate::{ShipOptions, Target};

/// An error for each. There are no `games` if the `options` give runtimes.
pub(crate) fn missing(
    target: Target,
    games: &[Game],
    output: &Path,
    options: &ShipOptions,
) -> Vec<Diagnostic> {
    let mut missing = Vec::new();
    for error in games.iter().flat_map(Game::missing_tools) {
        if !missing.contains(&error) {
            missing.push(error);
        }
    }
    let file = options.runtimes.first().filter(|it| it.is_file());
    if let Some(module) = file.filter(|_| target == Target::Web)
        && let Err(error) = wasm::require_bindgen_for(module)
    {
        missing.extend(error.diagnostics);
    }
    #[cfg(feature = "run")]
    if let Some(test) = &options.export.test
        && let Err(error) = crate::test::prepare(target, test)
    {
        missing.extend(error.diagnostics);
    }
    if target == Target::Android {
        missing.extend(for_android(output, options));
    }
    missing
}

fn for_android(output: &Path, options: &ShipOptions) -> Vec<Diagnostic> {
    let makes_app = (options.runtimes.iter()).all(|it| Target::Android.is_bare_code(it));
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
