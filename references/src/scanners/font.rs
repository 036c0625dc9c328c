//! The pages of a BMFont bitmap font, in its text, XML, JSON or binary form.

use super::literals::{Literal, literals};
use crate::Kind;
use crate::found::Found;
use crate::tokens::Syntax;

pub(super) fn scan(text: &str, found: &mut Found) {
    if text.starts_with("BMF") {
        return super::plain::scan(text, found);
    }
    for Literal { at, key, value } in literals(text, Syntax::C) {
        match key {
            "file" => found.relative(at, &value),
            "face" => {}
            _ => found.string(at, &value, Kind::Possible),
        }
    }
}
