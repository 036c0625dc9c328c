//! JSON and TOML, where any string may be a path.

use super::literals::{Literal, literals};
use crate::found::Found;
use crate::tokens::Syntax;

pub(super) fn scan_json(text: &str, found: &mut Found) {
    // Tiled also saves its maps under this extension.
    if memchr::memmem::find(text.as_bytes(), b"\"tiledversion\"").is_some() {
        return super::tiled::scan_json(text, found);
    }
    scan(text, Syntax::C, found);
}

pub(super) fn scan_toml(text: &str, found: &mut Found) {
    scan(text, Syntax::Hash, found);
}

fn scan(text: &str, syntax: Syntax, found: &mut Found) {
    for Literal { at, key, value } in literals(text, syntax) {
        found.value(at, key, &value);
    }
}

pub(super) fn check_json(text: &str) -> Result<(), String> {
    let parsed = serde_json::from_str::<serde::de::IgnoredAny>(text);
    parsed
        .map(drop)
        .map_err(|cause| format!("it is not valid JSON ({cause})"))
}
