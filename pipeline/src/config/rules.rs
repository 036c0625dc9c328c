//! `[[rpak.rule]]`: settings for the files that match.

use rpak_archive::{AssetPath, Message};
use rpak_cook::{COOKS, Rules, is_image};
use rpak_importer::{Passes, Settings, is_authored};
use toml::Value;

use super::profile::Profiles;
use super::table::Table;
use crate::globs::Globs;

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
            let fix = "add one, such as match = \"models/**\"";
            table.fault(Message::new("this rule has no `match`", fix));
        }
        let profiles = profiles.named_in(table);

        let cook = cook_settings(table);

        let defaults = serde_json::to_value(Settings::default()).unwrap_or_default();
        let names = defaults.as_object().into_iter().flat_map(|it| it.keys());
        let import = import_settings(table, &Vec::from_iter(names.map(String::as_str)), passes);
        let to_png = table.typed("to_png");
        let clips = table.globs("clips");
        let first_import_key = import.keys().next().map(String::as_str);
        let first_key = first_import_key
            .or(to_png.and(Some("to_png")))
            .or(clips.as_ref().and(Some("clips")));
        if let Some(key) = first_key.filter(|_| !profiles.is_empty()) {
            let cause = "holds in every profile, as the running game reads the same converted file";
            let fix = "move it to a rule without `profile`";
            table.fault(Message::new(format!("`{key}` {cause}"), fix));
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

/// Those of the import settings `names` that the table has, if their values are sound.
pub(super) fn import_settings(table: &mut Table, names: &[&str], passes: &Passes) -> toml::Table {
    let mut sound = toml::Table::new();
    for &name in names {
        let Some(value) = table.typed::<Value>(name) else {
            continue;
        };
        let alone = toml::Table::from_iter([(name.to_owned(), value)]);
        let checked = match alone.clone().try_into::<Settings>() {
            Ok(settings) => settings.check(passes).map_err(|cause| cause.message),
            Err(error) => Err(error.message().trim_end().into()),
        };
        match checked {
            Ok(()) => sound.extend(alone),
            Err(cause) => table.fault_at(name, cause.after(format_args!("`{name}`: "))),
        }
    }
    sound
}

/// Whether this key of a rule would give the file at `path` one of rpak's codings, or a format that its name does not say.
pub(crate) fn needs_plugin(key: &str, value: &serde_json::Value, path: &AssetPath) -> bool {
    let has_images = is_image(path) || is_authored(path);
    match key {
        "compress" => has_images && value != "none",
        "mipmaps" => has_images && value == true,
        "exact" => has_images && value == false,
        "quality" => has_images,
        // Any other image would become a PNG.
        "max_size" => is_image(path) && !path.has_extension(&["png", "jpg", "jpeg"]),
        "round_geometry" => is_authored(path) && value == true,
        "sound_quality" => path.has_extension(&["wav", "flac"]),
        _ => false,
    }
}
