//! Decides whether a game ships with a pack, or, as a Bevy game with no plugin, with its assets loose.

use std::path::Path;

use rpak_archive::{Format, Message, READER_MARKER};
use rpak_pipeline::internal::{Crates, Setup};
use rpak_pipeline::{Error, code};

use super::marks::{are_of_bevy, marks_of};
use crate::ExportOptions;

/// Decides what the crates can show before the game is compiled. Errors name its Cargo.toml, `manifest`.
pub(crate) fn check_crates(
    setup: &mut Setup,
    crates: &Crates,
    manifest: &Path,
    options: &ExportOptions,
) -> Result<(), Error> {
    if let Some(text) = crates.plugin_mismatch() {
        return Err(Error::at(code::TOOLCHAIN, manifest, text));
    }
    if crates.has_bevy() && !crates.has_reader() && !must_have_pack(options) {
        ship_loose(setup, manifest, options)?;
    }
    Ok(())
}

/// Decides by the compiled game, which has no reader if it lists the plugin's crate and never adds the plugin.
pub(crate) fn check_runtime(
    setup: &mut Setup,
    runtime: &Path,
    options: &ExportOptions,
) -> Result<(), Error> {
    if setup.profile.is_loose || must_have_pack(options) {
        return Ok(());
    }
    // The target has the better words for a runtime that cannot be read.
    let Ok(marks) = marks_of(runtime) else {
        return Ok(());
    };
    if marks.contains(READER_MARKER) {
        return Ok(());
    }
    // A compressed executable shows no marks at all, and then only its project can tell.
    if are_of_bevy(&marks) || setup.names_bevy_without_plugin() {
        ship_loose(setup, runtime, options)?;
    }
    Ok(())
}

/// The Renzora engine is made with Bevy, and reads version 2 with code of its own.
fn must_have_pack(options: &ExportOptions) -> bool {
    options.pack.is_some() || options.build.pack.format == Format::V2
}

/// Fails, about `game`, if anything was asked for that only a pack can give.
fn ship_loose(setup: &mut Setup, game: &Path, options: &ExportOptions) -> Result<(), Error> {
    let pack = &options.build.pack;
    let for_packs = [
        ("--embed", options.embed),
        ("--whole-pack", options.whole_pack),
        ("encryption", pack.secret.is_some()),
        ("--split", !pack.parts.is_empty()),
        ("--max-size", pack.max_size.is_some()),
        ("--delete", !pack.delete.is_empty()),
        ("[[rpak.part]] in project.toml", setup.has_parts()),
    ];
    if let Some((what, _)) = for_packs.iter().find(|it| it.1) {
        let text = Message::new(
            format!("{what} needs a pack, and the game has no plugin to read one"),
            "add `bevy_rpak::RpakPlugin::default()` before `DefaultPlugins`, as `rpak init` shows, or ship without it",
        );
        return Err(Error::at(code::ARGUMENT, game, text));
    }
    setup.profile.is_loose = true;
    Ok(())
}
