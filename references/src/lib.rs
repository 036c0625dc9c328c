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
mod format;
mod found;
pub mod gltf;
pub mod maps;
mod reference;
mod rust;
mod scanners;
pub mod tokens;

use rpak_archive::AssetPath;

pub use components::Components;
pub use format::ScannedFormat;
pub use reference::{Kind, Reference};
pub use rust::{Included, Location, Outline, Place, StringLiteral, in_rust, opened_in_rust};

/// The references of the asset `path`, whose content is `text`.
pub fn in_text(path: &AssetPath, text: &str) -> Vec<Reference> {
    ScannedFormat::of_path(path).map_or(Vec::new(), |format| format.scan(path, text))
}
