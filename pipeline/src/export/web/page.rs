//! The page that starts a web game.

use std::fs;
use std::io::Read;
use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use rpak_archive::AssetPath;
use rpak_registry::Index;

use super::{LOADER, PAGE, WRONG_KIND};
use crate::cargo::{Role, rust_files};
use crate::export::job::Job;
use crate::export::listing::Listing;
use crate::{Error, code};

const IN_URL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'_').remove(b'-');

/// The project's or the runtime's own page, or one that starts its module.
pub(super) fn read(job: &Job, files: &Index) -> Result<String, Error> {
    let modules = Vec::from_iter(
        files
            .files
            .iter()
            .filter(|it| it.path.has_extension(&["wasm"])),
    );
    for file in modules.iter().map(|module| files.location(module)) {
        let mut magic = [0; 4];
        _ = fs::File::open(&file).and_then(|mut it| it.read_exact(&mut magic));
        if magic != *b"\0asm" {
            let cause = "it is damaged, or is not WebAssembly; build it again";
            return Err(Error::at(code::RUNTIME, &file, cause));
        }
    }
    if let Some(page) = &job.setup.config.ship.page {
        return read_page(&job.setup.project.dir().join(page));
    }
    let own = job.runtime.join(PAGE);
    if own.is_file() && !modules.is_empty() {
        return read_page(&own);
    }
    let script = |module: &AssetPath| {
        let stem = module.as_str().rsplit_once('.')?.0;
        let script = format!("{}.js", stem.strip_suffix("_bg").unwrap_or(stem));
        Some(&files.get(&script.parse().ok()?)?.path)
    };
    let scripts = Vec::from_iter(modules.iter().filter_map(|module| script(&module.path)));
    let url = match scripts[..] {
        [] => return Err(Error::at(code::RUNTIME, job.runtime, WRONG_KIND)),
        [script] => Vec::from_iter(
            (script.as_str().split('/')).map(|part| utf8_percent_encode(part, IN_URL).to_string()),
        ),
        _ => {
            let cause = "it holds several games; keep one, or add an index.html that starts one";
            return Err(Error::at(code::RUNTIME, job.runtime, cause));
        }
    };
    let page = include_str!("index.html").replace("{module}", &url.join("/"));
    let title = job.listing.map_or(job.setup.project.name(), |it| &it.name);
    Ok(page
        .replace("{canvas}", &canvas(job).unwrap_or_default())
        .replace("{title}", &escape_html(title)))
}

/// The canvas that the game's `Window` names, as in `canvas: Some("#bevy".into())`. Bevy panics without it.
fn canvas(job: &Job) -> Option<String> {
    let files = rust_files(&job.setup.project).into_iter();
    files.filter(|it| it.role == Role::Game).find_map(|file| {
        let code = fs::read_to_string(file.place).ok()?;
        let line = code
            .lines()
            .find(|it| it.trim_start().starts_with("canvas: Some("))?;
        let id = line.split_once("\"#")?.1.split_once('"')?.0;
        let is_name = id
            .chars()
            .all(|it| it.is_alphanumeric() || "-_".contains(it));
        is_name.then(|| format!("<canvas id=\"{id}\"></canvas>\n"))
    })
}

/// Adds the game's title and icon to a page that has none. The icon's file goes into `folder`.
pub(super) fn add_listing(
    page: &mut String,
    listing: &Listing,
    folder: &Path,
) -> Result<(), Error> {
    const ICON: &str = "rpak-icon.png";
    let lower = page.to_ascii_lowercase().replace(['"', '\''], "");
    if !lower.contains("<title") {
        add_to_head(
            page,
            &format!("<title>{}</title>", escape_html(&listing.name)),
        );
    }
    if let Some(icon) = &listing.icon {
        let tag = format!("<link rel=\"icon\" href=\"{ICON}\">");
        if !lower.contains("rel=icon") && !lower.contains("rel=shortcut icon") {
            add_to_head(page, &tag);
        }
        if page.contains(&tag) {
            fs::write(folder.join(ICON), icon.png(128)?).map_err(Error::io(folder))?;
        }
    }
    Ok(())
}

/// `text` as the content of an HTML element.
fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

fn read_page(file: &Path) -> Result<String, Error> {
    let bytes = fs::read(file).map_err(Error::io(file))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (_, _, true) => Err(Error::at(
            code::RUNTIME,
            file,
            "this is not UTF-8 text; save it as UTF-8",
        )),
        (text, ..) => Ok(text.into()),
    }
}

/// `page` with the loader ahead of its scripts, and without that of an earlier export.
pub(super) fn with_loader(page: &str, data: &str) -> String {
    const END: &str = "></script>";
    let start = format!("<script src=\"{LOADER}\"");
    let without = page
        .split_once(&start)
        .and_then(|(before, rest)| Some([before, rest.split_once(END)?.1].concat()));
    let mut page = without.unwrap_or_else(|| page.to_owned());
    add_to_head(&mut page, &format!("{start} {data}{END}"));
    page
}

fn add_to_head(page: &mut String, element: &str) {
    let lower = page.to_ascii_lowercase();
    let after = |tag: &str| {
        lower
            .find(tag)
            .and_then(|at| Some(at + lower[at..].find('>')? + 1))
    };
    let at = ["<head>", "<head ", "<html", "<!doctype"]
        .into_iter()
        .find_map(after);
    page.insert_str(at.unwrap_or(0), element);
}
