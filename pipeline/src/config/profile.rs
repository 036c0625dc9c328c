//! Profiles: which files and components one kind of release holds.

use std::collections::BTreeMap;

use rpak_archive::{AssetPath, Message};
use rpak_cook::{Components, Platform};
use rpak_registry::Kind;

use super::renzora::{CLIENT_DROPS, SERVER_DROPS, SERVER_EXTENSIONS, SERVER_KEEPS};
use super::table::{Table, suggestion};
use crate::globs::Globs;
use crate::{Error, code};

const CLIENT: &str = "client";
const SERVER: &str = "server";
/// These inherit `client`. A project's table of such a name adds to it, unless that says what it inherits.
const COOKING: [(&str, Platform); 3] = [
    ("desktop", Platform::Desktop),
    ("mobile", Platform::Mobile),
    ("web", Platform::Web),
];

/// One `[rpak.profile.NAME]`.
#[derive(Clone, Default)]
struct Changes {
    inherits: Option<String>,
    platform: Option<Platform>,
    exclude: Globs,
    include: Globs,
    drop_components: Vec<String>,
    keep_components: Vec<String>,
}

pub(crate) struct Profiles(BTreeMap<String, Changes>);

/// The default is that of a build with no profile, which leaves nothing out.
#[derive(Default)]
pub struct Profile {
    /// From `client` or `server` down to the one that was asked for.
    lineage: Vec<(String, Changes)>,
    pub(crate) components: Components,
    /// Whether the game has no plugin, so that the files ship loose and only Bevy's own loaders read them.
    pub is_loose: bool,
}

impl Default for Profiles {
    fn default() -> Self {
        let bases = [CLIENT, SERVER].map(|name| (name.into(), Changes::default()));
        let cooking = COOKING.map(|(name, platform)| {
            let changes = Changes {
                inherits: Some(CLIENT.into()),
                platform: Some(platform),
                ..Changes::default()
            };
            (name.into(), changes)
        });
        Self(bases.into_iter().chain(cooking).collect())
    }
}

impl Profiles {
    fn names(&self) -> Vec<&str> {
        self.0.keys().map(String::as_str).collect()
    }

    /// `name` and those that it inherits from, if that ends at `client` or `server`.
    fn lineage(&self, name: &str) -> Option<Vec<(String, Changes)>> {
        let mut lineage = vec![(name.to_owned(), self.0.get(name)?.clone())];
        while let Some(parent) = lineage[0].1.inherits.clone() {
            // One that is longer than the list of all profiles goes round in a circle.
            if lineage.len() >= self.0.len() {
                return None;
            }
            let changes = self.0.get(&parent)?.clone();
            lineage.insert(0, (parent, changes));
        }
        Some(lineage)
    }

    pub fn get(&self, name: Option<&str>) -> Result<Profile, Error> {
        let Some(name) = name else {
            return Ok(Profile::default());
        };
        let lineage = self.lineage(name).ok_or_else(|| {
            let fix = suggestion(name, &self.names(), "the profiles are");
            let cause = format!("project.toml has no [rpak.profile.{name}]");
            Error::new(code::CONFIG, Message::new(cause, fix))
        })?;
        if cfg!(not(feature = "textures")) && lineage.iter().any(|it| it.1.platform.is_some()) {
            let text = Message::new(
                format!("this build of rpak cannot cook for {name}"),
                "switch on its `textures` feature",
            );
            return Err(Error::new(code::CONFIG, text));
        }
        let mut components = Components::default();
        components.drop = CLIENT_DROPS.map(String::from).into();
        if lineage[0].0 == SERVER {
            components.keep = Some(SERVER_KEEPS.map(String::from).into());
            components.drop.extend(SERVER_DROPS.map(String::from));
        }
        for (_, changes) in &lineage {
            let kept = &changes.keep_components;
            (components.drop)
                .retain(|dropped| !kept.iter().any(|start| dropped.starts_with(start)));
            if let Some(keep) = &mut components.keep {
                keep.extend(kept.clone());
            }
            components.drop.extend(changes.drop_components.clone());
        }
        Ok(Profile {
            lineage,
            components,
            is_loose: false,
        })
    }
}

impl Profile {
    pub(crate) fn is_release(&self) -> bool {
        !self.lineage.is_empty()
    }

    /// What it is for, if it is or inherits `desktop`, `mobile` or `web`.
    pub fn platform(&self) -> Option<Platform> {
        self.lineage.iter().find_map(|(_, it)| it.platform)
    }

    /// Its platform, if the game can read what is cooked for that.
    pub(crate) fn cooks_for(&self) -> Option<Platform> {
        self.platform().filter(|_| !self.is_loose)
    }

