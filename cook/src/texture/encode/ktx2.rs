//! Writes KTX2 files.

use block_compression::{CompressionVariant, encode::compress_rgba8};
use ctt::encoders::Encoder;
use ctt::{AlphaMode, ColorSpace, Format, FormatDesc, PipelineOutput, SurfaceRef, TargetFormat};
use image::{Rgba32FImage, RgbaImage};
use rpak_importer::memory;
use rpak_importer::pixels::encode::{Encoded, KTX2};

use crate::Usage;

/// A GPU format with blocks of 4×4 texels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Blocks {
    Bc1,
    Bc4,
    Bc5,
    Bc7,
    Astc,
}

/// A KTX2 of these levels, in blocks of this `kind` or with four bytes a texel.
pub fn write(levels: &[RgbaImage], kind: Option<Blocks>, usage: Usage) -> ctt::Result<Vec<u8>> {
    let (color_space, pick) = match usage {
        Usage::Color | Usage::Cutout => (ColorSpace::Srgb, 0),
        _ => (ColorSpace::Linear, 1),
    };
    let mut format = [Format::R8G8B8A8_SRGB, Format::R8G8B8A8_UNORM][pick];
    let (mut target, mut channels) = (None, None);
    match kind {
        None => {}
        Some(Blocks::Bc1) => {
            format = [Format::BC1_RGBA_SRGB_BLOCK, Format::BC1_RGBA_UNORM_BLOCK][pick];
            channels = Some(CompressionVariant::BC1);
        }
        Some(Blocks::Bc5) => {
            (format, channels) = (Format::BC5_UNORM_BLOCK, Some(CompressionVariant::BC5))
        }
        Some(Blocks::Bc4) => {
            (format, channels) = (Format::BC4_UNORM_BLOCK, Some(CompressionVariant::BC4))
        }
        Some(Blocks::Bc7) => {
            let encoder = Encoder::Bc7f(Default::default());
            target = Some((
                [Format::BC7_SRGB_BLOCK, Format::BC7_UNORM_BLOCK][pick],
                encoder,
            ));
        }
        Some(Blocks::Astc) => {
            let encoder = Encoder::Astcenc(Default::default());
            target = Some((
                [Format::ASTC_4x4_SRGB_BLOCK, Format::ASTC_4x4_UNORM_BLOCK][pick],
                encoder,
            ));
        }
    }
    // The levels are copied, and then written to the file. BC7 and ASTC also take a level of floats.
    let copies = if target.is_some() { 6 } else { 3 };
    memory::require(levels[0].len().saturating_mul(copies));
    let blocks = Vec::from_iter(levels.iter().map(|level| Some(blocks(level, channels?))));
    let surfaces = levels.iter().zip(&blocks).map(|(level, blocks)| {
        let (width, height) = level.dimensions();
        let (data, rows) = blocks
            .as_deref()
            .map_or((&**level, height), |it| (it, height.div_ceil(4)));
        SurfaceRef {
            data,
            width,
            height,
            depth: 1,
            stride: data.len() as u32 / rows,
            slice_stride: 0,
        }
    });
    let image = ctt::ImageRef {
        surfaces: vec![surfaces.collect()],
        kind: ctt::TextureKind::Texture2D,
        desc: FormatDesc {
            format,
            color_space,
            // This passes all four channels on. `Straight` would blacken what is clear.
            alpha: AlphaMode::Opaque,
        },
    };
    let settings = ctt::ConvertSettings {
        format: target.map(|(format, encoder)| TargetFormat::Compressed { format, encoder }),
        ..Default::default()
    };
    container(image, settings)
}

fn container(image: ctt::ImageRef<'_>, settings: ctt::ConvertSettings) -> ctt::Result<Vec<u8>> {
    match ctt::convert(image, settings)? {
        PipelineOutput::Encoded(bytes) => Ok(bytes),
        PipelineOutput::Raw(_) => unreachable!("the default container is KTX2"),
    }
}

/// A KTX2 of one level that holds the floats as they are.
pub(super) fn floats(image: &Rgba32FImage) -> Result<Encoded, String> {
    let (width, height) = image.dimensions();
    let data: &[u8] = bytemuck::cast_slice(image.as_raw());
    memory::require(data.len().saturating_mul(2));
    let surface = SurfaceRef {
        data,
        width,
        height,
        depth: 1,
        stride: 16 * width,
        slice_stride: 0,
    };
    let image = ctt::ImageRef {
        surfaces: vec![vec![surface]],
        kind: ctt::TextureKind::Texture2D,
        desc: FormatDesc {
            format: Format::R32G32B32A32_SFLOAT,
            color_space: ColorSpace::Linear,
            alpha: AlphaMode::Opaque,
        },
    };
    let bytes = container(image, ctt::ConvertSettings::default());
    Ok(Encoded {
        bytes: bytes.map_err(|cause| format!("cannot be encoded: {cause}"))?,
        format: KTX2,
    })
}

/// BC1, BC4 or BC5, with the edge repeated to fill the last blocks.
fn blocks(level: &RgbaImage, variant: CompressionVariant) -> Vec<u8> {
    let [width, height] = [level.width(), level.height()].map(|side| side.next_multiple_of(4));
    let texel = |x: u32, y: u32| level[(x.min(level.width() - 1), y.min(level.height() - 1))];
    let mut blocks = vec![0; variant.blocks_byte_size(width, height)];
    let padded = RgbaImage::from_fn(width, height, texel);
    compress_rgba8(variant, &padded, &mut blocks, width, height, width * 4);
    blocks
}
