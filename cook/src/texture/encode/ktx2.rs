//! Writes KTX2 files.

use block_compression::CompressionVariant;
use ctt::{AlphaMode, ColorSpace, Format, FormatDesc, PipelineOutput, SurfaceRef};
use image::{Rgba32FImage, RgbaImage};
use rpak_archive::Message;
use rpak_codecs::image::ktx2::Blocks;
use rpak_importer::memory;
use rpak_importer::pixels::encode::{Encoded, KTX2};

use super::failed;
use super::level::{astc, bc1_to_5, bc7};
use crate::Usage;

/// A KTX2 of these levels, in blocks of this `kind` or with four bytes a texel.
pub fn write(levels: &[RgbaImage], kind: Option<Blocks>, usage: Usage) -> Result<Encoded, Message> {
    let (color_space, pick) = match usage {
        Usage::Color | Usage::Cutout => (ColorSpace::Srgb, 0),
        _ => (ColorSpace::Linear, 1),
    };
    let formats = match kind {
        None => [Format::R8G8B8A8_SRGB, Format::R8G8B8A8_UNORM],
        Some(Blocks::Bc1) => [Format::BC1_RGBA_SRGB_BLOCK, Format::BC1_RGBA_UNORM_BLOCK],
        Some(Blocks::Bc4) => [Format::BC4_UNORM_BLOCK; 2],
        Some(Blocks::Bc5) => [Format::BC5_UNORM_BLOCK; 2],
        Some(Blocks::Bc7) => [Format::BC7_SRGB_BLOCK, Format::BC7_UNORM_BLOCK],
        Some(Blocks::Astc) => [Format::ASTC_4x4_SRGB_BLOCK, Format::ASTC_4x4_UNORM_BLOCK],
    };
    // The levels are copied, and then written to the file.
    memory::require(levels[0].len().saturating_mul(3));
    let mut blocks = Vec::new();
    for level in levels {
        let compressed = kind.map(|kind| compress(level, kind, color_space));
        blocks.push(compressed.transpose().map_err(failed)?);
    }
    let surfaces = levels
        .iter()
        .zip(&blocks)
        .map(|(level, blocks)| match blocks {
            Some(blocks) => surface(blocks, level.dimensions(), level.height().div_ceil(4)),
            None => surface(level, level.dimensions(), level.height()),
        });
    container(surfaces.collect(), formats[pick], color_space)
}

/// A level of this size, whose `data` has this many `rows` of blocks or texels.
fn surface(data: &[u8], (width, height): (u32, u32), rows: u32) -> SurfaceRef<'_> {
    SurfaceRef {
        data,
        width,
        height,
        depth: 1,
        stride: (data.len() / rows as usize) as u32,
        slice_stride: 0,
    }
}

fn compress(level: &RgbaImage, kind: Blocks, color_space: ColorSpace) -> ctt::Result<Vec<u8>> {
    Ok(match kind {
        Blocks::Bc1 => bc1_to_5(level, CompressionVariant::BC1),
        Blocks::Bc4 => bc1_to_5(level, CompressionVariant::BC4),
        Blocks::Bc5 => super::normals::bc5(level),
        Blocks::Bc7 => bc7(level),
        Blocks::Astc => astc(level, color_space == ColorSpace::Srgb)
            .map_err(|cause| ctt::Error::Compression(cause.to_string()))?,
    })
}

/// `ctt` must be given no work on texels: the release profile leaves it unoptimised, since its SIMD
/// code takes over a minute to optimise.
fn container(
    levels: Vec<SurfaceRef<'_>>,
    format: Format,
    color_space: ColorSpace,
) -> Result<Encoded, Message> {
    let image = ctt::ImageRef {
        surfaces: vec![levels],
        kind: ctt::TextureKind::Texture2D,
        desc: FormatDesc {
            format,
            color_space,
            // This passes all four channels on. `Straight` would blacken what is clear.
            alpha: AlphaMode::Opaque,
        },
    };
    match ctt::convert(image, ctt::ConvertSettings::default()).map_err(failed)? {
        PipelineOutput::Encoded(bytes) => Ok(KTX2.file(bytes)),
        PipelineOutput::Raw(_) => unreachable!("the default container is KTX2"),
    }
}

/// A KTX2 of one level that holds the floats as they are.
pub(super) fn floats(image: &Rgba32FImage) -> Result<Encoded, Message> {
    let data: &[u8] = bytemuck::cast_slice(image.as_raw());
    memory::require(data.len().saturating_mul(2));
    let level = surface(data, image.dimensions(), image.height());
    container(vec![level], Format::R32G32B32A32_SFLOAT, ColorSpace::Linear)
}
