//! The release settings that a game has written for the Bevy CLI, under `[package.metadata.bevy_cli]`.

use cargo_metadata::Package;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct Settings {
    pub target: Option<String>,
    pub features: Vec<String>,
    #[serde(alias = "default_features")]
    pub default_features: Option<bool>,
    pub rustflags: Rustflags,
}

/// A list, or one text with spaces. The Bevy CLI joins them with spaces either way.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum Rustflags {
    List(Vec<String>),
    Text(String),
}

impl Default for Rustflags {
    fn default() -> Self {
        Self::List(Vec::new())
    }
}

impl Rustflags {
    pub fn words(&self) -> Vec<String> {
        let text = match self {
            Self::List(list) => &list.join(" "),
            Self::Text(text) => text,
        };
        text.split_whitespace().map(Into::into).collect()
    }
}

impl Settings {
    /// Lists add up, and of other keys the table that is more particular wins.
    pub fn of_release(package: &Package, is_web: bool) -> Result<Self, String> {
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
                format!("[package.metadata.bevy_cli{table}] cannot be read ({cause}); correct it")
            })?;
            merged.target = own.target.or(merged.target);
            merged.default_features = own.default_features.or(merged.default_features);
            merged.features.extend(own.features);
            merged.rustflags =
                Rustflags::List([merged.rustflags.words(), own.rustflags.words()].concat());
        }
        Ok(merged)
    }
}
