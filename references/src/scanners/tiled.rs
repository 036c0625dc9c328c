//! Tiled's maps, tilesets, templates and worlds, in XML and in JSON.

use super::literals::{Literal, literals};
use super::xml::{attribute_at, values};
use crate::Kind;
use crate::found::Found;
use crate::tokens::Syntax;

pub(super) fn scan_xml(text: &str, found: &mut Found) {
    values(text, |at, value| match attribute_at(text, at) {
        "source" | "template" => add_file(at, value, found),
        // Where the editor last exported to.
        "target" => {}
        _ => found.string(at, value, Kind::Possible),
    });
}

pub(super) fn check_xml(text: &str) -> Result<(), String> {
    // Tiled ends each file with the closing tag of its one top element, or writes that element empty.
    let end = text.trim_end();
    let tags = ["</map>", "</tileset>", "</template>"];
    let is_whole = tags.iter().any(|tag| end.ends_with(tag))
        || end.ends_with("/>") && end.matches('<').count() <= 2;
    if is_whole {
        Ok(())
    } else {
        Err("it is empty or cut short".into())
    }
}

pub(super) fn scan_json(text: &str, found: &mut Found) {
    for Literal { at, key, value } in literals(text, Syntax::C) {
        match key {
            "source" | "template" | "image" | "fileName" => add_file(at, &value, found),
            // A world takes in the maps beside it whose names match.
            "regexp" => {
                let patterns = ["*.tmx", "*.tmj", "*.json"].iter();
                let places = patterns.filter_map(|it| found.folder.join(it).ok());
                found.add(at, &value, Kind::Pattern, places.collect());
            }
            "target" => {}
            _ => found.string(at, &value, Kind::Possible),
        }
    }
}

fn add_file(at: usize, path: &str, found: &mut Found) {
    // These are built into the editor.
    if !path.starts_with(":/") && !path.starts_with("qrc:") {
        found.relative(at, path);
    }
}
