//! Licences and credits, which nothing refers to and which must ship with what they cover.

use rpak_archive::AssetPath;
use rpak_registry::Kind;

use super::lookup::with_slash;
use crate::shipped::Shipped;

const WORDS: [&str; 16] = [
    "attribution",
    "attributions",
    "authors",
    "copying",
    "copyright",
    "credit",
    "credits",
    "eula",
    "legal",
    "licence",
    "licences",
    "license",
    "licenses",
    "notice",
    "ofl",
    "readme",
];

fn has_word(name: &str) -> bool {
    let name = name.to_lowercase();
    name.split(|it: char| !it.is_alphabetic())
        .any(|word| WORDS.contains(&word))
}

/// The folder that `path` covers, if it is a licence or the like.
pub(super) fn covered_folder(path: &AssetPath) -> Option<AssetPath> {
    // A credits screen has its own music, pictures and data.
    let is_data = path.has_extension(&["json", "toml", "xml", "yaml", "yml", "ftl"]);
    if Kind::of(path) != Kind::Other
        || is_data && !path.file_name().to_lowercase().contains("licen")
    {
        return None;
    }
    let folder = path.parent()?;
    if has_word(folder.file_name()) {
        return folder.parent();
    }
    has_word(path.file_name()).then_some(folder)
}

/// Each licence that is not `reached` although a file in its folder is, with that file.
pub(super) fn covering<T>(files: &[Shipped], reached: &[Option<T>]) -> Vec<(usize, usize)> {
    let kept = Vec::from_iter((0..files.len()).filter(|at| reached[*at].is_some()));
    let covered = |licence: usize| {
        let start = with_slash(&covered_folder(&files[licence].path)?);
        let path = |at: usize| files[at].path.as_str();
        let first = *kept.get(kept.partition_point(|at| path(*at) < start.as_str()))?;
        path(first).starts_with(&start).then_some((licence, first))
    };
    (0..files.len())
        .filter(|at| reached[*at].is_none())
        .filter_map(covered)
        .collect()
}
