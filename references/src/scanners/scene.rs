//! Scenes and materials in RON or BSN.

use super::literals::{Literal, literals};
use crate::Kind;
use crate::found::Found;
use crate::tokens::Syntax;

pub(super) fn scan(text: &str, found: &mut Found) {
    found.keep_repeats();
    for Literal { at, key, value } in literals(text, Syntax::Ron) {
        if key == "Path" {
            found.string(at, &value, Kind::Certain);
        } else if !key.ends_with("::Name") {
            found.string(at, &value, Kind::Possible);
        }
    }
}
