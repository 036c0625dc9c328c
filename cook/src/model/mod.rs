//! The cooks for a glTF or GLB.

mod arrays;
pub mod geometry;
pub mod images;
pub mod unembed;
