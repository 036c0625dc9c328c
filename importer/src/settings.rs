//! What a user can ask of one conversion.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rpak_archive::Message;
use serde::{Deserialize, Serialize};

/// The options of one conversion. All of them are part of its cache key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// A factor on top of the file's own unit. It must be above zero.
    pub scale: f64,
    /// The axis that points up in the file, in place of what the file declares.
    pub up_axis: Option<UpAxis>,
    /// Turns every UV set upside down.
    pub flip_uvs: bool,
    /// Where normals come from.
    pub normals: Normals,
    /// The share of the triangles that each level of detail keeps, falling, between 0 and 1. A
    /// list switches the `lods` pass on. Without one, that pass takes 0.5, 0.25 and 0.125.
    pub lods: Vec<f32>,
    /// Switches passes on or off by name. An unknown name is an error.
    pub passes: BTreeMap<String, bool>,
    /// The filter of every texture, in place of the file's or the game's default.
    pub filter: Option<Filter>,
    /// The alpha mode of every material, in place of what the file says or its textures suggest.
    pub alpha_mode: Option<AlphaMode>,
    /// Takes the root's travel along the ground out of each clip.
    pub in_place: bool,
    /// Rewrites what Bevy would refuse or misread in a glTF or GLB. It is on by default.
    pub mend: bool,
    /// Folders outside the project that a model may read, absolute or relative to the project folder.
    pub allow_folders: Vec<PathBuf>,
    /// The Blender program, for `.blend` and `.abc` files. By default it is searched for.
    pub blender: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            scale: 1.0,
            up_axis: None,
            flip_uvs: false,
            normals: Normals::Keep,
            lods: Vec::new(),
            passes: BTreeMap::new(),
            filter: None,
            alpha_mode: None,
            in_place: false,
            mend: true,
            allow_folders: Vec::new(),
            blender: None,
        }
    }
}

/// A value that [`Settings::check`] refuses.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct SettingError {
    /// The field of [`Settings`] that holds it.
    pub key: &'static str,
    /// The unknown name, if the field is `passes`.
    pub pass: Option<String>,
    /// The cause and the fix.
    pub message: Message,
}

/// The axis that points up, in a right-handed space.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum UpAxis {
    /// `"x"`.
    #[serde(alias = "X")]
    X,
    /// `"y"`, as in glTF and Bevy.
    #[default]
    #[serde(alias = "Y")]
    Y,
    /// `"z"`, as in Blender and 3ds Max.
    #[serde(alias = "Z")]
    Z,
}

/// What the `normals` pass does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Normals {
    /// `"keep"`: keeps the file's normals, and makes them where they are missing.
    #[default]
    Keep,
    /// `"smooth"`: replaces them with the average of the faces that meet at each position.
    Smooth,
    /// `"flat"`: replaces them with each triangle's own.
    Flat,
}

/// What lies between a texture's texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Filter {
    /// `"linear"`: a blend of them.
    Linear,
    /// `"nearest"`: the nearest, as for pixel art.
    Nearest,
}

/// What a material does with the alpha of its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum AlphaMode {
    /// `"opaque"`: ignores it.
    Opaque,
    /// `"mask"`: cuts holes where it is low.
    Mask,
    /// `"blend"`: lets what is behind show through.
    Blend,
}
