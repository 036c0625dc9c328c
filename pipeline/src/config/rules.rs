//! `[[rpak.rule]]`: settings for the files that match.

use rpak_archive::Message;
use rpak_cook::{COOKS, Rules};
use rpak_importer::{Passes, Settings};
use serde::de::DeserializeOwned;
use toml::Value;

use super::profile::Profiles;
use super::table::Table;
use crate::globs::Globs;

#[derive(Debug)]
pub(super) struct Rule {
    pub globs: Globs,
    pub profiles: Vec<String>,
    pub import: toml::Table,
    pub clips: Option<Globs>,
    pub to_png: Option<bool>,
    pub cook: Rules,
}

impl Rule {
    pub fn read(table: &mut Table, profiles: &Profiles, passes: &Passes) -> Self {
        let globs = table.globs("match");
        if globs.is_none() {
            table.fault(Message::new(
                "this rule has no `match`",
                "add one, such as match = \"models/**\"",
            ));
        }
        let profiles = profiles.named_in(table);

        let cook = cook_settings(table);

        let defaults = serde_json::to_value(Settings::default()).unwrap_or_default();
        let names = defaults.as_object().into_iter().flat_map(|it| it.keys());
        let import = import_settings(table, names.map(String::as_str), passes);
        let to_png = table.typed("to_png");
        let clips = table.globs("clips");
        let first_import_key = import.keys().next().map(String::as_str);
        let others = to_png
            .and(Some("to_png"))
            .or(clips.as_ref().and(Some("clips")));
        if let Some(key) = first_import_key.or(others)
            && !profiles.is_empty()
        {
            table.fault(Message::new(
                format!(
                    "`{key}` holds in every profile, as the \
                        running game reads the same converted file"
                ),
                "move it to a rule without `profile`",
            ));
        }
        Self {
            globs: globs.unwrap_or_default(),
            profiles,
            import,
            clips,
            to_png,
            cook,
        }
    }
}

/// The keys of the cooks that the table has, if their values are sound.
fn cook_settings(table: &mut Table) -> Rules {
    let mut rules = Rules::new();
    for cook in COOKS {
        for &key in cook.keys() {
            let Some(value) = table.typed::<Value>(key) else {
                continue;
            };
            let json = serde_json::to_value(&value).unwrap_or_default();
            // JSON has no NaN or infinity, and a cook would take its null for an absent key.
            if json.is_null() {
                table.fault_at(key, format!("`{key}` cannot be {value}"));
            } else if let Err(cause) = cook.check(key, &json) {
                table.fault_at(key, cause);
            } else {
                rules.insert(key.into(), json);
            }
        }
    }
    rules
}

/// Those of the import settings `names` that the table has.
pub(super) fn import_settings<'n>(
    table: &mut Table,
    names: impl IntoIterator<Item = &'n str>,
    passes: &Passes,
) -> toml::Table {
    let check = |settings: Settings| settings.check(passes).map_err(|cause| cause.message);
    names
        .into_iter()
        .filter_map(|name| setting(table, name, check))
        .collect()
}

/// The key and its value, if they make settings that pass `check`.
fn setting<T: DeserializeOwned>(
    table: &mut Table,
    name: &str,
    check: impl Fn(T) -> Result<(), Message>,
) -> Option<(String, Value)> {
    let pair = (name.to_owned(), table.typed(name)?);
    let read = toml::Table::from_iter([pair.clone()]).try_into();
    let read = read.map_err(|error: toml::de::Error| error.message().trim_end().into());
    if let Err(cause) = read.and_then(check) {
        table.fault_at(name, cause.after(format_args!("`{name}`: ")));
        return None;
    }
    Some(pair)
}
