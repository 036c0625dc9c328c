//! LDtk's projects, and levels that are saved apart.

use super::literals::{Literal, literals};
use crate::Kind;
use crate::found::Found;
use crate::tokens::Syntax;

pub(super) fn scan(text: &str, found: &mut Found) {
    // A level's paths start at its project, which is one folder up.
    if found.path.has_extension(&["ldtkl"])
        && let Some(parent) = found.folder.parent()
    {
        found.folder = parent;
    }
    for Literal { at, key, value } in literals(text, Syntax::C) {
        match key {
            "relPath" | "bgRelPath" | "externalRelPath" | "__tilesetRelPath" => {
                found.relative(at, &value)
            }
            _ => found.string(at, &value, Kind::Possible),
        }
    }
}
