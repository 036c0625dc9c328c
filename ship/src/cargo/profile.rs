//! The cargo profile of a web build, for which the size of the code is the time that a player waits.

use std::env;
use std::path::Path;

use cargo_config2::Walk;
use rpak_pipeline::internal::{CARGO, read_manifest};
use toml::{Table, Value};

/// The Bevy CLI's name for a game's own web profile.
const OWN: &str = "web-release";
const FOR_SIZE: [(&str, &str); 3] = [
    ("opt-level", "\"s\""),
    ("lto", "\"fat\""),
    ("codegen-units", "1"),
];

/// The arguments of `cargo build` that choose and complete the profile. Cargo runs in `folder`.
pub(super) fn for_web(folder: &Path, workspace: &Path) -> Vec<String> {
    // Cargo's settings, from the nearest on, hide the manifest's.
    let files = Walk::new(folder).chain([workspace.join(CARGO)]);
    let tables = Vec::from_iter(files.filter_map(|it| read_manifest(&it)));
    let is_own = setting(&tables, OWN, "inherits").is_some()
        || tables.iter().any(|it| profile(it, OWN).is_some());
    let (name, wanted) = if is_own {
        (OWN, &[("inherits", "\"release\"")][..])
    } else {
        ("release", &FOR_SIZE[..])
    };
    let mut supplied = wanted.to_vec();
    supplied.retain(|(key, _)| setting(&tables, name, key).is_none());

    // The functions' names tell which crate the code is from. They go after the build, and never ship.
    let strip = setting(&tables, name, "strip").or_else(|| setting(&tables, "release", "strip"));
    if matches!(strip.as_deref(), Some("true" | "symbols")) {
        supplied.push(("strip", "\"debuginfo\""));
    }
    let mut arguments = vec![format!("--profile={name}")];
    for (key, value) in supplied {
        arguments.push(format!("--config=profile.{name}.{key}={value}"));
    }
    arguments
}

fn profile<'a>(table: &'a Table, name: &str) -> Option<&'a Value> {
    table.get("profile")?.get(name)
}

/// What the game has set for `key` in the profile `name`.
fn setting(tables: &[Table], name: &str, key: &str) -> Option<String> {
    let variable = format!("CARGO_PROFILE_{name}_{key}").replace('-', "_");
    if let Ok(value) = env::var(variable.to_uppercase()) {
        return Some(value);
    }
    let value = tables.iter().find_map(|it| profile(it, name)?.get(key))?;
    Some(value.as_str().map_or_else(|| value.to_string(), Into::into))
}
