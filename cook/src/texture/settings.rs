//! What rules can ask of an image. Each key that is set overrides what the profile would choose.

use std::num::NonZeroU16;

use rpak_archive::Message;
use serde::{Deserialize, Serialize};

use crate::task::check_as;
use crate::{Rules, Usage};

pub const KEYS: &[&str] = &[
    "compress",
    "eight_bits",
    "exact",
    "max_size",
    "mipmaps",
    "quality",
    "usage",
];

/// The names of the images that leave a model are made from this, so a key that is added is left out while it is unset.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub exact: Option<bool>,
    /// The floor, as PSNR in decibels.
    pub quality: Option<f64>,
    pub compress: Option<Compression>,
    pub mipmaps: Option<bool>,
    /// What the channels mean, in place of what models or a `.meta` file say.
    pub usage: Option<Usage>,
    /// The most pixels of the longer side.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_size: Option<NonZeroU16>,
    /// Whether data of 16 bits or of floats is cooked too, which cuts it to eight bits a channel.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub eight_bits: bool,
}

/// A family of GPU formats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Compression {
    None,
    /// BC7, with BC5 for normal maps and BC4 for a single channel.
    Bc,
    /// ASTC 4×4.
    Astc,
}

impl Settings {
    pub fn blocks(&self) -> Option<Compression> {
        self.compress.filter(|it| *it != Compression::None)
    }

    /// Whether they make the image a texture, whatever it seems to be.
    pub fn order_loss(&self) -> bool {
        self.exact == Some(false) || self.quality.is_some() || self.usage.is_some()
    }

    /// Whether they ask for a change under any profile.
    pub fn change_image(&self) -> bool {
        let asks = self.blocks().is_some() || self.max_size.is_some() || self.mipmaps == Some(true);
        asks && self.exact != Some(true)
    }
}

pub fn check(rule: &Rules) -> Result<(), Message> {
    check_as::<Settings>(rule)?;
    match rule.get("quality").and_then(|it| it.as_f64()) {
        Some(quality) if !(20.0..=60.0).contains(&quality) => Err(Message::new(
            "`quality` is a PSNR in decibels, from 20 to 60",
            "for no loss at all, write exact = true",
        )),
        _ => Ok(()),
    }
}
