//! What a release does to a file that ships: strips a scene, cooks a texture, or runs a program on it.
//! Results go to the cache, and never where a running game reads.

#![forbid(unsafe_code)]

mod apply;
#[cfg(feature = "textures")]
mod font;
#[cfg(feature = "textures")]
mod geometry;
#[cfg(feature = "textures")]
mod image;
#[cfg(feature = "textures")]
mod inspect;
#[cfg(feature = "textures")]
mod model_images;
#[cfg(feature = "textures")]
mod normal_map;
mod purpose;
#[cfg(feature = "textures")]
mod sound;
mod step;
mod strip;
mod task;
mod texture;
#[cfg(feature = "textures")]
mod unembed;

use rpak_importer::gltf::usage;

pub use apply::{Cooked, cook};
pub use purpose::{Platform, Purpose, Users};
pub use rpak_references::Components;
pub use task::{Cook, Request, Rules};
use texture::Compression;
pub use usage::{ModelUses, Usage, is_image, model_uses};
#[cfg(feature = "textures")]
pub use {
    self::image::{Treatment, treatment},
    inspect::{Likeness, as_ordinary_file, likeness, moved_images},
};

/// The cooks, in the order in which [`cook`] should apply them.
pub const COOKS: &[Cook] = &[
    strip::COOK,
    texture::COOK,
    step::COOK,
    #[cfg(feature = "textures")]
    font::COOK,
    #[cfg(feature = "textures")]
    sound::COOK,
    #[cfg(feature = "textures")]
    unembed::COOK,
    #[cfg(feature = "textures")]
    image::COOK,
    #[cfg(feature = "textures")]
    geometry::COOK,
];
