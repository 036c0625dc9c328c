//! What can be asked of a texture.

use std::num::NonZeroU16;

use serde::{Deserialize, Serialize};

use crate::Usage;

/// How textures are cooked. The default leaves them alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct TextureSettings {
    /// The form that the GPU keeps.
    pub compress: Compression,
    /// The most pixels of the longer side.
    pub max_size: Option<NonZeroU16>,
    /// Whether to add mip maps. The default is to add them to what is compressed.
    pub mipmaps: Option<bool>,
    /// What the channels mean, in place of what models or a `.meta` file say.
    pub usage: Option<Usage>,
    /// Whether data of 16 bits or of floats is cooked too, which cuts it to eight bits a channel.
    pub eight_bits: bool,
}

/// A family of GPU formats.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Compression {
    /// `"none"`.
    #[default]
    None,
    /// `"bc"`, for the desktop: BC7, with BC5 for normal maps and BC4 for a single channel.
    Bc,
    /// `"astc"`, for phones: ASTC 4×4.
    Astc,
}

impl TextureSettings {
    pub(super) fn has_mipmaps(&self) -> bool {
        self.mipmaps.unwrap_or(self.compress != Compression::None)
    }
}
