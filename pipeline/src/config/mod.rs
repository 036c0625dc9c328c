//! The `[rpak]` table of project.toml.

mod profile;
mod reader;
mod rules;

use rpak_archive::AssetPath;
use rpak_importer::cook::{Step, TextureSettings};
use rpak_importer::{Passes, Settings};
use rpak_vfs::Project;
use toml::{Table, Value};

use crate::Error;
use crate::globs::Globs;
use crate::output::path_under;
pub(crate) use profile::Profile;
use profile::Profiles;

#[derive(Debug, Default)]
pub(crate) struct Config {
    pub exclude: Globs,
    pub keep: Globs,
    /// What references may name although the project lacks it.
    pub allow_missing: Globs,
    pub plugins: Plugins,
    pub budgets: Vec<Budget>,
    /// Each with the profiles that it is for.
    pub parts: Vec<(Vec<String>, crate::PartRule)>,
    /// The team's cache.
    pub cache: Option<String>,
    pub cache_read_only: bool,
    /// Where it is, if it is a folder among the assets.
    pub cache_folder: Option<AssetPath>,
    pub profiles: Profiles,
    /// The import settings that hold before any rule.
    defaults: Table,
    rules: Vec<Rule>,
    pub warnings: Vec<String>,
}

/// Changes to the files that ship beside a desktop runtime.
#[derive(Debug, Default)]
pub(crate) struct Plugins {
    pub include: Globs,
    pub exclude: Globs,
}

/// Limits on the size of the files that match.
#[derive(Debug, Default)]
pub(crate) struct Budget {
    /// Where it is written, for messages.
    pub line: usize,
    pub globs: Option<Globs>,
    pub profiles: Vec<String>,
    pub total: Option<u64>,
    pub each: Option<u64>,
}

#[derive(Debug, Default)]
struct Rule {
    globs: Globs,
    profiles: Vec<String>,
    import: Table,
    cook: Table,
}

const CHECKED: &str = "each key was checked when it was read";

impl Config {
    /// Fails with every mistake in the table, each with its line.
    pub fn read(project: &Project, passes: &Passes) -> Result<Self, Error> {
        let read = |manifest| reader::read(manifest, passes);
        let mut config = project.manifest().map_or(Ok(Self::default()), read)?;
        config.cache_folder = (config.cache.as_ref())
            .and_then(|url| path_under(project.asset_root(), &project.dir().join(url)));
        Ok(config)
    }

    /// The folders that any `allow_folders` names, as written.
    #[cfg(feature = "watch")]
    pub fn allowed_folders(&self) -> impl Iterator<Item = &str> {
        let tables = self.rules.iter().map(|rule| &rule.import);
        (tables.chain([&self.defaults]))
            .filter_map(|table| table.get("allow_folders")?.as_array())
            .flatten()
            .filter_map(Value::as_str)
    }

    /// The import settings of the rules that match `path`, later ones over earlier ones.
    pub fn settings(&self, path: &AssetPath) -> Settings {
        let mut merged = self.defaults.clone();
        let rules = self.rules.iter().filter(|rule| rule.globs.matches(path));
        for (key, value) in rules.flat_map(|rule| &rule.import) {
            match (merged.get_mut(key), value) {
                (Some(Value::Table(earlier)), Value::Table(later)) => earlier.extend(later.clone()),
                _ => _ = merged.insert(key.clone(), value.clone()),
            }
        }
        merged.try_into().expect(CHECKED)
    }

    /// What the rules ask for a file that goes by any of these `names`, if they ask anything.
    pub fn cooking(
        &self,
        profile: &Profile,
        names: [&AssetPath; 2],
    ) -> Option<(TextureSettings, Step)> {
        let rules = self.cooking_rules(profile);
        let rules = rules.filter(|rule| names.iter().any(|name| rule.globs.matches(name)));
        let merged = Table::from_iter(rules.flat_map(|rule| rule.cook.clone()));
        (!merged.is_empty()).then(|| {
            let textures = merged.clone().try_into().expect(CHECKED);
            (textures, merged.try_into().expect(CHECKED))
        })
    }

    pub fn cooks_textures(&self, profile: &Profile) -> bool {
        let mut keys = self
            .cooking_rules(profile)
            .flat_map(|rule| rule.cook.keys());
        keys.any(|key| rules::TEXTURE_KEYS.contains(&key.as_str()))
    }

    fn cooking_rules(&self, profile: &Profile) -> impl Iterator<Item = &Rule> {
        (self.rules.iter()).filter(|rule| !rule.cook.is_empty() && profile.is_among(&rule.profiles))
    }
}
