//! What players see of a game outside it: its name, version and icon.

use std::path::Path;

use rpak_archive::Message;
use rpak_cook::icon::Icon;
use rpak_pipeline::internal::{CARGO, Setup, package_text, read_manifest};
use rpak_pipeline::{Error, code};

use crate::Target;
use crate::contents::notices;

pub(crate) struct Listing {
    /// Free text on one line.
    pub(crate) name: String,
    pub(crate) version: Option<String>,
    version_code: Option<u32>,
    pub(crate) identifier: Option<String>,
    pub(crate) description: Option<String>,
    pub(crate) icon: Option<Icon>,
}

impl Listing {
    /// From project.toml, or else from the Cargo.toml in the folder `package`. It also checks that
    /// the files that ship beside the game are there.
    pub fn read(setup: &Setup, target: Target, package: Option<&Path>) -> Result<Self, Error> {
        let (project, own) = (&setup.project, &setup.config.ship);
        notices::find(setup)?;
        let is_android = target == Target::Android;
        // An Android library is often a small package, such as `mobile`, beside the game's own.
        let game =
            Some(project.dir()).filter(|it| is_android && package_text(it, "name").is_some());
        let from_cargo = |key| package_text(game.or(package)?, key);
        let of_cargo_apk = |keys: &[&str]| {
            let manifest = read_manifest(&package.filter(|_| is_android)?.join(CARGO))?;
            let settings = manifest.get("package")?.get("metadata")?.get("android")?;
            let value = keys
                .iter()
                .try_fold(settings, |table, key| table.get(key))?;
            Some(value.as_str()?.to_owned())
        };
        let top = project.manifest().and_then(|it| read_manifest(it.path()));
        let from_top = |key| Some(top.as_ref()?.get(key)?.as_str()?.to_owned());
        let text = |own: &Option<String>, key| {
            let texts = [own.clone(), from_top(key), from_cargo(key)]
                .into_iter()
                .flatten();
            let mut lines = texts.map(|it| it.replace(char::is_control, " ").trim().to_owned());
            lines.find(|it| !it.is_empty())
        };
        let label = || from_top("name").or_else(|| of_cargo_apk(&["application", "label"]));
        let name = own.name.clone().or_else(label);
        let icon = match &own.icon {
            Some(path) => Some(read_icon(&project.dir().join(path))?),
            // An image of that name may be anything, so one that does not suit is no error.
            None => [project.dir(), project.asset_root()]
                .iter()
                .find_map(|folder| read_icon(&folder.join("icon.png")).ok()),
        };
        Ok(Self {
            name: text(&name, "name").unwrap_or_else(|| project.name().into()),
            version: text(&own.version, "version"),
            version_code: own.version_code,
            identifier: own
                .identifier
                .clone()
                .or_else(|| of_cargo_apk(&["package"])),
            description: text(&None, "description"),
            icon,
        })
    }

    /// The number by which a phone tells which release is newer.
    pub(crate) fn version_code(&self) -> Result<u32, Error> {
        let [major, minor, patch] = self.numbers();
        match self.version_code {
            Some(own) => Ok(own),
            None if major < 2100 && minor < 1000 && patch < 1000 => {
                Ok((major * 1_000_000 + minor * 1000 + patch).max(1))
            }
            None => {
                let text = Message::new(
                    "the version has too large a number to make a version code of",
                    "set `version_code` under [rpak.ship]",
                );
                Err(Error::new(code::CONFIG, text))
            }
        }
    }

    /// The numbers that the version starts with: 1, 2 and 0 for `1.2-beta`.
    pub(crate) fn numbers(&self) -> [u32; 3] {
        let version = self.version.as_deref().unwrap_or_default();
        let version = version.trim_start_matches(['v', 'V']);
        let is_suffix = |it: char| !it.is_ascii_digit() && it != '.';
        let release = version.split(is_suffix).next().unwrap_or_default();
        let words = release.split('.').filter(|it| !it.is_empty());
        let mut numbers = words.map(|it| it.parse().unwrap_or(u32::MAX));
        [(); 3].map(|()| numbers.next().unwrap_or(0))
    }
}

fn read_icon(file: &Path) -> Result<Icon, Error> {
    let refused = |cause: String| {
        let fix = "give a square PNG as `icon` under [rpak.ship]";
        Error::at(code::CONFIG, file, Message::new(cause, fix))
    };
    let bytes = std::fs::read(file).map_err(|cause| refused(cause.to_string()))?;
    Icon::from_png(&bytes).map_err(refused)
}

/// A version's `numbers` as text, such as `1.2.0`.
pub(crate) fn dotted(numbers: &[u32]) -> String {
    Vec::from_iter(numbers.iter().map(u32::to_string)).join(".")
}
