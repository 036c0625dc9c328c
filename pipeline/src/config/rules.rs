//! Reads `[[rpak.rule]]`, `[[rpak.budget]]` and `[[rpak.part]]`.

use rpak_importer::Settings;
use rpak_importer::cook::{Step, TextureSettings};
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::reader::{Item, Reader, suggestion};
use super::{Budget, Rule};
use crate::PartRule;

pub(super) const TEXTURE_KEYS: [&str; 4] = ["compress", "max_size", "mipmaps", "usage"];

impl Reader<'_> {
    pub fn rule(&mut self, table: &Item) -> Rule {
        let defaults = serde_json::to_value(Settings::default()).unwrap_or_default();
        let import = defaults.as_object().into_iter().flat_map(|it| it.keys());
        let mut known = vec!["match", "profile", "run", "timeout"];
        known.extend(TEXTURE_KEYS.into_iter().chain(import.map(String::as_str)));
        let (mut rule, keys) = (Rule::default(), self.keys("[[rpak.rule]]", table, &known));
        for &(name, value) in &keys {
            match name {
                "match" => rule.globs = self.globs(name, value),
                "profile" => rule.profiles = self.profile_names(value),
                "run" if value.get_ref().is_str() => self.fault(
                    value.span(),
                    "`run` is a list, since no shell reads it; write run = [\"luac\", \"-o\", \"{output}\", \"{input}\"]",
                ),
                "run" | "timeout" => rule.cook.extend(self.setting(name, value, |_: Step| Ok(()))),
                _ if TEXTURE_KEYS.contains(&name) => {
                    rule.cook.extend(self.setting(name, value, |_: TextureSettings| Ok(())));
                }
                _ => rule.import.extend(self.import_setting(name, value)),
            }
        }
        if keys.iter().all(|key| key.0 != "match") {
            let cause = "this rule has no `match`; add one, such as match = \"models/**\"";
            self.fault(table.span(), cause);
        }
        if let Some(key) = rule
            .import
            .keys()
            .next()
            .filter(|_| !rule.profiles.is_empty())
        {
            let fix = "move it to a rule without `profile`";
            self.fault(table.span(), format!("`{key}` holds in every profile, as the running game reads the same model; {fix}"));
        }
        rule
    }

    pub fn budget(&mut self, table: &Item) -> Budget {
        let before = &self.manifest.text()[..table.span().start];
        let mut budget = Budget {
            line: 1 + before.matches('\n').count(),
            ..Budget::default()
        };
        let keys = self.keys(
            "[[rpak.budget]]",
            table,
            &["match", "profile", "total", "each"],
        );
        for &(name, value) in &keys {
            match name {
                "match" => budget.globs = Some(self.globs(name, value)),
                "profile" => budget.profiles = self.profile_names(value),
                "total" => budget.total = self.size(name, value),
                _ => budget.each = self.size(name, value),
            }
        }
        if !keys.iter().any(|key| matches!(key.0, "total" | "each")) {
            let cause = "this budget has no limit; add one, such as total = \"200 MB\"";
            self.fault(table.span(), cause);
        }
        budget
    }

    pub fn part(&mut self, table: &Item) -> Option<(Vec<String>, PartRule)> {
        let (mut part, mut globs, mut profiles) = (rpak_archive::Part::new(""), None, Vec::new());
        for (name, value) in self.keys(
            "[[rpak.part]]",
            table,
            &["name", "match", "optional", "profile"],
        ) {
            match name {
                "name" => part.name = self.typed(name, value)?,
                "match" => globs = Some(self.globs(name, value)),
                "optional" => part.optional = self.typed(name, value)?,
                _ => profiles = self.profile_names(value),
            }
        }
        if part.name.is_empty() || globs.is_none() {
            self.fault(table.span(), "a part needs `name` and `match`, such as name = \"fr\" and match = \"voice/fr/**\"");
        }
        Some((
            profiles,
            PartRule {
                part,
                globs: globs?,
            },
        ))
    }

    fn size(&mut self, name: &str, value: &Item) -> Option<u64> {
        let size = match self.typed(name, value)? {
            Value::Integer(bytes) => bytes.try_into().ok(),
            Value::String(text) => text.parse().ok().map(|size: bytesize::ByteSize| size.0),
            _ => None,
        };
        size.or_else(|| {
            self.fault(
                value.span(),
                format!("`{name}` takes a size, such as \"200 MB\" or \"1.5 GiB\""),
            );
            None
        })
    }

    fn profile_names(&mut self, value: &Item) -> Vec<String> {
        let names = self.strings("profile", value, "client");
        for name in &names {
            if !self.profiles.iter().any(|known| known == name.get_ref()) {
                let fix = suggestion(name.get_ref(), &self.profiles, "the profiles are");
                self.fault(
                    name.span(),
                    format!("there is no [rpak.profile.{}]; {fix}", name.get_ref()),
                );
            }
        }
        names
            .into_iter()
            .map(|name| name.into_inner().into())
            .collect()
    }

    pub fn import_setting(&mut self, name: &str, value: &Item) -> Option<(String, Value)> {
        let passes = self.passes;
        self.setting(name, value, |it: Settings| {
            it.check(passes).map_err(|cause| cause.message)
        })
    }

    /// The key and its value, if they make settings that pass `check`.
    fn setting<T: DeserializeOwned>(
        &mut self,
        name: &str,
        item: &Item,
        check: impl Fn(T) -> Result<(), String>,
    ) -> Option<(String, Value)> {
        let pair = (name.to_owned(), self.typed(name, item)?);
        let read = Table::from_iter([pair.clone()]).try_into();
        let read = read.map_err(|error: toml::de::Error| error.message().trim_end().to_owned());
        let checked = read.and_then(check).map(|()| pair);
        checked
            .map_err(|cause| self.fault(item.span(), format!("`{name}`: {cause}")))
            .ok()
    }
}
