//! Chooses the smallest GPU format that meets a texture's floor, and spends what is left of the error.

use image::RgbaImage;

use super::ktx2::{Ktx2, unit_z};
use super::tuning::Level;
use crate::texture::encode::{Blocks, ktx2, with_mip_maps};
use crate::texture::resample::passing;
use crate::{Platform, Usage, Users};

/// The mean squared error of blue up to which a normal map counts as being of unit length.
const UNIT_LENGTH_ERROR: u64 = 40;

pub(super) struct Wish {
    pub platform: Platform,
    pub usage: Usage,
    pub users: Users,
    pub has_mipmaps: bool,
    /// The mean squared error to stay within.
    pub max_error: f64,
    /// The most of it that the best format may have, if none stays within that.
    pub bearable_error: f64,
}

impl Wish {
    /// A KTX2 file, unless every format has too much error.
    pub fn encode(&self, image: RgbaImage) -> Result<Option<Vec<u8>>, String> {
        let formats = self.formats(&image);
        let share = passing(&image) as f64 / image.pixels().len() as f64;
        let levels = if self.has_mipmaps {
            let share = (self.usage == Usage::Cutout).then_some(share);
            with_mip_maps(image, self.usage, share)
        } else {
            vec![image]
        };
        // The errors of all channels are charged to those that quality is measured in.
        let measured = if self.usage == Usage::Normal {
            2.0
        } else {
            3.0
        };
        for (number, &blocks) in formats.iter().enumerate() {
            let file = ktx2(&levels, Some(blocks), self.usage);
            let mut file = file.map_err(|cause| format!("it cannot be encoded: {cause}"))?;
            let ranges = Ktx2::read(&file).ok_or("its KTX2 cannot be read")?.levels;
            let largest = Level::new(&levels[0], blocks);
            let error = largest.error_per_texel(&file[ranges[0].clone()]) / measured;
            let is_last = number + 1 == formats.len();
            if error <= self.max_error || is_last && error <= self.bearable_error {
                for (image, range) in levels.iter().zip(ranges) {
                    Level::new(image, blocks).tune(&mut file[range], self.max_error * measured);
                }
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    /// The smallest first.
    fn formats(&self, image: &RgbaImage) -> &'static [Blocks] {
        // Bevy's materials know of formats with fewer channels, and a game's own shader may not.
        let is_in_material = self.users >= Users::Materials;
        let is_grey = || image.pixels().all(|it| it[0] == it[1] && it[1] == it[2]);
        if self.platform == Platform::Mobile {
            &[Blocks::Astc]
        } else if image.pixels().any(|texel| texel[3] < 255) {
            &[Blocks::Bc7]
        } else if is_in_material && self.usage == Usage::Single && is_grey() {
            &[Blocks::Bc4]
        } else if is_in_material && self.usage == Usage::Normal && has_unit_length(image) {
            &[Blocks::Bc1, Blocks::Bc5]
        } else {
            &[Blocks::Bc1, Blocks::Bc7]
        }
    }
}

fn has_unit_length(image: &RgbaImage) -> bool {
    let error = |texel: &image::Rgba<u8>| u64::from(texel[2].abs_diff(unit_z(texel.0))).pow(2);
    image.pixels().map(error).sum::<u64>() <= UNIT_LENGTH_ERROR * image.pixels().len() as u64
}
