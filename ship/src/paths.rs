//! The names and places of files on disk.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use walkdir::WalkDir;

/// The last part of `path`, which is empty if it has none.
pub(crate) fn file_name(path: &Path) -> Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// In either letter case.
pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    (path.extension()).is_some_and(|it| it.eq_ignore_ascii_case(extension))
}

/// As an archive spells it, on any system.
pub(crate) fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// `path` with links followed as far as it exists. It is for comparing and not for messages, since on
/// Windows it starts with `\\?\`.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let mut place = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_default().components() {
        match part {
            std::path::Component::ParentDir => _ = place.pop(),
            part => place.push(part),
        }
        place = place.canonicalize().unwrap_or(place);
    }
    place
}

/// The files and links below `root`, as paths from it. No link is followed.
pub(crate) fn files_below(root: &Path) -> BTreeSet<PathBuf> {
    let items = WalkDir::new(root).min_depth(1).into_iter().flatten();
    let files = items.filter(|item| !item.file_type().is_dir());
    files
        .filter_map(|item| Some(item.path().strip_prefix(root).ok()?.to_owned()))
        .collect()
}
