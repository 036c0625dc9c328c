//! The `[rpak]` table of project.toml.

mod allow;
mod format;
mod profile;
mod renzora;
mod rules;
mod sections;
mod ship;
mod table;

use std::ops::Range;

use rpak_archive::{AssetPath, Message};
use rpak_cook::{COOKS, Rules};
use rpak_importer::{Passes, Settings, drawing_outputs, is_model, shipped_path};
use rpak_references::ScannedFormat;
use rpak_references::maps::is_map;
use rpak_vfs::Project;
use toml::Value;
use toml::de::DeTable;

use crate::globs::{ByMatch, Globs};
use crate::{Diagnostic, Error, code};
use allow::Allowed;
use format::Declared;
use profile::Profiles;
pub(crate) use profile::{Profile, is_editor_camera};
use rules::Rule;
pub(crate) use rules::needs_plugin;
pub(crate) use sections::Budget;
use sections::{Part, Plugins, TeamCache};
pub use ship::Orientation;
use ship::Shipping;
use table::{Reader, Table};

/// These are plainly ours wherever they stand.
const UNMISTAKABLE_KEYS: [&str; 6] = [
    "root",
    "exclude",
    "keep",
    "allow_folders",
    "blender",
    "rule",
];
const CHECKED: &str = "each key was checked when it was read";

#[derive(Default)]
pub struct Config {
    pub exclude: Globs,
    pub(crate) keep: Globs,
    /// What references may name although the project lacks it.
    pub(crate) allow_missing: Globs,
    allowed: ByMatch<Allowed>,
    /// Recorded plays, from the project folder.
    pub recorded: Vec<String>,
    formats: ByMatch<Declared>,
    pub plugins: Plugins,
    pub ship: Shipping,
    pub(crate) budgets: ByMatch<Budget>,
    parts: Vec<Part>,
    pub(crate) cache: TeamCache,
    pub(crate) profiles: Profiles,
    /// The import settings that hold before any rule.
    defaults: toml::Table,
    rules: ByMatch<Rule>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Config {
    /// Fails with every mistake in the table, each with its line.
    pub fn read(project: &Project, passes: &Passes) -> Result<Self, Error> {
        let Some(manifest) = project.manifest() else {
            return Ok(Self::default());
        };
        let top = DeTable::parse(manifest.text())
            .map_err(|error| Error::at(code::CONFIG, manifest.path(), error.message()))?;
        let reader = Reader::new(manifest);
        let mut config = Self::default();
        for (key, value) in top.get_ref() {
            if key.get_ref() == "rpak" {
                config = reader.table("[rpak]", value, |table| Self::from_table(table, passes));
            } else {
                check_foreign_key(&reader, key.get_ref(), key.span());
            }
        }
        config.warnings = Error::if_any(reader.finish())?;
        Ok(config)
    }

    fn from_table(table: &mut Table, passes: &Passes) -> Self {
        // The project's layout has read it.
        table.get("root");
        let profiles = Profiles::read(table);
        Self {
            exclude: table.globs("exclude").unwrap_or_default(),
            keep: table.globs("keep").unwrap_or_default(),
            allow_missing: table.globs("allow_missing").unwrap_or_default(),
            recorded: table.paths("recorded", "plays/tutorial.txt"),
            formats: ByMatch::new(table.list("format", Declared::read), |it| Some(&it.globs)),
            allowed: ByMatch::new(table.list("allow", Allowed::read), |it| it.globs.as_ref()),
            defaults: rules::import_settings(table, &["allow_folders", "blender"], passes),
            rules: ByMatch::new(
                table.list("rule", |it| Rule::read(it, &profiles, passes)),
                |it| Some(&it.globs),
            ),
            budgets: ByMatch::new(
                table.list("budget", |it| Budget::read(it, &profiles)),
                |it| it.globs.as_ref(),
            ),
            parts: table.list("part", |it| Part::read(it, &profiles)),
            cache: table.table("cache", TeamCache::read),
            plugins: table.table("plugins", Plugins::read),
            ship: table.table("ship", Shipping::read),
            profiles,
            warnings: Vec::new(),
        }
    }

    /// Whether a `[[rpak.allow]]` accepts the diagnostic.
    pub fn allows(&self, diagnostic: &Diagnostic) -> bool {
        let path = diagnostic.path.as_ref().and_then(|path| path.parse().ok());
        let tables = match &path {
            Some(path) => self.allowed.matching(&[path]),
            None => Vec::from_iter(self.allowed.all().iter().filter(|it| it.globs.is_none())),
        };
        let mut codes = tables.iter().flat_map(|it| &it.codes);
        codes.any(|it| it == diagnostic.code)
    }

    /// How the project says to read `path` for references, if it does. The inner `None` is for a file that has none.
    pub(crate) fn format_of(&self, path: &AssetPath) -> Option<Option<ScannedFormat>> {
        let declared = self.formats.matching(&[path]).pop()?;
        if declared.has_like {
            return Some(declared.format);
        }
        Some(ScannedFormat::of_path(path))
    }

    /// The patterns of the files that, by its name, `path` uses.
    pub(crate) fn uses_of(&self, path: &AssetPath) -> impl Iterator<Item = AssetPath> {
        let declared = self.formats.matching(&[path]).into_iter();
        declared.flat_map(|it| it.uses(path))
    }

    /// The lists of patterns that should match files in this profile, each with a name for messages.
    pub(crate) fn pattern_lists<'a>(
        &'a self,
        profile: &'a Profile,
    ) -> impl Iterator<Item = (&'static str, &'a Globs)> {
        let (rules, budgets) = (self.rules_in(profile), self.budgets_in(profile));
        [("`exclude`", &self.exclude), ("`keep`", &self.keep)]
            .into_iter()
            .chain(profile.pattern_lists().map(|it| ("profile's", it)))
            .chain(rules.clone().map(|it| ("rule", &it.globs)))
            .chain(rules.filter_map(|it| Some(("`clips`", it.clips.as_ref()?))))
            .chain(budgets.filter_map(|it| Some(("budget", it.globs.as_ref()?))))
    }

