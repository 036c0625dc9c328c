//! Which of Bevy's cargo features the game may have on. In doubt, a feature counts as on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rpak_registry::Kind;
use rpak_vfs::Project;
use toml::{Table, Value};

use crate::cargo::{CARGO, game_folder, path_dependencies, read_manifest, workspace_of};
use crate::media::MediaFormat;

/// The minor versions of Bevy whose features are known here.
const KNOWN: std::ops::RangeInclusive<u32> = 12..=19;

/// What each feature or collection turns on, of those that matter here.
#[rustfmt::skip]
const IMPLIED: &[(&str, &str)] = &[
    ("default", "png hdr ktx2 vorbis bevy_audio bevy_render"),
    ("2d 3d ui 2d_bevy_render 3d_bevy_render ui_bevy_render", "png hdr bevy_render"),
    ("common_api 2d_api 3d_api ui_api", "png hdr"),
    ("3d 3d_api 3d_bevy_render tonemapping_luts smaa_luts bluenoise_texture area_light_luts dfg_lut", "ktx2"),
    ("bevy_sprite bevy_pbr bevy_ui bevy_gltf bevy_core_pipeline bevy_image", "bevy_render"),
    ("compressed_image_saver", "basis-universal"),
    ("audio", "bevy_audio vorbis"),
    ("audio-all-formats symphonia-all", "bevy_audio flac mp3 vorbis wav"),
    ("symphonia-flac", "flac"),
    ("symphonia-vorbis", "vorbis"),
    ("symphonia-wav", "wav"),
    ("minimp3", "mp3"),
    ("audio-all-formats mp4 symphonia-all", "aac"),
];

/// A crate with one of these in its name plays sounds without Bevy.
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

#[derive(Default)]
pub(crate) struct Bevy {
    features: BTreeSet<String>,
    /// The crates that the game depends on.
    crates: BTreeSet<String>,
}

impl Bevy {
    /// `None` unless the game depends on a known version of `bevy`.
    pub fn of(project: &Project) -> Option<Self> {
        let game = game_folder(project)?;
        let own = [vec![game.clone()], members(&game)].concat();
        let (mut due, mut seen) = (own.clone(), BTreeSet::new());
        let (mut bevy, mut is_direct) = (Self::default(), false);
        while let Some(folder) = due.pop() {
            if seen.insert(folder.clone()) {
                is_direct |= bevy.add_package(&folder)? && own.contains(&folder);
                due.extend(path_dependencies(&folder.join(CARGO)));
            }
        }
        for (names, implied) in IMPLIED {
            if names.split(' ').any(|name| bevy.features.contains(name)) {
                bevy.features.extend(implied.split(' ').map(Into::into));
            }
        }
        is_direct.then_some(bevy)
    }

    pub fn lacks(&self, format: &MediaFormat) -> bool {
        let is_bevys = if format.kind == Kind::Audio {
            self.features.contains("bevy_audio") && !self.has_own_player()
        } else {
            self.features.contains("bevy_render") && !self.crates.contains("bevy_image")
        };
        is_bevys && format.feature.is_some_and(|it| !self.features.contains(it))
    }

    /// Whether sounds in this format go to another decoder than the one that Bevy has by default.
    pub fn has_other_decoder(&self, format: &MediaFormat) -> bool {
        let symphonia = [format.feature.unwrap_or_default(), "all"];
        let is_on = |name: &&str| self.features.contains(&format!("symphonia-{name}"));
        format.kind == Kind::Audio && (self.has_own_player() || symphonia.iter().any(is_on))
    }

    /// Whether a crate or a feature is named after this sound codec, such as Opus.
    pub fn has_codec(&self, codec: &str) -> bool {
        let codec = codec.to_lowercase();
        let mut names = self.crates.iter().chain(&self.features);
        names.any(|name| name.contains(&codec))
    }

    fn has_own_player(&self) -> bool {
        let is_player = |name: &String| PLAYERS.iter().any(|it| name.contains(it));
        self.crates.iter().any(is_player)
    }

