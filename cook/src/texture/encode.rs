//! One image to its cooked form. Every encoder here gives the same bytes on every CPU.

use std::any::TypeId;

use block_compression::{CompressionVariant, encode::compress_rgba8};
use ctt::encoders::Encoder;
use ctt::{AlphaMode, ColorSpace, Format, FormatDesc, PipelineOutput, SurfaceRef, TargetFormat};
use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, Rgba32FImage, RgbaImage};

use super::resample::{Scaler, passing, resized, restore_coverage};
use super::settings::{Compression, TextureSettings};
use crate::Usage;
use rpak_importer::memory;
use rpak_importer::pixels::encode::{self, Encoded, JPEG, KTX2, PNG};
use rpak_importer::pixels::rows::Rows;
use rpak_importer::revision::Library;

pub(crate) const LIBRARIES: &[Library] = &[TypeId::of::<CompressionVariant>, TypeId::of::<Encoder>];

/// A GPU format with blocks of 4×4 texels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Blocks {
    #[cfg_attr(
        not(feature = "textures"),
        expect(dead_code, reason = "no rule asks for it")
    )]
    Bc1,
    Bc4,
    Bc5,
    Bc7,
    Astc,
}

/// `None` if the image is already as it should be. The error is the end of a sentence about it.
pub(super) fn cook(
    bytes: &[u8],
    settings: &TextureSettings,
    usage: Usage,
) -> Result<Option<Encoded>, String> {
    let rows = Rows::open(bytes)?;
    let from = rows.dimensions();
    let (width, mut height) = size(from, settings);
    let is_plain = settings.compress == Compression::None && !settings.has_mipmaps();
    if !is_plain {
        // Bevy takes an uncompressed KTX2 of one row for a 1D texture, which no material can use.
        height = height.max(2);
    }
    if is_plain && (width, height) == from {
        // A damaged file is an error even where it would ship as it is.
        return rows.for_each(|_| {}).map(|()| None);
    }
    let (image, share) = largest_level(rows, (width, height), usage)?;
    let failed = |cause: &dyn std::fmt::Display| format!("cannot be encoded: {cause}");
    if is_plain {
        return plain(image, bytes)
            .map(Some)
            .map_err(|cause| failed(&cause));
    }
    let blocks = match (settings.compress, usage) {
        (Compression::None, _) => None,
        (Compression::Bc, Usage::Normal) => Some(Blocks::Bc5),
        (Compression::Bc, Usage::Single) => Some(Blocks::Bc4),
        (Compression::Bc, _) => Some(Blocks::Bc7),
        (Compression::Astc, _) => Some(Blocks::Astc),
    };
    let levels = if settings.has_mipmaps() {
        with_mip_maps(image, usage, share)
    } else {
        vec![image]
    };
    let bytes = ktx2(&levels, blocks, usage).map_err(|cause| failed(&cause))?;
    Ok(Some(Encoded {
        bytes,
        format: KTX2,
    }))
}

/// `image` and all its smaller levels. `share` of a cutout passes an alpha test.
pub(crate) fn with_mip_maps(image: RgbaImage, usage: Usage, share: Option<f64>) -> Vec<RgbaImage> {
    let smaller = |level: &RgbaImage| {
        let [width, height] = [level.width(), level.height()].map(|side| (side / 2).max(1));
        (level.len() > 4).then(|| resized(level, width, height, usage))
    };
    let mut levels = Vec::from_iter(std::iter::successors(Some(image), smaller));
    if let Some(share) = share {
        (levels[1..].iter_mut()).for_each(|level| restore_coverage(level, share));
    }
    levels
}

/// The image at `size`, and for a cutout the share of the source that passes an alpha test.
fn largest_level(
    rows: Rows,
    size: (u32, u32),
    usage: Usage,
) -> Result<(RgbaImage, Option<f64>), String> {
    let (from, is_cutout) = (rows.dimensions(), usage == Usage::Cutout);
    let mut passed = 0;
    let mut count = |texels: &[u8]| {
        if is_cutout {
            passed += passing(texels);
        }
    };
    let image = if size == from {
        let image = rows.into_image()?;
        count(&image);
        image
    } else {
        let mut scaler = Scaler::new(from, size, usage);
        rows.for_each(|band| {
            count(band);
            scaler.add(band);
        })?;
        scaler.finish()
    };
    let share = passed as f64 / f64::from(from.0 * from.1);
    Ok((image, is_cutout.then_some(share)))
}

fn size((width, height): (u32, u32), settings: &TextureSettings) -> (u32, u32) {
    let longer = width.max(height);
    let most = settings.max_size.map_or(u32::MAX, |most| most.get().into());
    // A GPU takes only whole blocks at the largest level.
    let unit = if settings.compress == Compression::None {
        1
    } else {
        4
    };
    let side = |side: u32| {
        let scaled = (side * longer.min(most) + longer / 2) / longer;
        (scaled.div_ceil(unit).min(most / unit)).max(1) * unit
    };
    (side(width), side(height))
}

/// A JPEG stays one, and the rest become PNG.
fn plain(image: RgbaImage, source: &[u8]) -> image::ImageResult<Encoded> {
    let image = DynamicImage::from(image);
    if encode::core_format(source) != Some(JPEG) {
        return encode::png(image).map(|bytes| Encoded { bytes, format: PNG });
    }
    memory::require(image.as_bytes().len());
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, 90).encode_image(&image.into_rgb8())?;
    Ok(Encoded {
        bytes,
        format: JPEG,
    })
}

pub(crate) fn ktx2(
    levels: &[RgbaImage],
    kind: Option<Blocks>,
    usage: Usage,
) -> ctt::Result<Vec<u8>> {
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
