//! The release settings that a game has written for the Bevy CLI, under `[package.metadata.bevy_cli]`.

use cargo_metadata::Package;
use rpak_archive::Message;
use serde::Deserialize;

/// How the game is built for a release.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Settings {
    /// The target triple.
    pub target: Option<String>,
    /// The features to turn on.
    pub features: Vec<String>,
    /// Whether the default features are on.
    #[serde(alias = "default_features")]
    pub default_features: Option<bool>,
    rustflags: Option<Rustflags>,
}

/// A list, or one text with spaces. The Bevy CLI joins them with spaces either way.
#[derive(Deserialize)]
#[serde(untagged)]
enum Rustflags {
    List(Vec<String>),
    Text(String),
}

impl Settings {
    /// The flags for the compiler.
    pub fn rustflags(&self) -> Vec<String> {
        let text = match &self.rustflags {
            Some(Rustflags::List(list)) => &list.join(" "),
            Some(Rustflags::Text(text)) => text,
            None => return Vec::new(),
        };
        text.split_whitespace().map(Into::into).collect()
    }

    /// Lists add up, and of other keys the table that is more particular wins.
    pub fn of_release(package: &Package, is_web: bool) -> Result<Self, Message> {
        let platform = if is_web { "web" } else { "native" };
        let tables = [
            String::new(),
            "/release".into(),
            format!("/{platform}"),
            format!("/{platform}/release"),
        ];
        let mut merged = Self::default();
        for table in tables {
            let Some(value) = package.metadata.pointer(&format!("/bevy_cli{table}")) else {
                continue;
            };
            let own = Self::deserialize(value).map_err(|cause| {
                let table = table.replace('/', ".");
                Message::new(
                    format!("[package.metadata.bevy_cli{table}] cannot be read ({cause})"),
                    "correct it",
                )
            })?;
            let rustflags = [merged.rustflags(), own.rustflags()].concat();
            merged.rustflags = Some(Rustflags::List(rustflags));
            merged.target = own.target.or(merged.target);
            merged.default_features = own.default_features.or(merged.default_features);
            merged.features.extend(own.features);
        }
        Ok(merged)
    }
}
