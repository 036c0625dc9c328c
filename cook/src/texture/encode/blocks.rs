//! Chooses the smallest GPU format that meets a texture's floor, and spends what is left of the error.

use image::RgbaImage;
use rpak_archive::Message;
use rpak_codecs::image::ktx2::{Blocks, Ktx2, unit_z};
use rpak_importer::pixels::encode::{Encoded, KTX2};

use super::quality::Judge;
use super::tuning::Level;
use super::{error_at, ktx2, max_error};
use crate::texture::plan::{Floor, Plan};
use crate::{Platform, Usage};

/// The mean squared error of blue up to which a normal map counts as being of unit length.
const UNIT_LENGTH_ERROR: u64 = 40;

/// A KTX2 file in the smallest of the platform's formats that meets the floor, if any does.
pub fn smallest(
    levels: &[RgbaImage],
    platform: Platform,
    plan: &Plan,
    floor: Floor,
) -> Result<Option<Encoded>, Message> {
    // The errors of all channels are charged to those that quality is measured in.
    let measured = if plan.usage == Usage::Normal {
        2.0
    } else {
        3.0
    };
    let wanted = max_error(floor, &levels[0]);
    let formats = candidates(platform, plan, &levels[0]);
    for (number, &blocks) in formats.iter().enumerate() {
        let mut file = ktx2::write(levels, Some(blocks), plan.usage)?.bytes;
        let ranges = Ktx2::read(&file)
            .ok_or("cannot be read back as KTX2")?
            .levels;
        let is_last = number + 1 == formats.len();
        let most = if is_last {
            wanted.max(error_at(floor.bearable))
        } else {
            wanted
        };
        let (largest, data) = (Level::new(&levels[0], blocks), &file[ranges[0].clone()]);
        if largest.error_per_texel(data) / measured > most
            || !Judge::new(&levels[0], plan, floor).accepts(&largest.decoded(data), most)
        {
            continue;
        }
        for (image, range) in levels.iter().zip(ranges) {
            let (level, data) = (Level::new(image, blocks), &mut file[range]);
            let mut tuned = data.to_vec();
            level.tune(&mut tuned, wanted * measured);
            // Tuning goes by the sum of the errors, so what it did is undone wherever that would show.
            let verdict = Judge::new(image, plan, floor).verdict(&level.decoded(&tuned), wanted);
            for tile in verdict.faulty_tiles {
                level.copy_tile(data, &mut tuned, tile);
            }
            if verdict.error <= wanted {
                data.copy_from_slice(&tuned);
            }
        }
        return Ok(Some(KTX2.file(file)));
    }
    Ok(None)
}

/// The formats that could hold `image`, the smallest first.
fn candidates(platform: Platform, plan: &Plan, image: &RgbaImage) -> &'static [Blocks] {
    let is_grey = || image.pixels().all(|it| it[0] == it[1] && it[1] == it[2]);
    if platform == Platform::Mobile {
        &[Blocks::Astc]
    } else if image.pixels().any(|texel| texel[3] < 255) {
        &[Blocks::Bc7]
    } else if plan.may_drop_channels && plan.usage == Usage::Single && is_grey() {
        &[Blocks::Bc4]
    } else if plan.may_drop_channels && plan.usage == Usage::Normal && has_unit_length(image) {
        &[Blocks::Bc1, Blocks::Bc5]
    } else {
        &[Blocks::Bc1, Blocks::Bc7]
    }
}

fn has_unit_length(image: &RgbaImage) -> bool {
    let error = |texel: &image::Rgba<u8>| u64::from(texel[2].abs_diff(unit_z(texel.0))).pow(2);
    image.pixels().map(error).sum::<u64>() <= UNIT_LENGTH_ERROR * image.pixels().len() as u64
}
