//! What a release does to a file that ships: strips a scene, cooks a texture, or runs a program on it.
//! Results go to the cache, and never where a running game reads.

mod apply;
#[cfg(feature = "profiles")]
mod font;
#[cfg(feature = "profiles")]
mod geometry;
#[cfg(feature = "profiles")]
mod image;
#[cfg(feature = "profiles")]
mod inspect;
#[cfg(feature = "textures")]
mod model_images;
#[cfg(feature = "textures")]
mod normal_map;
mod purpose;
#[cfg(feature = "profiles")]
mod sound;
mod step;
mod strip;
mod task;
mod texture;
#[cfg(feature = "profiles")]
mod unembed;
pub(crate) mod usage;

use std::path::Path;

use rpak_archive::AssetPath;
use serde::Serialize;

use crate::{Error, Imported, Project};
pub use apply::Cooked;
pub use purpose::{Platform, Purpose, Users};
pub use rpak_references::Components;
pub use step::Step;
pub use task::{Cook, Request, Rules};
pub use texture::{Compression, TextureSettings};
pub use usage::{ModelUses, Usage, is_image, model_uses, texture_uses};
#[cfg(feature = "profiles")]
pub use {
    self::image::{Treatment, treatment},
    inspect::{Likeness, as_ordinary_file, likeness, moved_images},
};

/// The cooks, in the order in which [`Project::cook_with`] should apply them.
pub const COOKS: &[Cook] = &[
    strip::COOK,
    texture::COOK,
    step::COOK,
    #[cfg(feature = "profiles")]
    font::COOK,
    #[cfg(feature = "profiles")]
    sound::COOK,
    #[cfg(feature = "profiles")]
    unembed::COOK,
    #[cfg(feature = "profiles")]
    image::COOK,
    #[cfg(feature = "profiles")]
    geometry::COOK,
];

/// One of the first three cooks with its settings, for [`Project::cook`]. Later cooks have no recipe.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub enum Recipe<'a> {
    /// Removes the other components from a RON or BSN scene.
    Strip(&'a Components),
    /// Cooks an image, whose authored `.meta` file has these bytes, or the images inside a glTF or GLB.
    /// It needs the `textures` feature.
    Texture(&'a TextureSettings, Option<&'a [u8]>),
    /// Runs an outside program.
    Run(&'a Step),
}

impl Recipe<'_> {
    /// Whether it is for files of this kind.
    pub fn suits(&self, path: &AssetPath) -> bool {
        match self {
            Self::Strip(components) => components.concerns(path),
            Self::Texture(settings, _) => settings.concerns(path),
            Self::Run(step) => !step.run.is_empty(),
        }
    }
}

impl Project<'_> {
    /// Applies `recipe` to the asset `path`, which is at `file`, unless the cache has the result.
    /// With [`ships_source`](Imported::ships_source), the file itself needs no change.
    pub fn cook(&self, path: &AssetPath, file: &Path, recipe: Recipe) -> Result<Imported, Error> {
        let (cook, task) = match recipe {
            Recipe::Strip(components) => (&strip::COOK, Ok(strip::task(components))),
            Recipe::Texture(settings, meta) => (
                &texture::COOK,
                Ok(texture::task(
                    settings.clone(),
                    meta.map(Vec::from),
                    Users::of_caller(settings),
                )),
            ),
            Recipe::Run(step) => (&step::COOK, step::task(step.clone(), self)),
        };
        self.apply(cook, task, path, file)
    }
}
