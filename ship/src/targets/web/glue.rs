//! The script that wasm-bindgen writes, made to take its module from the loader.

use std::fs;
use std::path::{Path, PathBuf};

use rpak_archive::AssetPath;
use rpak_pipeline::Error;

use super::html::url;
use super::{compact, hashed};
use crate::paths::files_below;

/// A function that is declared in a module can be replaced before the module exports it.
const PREFIX: &str = r#"{
  const [init, getImports, loader] = [__wbg_init, __wbg_get_imports, globalThis.rpakLoader];
  let started;
  __wbg_init = () => (started ??= loader.start((module_or_path) => init({argument}), () => wasm));
  __wbg_get_imports = (...given) => Object.assign(getImports(...given), loader.imports);
}
"#;

pub(super) struct Glue {
    /// In the export.
    pub script: AssetPath,
    pub module: PathBuf,
    text: String,
}

impl Glue {
    /// That of the only game in the staged export `folder`, if it is as wasm-bindgen wrote it, with no threads.
    pub fn find(folder: &Path) -> Option<Self> {
        let mut games = files_below(folder).into_iter().filter_map(|module| {
            let stem = module.to_str()?.strip_suffix("_bg.wasm")?;
            let script = format!("{stem}.js");
            let text = fs::read_to_string(folder.join(&script)).ok()?;
            Some(Self {
                script: script.replace('\\', "/").parse().ok()?,
                module: folder.join(module),
                text,
            })
        });
        let only = games.next().filter(|_| games.next().is_none())?;
        let has = |words| only.text.contains(words);
        let is_known =
            has("function __wbg_init(") && has("function __wbg_get_imports(") && has("\nexport ");
        // A worker imports the script with no loader beside it.
        (is_known && !has("shared:true")).then_some(only)
    }

    /// Whether `markup`, which is the page with its own scripts, needs the module or its script as they are.
    pub fn is_bypassed_by(markup: &str) -> bool {
        if markup.contains("new Worker(") || markup.contains("\"integrity\":") {
            return true;
        }
        // A script may put the rest of the name together.
        markup.match_indices("_bg.wasm").any(|(at, _)| {
            let before = markup[..at].trim_end_matches(|it| !"\"'`=".contains(it));
            let before =
                before.trim_end_matches(|it: char| it.is_whitespace() || "\"'`".contains(it));
            !["module_or_path:", "init(", "href="]
                .iter()
                .any(|it| before.ends_with(it))
        })
    }

    pub fn needs_webgl(&self) -> bool {
        self.text.contains("WebGL2RenderingContext") && !self.text.contains("requestAdapter")
    }

    /// Whether it works from any address. It names the module by its own address, but is given that.
    pub fn is_movable(&self) -> bool {
        let is_import = |line: &str| line.starts_with("import ") || line.contains("import(");
        self.text.matches("import.meta").count() <= 1 && !self.text.lines().any(is_import)
    }

    /// The script as it ships.
    pub fn shipped_text(&self) -> String {
        // Before 0.2.93 it takes the module itself.
        let argument = if self.text.contains("({module_or_path} = ") {
            "{ module_or_path }"
        } else {
            "module_or_path"
        };
        compact(&(PREFIX.replace("{argument}", argument) + &self.text))
    }

    /// Writes the shipped `text` under a name with its hash, and gives what the page is to import. That is a small file
    /// that asks the loader, if the script `is_compressed`. The plain name leads there, for whatever an import map does not reach.
    pub fn write(
        &self,
        text: &str,
        folder: &Path,
        is_compressed: bool,
    ) -> Result<AssetPath, Error> {
        let plain = folder.join(self.script.as_str());
        let stem = self.script.file_name().trim_end_matches(".js");
        let beside = plain.parent().unwrap_or(folder);
        let write = |text: &str| -> Result<_, Error> {
            let name = hashed::write(beside, stem, "js", text.as_bytes())?;
            Ok((url(&name.parse().map_err(Error::internal)?), name))
        };
        let (mut address, mut name) = write(text)?;
        if is_compressed {
            let names = self.exports().join(", ");
            (address, name) = write(&format!(
                "const rpakScript = await globalThis.rpakLoader.script(() => import(\"./{address}\"));\n\
                export default rpakScript.default;\nexport const {{ {names} }} = rpakScript;\n"
            ))?;
        }
        let lead =
            format!("export * from \"./{address}\";\nexport {{ default }} from \"./{address}\";\n");
        fs::write(&plain, lead).map_err(Error::io(&plain))?;
        let parent = self.script.parent().unwrap_or_else(AssetPath::root);
        parent.join(&name).map_err(Error::internal)
    }

    /// The names that it exports, but for the default.
    fn exports(&self) -> Vec<&str> {
        let mut names = Vec::new();
        let lines = self.text.lines();
        for line in lines.filter_map(|it| it.strip_prefix("export ")) {
            match line.strip_prefix('{').and_then(|it| it.split_once('}')) {
                Some((list, _)) => names.extend(
                    list.split(',')
                        .filter_map(|it| it.split_whitespace().last()),
                ),
                None if line.starts_with("default ") => {}
                // As in `function NAME(`, `class NAME {` and `const NAME =`.
                None => names.extend(line.trim_start_matches("async ").split([' ', '(']).nth(1)),
            }
        }
        names.retain(|it| *it != "default");
        names
    }
}
