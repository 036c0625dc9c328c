//! The table of scanners.

mod data;
mod gltf;
mod literals;
mod scene;
mod script;
mod shader;
mod xml;

use std::path::Path;
use std::{fs, io};

use rpak_archive::AssetPath;

use crate::found::Found;

const SCANNERS: &[Scanner] = &[
    Scanner::new(&["gltf", "glb"], gltf::scan).reading(crate::gltf::read_json),
    Scanner::new(
        &["ron", "bsn", "scn", "scene", "mat", "material", "blueprint"],
        scene::scan,
    ),
    Scanner::new(&["json", "ldtk", "tmj", "tsj", "fnt"], data::scan_json),
    Scanner::new(&["toml"], data::scan_toml),
    Scanner::new(&["lua", "luau"], script::scan_lua),
    Scanner::new(&["rhai", "js", "ts", "wren"], script::scan_c_like),
    Scanner::new(&["py"], script::scan_python),
    Scanner::new(
        &["wgsl", "wesl", "glsl", "hlsl", "vert", "frag", "comp"],
        shader::scan,
    ),
    Scanner::new(&["xml", "mtlx", "tmx", "tsx"], xml::scan),
];

type Read = fn(&Path) -> io::Result<Vec<u8>>;
type Scan = fn(&str, &mut Found);

pub(crate) struct Scanner {
    extensions: &'static [&'static str],
    /// Gives the text of a file.
    pub read: Read,
    /// Takes any text, well-formed or not.
    pub scan: Scan,
}

impl Scanner {
    const fn new(extensions: &'static [&'static str], scan: Scan) -> Self {
        Self {
            extensions,
            read: |file| fs::read(file),
            scan,
        }
    }

    /// For a format whose text is only a part of the file.
    const fn reading(self, read: Read) -> Self {
        Self { read, ..self }
    }
}

pub(crate) fn for_path(path: &AssetPath) -> Option<&'static Scanner> {
    SCANNERS
        .iter()
        .find(|scanner| path.has_extension(scanner.extensions))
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
