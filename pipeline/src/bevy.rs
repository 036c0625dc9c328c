//! Which formats the game's Bevy can load, by the features that cargo resolves for it.

use std::collections::BTreeSet;
use std::path::Path;

use rpak_cook::Platform;
use rpak_registry::Kind;

use crate::cargo::{CargoProject, Crates, NEWEST, minor_version};
use crate::media::MediaFormat;

/// The crates whose features choose the formats. Before 0.15, the renderer had those of images.
const LOADERS: [&str; 3] = ["bevy_audio", "bevy_image", "bevy_render"];
/// A crate with one of these in its name plays sounds.
const PLAYERS: [&str; 9] = [
    "audio",
    "firewheel",
    "fmod",
    "kira",
    "oddio",
    "rodio",
    "seedling",
    "symphonia",
    "wwise",
];

/// The Bevy of each build that the pack may go with. There is none for a project without Bevy.
#[derive(Default)]
pub(crate) struct Bevy {
    builds: Vec<Build>,
    /// Why its features are not known, if they are not.
    pub doubt: Option<Doubt>,
}

pub(crate) struct Doubt {
    pub cause: String,
    pub fix: &'static str,
}

struct Build {
    minor_version: u32,
    /// Those of the `LOADERS` that it has, and their features.
    features: BTreeSet<String>,
    /// The crates that are not a part of Bevy's own audio.
    crates: BTreeSet<String>,
}

impl Bevy {
    /// For `platform`, with the game's settings for a release. Cargo's answers are kept in `state`.
    pub fn of(cargo: &CargoProject, platform: Option<Platform>, state: &Path) -> Self {
        let triples: &[_] = match platform {
            Some(Platform::Web) => &[Some("wasm32-unknown-unknown")],
            Some(Platform::Mobile) => &[Some("aarch64-linux-android"), Some("aarch64-apple-ios")],
            _ => &[None],
        };
        let mut builds = Vec::new();
        for triple in triples {
            match cargo.crates(*triple, state) {
                Ok(crates) => builds.extend(crates),
                Err(cause) => {
                    let cause = format!("cargo cannot tell Bevy's features ({cause})");
                    return Self::in_doubt(cause, "run `cargo fetch`, and mend what it reports");
                }
            }
        }
        Self::in_builds(&builds)
    }

    pub fn in_builds(builds: &[Crates]) -> Self {
        let builds = Vec::from_iter(builds.iter().filter_map(Build::of));
        if builds.iter().any(|it| it.minor_version > NEWEST) {
            let cause = format!("the game's Bevy is newer than 0.{NEWEST}");
            return Self::in_doubt(cause, "install a newer rpak");
        }
        Self {
            builds,
            doubt: None,
        }
    }

    fn in_doubt(cause: String, fix: &'static str) -> Self {
        Self {
            builds: Vec::new(),
            doubt: Some(Doubt { cause, fix }),
        }
    }

    /// Whether Bevy is what would load this format, and is known to have its feature off.
    pub fn lacks(&self, format: &MediaFormat) -> bool {
        self.builds.iter().any(|it| it.lacks(format))
    }

    /// Whether sounds in this format go to another decoder than the one that Bevy has by default.
    pub fn has_other_decoder(&self, format: &MediaFormat) -> bool {
        let has_other = |it: &Build| it.has_own_player() || it.has_symphonia_for(format);
        format.kind == Kind::Audio && self.builds.iter().any(has_other)
    }

    /// Whether a crate or a feature is named after this sound codec, such as Opus.
    pub fn has_codec(&self, codec: &str) -> bool {
        let codec = codec.to_lowercase();
        let is_named = |name: &String| name.contains(&codec) || name == "mp4" && codec == "aac";
        let has = |it: &Build| it.crates.iter().chain(&it.features).any(is_named);
        self.builds.iter().any(has)
    }
}

impl Build {
    fn of(crates: &Crates) -> Option<Self> {
        let version = ["bevy", "bevy_render", "bevy_image"]
            .iter()
            .find_map(|it| crates.version(it))?;
        let mut build = Self {
            minor_version: minor_version(version)?,
            features: BTreeSet::new(),
            crates: BTreeSet::new(),
        };
        let mut depth_of_audio = None;
        for it in &crates.0 {
            // A plugin for another Bevy brings crates that the game does not load with.
            if LOADERS.contains(&&*it.name)
                && minor_version(&it.version) == Some(build.minor_version)
            {
                build.features.insert(it.name.clone());
                build.features.extend(it.features.iter().cloned());
            }
            if depth_of_audio.is_none_or(|depth| it.depth <= depth) {
                depth_of_audio = (it.name == "bevy_audio").then_some(it.depth);
            }
            if depth_of_audio.is_none() && it.depth > 0 {
                build.crates.insert(it.name.clone());
            }
        }
        Some(build)
    }

    fn lacks(&self, format: &MediaFormat) -> bool {
        let is_bevys = if format.kind == Kind::Audio {
            self.features.contains("bevy_audio")
                && !self.has_own_player()
                && !self.has_symphonia_for(format)
        } else {
            // The plugin brings `bevy_image` also to a game that loads no image.
            self.features.contains("bevy_render") || self.features.contains("png")
        };
        is_bevys && format.feature.is_some_and(|it| !self.features.contains(it))
    }

    fn has_symphonia_for(&self, format: &MediaFormat) -> bool {
        let has = |name| self.features.contains(&format!("symphonia-{name}"));
        has(format.feature.unwrap_or_default()) || has("all")
    }

    fn has_own_player(&self) -> bool {
        let is_player = |name: &String| PLAYERS.iter().any(|it| name.contains(it));
        self.crates.iter().any(is_player)
    }
}
