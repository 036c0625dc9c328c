//! The URIs of a glTF, and the paths in its extras.

use super::literals::{Literal, literals};
use crate::Kind;
use crate::found::Found;
use crate::gltf::spellings;
use crate::tokens::Syntax;

pub(super) fn scan(text: &str, found: &mut Found) {
    for Literal { at, key, value } in literals(text, Syntax::C) {
        match key {
            "uri" => add_uri(at, &value, found),
            "name" | "generator" | "mimeType" => {}
            _ => found.string(at, &value, Kind::Possible),
        }
    }
}

fn add_uri(at: usize, uri: &str, found: &mut Found) {
    if !uri.starts_with("data:") && !uri.contains("://") {
        let places = spellings(uri).into_iter();
        let places = places.filter_map(|it| found.folder.join(&it).ok());
        found.add(at, uri, Kind::Certain, places.collect());
    }
}
