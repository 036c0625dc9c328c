//! Which children of a folder Bevy is shown. Its `load_folder` fails on any file with no loader.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use rpak_registry::Role;
use rpak_vfs::{DirEntry, Manifest};

pub(crate) fn listed(children: &[DirEntry]) -> Vec<PathBuf> {
    let paths = || children.iter().map(|child| child.path.as_str());
    let models: HashSet<_> = paths().filter_map(|it| it.strip_suffix(".glb")).collect();
    let is_hidden = |child: &DirEntry| {
        let path = child.path.as_str();
        let (stem, extension) = path.rsplit_once('.').unwrap_or_default();
        // A project folder has these beside the GLB that they make, and a built pack does not.
        let is_source = matches!(Role::of(&child.path), Role::ModelSource | Role::ModelInput);
        // Bevy's own reader lists neither `.meta` files nor dot files.
        extension.eq_ignore_ascii_case("meta")
            || child.path.file_name().starts_with('.')
            || path == Manifest::FILE_NAME
            || (!child.is_dir && models.contains(stem) && is_source)
    };
    let shown = children.iter().filter(|child| !is_hidden(child));
    shown.map(|child| child.path.as_str().into()).collect()
}

/// Whether it is a licence, a README or the like, as downloaded assets come with.
pub(crate) fn is_about_the_folder(path: &Path) -> bool {
    const WORDS: [&str; 8] = [
        "authors", "copying", "credits", "licence", "license", "notice", "ofl", "readme",
    ];
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    name.split(|letter: char| !letter.is_alphabetic())
        .any(|word| WORDS.contains(&word))
}
