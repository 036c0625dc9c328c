//! The file that holds a reference, as far as that bears on what the reference means.

use rpak_archive::AssetPath;
use rpak_registry::Kind;

/// Where a format string or a pattern has its hole.
pub(super) const HOLES: [char; 6] = ['%', '{', '$', '*', '?', '<'];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    /// Import has looked for its files already.
    Model,
    /// A string there that looks like a path is one.
    Scene,
    /// As a scene, and a bare name there is of a file beside it.
    Yaml,
    /// A string there may be the start of a path.
    Script,
    /// As a script, and only a call that surely loads can be wrong.
    Rust,
    /// A recorded play, whose paths the game did ask for.
    Recording,
    Data,
}

#[derive(Clone)]
pub(super) struct Origin {
    /// The source, where a person can mend it. Outside the assets, its path in the project.
    pub path: AssetPath,
    pub style: Style,
}

impl Origin {
    pub fn of_asset(path: &AssetPath, is_model: bool) -> Self {
        let style = match Kind::of(path) {
            _ if is_model => Style::Model,
            Kind::Scene | Kind::Material => Style::Scene,
            Kind::Script => Style::Script,
            _ if path.has_extension(&["yaml", "yml"]) => Style::Yaml,
            _ => Style::Data,
        };
        Self {
            path: path.clone(),
            style,
        }
    }
}
