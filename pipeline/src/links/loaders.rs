//! The formats that a game has loaders for, beyond Bevy's own.

use std::collections::BTreeSet;
use std::path::Path;

use rpak_archive::AssetPath;
use toml::{Table, Value};

use super::outside::Outside;
use crate::cargo::{CARGO, read_manifest};

/// The plugins whose names are not `bevy_` and the one extension that they load.
const PLUGINS: [(&str, &str); 6] = [
    ("aseprite", "ase aseprite"),
    ("aseprite_ultra", "ase aseprite"),
    ("gaussian_splatting", "ply"),
    ("openusd", "usd usda usdc usdz"),
    ("ufbx", "fbx"),
    ("usd", "usd usda usdc usdz"),
];

#[derive(Default)]
pub(super) struct Loaders {
    /// In lower case. It also has words that are no extension, and so match no file.
    extensions: BTreeSet<String>,
    has_other_code: bool,
}

impl Loaders {
    pub fn of(code: &[Outside]) -> Self {
        let mut loaders = Self::default();
        let mut packages = BTreeSet::new();
        for file in code {
            if file.text.contains("AssetLoader") {
                loaders.has_other_code = true;
                loaders.extensions.extend(declared_extensions(&file.text));
            }
            packages.extend(file.place.ancestors().find(|it| it.join(CARGO).is_file()));
        }
        for name in packages.into_iter().flat_map(dependencies) {
            loaders.has_other_code |= !["bevy", "bevy_rpak"].contains(&name.as_str());
            let Some(name) = name.strip_prefix("bevy_") else {
                continue;
            };
            let name = name.trim_start_matches("mod_").trim_end_matches("_loader");
            let known = PLUGINS.iter().find(|(plugin, _)| *plugin == name);
            let extensions = known.map_or(name, |it| it.1).split(' ');
            loaders.extensions.extend(extensions.map(Into::into));
        }
        loaders
    }

    /// Any crate may bring a loader. A game with Bevy alone has none unless it writes one.
    pub fn may_have_any(&self) -> bool {
        self.has_other_code
    }

    /// Whether one of them is known to read files such as `path`.
    pub fn read(&self, path: &AssetPath) -> bool {
        (path.extension()).is_some_and(|it| self.extensions.contains(&it.to_lowercase()))
    }
}

/// The strings in the body of each `fn extensions`.
fn declared_extensions(code: &str) -> impl Iterator<Item = String> {
    let functions = code.split("fn extensions").skip(1);
    let bodies = functions.filter_map(|rest| rest.split('}').next());
    let strings = bodies.flat_map(|body| body.split('"').skip(1).step_by(2));
    strings.map(str::to_lowercase)
}

/// The crates that the package in `folder` depends on, with `_` for `-`.
fn dependencies(folder: &Path) -> Vec<String> {
    let top = read_manifest(&folder.join(CARGO)).unwrap_or_default();
    let targets = top.get("target").and_then(Value::as_table);
    let tables = (targets.into_iter().flat_map(Table::values))
        .filter_map(|it| it.get("dependencies"))
        .chain(top.get("dependencies"));
    let mut names = Vec::new();
    for (name, entry) in tables.filter_map(Value::as_table).flatten() {
        let package = entry.get("package").and_then(Value::as_str);
        names.push(package.unwrap_or(name).replace('-', "_"));
    }
    names
}
