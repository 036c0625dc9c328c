//! Makes sure that a page starts the game.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use percent_encoding::percent_decode_str;
use rpak_archive::{AssetPath, Message};
use rpak_pipeline::internal::Role;
use rpak_pipeline::{Error, code};
use rpak_registry::{File, Index};

use super::html::{Html, url};
use super::wrong_kind;
use crate::job::Job;

/// What wasm-bindgen wrote for one game.
pub(super) struct Game<'a> {
    pub script: &'a AssetPath,
    pub module: &'a AssetPath,
}

pub(super) fn modules(runtime: &Index) -> impl Iterator<Item = &File> {
    (runtime.files.iter()).filter(|it| it.path.has_extension(&["wasm"]))
}

pub(super) fn games(runtime: &Index) -> Vec<Game<'_>> {
    let games = modules(runtime).map(|it| &it.path).filter_map(|module| {
        let stem = module.as_str().rsplit_once('.')?.0;
        let script = format!("{}.js", stem.strip_suffix("_bg").unwrap_or(stem));
        let script = &runtime.get(&script.parse().ok()?)?.path;
        Some(Game { script, module })
    });
    games.collect()
}

/// Whether the page's attributes and scripts, or the scripts that they name in turn, name a game of the `runtime`.
/// `find` gives the place on disk of a file of the export.
pub(super) fn is_in(
    html: &Html,
    runtime: &Index,
    find: impl Fn(&AssetPath) -> Option<PathBuf>,
) -> bool {
    let scripts = games(runtime).into_iter().map(|game| game.script);
    let wanted = Vec::from_iter(modules(runtime).map(|it| &it.path).chain(scripts));
    leads_to(html, |url, folder| names(url, folder, &wanted), find)
}

/// Whether the page or its scripts have a URL that `is_game`, which also gets the folder of the file that has it.
pub(super) fn leads_to(
    html: &Html,
    is_game: impl Fn(&str, &AssetPath) -> bool,
    find: impl Fn(&AssetPath) -> Option<PathBuf>,
) -> bool {
    let mut texts = Vec::new();
    for element in html.elements() {
        // A browser that loads wasm-bindgen's module does not call it.
        let is_uncalled = |src| is_game(src, &AssetPath::root());
        if element.get("type") == Some("module") && element.get("src").is_some_and(is_uncalled) {
            continue;
        }
        let own = element.attributes.into_values().chain([element.code]);
        texts.extend(own.map(|text| (AssetPath::root(), text)));
    }
    let mut followed = BTreeSet::new();
    while let Some((folder, text)) = texts.pop() {
        for string in text.split(['"', '\'', '`']) {
            if is_game(string, &folder) {
                return true;
            }
            if let Some(path) = resolve(string, &folder)
                && path.has_extension(&["js", "mjs"])
                && followed.insert(path.clone())
                && let Some(code) = find(&path).and_then(|it| fs::read_to_string(it).ok())
            {
                texts.push((path.parent().unwrap_or_else(AssetPath::root), code));
            }
        }
    }
    false
}

/// Whether `url`, in a file of `folder`, means one of `files`.
fn names(url: &str, folder: &AssetPath, files: &[&AssetPath]) -> bool {
    // Where the export will lie on its host is not known, and a template string is not complete.
    let is_open =
        url.starts_with(['/', '$']) || url.starts_with("https://") || url.starts_with("http://");
    if is_open {
        let name = url
            .rsplit(['/', '}'])
            .next()
            .and_then(|it| resolve(it, folder));
        return name.is_some_and(|name| files.iter().any(|it| it.file_name() == name.file_name()));
    }
    resolve(url, folder).is_some_and(|path| files.contains(&&path))
}

pub(super) fn resolve(url: &str, folder: &AssetPath) -> Option<AssetPath> {
    let path = percent_decode_str(url.split(['?', '#']).next()?)
        .decode_utf8()
        .ok()?;
    match path.strip_prefix('/') {
        Some(from_top) => from_top.parse().ok(),
        None => folder.join(&path).ok(),
    }
}

/// What a page's body needs to start the runtime's only game.
pub(super) fn markup(job: &Job, html: &Html, runtime: &Index) -> Result<String, Error> {
    let games = games(runtime);
    let game = match &games[..] {
        [] => return Err(Error::at(code::RUNTIME, job.runtime, wrong_kind())),
        [game] => game,
        _ => {
            let cause = Message::new(
                "it holds several games",
                "keep one, or add an index.html that starts one",
            );
            return Err(Error::at(code::RUNTIME, job.runtime, cause));
        }
    };
    let is_absent = |id: &String| html.elements().iter().all(|it| it.get("id") != Some(id));
    let canvas = canvas_id(job).filter(is_absent);
    let canvas = canvas.map(|id| format!("<canvas id=\"{id}\"></canvas>\n"));
    let script = include_str!("start.html")
        .replace("{script}", &url(game.script))
        .replace("{module}", &url(game.module));
    Ok(canvas.unwrap_or_default() + &script)
}

/// The canvas that the game's `Window` names, as in `canvas: Some("#bevy".into())`. Bevy panics without it.
fn canvas_id(job: &Job) -> Option<String> {
    let files = (job.setup.rust_files().iter()).filter(|it| it.role == Role::Game);
    let strings = files.flat_map(|file| &file.outline.strings);
    let is_name = |id: &&str| {
        id.chars()
            .all(|it| it.is_alphanumeric() || "-_".contains(it))
    };
    strings
        .filter(|it| it.place.field.as_deref() == Some("canvas"))
        .find_map(|it| it.value.strip_prefix('#').filter(is_name))
        .map(Into::into)
}