    /// Whether what is meant for the profiles `names`, or with none for all, holds in this one.
    pub(crate) fn is_among(&self, names: &[String]) -> bool {
        names.is_empty() || self.lineage.iter().any(|(name, _)| names.contains(name))
    }

    /// The `exclude` and `include` lists that make it up.
    pub(crate) fn pattern_lists(&self) -> impl Iterator<Item = &Globs> {
        self.lineage
            .iter()
            .flat_map(|(_, it)| [&it.exclude, &it.include])
    }

    pub fn is_server(&self) -> bool {
        self.lineage.first().is_some_and(|(base, _)| base == SERVER)
    }

    /// Whether this is a server's profile that leaves out `path` for its extension alone, although it is no media file.
    pub(crate) fn drops_data(&self, path: &AssetPath) -> bool {
        self.is_server()
            && Kind::of(path) == Kind::Other
            && !path.has_extension(&["bin", "meta"])
            && !self.ships(path)
            && !self.lineage.iter().any(|(_, it)| it.exclude.matches(path))
    }

    /// Whether it ships `path` although nothing names it.
    pub(crate) fn ships(&self, path: &AssetPath) -> bool {
        self.with_patterns(path, self.takes_kind_of(path) && !is_editor_camera(path))
    }

    /// Whether it ships `path` once something names it.
    pub(crate) fn ships_if_named(&self, path: &AssetPath) -> bool {
        self.with_patterns(path, self.takes_kind_of(path))
    }

    /// Whether the project's own patterns leave `path` out of it.
    pub(crate) fn excludes(&self, path: &AssetPath) -> bool {
        !self.with_patterns(path, true)
    }

    fn takes_kind_of(&self, path: &AssetPath) -> bool {
        !self.is_server() || path.has_extension(&SERVER_EXTENSIONS)
    }

    /// Whether `path` ships once each `include` and `exclude` has had its say.
    fn with_patterns(&self, path: &AssetPath, by_default: bool) -> bool {
        !self.is_release()
            || self.lineage.iter().fold(by_default, |ships, (_, changes)| {
                changes.include.matches(path) || ships && !changes.exclude.matches(path)
            })
    }
}

/// Whether `path` is named as the files are in which Renzora's editor saves its view of a scene.
pub(crate) fn is_editor_camera(path: &AssetPath) -> bool {
    path.as_str().to_ascii_lowercase().ends_with(".camera.ron")
}

impl Profiles {
    /// Reads the `profile` key of `[rpak]`.
    pub(super) fn read(rpak: &mut Table) -> Self {
        let mut profiles = Self::default();
        let Some(item) = rpak.get("profile") else {
            return profiles;
        };
        let Some(tables) = item.get_ref().as_table() else {
            let text = Message::new("a profile is a table", "start it with [rpak.profile.NAME]");
            rpak.fault_at("profile", text);
            return profiles;
        };
        for (name, item) in tables {
            let name: &str = name.get_ref();
            let title = format!("[rpak.profile.{name}]");
            let read = |table: &mut Table| Changes::read(table, name);
            let changes = rpak.reader.table(&title, item, read);
            profiles.0.insert(name.into(), changes);
        }
        for name in tables.keys() {
            if profiles.lineage(name.get_ref()).is_none() {
                let text = Message::new(
                    "this profile inherits from one that does not exist, or from itself",
                    "have `inherits` lead to client or server",
                );
                rpak.reader.fault(name.span(), text);
            }
        }
        profiles
    }

    /// Reads the `profile` key of a rule, a budget or a part.
    pub(super) fn named_in(&self, table: &mut Table) -> Vec<String> {
        let known = self.names();
        table.choices("profile", &known, |name| {
            let fix = suggestion(name, &known, "the profiles are");
            Message::new(format!("there is no [rpak.profile.{name}]"), fix)
        })
    }
}

impl Changes {
    fn read(table: &mut Table, name: &str) -> Self {
        let (mut inherits, mut platform) = (None, None);
        if ![CLIENT, SERVER].contains(&name) {
            let named: Option<String> = table.typed("inherits");
            let built_in = COOKING.iter().find(|it| it.0 == name);
            platform = built_in.filter(|_| named.is_none()).map(|it| it.1);
            inherits = Some(named.unwrap_or(CLIENT.into()));
        }
        let type_paths = |table: &mut Table, key| {
            let starts = table.strings(key, "my_game::debug::").into_iter();
            starts.map(|it| it.into_inner().into()).collect()
        };
        Self {
            inherits,
            platform,
            exclude: table.globs("exclude").unwrap_or_default(),
            include: table.globs("include").unwrap_or_default(),
            drop_components: type_paths(table, "drop_components"),
            keep_components: type_paths(table, "keep_components"),
        }
    }
}
