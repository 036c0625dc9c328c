//! What a release is for, and what its project knows of an image before the pixels are looked at.

use serde::Serialize;

use super::Usage;

/// What a built-in profile cooks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub enum Platform {
    /// Textures in BC blocks.
    Desktop,
    /// Textures in ASTC blocks.
    Mobile,
    /// The smallest download.
    Web,
}

/// What an image is for. By default nothing is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Purpose {
    /// What its channels mean.
    pub usage: Option<Usage>,
    /// Who is known to use it.
    pub users: Users,
    /// Whether anything suggests that it must keep its exact pixels.
    pub is_exact: bool,
}

/// Who uses an image. The later ones allow more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub enum Users {
    /// It may be a sprite or a stack of layers, and its usage is a guess.
    #[default]
    Unknown,
    /// Materials do, so it is a surface's texture.
    Materials,
    /// Models do and nothing else, so not even its size matters.
    OnlyModels,
}
