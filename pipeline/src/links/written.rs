//! Tells the files that a game keeps on a player's disk, such as saves and settings, from assets that are missing.

use rpak_archive::AssetPath;
use rpak_registry::Kind;

use super::lookup::Lookup;
use super::outside;
use crate::setup::Setup;

/// Files have these names, which may end in a number, whichever crate writes them.
const USUAL_NAMES: [&str; 12] = [
    "autosave",
    "config",
    "highscore",
    "highscores",
    "options",
    "preferences",
    "prefs",
    "quicksave",
    "save",
    "savegame",
    "screenshot",
    "settings",
];
/// Code with one of these names works with files on disk.
const DISK_NAMES: [&str; 8] = [
    "File",
    "OpenOptions",
    "PathBuf",
    "Persistent",
    "ProjectDirs",
    "dirs",
    "fs",
    "moonshine_save",
];

pub(super) struct Written<'a> {
    lookup: &'a Lookup<'a>,
    asset_folder: Option<AssetPath>,
    uses_disk: bool,
    takes_screenshots: bool,
}

impl<'a> Written<'a> {
    pub fn new(setup: &Setup, lookup: &'a Lookup<'a>) -> Self {
        let files = setup.rust_files().iter();
        let names = || files.clone().flat_map(|it| it.outline.identifiers());
        Self {
            lookup,
            asset_folder: outside::asset_folder(setup),
            uses_disk: names().any(|it| DISK_NAMES.contains(&it)),
            takes_screenshots: names().any(|it| it == "save_to_disk"),
        }
    }

    /// `path` is in the game's code, which does not plainly load it, and no asset has it.
    pub fn includes(&self, path: &AssetPath) -> bool {
        if self.is_among_assets(path) {
            return false;
        }
        let name = path.file_name().to_ascii_lowercase();
        let word = name.split('.').next().unwrap_or_default();
        let word = word.replace(|it: char| !it.is_alphabetic(), "");
        let is_usual = USUAL_NAMES.contains(&word.as_str());
        let may_be_written = match Kind::of(path) {
            Kind::Other | Kind::Scene if is_usual => return true,
            Kind::Other | Kind::Scene => self.uses_disk,
            Kind::Texture => {
                let words = ["shot", "capture", "frame", "thumbnail"];
                word == "screenshot"
                    || self.takes_screenshots && words.iter().any(|it| word.contains(it))
            }
            _ => false,
        };
        may_be_written && !self.is_nearly_an_asset(&name)
    }

    /// Whether it starts with the asset folder, or with a folder in that.
    fn is_among_assets(&self, path: &AssetPath) -> bool {
        let Some((top, _)) = path.as_str().split_once('/') else {
            return false;
        };
        let starts_with = |folder: &AssetPath| path.as_str().starts_with(&format!("{folder}/"));
        self.asset_folder.as_ref().is_some_and(starts_with)
            || !self.lookup.starting_with(&format!("{top}/")).is_empty()
    }

    /// In any folder, since the code may put one in front of the name.
    fn is_nearly_an_asset(&self, name: &str) -> bool {
        // Two edits make one short word of another.
        let is_short = name.find('.').is_some_and(|length| length < 6);
        let edits = if is_short { 1 } else { 2 };
        let names = self.lookup.files.iter().map(|it| it.path.file_name());
        names
            .filter(|other| other.len().abs_diff(name.len()) <= edits)
            .any(|other| strsim::osa_distance(&other.to_ascii_lowercase(), name) <= edits)
    }
}
