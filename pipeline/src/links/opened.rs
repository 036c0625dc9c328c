//! The assets that a game opens on disk, as with `std::fs`, and so cannot get from a pack.

use std::collections::BTreeSet;

use rpak_archive::AssetPath;
use rpak_references::{Components, Kind, ScannedFormat};
use rpak_registry::{Index, Role};

use super::outside::{self, Outside};
use super::patterns::fits;
use crate::setup::Setup;
use crate::shortlist::Shortlist;

/// The libraries that read these formats also open the files that they name.
const LINKED_FORMATS: [&str; 9] = [
    "gltf", "ldtk", "ldtkl", "tmj", "tmx", "tsj", "tsx", "tx", "world",
];

/// The assets that the game opens on disk.
pub struct Opened {
    /// The asset root, by its path from the game's folder.
    pub folder: AssetPath,
    /// Those that it may open.
    pub files: Index,
    /// The file and line of code whose path may be that of any asset.
    pub any_file: Option<(AssetPath, usize)>,
}

impl Opened {
    /// `None` if the code opens nothing there.
    pub fn of(setup: &Setup) -> Option<Self> {
        let (folder, code) = (outside::asset_folder(setup)?, outside::of_game(setup));
        let (mut patterns, mut any_file) = (BTreeSet::new(), None);
        for file in &code {
            for reference in &file.opened {
                for place in &reference.places {
                    patterns.insert(place.as_str());
                    if place.as_str() == "*" {
                        any_file.get_or_insert((file.origin.path.clone(), reference.line));
                    }
                }
            }
        }
        if patterns.is_empty() {
            return None;
        }
        let patterns = Vec::from_iter(patterns);
        let shortlist = Shortlist::new(patterns.iter().enumerate());
        let extensions = mentioned_extensions(&code);

        let mut files = Index::scan(setup.project.asset_root(), |path| {
            setup.leaves_out(path) && !setup.is_working_file(path)
        });
        let may_ship =
            |path: &AssetPath| !setup.config.exclude.matches(path) && !setup.profile.excludes(path);
        files.files.retain(|file| may_ship(&file.path));
        let is_opened = |path: &AssetPath| {
            // A folder that the game lists may also hold what its files were made from.
            let is_source = Role::of(path) != Role::Asset || setup.config.is_drawing(path);
            let extension = path.extension().unwrap_or_default().to_lowercase();
            let mut numbers = shortlist.of(path.as_str()).into_iter();
            (!is_source || extensions.contains(&extension))
                && numbers.any(|at| fits(patterns[at], path.as_str()))
        };
        let paths = files.files.iter().map(|file| &file.path);
        let opened = with_linked(&files, paths.filter(|it| is_opened(it)).cloned().collect());
        files.files.retain(|file| opened.contains(&file.path));
        Some(Self {
            folder,
            files,
            any_file,
        })
    }
}

/// The known extensions that a string of the code is, or ends in.
fn mentioned_extensions(code: &[Outside]) -> BTreeSet<String> {
    let known = rpak_registry::extensions().filter(|(_, _, role)| *role != Role::Asset);
    let mut names = Vec::from_iter(known.map(|(name, ..)| name));
    names.extend(["ase", "aseprite"]);
    let strings = code.iter().flat_map(|file| &file.outline.strings);
    let endings = strings.filter_map(|it| it.value.rsplit('.').next());
    let endings = BTreeSet::from_iter(endings.map(str::to_lowercase));
    names.retain(|name| endings.contains(*name));
    names.into_iter().map(Into::into).collect()
}

/// The files that are `due`, and those that a library opens along with them.
fn with_linked(index: &Index, mut due: Vec<AssetPath>) -> BTreeSet<AssetPath> {
    let mut opened = BTreeSet::new();
    while let Some(path) = due.pop() {
        let Some(file) = index.get(&path).filter(|_| opened.insert(path.clone())) else {
            continue;
        };
        let place = index.location(file);
        if path.has_extension(&LINKED_FORMATS)
            && let Some(format) = ScannedFormat::of_path(&path)
        {
            // `check` reports a file that cannot be read.
            let found = format.read(&path, &place, &Components::default());
            let found = found.unwrap_or_default().into_iter();
            let certain = found.filter(|it| it.kind == Kind::Certain);
            due.extend(certain.flat_map(|it| it.places));
        } else if path.has_extension(&["obj"]) {
            let bytes = std::fs::read(&place).unwrap_or_default();
            let text = String::from_utf8_lossy(&bytes);
            let libraries = text.lines().filter_map(|it| it.strip_prefix("mtllib "));
            due.extend(libraries.filter_map(|name| path.parent()?.join(name.trim()).ok()));
        }
    }
    opened
}
