//! The formats that a game has loaders for, beyond Bevy's own.

use std::collections::BTreeSet;

use rpak_archive::AssetPath;
use rpak_references::Outline;

use super::outside::Outside;
use crate::cargo::{CARGO, dependencies};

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
    /// Any crate may bring a loader. A game with Bevy alone has none unless it writes one.
    pub may_have_any: bool,
}

impl Loaders {
    pub fn of(code: &[Outside]) -> Self {
        let mut loaders = Self::default();
        let mut packages = BTreeSet::new();
        for file in code {
            if file.outline.has("AssetLoader") {
                loaders.may_have_any = true;
                let declared = declared_extensions(&file.outline);
                loaders.extensions.extend(declared);
            }
            packages.extend(file.place.ancestors().find(|it| it.join(CARGO).is_file()));
        }
        for dependency in packages.into_iter().flat_map(dependencies) {
            let name = dependency.name.replace('-', "_");
            loaders.may_have_any |= !["bevy", "bevy_rpak"].contains(&name.as_str());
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

    /// Whether one of them is known to read files such as `path`.
    pub fn read(&self, path: &AssetPath) -> bool {
        (path.extension()).is_some_and(|it| self.extensions.contains(&it.to_lowercase()))
    }
}

/// The strings in the body of each `fn extensions`.
fn declared_extensions(code: &Outline) -> impl Iterator<Item = String> {
    let strings = code.strings.iter();
    let declared = strings.filter(|it| it.place.function.as_deref() == Some("extensions"));
    declared.map(|it| it.value.to_lowercase())
}
