//! The script that starts a web game, and what the page tells it.

use std::fs;
use std::path::Path;

use rpak_archive::Message;
use rpak_pipeline::{Error, code};
use rpak_registry::Index;
use serde_json::json;

use super::glue::Glue;
use super::html::{Element, Html, url};
use super::page::Page;
use super::{LOADER, PAGE, compact, hashed, stream};
use crate::Download;
use crate::job::Job;
use crate::output::earlier::GENERATOR;
use crate::paths::{file_name, files_below};

/// In the script that rpak adds to a page, which waits for the pack by itself.
const WAITS: &str = "rpakLoader?.ready";

#[derive(Default)]
pub(super) struct Loader {
    /// The name of the pack's main file.
    pub pack: Option<String>,
    /// The parts of its text, but for loader.js.
    scripts: Vec<&'static str>,
    /// Those of its element, each after a space.
    attributes: String,
    /// The elements that lead the page to the game's script.
    links: String,
    has_code: bool,
    download: Download,
}

impl Loader {
    /// `file` is the pack's main file in the export.
    pub fn add_pack(&mut self, job: &Job, file: &Path, is_streamed: bool) -> Result<(), Error> {
        let (pack, name) = (job.opener().open(file)?, file_name(file));
        self.attributes += &format!(" data-pack=\"{name}\" data-bytes=\"{}\"", pack.size());
        self.pack = Some(name.into());
        self.download.assets = job.done.pack_bytes;
        if !is_streamed {
            self.download.first_screen += pack.size();
            return Ok(());
        }
        let start = stream::describe(&pack)?;
        self.attributes += &start.attributes;
        self.download.first_screen += start.bytes;
        self.scripts.push(include_str!("stream.js"));
        Ok(())
    }

    /// Replaces the game's module in the staged export `folder` with its compressed parts, where the loader can stand
    /// between the page and wasm-bindgen's script. `markup` is the page with its own scripts.
    pub fn add_code(
        &mut self,
        job: &mut Job,
        page: &mut Page,
        markup: &str,
        folder: &Path,
    ) -> Result<(), Error> {
        let mut glue = Glue::find(folder);
        if glue.is_some() && Glue::is_bypassed_by(markup) {
            let text = Message::new(
                "the page fetches the game's .wasm by itself, starts a worker or pins its scripts, so the code ships uncompressed",
                "start the game with a plain `init()`, and rpak shows the progress",
            );
            job.warn(code::SKIPPED_STEP, text)?;
            glue = None;
        }
        let Some(glue) = glue else {
            if !markup.contains(WAITS) {
                self.attributes += " data-holds";
            }
            let is_code = |file: &Path| {
                file.extension()
                    .is_some_and(|it| it == "wasm" || it == "js")
            };
            for file in files_below(folder).iter().filter(|it| is_code(it)) {
                self.add_first_code(size_of(&folder.join(file))?);
            }
            return Ok(());
        };

        let parts = super::code::write(job, &glue.module, folder)?;
        fs::remove_file(&glue.module).map_err(Error::io(job.output))?;
        let is_compressed = is_only_importer(&page.content()) && glue.is_movable();
        let text = glue.shipped_text();
        let script = glue.write(&text, folder, is_compressed)?;
        self.add_first_code(parts[0].bytes + size_of(&folder.join(script.as_str()))?);
        if is_compressed {
            let part = super::code::write_script(&text, folder)?;
            self.add_first_code(part.bytes);
            self.attributes += &format!(" data-script='{}'", json!(part));
        }
        self.download.code += parts[1..].iter().map(|it| it.bytes).sum::<u64>();
        self.attributes += &format!(" data-code='{}'", json!(parts));
        if glue.needs_webgl() {
            self.attributes += " data-webgl";
        }
        self.scripts.extend(rpak_wasm::DECODER_SCRIPTS);
        self.scripts.push(include_str!("code.js"));
        self.has_code = true;

        page.remove_preloads(&glue.script);
        let [plain, hashed] = [&glue.script, &script].map(|it| format!("./{}", url(it)));
        // Firefox takes only one import map.
        if !page.has_import_map() {
            self.links = format!(
                "<script type=\"importmap\">{}</script>",
                json!({ "imports": { plain: hashed } })
            );
            self.links += &format!("<link rel=\"modulepreload\" href=\"{hashed}\">");
        }
        Ok(())
    }

    fn add_first_code(&mut self, bytes: u64) {
        self.download.code += bytes;
        self.download.first_screen += bytes;
    }

    /// Writes it and the `page` into `folder`, and checks the download against the project's budgets.
    pub fn write(mut self, job: &mut Job, page: Page, folder: &Path) -> Result<(), Error> {
        let mut head = GENERATOR.to_owned();
        if self.pack.is_some() || self.has_code {
            // The braces keep its names from the page's own scripts.
            let (scripts, own) = (self.scripts.concat(), include_str!("loader.js"));
            let text = compact(&format!("{{\n{scripts}{own}}}\n"));
            fs::write(folder.join(LOADER), &text).map_err(Error::io(job.output))?;
            let name = format!("{LOADER}?{}", hashed::digits(blake3::hash(text.as_bytes())));
            self.add_first_code(text.len() as u64);
            let elements = format!(
                "{}<script src=\"{name}\"{}></script>",
                self.links, self.attributes
            );
            head += &update_check(&(elements.clone() + page.content().as_str()), folder)?;
            head += &elements;
        }
        let text = page.with_head(&head);
        fs::write(folder.join(PAGE), &text).map_err(Error::io(job.output))?;
        self.download.first_screen += text.len() as u64;
        self.download.assets += job.done.loose_asset_bytes.unwrap_or(0);

        let sizes = self.download;
        let total = sizes.code + sizes.assets;
        for excess in (job.setup).over_download_budgets(sizes.code, total, sizes.first_screen) {
            job.warn(code::OVER_BUDGET, excess)?;
        }
        job.done.download = Some(sizes);
        Ok(())
    }
}

/// Whether rpak's script starts the game, and nothing else imports. A module that waited for the
/// compressed script would run too late to hear the page's `load` event.
fn is_only_importer(page: &Html) -> bool {
    let has_source = |it: &Element| it.name == "script" && it.get("src").is_some();
    let text = page.as_str().replace("important", "");
    text.contains(WAITS)
        && text.matches("import").count() == 1
        && !page.elements().iter().any(has_source)
}

/// The script that finds a newer release. `markup` is the rest of the page, and names every file that has a hash.
fn update_check(markup: &str, folder: &Path) -> Result<String, Error> {
    let mut build = blake3::Hasher::new();
    build.update(markup.as_bytes());
    let mut renewed = Vec::new();
    for file in &Index::scan(folder, |it| it.as_str() == LOADER).files {
        let has_hash = file.path.file_name().split('.').any(hashed::is_hash);
        if file.path.has_extension(&["css", "js", "mjs", "wasm"]) && !has_hash {
            let place = folder.join(file.path.as_str());
            build.update(&fs::read(&place).map_err(Error::io(&place))?);
            renewed.push(url(&file.path));
        }
    }
    let script = include_str!("update.html").trim_end();
    Ok(script
        .replace("{build}", &hashed::digits(build.finalize()))
        .replace("{files}", &renewed.join(" ")))
}

fn size_of(file: &Path) -> Result<u64, Error> {
    Ok(file.metadata().map_err(Error::io(file))?.len())
}
