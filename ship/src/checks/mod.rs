//! Whether the game and its platform can use the pack.

pub(crate) mod fitness;
pub(crate) mod glibc;
mod marks;
pub(crate) mod plugin;
pub(crate) mod textures;
