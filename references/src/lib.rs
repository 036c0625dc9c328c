//! What one asset refers to, with a scanner for each language. It does not know which files exist.
//!
//! ```
//! use rpak_references::{Kind, in_text};
//!
//! let script = "-- 'old.png'\nlocal door = require 'parts.door'";
//! let found = in_text(&"scripts/main.lua".parse()?, script);
//! assert_eq!((found.len(), found[0].line, found[0].kind), (1, 2, Kind::Module));
//! assert!(found[0].places.contains(&"scripts/parts/door.lua".parse()?));
//! # Ok::<(), rpak_archive::PathError>(())
//! ```

#![forbid(unsafe_code)]

mod components;
mod found;
pub mod gltf;
mod reference;
mod scanners;
pub mod tokens;

use std::io;
use std::path::Path;

use rpak_archive::AssetPath;

pub use components::Components;
use found::Found;
pub use reference::{Kind, Reference};

/// The references of the asset `path`, which is at `file`. One of a kind that has none is not opened.
/// In a scene, only the components that `kept` keeps count, and brackets that do not pair are an error.
pub fn in_file(path: &AssetPath, file: &Path, kept: &Components) -> io::Result<Vec<Reference>> {
    let Some(scanner) = scanners::for_path(path) else {
        return Ok(Vec::new());
    };
    let bytes = (scanner.read)(file)?;
    let text = encoding_rs::UTF_8.decode(&bytes).0;
    // A scene or script that only seems to name nothing would have all that it names pruned.
    if text.bytes().take(2).any(|byte| byte == 0) {
        return Err(io::Error::other("it is not UTF-8 text; save it as UTF-8"));
    }
    if path.has_extension(&["ron"]) && text.trim().is_empty() {
        return Err(io::Error::other("it is empty; save it again, or delete it"));
    }
    let stripped = kept.blanked(path, &text).map_err(io::Error::other)?;
    Ok(in_text(path, stripped.as_deref().unwrap_or(&text)))
}

/// The references of the asset `path`, whose content is `text`.
pub fn in_text(path: &AssetPath, text: &str) -> Vec<Reference> {
    let Some(scanner) = scanners::for_path(path) else {
        return Vec::new();
    };
    let mut found = Found::new(path, text);
    (scanner.scan)(text, &mut found);
    found.into_references()
}
