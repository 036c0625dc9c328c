//! Finds the collections of Bevy's features that a game compiles and seems not to use. Bevy has them from 0.18 on.

use std::collections::BTreeSet;
use std::fs;

use cargo_metadata::{DependencyKind, Metadata, Node, Package};
use rpak_pipeline::internal::{Role, Setup};
use rpak_registry::{Index, Kind};

use super::{Code, Saving};

struct Feature {
    name: &'static str,
    /// A game that uses it has one of these words in its code or its scenes.
    words: &'static str,
    /// Or it has an asset with one of these extensions.
    extensions: &'static [&'static str],
}

const COLLECTIONS: [Feature; 4] = [
    Feature {
        name: "2d",
        words: "Camera2d ColorMaterial Material2d Mesh2d Sprite Text2d TilemapChunk sprite_render",
        extensions: &[],
    },
    Feature {
        name: "3d",
        words: "AmbientLight Camera3d DirectionalLight Fxaa GlobalAmbientLight Gltf GltfAssetLabel Mesh3d \
                PointLight Smaa SpotLight StandardMaterial anti_alias gltf pbr",
        extensions: &["glb", "gltf"],
    },
    Feature {
        name: "ui",
        words: "BackgroundColor Button ImageNode Interaction Node Text UiScale Val ui_widgets",
        extensions: &[],
    },
    Feature {
        name: "audio",
        words: "AudioPlayer AudioPlugin AudioSink AudioSource GlobalVolume PlaybackSettings Volume",
        extensions: &[],
    },
];

/// What only `3d` turns on, and a 2D game may need too.
const EXTRAS: [Feature; 3] = [
    Feature {
        name: "tonemapping_luts",
        words: "Tonemapping",
        extensions: &[],
    },
    Feature {
        name: "ktx2",
        words: "",
        extensions: &["ktx2"],
    },
    Feature {
        name: "zstd_rust",
        words: "",
        extensions: &["ktx2"],
    },
];

/// Most of their code is generic, and is there for the types of other crates.
const GENERIC: [&str; 4] = ["bevy_app", "bevy_asset", "bevy_ecs", "bevy_reflect"];

type Names<'a> = BTreeSet<&'a str>;

pub(super) fn saving(setup: &Setup, code: &Code, code_bytes: f64) -> Option<Saving> {
    if !code.sizes.contains_key("bevy_render") {
        return None;
    }
    let used = used_features(setup);
    if COLLECTIONS.iter().all(|it| used.contains(it.name)) {
        return None;
    }
    let metadata = (code.metadata)()?;
    let bevy = Bevy::of(&metadata)?;
    let now = bevy.turned_on(bevy.listed.iter().chain(&bevy.fixed).copied());

    let is_collection = |name: &str| COLLECTIONS.iter().any(|it| it.name == name);
    let all = COLLECTIONS.iter().chain(&EXTRAS).map(|it| it.name);
    let mut line = Vec::from_iter(all.filter(|it| used.contains(it) && now.contains(it)));
    // Only these bring a window and a renderer.
    if !line.iter().any(|it| ["2d", "3d", "ui"].contains(it)) {
        return None;
    }
    for name in &bevy.listed {
        if *name != "default" && !is_collection(name) && !line.contains(name) {
            line.push(name);
        }
    }
    let then = bevy.turned_on(line.iter().chain(&bevy.fixed).copied());
    let gone = Names::from_iter(now.difference(&then).copied());
    let unused = Vec::from_iter(gone.iter().copied().filter(|it| is_collection(it)));
    if unused.is_empty() {
        return None;
    }

    // Generic code has no sign of whom it serves, so it is taken to shrink by the same share as the rest.
    let own = metadata.workspace_packages().into_iter();
    let own = Vec::from_iter(
        own.flat_map(|it| &it.targets)
            .map(|it| it.name.replace('-', "_")),
    );
    let (mut dropped, mut total) = (0, 0);
    for (name, size) in &code.sizes {
        if own.contains(name) || name.starts_with("bevy_") && !GENERIC.contains(&name.as_str()) {
            total += size;
        }
        if gone.contains(format!("dep:{name}").as_str()) {
            dropped += size;
        }
    }
    Some(Saving {
        bytes: code_bytes * dropped as f64 / total as f64,
        finding: format!(
            "The game seems not to use Bevy's `{}`",
            unused.join("` or `")
        ),
        fix: format!("give `bevy` in Cargo.toml `default-features = false, features = {line:?}`"),
    })
}

