//! Compresses one level of a texture to a GPU's blocks.

use block_compression::{CompressionVariant, encode::compress_rgba8};
use ctt_astcenc::bindings::{astcenc_image, astcenc_type_ASTCENC_TYPE_U8};
use ctt_astcenc::{Context, Flags, Preset, Profile, Swizzle};
use ctt_bc7f::bindings::cPackBC7FlagDefault;
use image::{Rgba, RgbaImage};

/// Both BC7 and ASTC take this many bytes for a block.
const BLOCK_BYTES: usize = 16;

/// BC1, BC4 or BC5.
pub fn bc1_to_5(level: &RgbaImage, variant: CompressionVariant) -> Vec<u8> {
    let [width, height] = [level.width(), level.height()].map(|side| side.next_multiple_of(4));
    let mut blocks = vec![0; variant.blocks_byte_size(width, height)];
    let padded = RgbaImage::from_fn(width, height, |x, y| clamped(level, x, y));
    compress_rgba8(variant, &padded, &mut blocks, width, height, width * 4);
    blocks
}

pub fn bc7(level: &RgbaImage) -> Vec<u8> {
    let across = level.width().div_ceil(4);
    let mut blocks = vec![0; block_count(level) * BLOCK_BYTES];
    let rows = blocks.chunks_mut(across as usize * BLOCK_BYTES);
    for (row, top) in rows.zip((0..).step_by(4)) {
        // The encoder takes one block's texels after another's, like an image that is one block wide.
        let column = RgbaImage::from_fn(4, across * 4, |x, y| {
            clamped(level, y / 4 * 4 + x, top + y % 4)
        });
        ctt_bc7f::compress_blocks_into(&column, row, cPackBC7FlagDefault);
    }
    blocks
}

pub fn astc(level: &RgbaImage, is_srgb: bool) -> Result<Vec<u8>, ctt_astcenc::Error> {
    let profile = if is_srgb {
        Profile::LdrSrgb
    } else {
        Profile::Ldr
    };
    let flags = Flags::SELF_DECOMPRESS_ONLY;
    let config = ctt_astcenc::config_init(profile, 4, 4, 1, Preset::Medium, flags)?;
    // The encoder only reads through this pointer.
    let mut texels = level.as_ptr().cast_mut().cast();
    let mut image = astcenc_image {
        dim_x: level.width(),
        dim_y: level.height(),
        dim_z: 1,
        data_type: astcenc_type_ASTCENC_TYPE_U8,
        data: &mut texels,
    };
    let mut blocks = vec![0; block_count(level) * BLOCK_BYTES];
    Context::new(&config)?.compress(&mut image, Swizzle::IDENTITY, &mut blocks)?;
    Ok(blocks)
}

fn block_count(level: &RgbaImage) -> usize {
    level.width().div_ceil(4) as usize * level.height().div_ceil(4) as usize
}

/// The edge is repeated to fill the last blocks.
pub fn clamped(level: &RgbaImage, x: u32, y: u32) -> Rgba<u8> {
    level[(x.min(level.width() - 1), y.min(level.height() - 1))]
}
