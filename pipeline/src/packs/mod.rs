//! Writing packs, and looking inside them.

#[cfg(feature = "textures")]
pub mod decode;
pub mod diff;
pub mod folder;
pub mod keys;
pub mod options;
pub mod output;
pub mod report;
