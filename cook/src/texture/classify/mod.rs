//! Decides whether an image is a texture, which may lose detail, or stays exact. In doubt it stays exact.
//!
//! The `evidence` of the project comes first, and then the image's own `pixels` may raise a doubt.

pub mod evidence;
mod names;
#[cfg(feature = "textures")]
mod normal_map;
#[cfg(feature = "textures")]
pub(super) mod pixels;
