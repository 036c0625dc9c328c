//! What differs for a game with no plugin: its assets ship loose, and Bevy's own loaders read them.

use std::collections::BTreeMap;

use rpak_archive::{AssetPath, Message};
use rpak_importer::WarningKind;
use rpak_references::StringLiteral;
use serde_json::Value;

use crate::cargo::Role;
use crate::config::needs_plugin;
use crate::diagnostic::first_of;
use crate::links::asset_folder;
use crate::setup::Setup;
use crate::shipped::Shipped;
use crate::{Diagnostic, code};

/// The warnings about what the project asks for and does not get without the plugin.
pub(crate) fn warnings(setup: &Setup, files: &[Shipped]) -> Vec<Diagnostic> {
    if !setup.profile.is_loose {
        return Vec::new();
    }
    let mut warnings = unapplied_rules(setup, files);
    warnings.extend(other_folder(setup));
    warnings.extend(processed_mode(setup));
    warnings
}

/// One warning for each key.
fn unapplied_rules(setup: &Setup, files: &[Shipped]) -> Vec<Diagnostic> {
    let warning = |path, text: Message| {
        Diagnostic::warning(WarningKind::NotApplied.code(), text).in_asset(path)
    };
    let mut by_key = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        let rules = setup.config.asked_of_cooks(&setup.profile, file.names());
        let is_exact = rules.get("exact") == Some(&Value::Bool(true));
        let source = file.source();
        for (key, value) in rules {
            if needs_plugin(&key, &value, &file.path)
                && !is_exact
                && !setup.allows(&warning(source, "".into()))
            {
                by_key.entry(key).or_default().push(source);
            }
        }
    }
    let warnings = by_key.into_iter().map(|(key, paths)| {
        let files = first_of("this file", paths.len());
        let text = Message::new(
            format!("`{key}` is not applied to {files}, because only the plugin reads the result"),
            "add the plugin, as `rpak init` shows, or take the key out of its rule",
        );
        warning(paths[0], text)
    });
    warnings.collect()
}

/// Where Bevy looks for the assets, from the folder of the executable or of the page.
pub fn loose_folder(setup: &Setup) -> String {
    let root = setup.project.asset_root();
    let named = file_paths(setup).into_iter();
    let mut named = named.filter_map(|(_, string)| AssetPath::new(&string.value).ok());
    if let Some(path) = named.find(|it| !it.is_root() && root.ends_with(it.as_str())) {
        return path.to_string();
    }
    // A game whose root has another name has to tell Bevy so, even where its code does not show how.
    match asset_folder(setup) {
        Some(path) if path.file_name() != "assets" => path.to_string(),
        _ => "assets".into(),
    }
}

/// Each string in the `file_path` of an `AssetPlugin`, after its file.
fn file_paths(setup: &Setup) -> Vec<(&AssetPath, &StringLiteral)> {
    let mut found = Vec::new();
    for file in setup.rust_files().iter().filter(|it| it.role == Role::Game) {
        for string in &file.outline.strings {
            if string.place.structure.as_deref() == Some("AssetPlugin")
                && string.place.field.as_deref() == Some("file_path")
            {
                found.push((&file.path, string));
            }
        }
    }
    found
}

/// A warning if the code names folders for Bevy, and the assets ship in none of them.
fn other_folder(setup: &Setup) -> Option<Diagnostic> {
    let (named, folder) = (file_paths(setup), loose_folder(setup));
    let mut paths = named
        .iter()
        .flat_map(|(_, string)| AssetPath::new(&string.value));
    if paths.any(|it| it.as_str() == folder) {
        return None;
    }
    let (file, StringLiteral { value, line, .. }) = named.first()?;
    let text = Message::new(
        format!("`file_path` has Bevy look in {value:?}, and the assets ship in {folder}/"),
        "give it a folder inside the project, and set `root` under [rpak] in project.toml to the same",
    );
    let warning = Diagnostic::warning(code::POSSIBLY_MISSING_FILE, text);
    Some(warning.in_asset(file).on_line(Some(*line)))
}

/// A warning if the game reads what Bevy's processor wrote, and the sources ship in its place.
fn processed_mode(setup: &Setup) -> Option<Diagnostic> {
    const PROCESSED: &str = "imported_assets/Default";
    if loose_folder(setup) == PROCESSED {
        return None;
    }
    let mut files = setup.rust_files().iter().filter(|it| it.role == Role::Game);
    let file = files.find(|file| {
        let names = Vec::from_iter(file.outline.identifiers());
        names.windows(2).any(|it| it == ["AssetMode", "Processed"])
    })?;
    let text = Message::new(
        format!("under `AssetMode::Processed`, Bevy looks in {PROCESSED}/, which does not ship"),
        format!(
            "run Bevy's processor, and set root = \"{PROCESSED}\" under [rpak] in project.toml"
        ),
    );
    Some(Diagnostic::warning(code::POSSIBLY_MISSING_FILE, text).in_asset(&file.path))
}
