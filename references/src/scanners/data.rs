//! JSON and TOML, where any string may be a path.

use super::literals::{Literal, literals};
use crate::Kind;
use crate::found::Found;
use crate::tokens::Syntax;

pub(super) fn scan_json(text: &str, found: &mut Found) {
    scan(text, Syntax::C, found);
}

pub(super) fn scan_toml(text: &str, found: &mut Found) {
    scan(text, Syntax::Hash, found);
}

fn scan(text: &str, syntax: Syntax, found: &mut Found) {
    for Literal { at, value, .. } in literals(text, syntax) {
        found.string(at, &value, Kind::Possible);
    }
}
