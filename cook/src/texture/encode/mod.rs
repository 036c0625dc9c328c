//! Carries out a plan. Every encoder here gives the same bytes on every CPU.

mod blocks;
pub mod exact;
pub mod ktx2;
mod level;
mod normals;
mod quality;
mod tuning;

use std::any::{Any, TypeId};

use image::codecs::jpeg::JpegEncoder;
use image::{DynamicImage, RgbaImage};
use rpak_archive::Message;
use rpak_codecs::image::{Mips, Texture, encode_exact_texture, encode_texture};
use rpak_importer::memory;
use rpak_importer::pixels::encode::{self, Encoded, JPEG, PNG};
use rpak_importer::pixels::grey_tiff;
use rpak_importer::pixels::rows::Rows;
use rpak_importer::revision::Library;

use self::quality::Judge;
use super::plan::{Asked, Floor, Form, Plan};
use super::resample::with_mip_maps;
use super::source::{Decoded, Source};
use crate::Usage;

pub const LIBRARIES: &[Library] = &[
    TypeId::of::<block_compression::CompressionVariant>,
    TypeId::of::<ctt::Error>,
    TypeId::of::<ctt_astcenc::Error>,
    || Any::type_id(&ctt_bc7f::compress_blocks_into),
    TypeId::of::<rpak_codecs::Error>,
    TypeId::of::<zstd::zstd_safe::Strategy>,
];

/// `None` if the source is as it should be. The error is the end of a sentence about it.
pub fn encode(plan: &Plan, asked: &Asked, source: &mut Source) -> Result<Option<Encoded>, Message> {
    let file = source.file;
    let as_source = |is_coded: bool| is_coded.then(|| exact::coded(file)).flatten();
    match plan.form {
        Form::Source { is_coded } => Ok(as_source(is_coded)),
        Form::Floats => grey_tiff::decode(file)
            .map(|floats| ktx2::floats(&floats?))
            .transpose(),
        Form::Scaled { is_coded } if asked.size(source)? == source.size()? => {
            // A damaged file is an error even where it would ship as it is.
            Rows::open(file)?.for_each(|_| {})?;
            Ok(as_source(is_coded))
        }
        Form::Scaled { is_coded } => {
            let image = source.take_pixels(asked.size(source)?, plan.usage)?.image;
            plain(image, file, is_coded).map(Some)
        }
        Form::Ktx2(blocks) => {
            let (width, height) = asked.size(source)?;
            // Bevy takes an uncompressed KTX2 of one row for a 1D texture, which no material can use.
            let decoded = source.take_pixels((width, height.max(2)), plan.usage)?;
            ktx2::write(&levels(plan, decoded), blocks, plan.usage).map(Some)
        }
        Form::SmallestBlocks(platform, floor) => {
            let decoded = source.take_pixels(asked.size(source)?, plan.usage)?;
            let mut levels = levels(plan, decoded);
            let is_small_enough =
                |it: &Encoded| plan.may_grow || download_size(&it.bytes) <= download_size(file);
            match blocks::smallest(&levels, platform, plan, floor)?.filter(is_small_enough) {
                Some(encoded) => Ok(Some(encoded)),
                None if plan.needs_mipmaps => ktx2::write(&levels, None, plan.usage).map(Some),
                None => without_loss(levels.swap_remove(0), source),
            }
        }
        Form::Coded(floor) => {
            let image = source.take_pixels(asked.size(source)?, plan.usage)?.image;
            for_web(plan, floor, image, source)
        }
    }
}

/// About what `file` takes in a pack, and hardly ever less: a pack has frames of this size, at a higher level.
fn download_size(file: &[u8]) -> usize {
    let packed = |frame: &[u8]| {
        zstd::bulk::compress(frame, 9).map_or(frame.len(), |it| it.len().min(frame.len()))
    };
    file.chunks(256 << 10).map(packed).sum()
}

fn failed(cause: impl std::fmt::Display) -> Message {
    format!("cannot be encoded: {cause}").into()
}

fn levels(plan: &Plan, Decoded { image, coverage }: Decoded) -> Vec<RgbaImage> {
    if !plan.has_mipmaps {
        return vec![image];
    }
    let coverage = (plan.usage == Usage::Cutout).then_some(coverage);
    with_mip_maps(image, plan.usage, coverage)
}

fn for_web(
    plan: &Plan,
    floor: Option<Floor>,
    image: RgbaImage,
    source: &Source,
) -> Result<Option<Encoded>, Message> {
    let mut texture = Texture::new(&image, image.width());
    texture.is_normal_map = plan.usage == Usage::Normal;
    texture.mips = plan.has_mipmaps.then_some(match plan.usage {
        Usage::Color => Mips::Color,
        Usage::Cutout => Mips::Cutout(source.cutoff),
        Usage::Single | Usage::Normal | Usage::Data => Mips::Data,
    });
    let lossy = floor.and_then(|floor| {
        let (judge, most) = (Judge::new(&image, plan, floor), max_error(floor, &image));
        encode_texture(&texture, most, |decoded| judge.accepts(decoded, most))
    });
    let coded = lossy.or_else(|| plan.needs_mipmaps.then(|| encode_exact_texture(&texture))?);
    let Some(coded) = coded.map(|bytes| PNG.file(bytes)) else {
        return without_loss(image, source);
    };
    // Loss has to pay. A source that is not much larger may be smaller still without any.
    let is_whole = image.dimensions() == source.size()?;
    if plan.needs_mipmaps || is_whole && 2 * coded.bytes.len() <= download_size(source.file) {
        return Ok(Some(coded));
    }
    let exact = without_loss(image, source)?;
    let least = exact
        .as_ref()
        .map_or_else(|| download_size(source.file), |it| it.bytes.len());
    Ok(if 10 * coded.bytes.len() <= 9 * least {
        Some(coded)
    } else {
        exact
    })
}

/// For a texture that no lossy form suits. `image` is the source at the size that it ships in.
fn without_loss(image: RgbaImage, source: &Source) -> Result<Option<Encoded>, Message> {
    if image.dimensions() == source.size()? {
        return Ok(exact::coded(source.file));
    }
    plain(image, source.file, true).map(Some)
}

/// A JPEG stays one, and the rest become PNG.
fn plain(image: RgbaImage, source: &[u8], is_coded: bool) -> Result<Encoded, Message> {
    let image = DynamicImage::from(image);
    if encode::core_format(source) != Some(JPEG) {
        let png = encode::png(image).map_err(failed)?;
        let coded = is_coded.then(|| exact::coded(&png)).flatten();
        return Ok(coded.unwrap_or(PNG.file(png)));
    }
    memory::require(image.as_bytes().len());
    let mut bytes = Vec::new();
    JpegEncoder::new_with_quality(&mut bytes, 90)
        .encode_image(&image.into_rgb8())
        .map_err(failed)?;
    Ok(JPEG.file(bytes))
}

/// The mean squared error that gives this PSNR.
fn error_at(decibels: f64) -> f64 {
    255.0 * 255.0 / libm::pow(10.0, decibels / 10.0)
}

fn max_error(floor: Floor, image: &RgbaImage) -> f64 {
    if floor.is_fixed {
        return error_at(floor.wanted);
    }
    // All the detail of a faint image would fit within the floor's error.
    let variance = tuning::spread(image.as_chunks().0) as f64 / (image.len() / 4 * 3) as f64;
    error_at(floor.wanted).min((variance / 8.0).max(1.0))
}
