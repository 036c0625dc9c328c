//! The modules that a script imports, and the paths in its strings.

use rpak_archive::AssetPath;

use super::literals::{Literal, literals};
use crate::Kind;
use crate::found::Found;
use crate::tokens::Syntax;

pub(super) fn scan_lua(text: &str, found: &mut Found) {
    scan(text, Syntax::Lua, found);
}

pub(super) fn scan_c_like(text: &str, found: &mut Found) {
    scan(text, Syntax::C, found);
}

pub(super) fn scan_python(text: &str, found: &mut Found) {
    scan(text, Syntax::Hash, found);
}

fn scan(text: &str, syntax: Syntax, found: &mut Found) {
    for Literal { at, key, value } in literals(text, syntax) {
        let is_assigned = text[..at].trim_end().ends_with('=');
        match key {
            "require" | "import" | "from" if !is_assigned => add_module(at, &value, found),
            _ => found.string(at, &value, Kind::Possible),
        }
    }
}

fn add_module(at: usize, name: &str, found: &mut Found) {
    let extension = found.path.extension().unwrap_or_default();
    // Lua's dots are folders.
    let stem = if name.contains('/') {
        name.to_owned()
    } else {
        name.replace('.', "/")
    };
    let names = [
        format!("{stem}.{extension}"),
        format!("{stem}/init.{extension}"),
        name.to_owned(),
    ];
    let bases = found.folders().chain("scripts".parse().ok());
    let join = |base: AssetPath| names.iter().filter_map(move |name| base.join(name).ok());
    found.add(at, name, Kind::Module, bases.flat_map(join).collect());
}
