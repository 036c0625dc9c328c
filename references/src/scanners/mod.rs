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
