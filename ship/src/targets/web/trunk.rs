//! Does what the `data-trunk` elements of a Trunk source page ask for.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use rpak_archive::{AssetPath, Message};
use rpak_pipeline::internal::require_sound;
use rpak_pipeline::{Error, code};
use rpak_registry::Index;
use rpak_vfs::Project;

use super::html::{Element, Html, escape, read_text, url};
use crate::paths::{file_name, resolved};

/// The files that a page brings along, by their paths in the export.
#[derive(Default)]
pub(super) struct Copies {
    pub files: BTreeMap<AssetPath, PathBuf>,
    /// Those of copied folders that the pack stands for.
    pub assets: BTreeMap<AssetPath, PathBuf>,
    /// Those whose text is now in the page.
    pub inlined: Vec<PathBuf>,
}

pub(super) fn is_source_page(html: &Html) -> bool {
    html.elements().iter().any(is_for_trunk)
}

fn is_for_trunk(element: &Element) -> bool {
    element.get("data-trunk").is_some()
}

/// Turns `html`, which was read from `file`, into a page for a browser. It does not start the game yet.
pub(super) fn build(html: &mut Html, file: &Path, project: &Project) -> Result<Copies, Error> {
    let mut builder = Builder {
        page: file,
        project,
        copies: Copies::default(),
    };
    // Without a base, the page works in any folder of a host.
    html.remove(|it| it.name == "base" && it.get("data-trunk-public-url").is_some());
    html.replace(|it| is_for_trunk(it).then(|| builder.markup(it)).transpose())?;
    Ok(builder.copies)
}

struct Builder<'a> {
    page: &'a Path,
    project: &'a Project,
    copies: Copies,
}

impl Builder<'_> {
    /// What takes the place of `element`.
    fn markup(&mut self, element: &Element) -> Result<String, Error> {
        let rest = other_attributes(element);
        if element.name == "script" {
            if element.is_self_closing {
                return Err(self.fault("a script ends in `/>`", "end it with `></script>`"));
            }
            let url = self.copy_file(element)?;
            return Ok(format!("<script src=\"{url}\"{rest}></script>"));
        }
        match element.get("rel").unwrap_or_default() {
            "rust" if element.get("data-type") == Some("worker") => {
                Err(self.needs_trunk("a worker"))
            }
            "rust" if element.get("data-initializer").is_some() => {
                Err(self.needs_trunk("an initializer"))
            }
            "rust" => Ok(String::new()),
            "inline" => self.inline(element),
            "css" => {
                let url = self.copy_file(element)?;
                Ok(format!("<link rel=\"stylesheet\" href=\"{url}\"{rest}>"))
            }
            "icon" => {
                let url = self.copy_file(element)?;
                Ok(format!("<link rel=\"icon\" href=\"{url}\"{rest}>"))
            }
            "copy-file" => self.copy_file(element).map(|_| String::new()),
            "copy-dir" => self.copy_folder(element).map(|()| String::new()),
            other => Err(self.needs_trunk(&format!("rel=\"{other}\""))),
        }
    }

    fn inline(&mut self, element: &Element) -> Result<String, Error> {
        let source = self.source(element)?;
        let extension = source.extension().unwrap_or_default().to_string_lossy();
        let text = read_text(&source)?;
        // An end tag in one of its strings would end the element.
        let code = text
            .replace("</script", "<\\/script")
            .replace("</style", "<\\/style");
        let markup = match element.get("type").unwrap_or(&extension) {
            "html" | "svg" => text,
            "css" => format!("<style>{code}</style>"),
            "js" => format!("<script>{code}</script>"),
            "mjs" | "module" => format!("<script type=\"module\">{code}</script>"),
            other => return Err(self.needs_trunk(&format!("inline type \"{other}\""))),
        };
        self.copies.inlined.push(source);
        Ok(markup)
    }

    /// Gives the copy's URL.
    fn copy_file(&mut self, element: &Element) -> Result<String, Error> {
        let source = self.source(element)?;
        let folder = element.get("data-target-path").unwrap_or(".");
        let path = self.target(&format!("{folder}/{}", file_name(&source)))?;
        let url = url(&path);
        self.add(path, source)?;
        Ok(url)
    }

    fn copy_folder(&mut self, element: &Element) -> Result<(), Error> {
        let source = self.source(element)?;
        let (place, assets) = (resolved(&source), resolved(self.project.asset_root()));
        if place != assets && assets.starts_with(&place) {
            let fix = "name only the folders that the page needs";
            return Err(self.fault("it copies a folder that holds the assets", fix));
        }
        let name = file_name(&source);
        let folder = element.get("data-target-path").unwrap_or(&name);
        let below = require_sound(Index::scan(&source, |path| self.project.skips(path)))?;
        for file in &below.files {
            let path = self.target(&format!("{folder}/{}", file.path))?;
            if place.starts_with(&assets) {
                self.copies.assets.insert(path, below.location(file));
            } else {
                self.add(path, below.location(file))?;
            }
        }
        Ok(())
    }

    fn add(&mut self, path: AssetPath, source: PathBuf) -> Result<(), Error> {
        match self.copies.files.insert(path.clone(), source.clone()) {
            Some(other) if resolved(&other) != resolved(&source) => Err(self.fault(
                format!("two of its files would ship as {path}"),
                "give one a data-target-path",
            )),
            _ => Ok(()),
        }
    }

    fn source(&self, element: &Element) -> Result<PathBuf, Error> {
        let Some(name) = element.get("href").or(element.get("src")) else {
            return Err(self.fault("a data-trunk element names no file", "add its href or src"));
        };
        // Trunk starts at the page's folder even after a leading slash.
        let source = self.page.with_file_name(name.trim_start_matches('/'));
        if !source.exists() {
            return Err(self.fault(
                format!("it names {name}, which is not there"),
                "correct the path",
            ));
        }
        Ok(source)
    }

    fn target(&self, path: &str) -> Result<AssetPath, Error> {
        path.parse().map_err(|_| {
            let cause = format!("{path} is not a path inside the export");
            self.fault(cause, "correct its data-target-path")
        })
    }

    fn needs_trunk(&self, what: &str) -> Error {
        self.fault(format!("only Trunk can build a page with {what}"), "run `trunk build --release`, and give its folder as --runtime, with no `page` in project.toml")
    }

    fn fault(&self, cause: impl Display, fix: &str) -> Error {
        Error::at(code::RUNTIME, self.page, Message::new(cause, fix))
    }
}

/// Those that are meant for the browser, such as `defer` and `media`, each after a space.
fn other_attributes(element: &Element) -> String {
    let mut markup = String::new();
    for (name, value) in &element.attributes {
        if !["data-trunk", "data-target-path", "href", "rel", "src"].contains(&name.as_str()) {
            markup += &format!(" {name}=\"{}\"", escape(value));
        }
    }
    markup
}
