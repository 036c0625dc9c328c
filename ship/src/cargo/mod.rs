//! Builds the game with cargo, for the platform that it ships to.

mod activity;
pub(crate) mod assets;
pub(crate) mod game;
mod getrandom;
mod linking;
mod profile;
pub(crate) mod rustc;
mod toolchain;
pub(crate) mod wasm;
mod zig;
