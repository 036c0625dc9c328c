//! Builds the game with cargo, for the platform that it ships to.

pub(crate) mod assets;
mod bevy_cli;
mod choose;
pub(crate) mod game;
mod linking;
pub(crate) mod rustc;
mod toolchain;
pub(crate) mod wasm;
