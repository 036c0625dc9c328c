//! Builds the game with cargo, for the platform that it ships to.

pub(crate) mod assets;
pub(crate) mod game;
mod linking;
pub(crate) mod rustc;
mod toolchain;
pub(crate) mod wasm;
