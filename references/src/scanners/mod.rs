//! The table of scanners.

mod data;
mod font;
mod gltf;
mod ldtk;
mod literals;
mod plain;
mod quake_map;
mod scene;
mod script;
mod shader;
mod tiled;
mod xml;
mod yaml;

use std::path::Path;
use std::{fs, io};

use crate::found::Found;

pub(crate) static SCANNERS: &[Scanner] = &[
    Scanner::new(&["gltf", "glb"], gltf::scan).reading(crate::gltf::read_json),
    Scanner::new(
        &["ron", "bsn", "scn", "scene", "mat", "material", "blueprint"],
        scene::scan,
    ),
    Scanner::new(&["json"], data::scan_json).checking(data::check_json),
    Scanner::new(&["yaml", "yml"], yaml::scan).checking(yaml::check),
    Scanner::new(&["tmx", "tsx", "tx"], tiled::scan_xml).checking(tiled::check_xml),
    Scanner::new(&["tmj", "tsj", "tj", "world"], tiled::scan_json).checking(data::check_json),
    Scanner::new(&["ldtk", "ldtkl"], ldtk::scan).checking(data::check_json),
    Scanner::new(&["map"], quake_map::scan)
        .checking(quake_map::check)
        .only_if_text(),
    Scanner::new(&["fnt"], font::scan),
    Scanner::new(&["toml"], data::scan_toml),
    Scanner::new(&["lua", "luau"], script::scan_lua),
    Scanner::new(&["rhai", "js", "ts", "wren"], script::scan_c_like),
    Scanner::new(&["py"], script::scan_python),
    Scanner::new(
        &["wgsl", "wesl", "glsl", "hlsl", "vert", "frag", "comp"],
        shader::scan,
    ),
    Scanner::new(&["xml", "mtlx", "plist", "svg"], xml::scan),
    Scanner::new(
        &[
            "atlas", "cfg", "css", "csv", "ftl", "html", "ini", "md", "meta", "tsv", "txt", "yarn",
        ],
        plain::scan,
    )
    .only_if_text(),
];

type Read = fn(&Path) -> io::Result<Vec<u8>>;
type Check = fn(&str) -> Result<(), String>;
type Scan = fn(&str, &mut Found);

pub(crate) struct Scanner {
    pub extensions: &'static [&'static str],
    /// Gives the text of a file.
    pub read: Read,
    /// Takes any text, well-formed or not.
    pub scan: Scan,
    /// Says why a text is not well-formed, if `scan` may then have missed something.
    pub check: Check,
    /// Whether binary files have these extensions too.
    pub may_be_binary: bool,
}

impl Scanner {
    const fn new(extensions: &'static [&'static str], scan: Scan) -> Self {
        Self {
            extensions,
            read: |file| fs::read(file),
            scan,
            check: |_| Ok(()),
            may_be_binary: false,
        }
    }

    const fn checking(self, check: Check) -> Self {
        Self { check, ..self }
    }

    const fn only_if_text(self) -> Self {
        Self {
            may_be_binary: true,
            ..self
        }
    }

    /// For a format whose text is only a part of the file.
    const fn reading(self, read: Read) -> Self {
        Self { read, ..self }
    }
}

#[cfg(test)]
mod tests {
    use rpak_registry::{Kind, Role};

    use super::SCANNERS;

    #[test]
    fn the_scanners_agree_with_the_table_of_extensions() {
        let scanned = Vec::from_iter(SCANNERS.iter().flat_map(|it| it.extensions).copied());
        for (at, name) in scanned.iter().enumerate() {
            assert!(!scanned[..at].contains(name), "{name} has two scanners");
        }
        for (name, kind, role) in rpak_registry::extensions() {
            let needs_scanner = match kind {
                Kind::Scene | Kind::Script | Kind::Material => role == Role::Asset,
                // An engine loads these two whole, with no imports.
                Kind::Shader => !["spv", "metal"].contains(&name),
                _ => ["glb", "gltf", "fnt"].contains(&name),
            };
            assert_eq!(scanned.contains(&name), needs_scanner, "{name}");
        }
    }
}
