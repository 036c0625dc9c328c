//! The page of a web game, with the files that it brings along.

use std::fs;
use std::path::Path;

use percent_encoding::percent_decode_str;
use rpak_archive::AssetPath;
use rpak_pipeline::Error;
use rpak_registry::Index;

use super::html::{Element, Html, escape};
use super::trunk::Copies;
use super::{LOADER, bevy_cli};
use crate::job::Job;
use crate::listing::Listing;
use crate::output::copy::copy_file;

pub(super) struct Page {
    pub html: Html,
    pub copies: Copies,
    /// The runtime's files that ship under `build/`, where a page for the Bevy CLI looks for them.
    pub moved: Vec<AssetPath>,
}

impl Page {
    /// Where in the export a file of the runtime has to be for this page.
    pub fn place_of(&self, path: &AssetPath) -> String {
        if self.moved.contains(path) {
            format!("{}{path}", bevy_cli::CODE_FOLDER)
        } else {
            path.to_string()
        }
    }

    /// The page and its style sheets. The browser itself fetches what they name, and not from the pack.
    pub fn markup(&self, runtime: &Index) -> String {
        let of_runtime = (runtime.files.iter()).map(|it| (&it.path, runtime.location(it)));
        let copied = self.copies.files.iter().map(|it| (it.0, it.1.clone()));
        let is_text =
            |path: &AssetPath| path.has_extension(&["css", "js", "json", "mjs", "webmanifest"]);
        // The assets' own JSON names other assets, which the game loads from the pack.
        let is_asset = |path: &AssetPath| path.as_str().split('/').any(|it| it == "assets");
        let files = of_runtime
            .chain(copied)
            .filter(|(path, _)| is_text(path) && (path.has_extension(&["css"]) || !is_asset(path)));
        let mut texts = without(self.html.as_str(), "<!--", "-->");
        for (path, place) in files {
            let text = fs::read_to_string(place).unwrap_or_default();
            texts += &if path.has_extension(&["css"]) {
                without(&text, "/*", "*/")
            } else {
                text
            };
        }
        percent_decode_str(&texts).decode_utf8_lossy().into_owned() + &texts
    }

    /// Copies its files into `folder`, where the runtime has none of that name. Of the assets, it
    /// copies only those that `markup` names.
    pub fn copy_files(&self, job: &mut Job, markup: &str, folder: &Path) -> Result<(), Error> {
        let assets = self.copies.assets.iter();
        let assets = assets.filter(|it| markup.contains(it.0.as_str()));
        for (path, source) in self.copies.files.iter().chain(assets) {
            job.guard.protect(source);
            let copy = folder.join(path.as_str());
            if !copy.exists() {
                copy_file(source, &copy)?;
            }
        }
        Ok(())
    }

    /// Adds the game's title and icon to a page that has none. The icon's file goes into `folder`.
    pub fn add_listing(&mut self, listing: &Listing, folder: &Path) -> Result<(), Error> {
        const ICON: &str = "rpak-icon.png";
        let elements = self.html.elements();
        if elements.iter().all(|it| it.name != "title") {
            let title = format!("<title>{}</title>", escape(&listing.name));
            self.html.append_to_head(&title);
        }
        let Some(icon) = &listing.icon else {
            return Ok(());
        };
        match elements.iter().find(|it| is_icon(it)) {
            None => (self.html).append_to_head(&format!("<link rel=\"icon\" href=\"{ICON}\">")),
            Some(link) if link.get("href") == Some(ICON) => {}
            Some(_) => return Ok(()),
        }
        let png = icon.png(128).map_err(Error::internal)?;
        fs::write(folder.join(ICON), png).map_err(Error::io(folder))
    }

    pub fn has_import_map(&self) -> bool {
        self.html
            .elements()
            .iter()
            .any(|it| it.get("type") == Some("importmap"))
    }

    /// Those of the game's module, which is gone, and those that pin the hash of its `script`, which has changed.
    pub fn remove_preloads(&mut self, script: &AssetPath) {
        self.html.remove(|it| {
            let address = it
                .get("href")
                .filter(|_| it.name == "link")
                .unwrap_or_default();
            address.ends_with("_bg.wasm")
                || address.ends_with(script.file_name()) && it.get("integrity").is_some()
        });
    }

    /// Its text, without what an earlier export put in its head.
    pub fn content(&self) -> Html {
        let mut html = Html::new(self.html.as_str().into());
        html.remove(|it| match it.name.as_str() {
            "script" => {
                it.get("src").is_some_and(|it| it.starts_with(LOADER))
                    || it.get("data-rpak").is_some()
            }
            "meta" => {
                it.get("charset").is_some()
                    || it.get("name") == Some("generator") && it.get("content") == Some("rpak")
            }
            _ => false,
        });
        html
    }

    /// Its content, with `element` ahead of its scripts.
    pub fn with_head(&self, element: &str) -> String {
        let mut html = self.content();
        // A browser looks for the encoding only in the first 1,024 bytes, and the loader's tag may be longer.
        html.prepend_to_head(&format!("<meta charset=\"utf-8\">{element}"));
        html.as_str().into()
    }
}

fn is_icon(element: &Element) -> bool {
    let mut kinds = element
        .get("rel")
        .unwrap_or_default()
        .split_ascii_whitespace();
    element.name == "link" && kinds.any(|it| it.eq_ignore_ascii_case("icon"))
}

/// `text` without its comments, which run from `start` to `end`.
fn without(text: &str, start: &str, end: &str) -> String {
    let mut pieces = text.split(start);
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.split_once(end).map_or(piece, |it| it.1));
    [first].into_iter().chain(rest).collect()
}
