//! A page that was written for the Bevy CLI. That tool serves the page's folder, `web/`, with the game
//! under `build/` and its assets under `assets/`.

use std::path::Path;

use rpak_archive::AssetPath;
use rpak_pipeline::Error;
use rpak_pipeline::internal::require_sound;
use rpak_registry::Index;

use super::html::{Html, url};
use super::start;
use super::trunk::Copies;
use crate::job::Job;
use crate::paths::resolved;

pub(super) const FOLDER: &str = "web";
pub(super) const CODE_FOLDER: &str = "build/";

/// The page with the game's name filled in, if it starts the `runtime`'s game as that tool lays it out.
pub(super) fn page(text: &str, file: &Path, runtime: &Index) -> Option<Html> {
    let [game] = &start::games(runtime)[..] else {
        return None;
    };
    let name = game.script.as_str().trim_start_matches(CODE_FOLDER);
    let script: AssetPath = format!("{CODE_FOLDER}{name}").parse().ok()?;
    let entry_point = format!("./{}", url(&script).strip_suffix(".js")?);
    let html = Html::new(text.replace("{% entrypoint %}", &entry_point));
    let is_game =
        |url: &str, folder: &AssetPath| start::resolve(url, folder).is_some_and(|it| it == script);
    let find = |path: &AssetPath| Some(file.with_file_name(path.as_str()));
    start::leads_to(&html, is_game, find).then_some(html)
}

/// The other files of the folder of the page `file`, and the assets that it may name.
pub(super) fn copies(job: &Job, file: &Path) -> Result<Copies, Error> {
    let project = &job.setup.project;
    let mut copies = Copies::default();
    let assets = Index::scan(project.asset_root(), |it| project.skips(it));
    for asset in &assets.files {
        if let Ok(path) = format!("assets/{}", asset.path).parse() {
            copies.assets.insert(path, assets.location(asset));
        }
    }
    let Some(folder) = file.parent().filter(|it| it.ends_with(FOLDER)) else {
        return Ok(copies);
    };
    let top = resolved(folder);
    let apart = [file, project.asset_root(), job.output].map(resolved);
    let is_left_out = |it: &AssetPath| project.skips(it) || apart.contains(&top.join(it.as_str()));
    let own = require_sound(Index::scan(folder, is_left_out))?;
    let files = own.files.iter();
    (copies.files).extend(files.map(|it| (it.path.clone(), own.location(it))));
    Ok(copies)
}