    /// The folders that any `allow_folders` names, as written.
    #[cfg(feature = "watch")]
    pub(crate) fn allowed_folders(&self) -> impl Iterator<Item = &str> {
        let tables = self.rules.all().iter().map(|rule| &rule.import);
        (tables.chain([&self.defaults]))
            .filter_map(|table| table.get("allow_folders")?.as_array())
            .flatten()
            .filter_map(Value::as_str)
    }

    /// The import settings of the rules that match `path`, later ones over earlier ones.
    pub(crate) fn settings(&self, path: &AssetPath) -> Settings {
        let merged = self.merge(self.defaults.clone(), path);
        merged.try_into().expect(CHECKED)
    }

    /// Those of a file that gives `character` clips. It has some of the character's, unless its own rules differ.
    pub(crate) fn clip_settings(&self, character: &AssetPath, clip: &AssetPath) -> Settings {
        let mut shared = self.merge(self.defaults.clone(), character);
        shared.retain(|key, _| ["allow_folders", "blender", "in_place"].contains(&key));
        self.merge(shared, clip).try_into().expect(CHECKED)
    }

    /// The position of the last rule that gives `path` clips, and its patterns for them.
    pub(crate) fn clips_of(&self, path: &AssetPath) -> Option<(usize, &Globs)> {
        let mut rules = self.rules.positions(&[path]).into_iter().rev();
        rules.find_map(|at| Some((at, self.rules.all()[at].clips.as_ref()?)))
    }

    fn merge(&self, mut merged: toml::Table, path: &AssetPath) -> toml::Table {
        let rules = self.rules.matching(&[path]).into_iter();
        for (key, value) in rules.flat_map(|rule| &rule.import) {
            match (merged.get_mut(key), value) {
                (Some(Value::Table(earlier)), Value::Table(later)) => earlier.extend(later.clone()),
                _ => _ = merged.insert(key.clone(), value.clone()),
            }
        }
        merged
    }

