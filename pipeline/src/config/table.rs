//! Reads `[rpak]` key by key, so that every mistake is found and has its line.

use std::ops::Range;

use rpak_importer::Passes;
use rpak_vfs::Manifest;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use super::{Config, Plugins};
use crate::Error;
use crate::error::Findings;
use crate::globs::Globs;

/// The first six are plainly ours wherever they stand.
const KEYS: [&str; 12] = [
    "root",
    "exclude",
    "keep",
    "allow_folders",
    "blender",
    "rule",
    "allow_missing",
    "budget",
    "cache",
    "part",
    "plugins",
    "profile",
];

pub(super) type Item<'a> = Spanned<DeValue<'a>>;

pub(super) struct Reader<'a> {
    pub manifest: &'a Manifest,
    pub passes: &'a Passes,
    /// The names of all profiles.
    pub profiles: Vec<String>,
    findings: Findings,
}

pub(super) fn read(manifest: &Manifest, passes: &Passes) -> Result<Config, Error> {
    let top = DeTable::parse(manifest.text())
        .map_err(|error| Error::at(manifest.path(), error.message()))?;
    let mut reader = Reader {
        manifest,
        passes,
        profiles: Vec::new(),
        findings: Findings::default(),
    };
    let mut config = Config::default();
    for (key, value) in top.get_ref() {
        match key.get_ref().as_ref() {
            "rpak" => config = reader.config(value),
            name => reader.foreign_key(name, key.span()),
        }
    }
    config.warnings = reader.findings.finish()?;
    Ok(config)
}

impl Reader<'_> {
    pub fn fault(&mut self, span: Range<usize>, cause: impl Into<String>) {
        self.findings.fault(self.manifest.error(span, cause));
    }

    /// Other keys belong to the engine, so one that looks like ours earns only a warning.
    fn foreign_key(&mut self, name: &str, span: Range<usize>) {
        let near =
            |ours: &&str| name != *ours && strsim::osa_distance(&name.to_lowercase(), ours) <= 1;
        let cause = match ["rpak", "main_scene"].into_iter().find(near) {
            Some(ours) => format!("rpak does not read `{name}`; did you mean `{ours}`?"),
            None if KEYS[..6].contains(&name) => {
                format!("rpak reads `{name}` only under [rpak]; move it there")
            }
            None => return,
        };
        self.findings
            .warnings
            .push(self.manifest.error(span, cause).to_string());
    }

    /// The keys of the table called `title`, apart from those not `known`, which are faults.
    pub fn keys<'v, 'i>(
        &mut self,
        title: &str,
        table: &'v Item<'i>,
        known: &[&str],
    ) -> Vec<(&'v str, &'v Item<'i>)> {
        let Some(table) = table.get_ref().as_table() else {
            let cause = format!(
                "this must be a table; start it with {title}, and give it {}",
                known.join(", ")
            );
            self.fault(table.span(), cause);
            return Vec::new();
        };
        let mut found = Vec::new();
        for (key, value) in table {
            match key.get_ref().as_ref() {
                name if known.contains(&name) => found.push((name, value)),
                name => {
                    let fix = suggestion(name, known, "its keys are");
                    self.fault(
                        key.span(),
                        format!("unknown key `{name}` in {title}; {fix}"),
                    );
                }
            }
        }
        found
    }

    /// The tables of `[[rpak.NAME]]`.
    fn list<'v, 'i>(&mut self, name: &str, list: &'v Item<'i>) -> &'v [Item<'i>] {
        let DeValue::Array(tables) = list.get_ref() else {
            self.fault(
                list.span(),
                format!("a {name} starts with [[rpak.{name}]], in double brackets"),
            );
            return &[];
        };
        tables
    }

    fn config(&mut self, table: &Item) -> Config {
        let mut config = Config::default();
        let mut keys = self.keys("[rpak]", table, &KEYS);
        // Rules and budgets name profiles.
        if let Some(at) = keys.iter().position(|key| key.0 == "profile") {
            config.profiles = self.profile_tables(keys.remove(at).1);
        }
        self.profiles = config.profiles.names().map(Into::into).collect();
        for (name, value) in keys {
            match name {
                "root" => {}
                "exclude" => config.exclude = self.globs(name, value),
                "keep" => config.keep = self.globs(name, value),
                "allow_missing" => config.allow_missing = self.globs(name, value),
                "plugins" => config.plugins = self.plugins(value),
                "cache" => self.cache(value, &mut config),
                "rule" => {
                    config.rules = self
                        .list(name, value)
                        .iter()
                        .map(|it| self.rule(it))
                        .collect()
                }
                "part" => {
                    config.parts = self
                        .list(name, value)
                        .iter()
                        .filter_map(|it| self.part(it))
                        .collect()
                }
                "budget" => {
                    config.budgets = self
                        .list(name, value)
                        .iter()
                        .map(|it| self.budget(it))
                        .collect()
                }
                _ => config.defaults.extend(self.import_setting(name, value)),
            }
        }
        config
    }

    fn plugins(&mut self, table: &Item) -> Plugins {
        let mut plugins = Plugins::default();
        for (name, value) in self.keys("[rpak.plugins]", table, &["include", "exclude"]) {
            match name {
                "include" => plugins.include = self.globs(name, value),
                _ => plugins.exclude = self.globs(name, value),
            }
        }
        plugins
    }

    fn cache(&mut self, table: &Item, config: &mut Config) {
        for (name, value) in self.keys("[rpak.cache]", table, &["url", "read_only"]) {
            match name {
                "url" => config.cache = self.typed(name, value),
                _ => config.cache_read_only = self.typed(name, value).unwrap_or_default(),
            }
        }
    }

    pub fn typed<T: DeserializeOwned>(&mut self, name: &str, value: &Item) -> Option<T> {
        let read = <T as Deserialize>::deserialize(ValueDeserializer::from(value.clone()));
        read.map_err(|error| {
            self.fault(
                value.span(),
                format!("`{name}`: {}", error.message().trim_end()),
            )
        })
        .ok()
    }

    /// One string, or a list of them.
    pub fn strings<'v>(
        &mut self,
        key: &str,
        value: &'v Item,
        example: &str,
    ) -> Vec<Spanned<&'v str>> {
        let items = match value.get_ref() {
            DeValue::Array(items) => items,
            _ => std::slice::from_ref(value),
        };
        let string = |item: &'v Item| Some(Spanned::new(item.span(), item.get_ref().as_str()?));
        items
            .iter()
            .map(string)
            .collect::<Option<_>>()
            .unwrap_or_else(|| {
                self.fault(
                    value.span(),
                    format!("`{key}` takes text in quotes, such as [\"{example}\"]"),
                );
                Vec::new()
            })
    }

    pub fn globs(&mut self, key: &str, value: &Item) -> Globs {
        let patterns = self.strings(key, value, "models/**");
        Globs::new(patterns.iter().map(|it| *it.get_ref())).unwrap_or_else(|(number, cause)| {
            self.fault(
                patterns.get(number).map_or(value.span(), Spanned::span),
                cause,
            );
            Globs::default()
        })
    }
}

/// The one of `known` that `name` may be meant for, or else all of them after `lead`.
pub(super) fn suggestion(name: &str, known: &[impl AsRef<str>], lead: &str) -> String {
    let known = Vec::from_iter(known.iter().map(AsRef::as_ref));
    let likeness = |key: &str| strsim::jaro_winkler(&name.to_lowercase(), key);
    match known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    {
        Some(near) if likeness(near) > 0.8 => format!("did you mean `{near}`?"),
        _ => format!("{lead} {}", known.join(", ")),
    }
}
