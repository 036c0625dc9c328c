//! Keeps each texel of a BC5 normal map inside the unit circle. Bevy takes the root of 1 - x² - y² with no
//! clamp, and would get NaN outside it.

use block_compression::CompressionVariant;
use image::RgbaImage;
use rpak_codecs::image::ktx2::{Blocks, Texels};

use super::level::{bc1_to_5, clamped};

/// In units of 1/255. A GPU may interpolate a block's values up to a step differently.
const LONGEST: i32 = 252;

fn squared_length(texel: &[u8; 4]) -> i32 {
    (2 * i32::from(texel[0]) - 255).pow(2) + (2 * i32::from(texel[1]) - 255).pow(2)
}

pub fn are_inside(texels: &Texels) -> bool {
    texels.iter().all(|it| squared_length(it) <= LONGEST.pow(2))
}

/// The blocks of `level`. One with a texel outside is encoded again, with its longest vectors ever shorter.
pub fn bc5(level: &RgbaImage) -> Vec<u8> {
    let mut blocks = bc1_to_5(level, CompressionVariant::BC5);
    let across = level.width().div_ceil(4);
    for (block, at) in blocks.chunks_exact_mut(Blocks::Bc5.size()).zip(0..) {
        let mut longest = LONGEST;
        while !are_inside(&Blocks::Bc5.decode(block)) {
            let shorter = RgbaImage::from_fn(4, 4, |x, y| {
                let texel = clamped(level, at % across * 4 + x, at / across * 4 + y);
                shortened(texel.0, longest).into()
            });
            block.copy_from_slice(&bc1_to_5(&shorter, CompressionVariant::BC5));
            longest -= 2;
        }
    }
    blocks
}

fn shortened(mut texel: [u8; 4], longest: i32) -> [u8; 4] {
    let length = squared_length(&texel).isqrt();
    if length > longest {
        for part in &mut texel[..2] {
            *part = (((2 * i32::from(*part) - 255) * longest / length + 256) / 2) as u8;
        }
    }
    texel
}