    /// Gives whether the package depends on `bevy`, or `None` if its features cannot be known.
    fn add_package(&mut self, folder: &Path) -> Option<bool> {
        let top = read_manifest(&folder.join(CARGO))?;
        let workspace = (folder.ancestors())
            .find_map(|dir| read_manifest(&dir.join(CARGO))?.remove("workspace"));
        let targets = top
            .get("target")
            .and_then(Value::as_table)
            .into_iter()
            .flat_map(Table::values);
        let tables = targets
            .filter_map(|it| it.get("dependencies"))
            .chain(top.get("dependencies"));
        let mut has_bevy = false;
        for (name, own) in tables.filter_map(Value::as_table).flatten() {
            let base = match own.get("workspace") {
                Some(_) => workspace.as_ref()?.get("dependencies")?.get(name)?,
                None => own,
            };
            let package = base.get("package").and_then(Value::as_str).unwrap_or(name);
            self.crates.insert(package.into());
            if package != "bevy" {
                continue;
            }
            has_bevy = true;
            let minor = minor_version(base).filter(|it| KNOWN.contains(it))?;
            let mut features = Vec::from_iter(
                [base, own]
                    .into_iter()
                    .flat_map(|it| strings(it.get("features"))),
            );
            if defaults(base).unwrap_or(true) || defaults(own) == Some(true) {
                features.push("default");
            }
            let lists = top
                .get("features")
                .and_then(Value::as_table)
                .into_iter()
                .flat_map(Table::values);
            let forwarded = lists
                .flat_map(|it| strings(Some(it)))
                .filter_map(|it| it.split_once('/'));
            features.extend(
                forwarded
                    .filter(|it| it.0.trim_end_matches('?') == name)
                    .map(|it| it.1),
            );
            if minor == 18 && features.iter().any(|it| ["2d", "3d", "ui"].contains(it)) {
                features.push("audio");
            }
            self.features.extend(features.into_iter().map(Into::into));
        }
        Some(has_bevy)
    }
}

/// The minor version of the `bevy` that the game in this folder, or a member of its workspace, names.
pub(crate) fn minor_version_in(game: &Path) -> Option<u32> {
    let workspace = workspace_of(game).map(|it| it.1);
    let packages = [vec![game.to_owned()], members(game)].concat();
    let manifests = packages
        .iter()
        .filter_map(|it| read_manifest(&it.join(CARGO)));
    let mut tables = manifests.map(Value::Table).chain(workspace);
    tables.find_map(|it| minor_version(it.get("dependencies")?.get("bevy")?))
}

fn strings(list: Option<&Value>) -> impl Iterator<Item = &str> {
    list.and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

fn defaults(entry: &Value) -> Option<bool> {
    entry
        .get("default-features")
        .or(entry.get("default_features"))?
        .as_bool()
}

fn minor_version(entry: &Value) -> Option<u32> {
    let version = entry.get("version").unwrap_or(entry).as_str()?;
    let rest = version
        .trim_start_matches(['=', '^', '~', ' '])
        .strip_prefix("0.")?;
    rest.split('.').next()?.parse().ok()
}

/// The packages of the workspace whose root is `game`.
fn members(game: &Path) -> Vec<PathBuf> {
    let top = read_manifest(&game.join(CARGO)).unwrap_or_default();
    let mut folders = Vec::new();
    for member in strings(top.get("workspace").and_then(|it| it.get("members"))) {
        match member.split_once('*') {
            Some((start, _)) => {
                let parent = game.join(start.rsplit_once('/').map_or("", |it| it.0));
                folders.extend(
                    parent
                        .read_dir()
                        .into_iter()
                        .flatten()
                        .flatten()
                        .map(|it| it.path()),
                );
            }
            None => folders.push(game.join(member)),
        }
    }
    folders.retain(|it| it.join(CARGO).is_file());
    folders
}
