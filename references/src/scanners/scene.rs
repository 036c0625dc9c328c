//! Scenes and materials in RON or BSN, and bevy_asset_loader's dynamic collections.

use super::literals::{Literal, literals};
use crate::Kind;
use crate::found::Found;
use crate::tokens::Syntax;

pub(super) fn scan(text: &str, found: &mut Found) {
    found.keep_repeats();
    let is_collection = found.path.as_str().ends_with("assets.ron");
    for Literal { at, key, value } in literals(text, Syntax::Ron) {
        if key == "Path" {
            found.string(at, &value, Kind::Certain);
        } else if key == "path" && is_in_folder_variant(&text[..at]) {
            found.string(at, &value, Kind::Folder);
        } else if key == "path" && is_collection {
            found.string(at, &value, Kind::Certain);
        } else if !key.ends_with("::Name") {
            found.value(at, key, &value);
        }
    }
}

/// Whether `before` ends in `Folder(path:`, however it is spaced.
fn is_in_folder_variant(before: &str) -> bool {
    let mut letters = before.chars().rev().filter(|it| !it.is_whitespace());
    "Folder(path:"
        .chars()
        .rev()
        .all(|it| letters.next() == Some(it))
}
