//! Chooses the smallest GPU format that meets a texture's floor, and spends what is left of the error.

use image::RgbaImage;
use rpak_archive::Message;
use rpak_codecs::image::ktx2::{Blocks, Ktx2, unit_z};

use super::ktx2;
use super::tuning::Level;
use crate::{Platform, Usage, Users};

/// The mean squared error of blue up to which a normal map counts as being of unit length.
const UNIT_LENGTH_ERROR: u64 = 40;

pub struct Limits {
    /// The mean squared error to stay within.
    pub max_error: f64,
    /// The most of it that the best format may have, if none stays within that.
    pub bearable_error: f64,
}

/// A KTX2 file in the first of `formats` that keeps the limits, if any does.
pub fn smallest(
    levels: &[RgbaImage],
    formats: &[Blocks],
    usage: Usage,
    limits: Limits,
) -> Result<Option<Vec<u8>>, Message> {
    // The errors of all channels are charged to those that quality is measured in.
    let measured = if usage == Usage::Normal { 2.0 } else { 3.0 };
    for (number, &blocks) in formats.iter().enumerate() {
        let mut file = ktx2::write(levels, Some(blocks), usage).map_err(super::failed)?;
        let ranges = Ktx2::read(&file)
            .ok_or("cannot be read back as KTX2")?
            .levels;
        let largest = Level::new(&levels[0], blocks);
        let error = largest.error_per_texel(&file[ranges[0].clone()]) / measured;
        let is_last = number + 1 == formats.len();
        if error <= limits.max_error || is_last && error <= limits.bearable_error {
            for (image, range) in levels.iter().zip(ranges) {
                Level::new(image, blocks).tune(&mut file[range], limits.max_error * measured);
            }
            return Ok(Some(file));
        }
    }
    Ok(None)
}

/// The formats that could hold `image`, the smallest first.
pub fn candidates(
    platform: Platform,
    usage: Usage,
    users: Users,
    image: &RgbaImage,
) -> &'static [Blocks] {
    // Bevy's materials know of formats with fewer channels, and a game's own shader may not.
    let is_in_material = users >= Users::Materials;
    let is_grey = || image.pixels().all(|it| it[0] == it[1] && it[1] == it[2]);
    if platform == Platform::Mobile {
        &[Blocks::Astc]
    } else if image.pixels().any(|texel| texel[3] < 255) {
        &[Blocks::Bc7]
    } else if is_in_material && usage == Usage::Single && is_grey() {
        &[Blocks::Bc4]
    } else if is_in_material && usage == Usage::Normal && has_unit_length(image) {
        &[Blocks::Bc1, Blocks::Bc5]
    } else {
        &[Blocks::Bc1, Blocks::Bc7]
    }
}

fn has_unit_length(image: &RgbaImage) -> bool {
    let error = |texel: &image::Rgba<u8>| u64::from(texel[2].abs_diff(unit_z(texel.0))).pow(2);
    image.pixels().map(error).sum::<u64>() <= UNIT_LENGTH_ERROR * image.pixels().len() as u64
}
