//! Gives a file the form that it ships in: strips a scene, runs a program on it, or cooks a texture, a model, a
//! sound or a font. Results go to the importer's cache, and never where a running game reads.

#![forbid(unsafe_code)]

mod apply;
#[cfg(feature = "textures")]
mod font;
pub mod icon;
#[cfg(feature = "textures")]
mod inspect;
#[cfg(feature = "textures")]
mod model;
#[cfg(feature = "textures")]
mod sound;
mod step;
mod strip;
mod task;
mod texture;

pub use apply::{Cooked, cook};
pub use rpak_importer::gltf::usage::{ImageUse, ModelUses, Usage, is_image, model_uses};
pub use rpak_references::Components;
pub use task::{Cook, Platform, Request, Rules};
pub use texture::classify::evidence::{CodeHabits, Evidence, Purpose, Users};
#[cfg(feature = "textures")]
pub use {
    inspect::{Likeness, as_ordinary_file, likeness, moved_images},
    texture::job::{Treatment, treatment},
};

/// The cooks, in the order in which [`cook`] should apply them.
pub const COOKS: &[Cook] = &[
    strip::COOK,
    step::COOK,
    #[cfg(feature = "textures")]
    font::COOK,
    #[cfg(feature = "textures")]
    sound::COOK,
    #[cfg(feature = "textures")]
    model::unembed::COOK,
    texture::COOK,
    #[cfg(feature = "textures")]
    model::geometry::COOK,
];
