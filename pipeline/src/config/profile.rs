//! Profiles: which files and components one kind of release holds.

use std::collections::BTreeMap;

use rpak_archive::AssetPath;
use rpak_importer::cook::Components;

use super::reader::{Item, Reader, suggestion};
use crate::Error;
use crate::globs::Globs;

const CLIENT: &str = "client";
const SERVER: &str = "server";

// The Renzora engine's rules.
const EDITOR_CRATES: [&str; 11] = [
    "camera",
    "editor_framework",
    "gizmo",
    "grid",
    "hierarchy",
    "inspector",
    "debugger",
    "console",
    "viewport",
    "keybindings",
    "settings",
];
const SERVER_CRATES: [&str; 6] = [
    "scripting",
    "physics",
    "blueprint",
    "terrain",
    "network",
    "engine",
];
/// With this plugin's own, which nest scenes.
const SERVER_KEEPS: [&str; 4] = ["bevy_ecs::", "bevy_transform::", "renzora::", "bevy_rpak::"];
const SERVER_DROPS: [&str; 3] = [
    "renzora::MeshInstanceData",
    "renzora::MeshColor",
    "renzora::MeshPrimitive",
];
const SERVER_FILES: [&str; 7] = ["ron", "bsn", "lua", "rhai", "blueprint", "toml", "json"];

/// One `[rpak.profile.NAME]`.
#[derive(Clone, Debug, Default)]
struct Changes {
    inherits: Option<String>,
    exclude: Globs,
    include: Globs,
    drop_components: Vec<String>,
    keep_components: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct Profiles(BTreeMap<String, Changes>);

/// The default is that of a build with no profile, which leaves nothing out.
#[derive(Default)]
pub(crate) struct Profile {
    /// From `client` or `server` down to the one that was asked for.
    lineage: Vec<(String, Changes)>,
    pub components: Components,
}

impl Default for Profiles {
    fn default() -> Self {
        Self(
            [CLIENT, SERVER]
                .map(|name| (name.into(), Changes::default()))
                .into(),
        )
    }
}

impl Profiles {
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// `name` and those that it inherits from, if that ends at `client` or `server`.
    fn lineage(&self, name: &str) -> Option<Vec<(String, Changes)>> {
        let mut lineage = vec![(name.to_owned(), self.0.get(name)?.clone())];
        while let Some(parent) = lineage[0].1.inherits.clone() {
            let changes = self
                .0
                .get(&parent)
                .filter(|_| lineage.len() < self.0.len())?;
            lineage.insert(0, (parent, changes.clone()));
        }
        Some(lineage)
    }

    pub fn get(&self, name: Option<&str>) -> Result<Profile, Error> {
        let Some(name) = name else {
            return Ok(Profile::default());
        };
        let lineage = self.lineage(name).ok_or_else(|| {
            let fix = suggestion(name, &Vec::from_iter(self.names()), "the profiles are");
            Error::new(format!("project.toml has no [rpak.profile.{name}]; {fix}"))
        })?;
        let of_crate = |name: &str| format!("renzora_{name}::");
        let mut components = Components::default();
        components.drop.extend(EDITOR_CRATES.map(of_crate));
        if lineage[0].0 == SERVER {
            let keep = SERVER_KEEPS.map(String::from).into_iter();
            components.keep = Some(keep.chain(SERVER_CRATES.map(of_crate)).collect());
            components.drop.extend(SERVER_DROPS.map(String::from));
        }
        for (_, changes) in &lineage {
            let kept = &changes.keep_components;
            (components.drop)
                .retain(|dropped| !kept.iter().any(|start| dropped.starts_with(start)));
            components
                .keep
                .iter_mut()
                .for_each(|keep| keep.extend(kept.clone()));
            components.drop.extend(changes.drop_components.clone());
        }
        Ok(Profile {
            lineage,
            components,
        })
    }
}

impl Profile {
    pub fn is_release(&self) -> bool {
        !self.lineage.is_empty()
    }

    /// Whether what is meant for the profiles `names`, or with none for all, holds in this one.
    pub fn is_among(&self, names: &[String]) -> bool {
        names.is_empty() || self.lineage.iter().any(|(name, _)| names.contains(name))
    }

    pub fn ships(&self, path: &AssetPath) -> bool {
        let Some((base, _)) = self.lineage.first() else {
            return true;
        };
        let is_editors = path.as_str().to_ascii_lowercase().ends_with(".camera.ron");
        let by_default = !is_editors && (base != SERVER || path.has_extension(&SERVER_FILES));
        self.lineage.iter().fold(by_default, |ships, (_, changes)| {
            changes.include.matches(path) || ships && !changes.exclude.matches(path)
        })
    }
}

impl Reader<'_> {
    pub(super) fn profile_tables(&mut self, tables: &Item) -> Profiles {
        let mut profiles = Profiles::default();
        let Some(tables) = tables.get_ref().as_table() else {
            self.fault(
                tables.span(),
                "a profile is a table; start it with [rpak.profile.NAME]",
            );
            return profiles;
        };
        for (name, table) in tables {
            let changes = self.changes(name.get_ref(), table);
            profiles.0.insert(name.get_ref().to_string(), changes);
        }
        for name in tables
            .keys()
            .filter(|name| profiles.lineage(name.get_ref()).is_none())
        {
            let cause = "this profile inherits from one that does not exist, or from itself";
            self.fault(
                name.span(),
                format!("{cause}; have `inherits` lead to client or server"),
            );
        }
        profiles
    }

    fn changes(&mut self, name: &str, table: &Item) -> Changes {
        let known = [
            "inherits",
            "exclude",
            "include",
            "drop_components",
            "keep_components",
        ];
        let is_base = [CLIENT, SERVER].contains(&name);
        let mut changes = Changes {
            inherits: (!is_base).then(|| CLIENT.into()),
            ..Changes::default()
        };
        for (key, value) in self.keys(
            &format!("[rpak.profile.{name}]"),
            table,
            &known[is_base.into()..],
        ) {
            let mut types = || {
                let starts = self.strings(key, value, "my_game::debug::");
                starts
                    .into_iter()
                    .map(|it| it.into_inner().into())
                    .collect()
            };
            match key {
                "drop_components" => changes.drop_components = types(),
                "keep_components" => changes.keep_components = types(),
                "inherits" => changes.inherits = self.typed(key, value),
                "exclude" => changes.exclude = self.globs(key, value),
                _ => changes.include = self.globs(key, value),
            }
        }
        changes
    }
}