/// Of the collections and the extras.
fn used_features(setup: &Setup) -> Names<'static> {
    let assets = Index::scan(setup.project.asset_root(), |it| setup.leaves_out(it));
    let scenes = (assets.files.iter()).filter(|it| it.path.has_extension(&["bsn", "ron", "scn"]));
    let scenes = Vec::from_iter(scenes.flat_map(|it| fs::read_to_string(assets.location(it))));
    let sources = setup.rust_files().iter().filter(|it| it.role == Role::Game);
    let mut words = Names::from_iter(sources.flat_map(|it| it.outline.identifiers()));
    for scene in &scenes {
        words.extend(scene.split(|it: char| !it.is_alphanumeric() && it != '_'));
    }
    let paths = || assets.files.iter().map(|it| &it.path);
    let is_used = |feature: &&Feature| {
        (feature.words.split_whitespace()).any(|it| words.contains(it))
            || paths().any(|it| it.has_extension(feature.extensions))
    };
    let used = COLLECTIONS.iter().chain(&EXTRAS).filter(is_used);
    let mut used = Names::from_iter(used.map(|it| it.name));
    // Other models become glTF.
    if paths().any(|it| Kind::of(it) == Kind::Model) {
        used.insert("3d");
    }
    used
}

/// Bevy's features, and who asks for them.
struct Bevy<'a> {
    /// `bevy` and `bevy_internal`, whose features have the same names.
    packages: Vec<&'a Package>,
    /// Those on the game's own lines for `bevy`.
    listed: Names<'a>,
    /// Those that other crates and the game's features ask for. No such line takes them away.
    fixed: Names<'a>,
}

impl<'a> Bevy<'a> {
    fn of(metadata: &'a Metadata) -> Option<Self> {
        let mut bevy = Self {
            packages: Vec::new(),
            listed: Names::new(),
            fixed: Names::new(),
        };
        for node in linked(metadata)? {
            let package = &metadata[&node.id];
            if ["bevy", "bevy_internal"].contains(&package.name.as_str()) {
                bevy.packages.push(package);
            }
            if !node.deps.iter().any(|it| metadata[&it.pkg].name == "bevy") {
                continue;
            }
            let is_own = metadata.workspace_members.contains(&node.id);
            let lines = package.dependencies.iter();
            for line in lines.filter(|it| it.name == "bevy" && it.kind == DependencyKind::Normal) {
                let asked = if is_own {
                    &mut bevy.listed
                } else {
                    &mut bevy.fixed
                };
                asked.extend(line.uses_default_features.then_some("default"));
                asked.extend(line.features.iter().map(String::as_str));

                let alias = line.rename.as_deref().unwrap_or("bevy");
                let on = node
                    .features
                    .iter()
                    .filter_map(|it| package.features.get(it.as_str()));
                for (target, feature) in on.flatten().filter_map(|it| it.split_once('/')) {
                    if target.trim_end_matches('?') == alias {
                        bevy.fixed.insert(feature);
                    }
                }
            }
        }
        Some(bevy)
    }

    /// The features that are on with those `asked` for, and their crates as `dep:NAME`.
    fn turned_on(&self, asked: impl Iterator<Item = &'a str>) -> Names<'a> {
        let (mut due, mut on) = (Vec::from_iter(asked), Names::new());
        while let Some(name) = due.pop() {
            let name = name.trim_start_matches("bevy_internal/");
            if on.insert(name) {
                let implied = self.packages.iter().filter_map(|it| it.features.get(name));
                due.extend(implied.flatten().map(String::as_str));
            }
        }
        on
    }
}

/// The packages that the game is made of.
fn linked(metadata: &Metadata) -> Option<Vec<&Node>> {
    let resolve = metadata.resolve.as_ref()?;
    let mut due = vec![resolve.root.as_ref()?];
    let (mut seen, mut nodes) = (BTreeSet::new(), Vec::new());
    while let Some(id) = due.pop() {
        if !seen.insert(id) {
            continue;
        }
        let node = resolve.nodes.iter().find(|it| it.id == *id)?;
        for dependency in &node.deps {
            if (dependency.dep_kinds.iter()).any(|it| it.kind == DependencyKind::Normal) {
                due.push(&dependency.pkg);
            }
        }
        nodes.push(node);
    }
    Some(nodes)
}