    /// Whether `path` is a Photoshop or Aseprite document that the rules convert.
    pub(crate) fn is_drawing(&self, path: &AssetPath) -> bool {
        if drawing_outputs(path).is_empty() {
            return false;
        }
        let rules = self.rules.matching(&[path]).into_iter();
        rules.rev().find_map(|rule| rule.to_png) == Some(true)
    }

    /// Whether `path` goes through the importer.
    pub(crate) fn imports(&self, path: &AssetPath) -> bool {
        is_model(path) || self.is_drawing(path) || self.is_map(path)
    }

    /// Whether `path` is a map that could name a drawing which the rules convert.
    pub(crate) fn is_map(&self, path: &AssetPath) -> bool {
        is_map(path) && self.rules.all().iter().any(|it| it.to_png == Some(true))
    }

    /// The path that `source` ships under. For a drawing it is that of the PNG.
    pub fn shipped_path(&self, source: &AssetPath) -> AssetPath {
        self.shipped_paths(source).swap_remove(0)
    }

    /// The [`shipped_path`](Self::shipped_path), and then that of a sheet's description.
    pub(crate) fn shipped_paths(&self, source: &AssetPath) -> Vec<AssetPath> {
        if self.is_drawing(source) {
            drawing_outputs(source)
        } else {
            vec![shipped_path(source)]
        }
    }

    /// What the cooks get of [`Config::asked_of_cooks`]: only what the game could read.
    pub fn cooking(&self, profile: &Profile, names: [&AssetPath; 2]) -> Rules {
        let mut rules = self.asked_of_cooks(profile, names);
        if profile.is_loose {
            rules.retain(|key, value| !needs_plugin(key, value, names[0]));
        }
        rules
    }

    /// What the rules ask for a file that goes by these `names`: its own, and that of its source.
    pub(crate) fn asked_of_cooks(&self, profile: &Profile, names: [&AssetPath; 2]) -> Rules {
        let rules = self.rules.matching(&names).into_iter();
        let rules = rules.filter(|rule| profile.is_among(&rule.profiles));
        rules.flat_map(|rule| rule.cook.clone()).collect()
    }

    /// Whether the profile or a rule asks for a cook that must know what each image is for.
    pub(crate) fn needs_usages(&self, profile: &Profile) -> bool {
        if profile.cooks_for().is_some() {
            return true;
        }
        let cooks = COOKS.iter().filter(|cook| cook.needs_usage());
        let mut keys = cooks.flat_map(|cook| cook.keys());
        keys.any(|key| self.rules_in(profile).any(|it| it.cook.contains_key(*key)))
    }

    fn rules_in(&self, profile: &Profile) -> impl Iterator<Item = &Rule> + Clone {
        let rules = self.rules.all().iter();
        rules.filter(|it| profile.is_among(&it.profiles))
    }

    pub(crate) fn budgets_in(&self, profile: &Profile) -> impl Iterator<Item = &Budget> {
        let budgets = self.budgets.all().iter();
        budgets.filter(|it| profile.is_among(&it.profiles))
    }

    pub(crate) fn parts_in(&self, profile: &Profile) -> impl Iterator<Item = &Part> {
        let parts = self.parts.iter();
        parts.filter(|it| profile.is_among(&it.profiles))
    }
}

/// Other keys belong to the engine, so one that looks like ours earns only a warning.
fn check_foreign_key(reader: &Reader, name: &str, span: Range<usize>) {
    // Two edits from so short a word as `rpak` lie many an engine's own keys.
    let is_misspelt =
        |ours: &&str| name != *ours && strsim::osa_distance(&name.to_lowercase(), ours) <= 1;
    let text = match ["rpak", "main_scene"].into_iter().find(is_misspelt) {
        Some(ours) => Message::new(
            format!("rpak does not read `{name}`"),
            format!("did you mean `{ours}`?"),
        ),
        None if UNMISTAKABLE_KEYS.contains(&name) => Message::new(
            format!("rpak reads `{name}` only under [rpak]"),
            "move it there",
        ),
        None => return,
    };
    reader.warn(code::FOREIGN_KEY, span, text);
}
