//! Formats whose Bevy feature the game leaves off. The game may have a loader of its own, so these are warnings.

use std::collections::BTreeMap;
use std::fs::File;

use rayon::prelude::*;
use rpak_archive::Message;
use rpak_cook::{COOKS, Platform, Rules};

use super::has_meta;
use crate::cargo::CARGO;
use crate::diagnostic::first_of;
use crate::media::{MediaFormat, Window, embedded_images};
use crate::setup::Setup;
use crate::shipped::Shipped;
use crate::{Diagnostic, code};

/// One for each feature. `files` are not cooked yet. Models are opened only if it `is_thorough`.
pub(super) fn left_off(setup: &Setup, files: &[Shipped], is_thorough: bool) -> Vec<Diagnostic> {
    if setup.profile.is_server() {
        return Vec::new();
    }
    if let Some(problem) = unknown_features(setup, files) {
        return vec![problem];
    }
    let needs = files.par_iter().flat_map_iter(|file| {
        let formats = formats(setup, file, files, is_thorough).into_iter();
        let lacking =
            formats.filter(|format| format.feature.is_some() && setup.bevy().lacks(format));
        lacking.filter_map(move |format| Some((format.feature?, file.source())))
    });
    let mut by_feature = BTreeMap::<_, Vec<_>>::new();
    for (feature, path) in needs.collect::<Vec<_>>() {
        let about = Diagnostic::at(code::BEVY_FEATURE, path, String::new());
        if !setup.allows(&about) {
            by_feature.entry(feature).or_default().push(path);
        }
    }
    let problems = by_feature.into_iter().map(|(feature, mut paths)| {
        paths.dedup();
        let text = Message::new(
            format!(
                "Bevy needs its `{feature}` feature for {}, and Cargo.toml leaves it off",
                first_of("this file", paths.len())
            ),
            format!("add \"{feature}\" to the features of `bevy`"),
        );
        Diagnostic::warning(code::BEVY_FEATURE, text).in_asset(paths[0])
    });
    problems.collect()
}

/// A profile that cooks makes a larger pack if it cannot tell what the game loads.
fn unknown_features(setup: &Setup, files: &[Shipped]) -> Option<Diagnostic> {
    let may_be_texture = |file: &Shipped| {
        file.path.has_extension(&["glb", "gltf"])
            || MediaFormat::of_path(&file.path).is_some_and(is_cookable)
    };
    let platform = setup.profile.cooks_for()?;
    if !files.iter().any(may_be_texture) {
        return None;
    }
    let doubt = setup.bevy().doubt.as_ref()?;
    let effect = match platform {
        Platform::Web => "only PNG files become textures",
        _ => "no image becomes a texture",
    };
    let text = Message::new(format!("{}, so {effect}", doubt.cause), doubt.fix);
    Some(Diagnostic::warning(code::BEVY_FEATURE, text).about(CARGO))
}

/// What Bevy will have to decode of the file as it ships, as far as that is sure.
fn formats(
    setup: &Setup,
    file: &Shipped,
    files: &[Shipped],
    is_thorough: bool,
) -> Vec<&'static MediaFormat> {
    let mut formats =
        Vec::from_iter(MediaFormat::of_path(&file.path).filter(|_| !has_meta(file, files)));
    if is_thorough && file.path.has_extension(&["glb", "gltf"]) {
        let window = File::open(&file.place).and_then(|it| Window::open(it, file.size));
        // The importer has reported a model that cannot be read.
        let heads = window
            .and_then(|mut it| embedded_images(&mut it))
            .unwrap_or_default();
        formats.extend(heads.iter().filter_map(|it| MediaFormat::of_head(it)));
    }
    if formats.is_empty() {
        return formats;
    }
    let rules = setup.cooking(file);
    if runs_step(&rules) {
        return Vec::new();
    }
    let is_ktx2 = rules.get("compress").is_some_and(|it| it != "none")
        || rules.get("mipmaps").is_some_and(|it| it == true);
    let cooked = |format| match is_cookable(format) {
        true if is_ktx2 => MediaFormat::named("KTX2"),
        // It becomes a PNG only if it is too large.
        true if rules.contains_key("max_size") && format.name != "JPEG" => None,
        _ => Some(format),
    };
    formats.into_iter().filter_map(cooked).collect()
}

/// Whether these rules give a file to an outside program.
pub(super) fn runs_step(rules: &Rules) -> bool {
    let mut steps = COOKS.iter().filter(|cook| cook.runs_program());
    steps.any(|cook| cook.keys().iter().any(|key| rules.contains_key(*key)))
}

/// Whether the rules for textures apply to an image in this format.
pub(super) fn is_cookable(format: &MediaFormat) -> bool {
    ["PNG", "JPEG", "TGA", "BMP", "TIFF", "WebP"].contains(&format.name)
}
