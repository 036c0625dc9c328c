//! Reads the merged image of a Photoshop document.
//!
//! The editor stores it after the layers, as it showed them, with their masks, effects, text and
//! adjustments. Only the editor can draw all of those, so the layers themselves are never drawn here.
//! The `psd` and `ag-psd` crates take a saved selection for transparency and misread grey with alpha.

use std::collections::HashMap;

use image::RgbaImage;

use super::fields::Fields;
use super::{blank, check_profile, check_size, damaged, unsupported, warn_of_loss};
use crate::warning::Warnings;
use crate::{ErrorKind, memory};

const ICC_PROFILE: u16 = 1039;
const TRANSPARENT_INDEX: u16 = 1047;
const ALPHA_IDENTIFIERS: u16 = 1053;
const VERSION_INFO: u16 = 1057;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Grey,
    Indexed,
    Rgb,
}

struct Header {
    channels: usize,
    width: u32,
    height: u32,
    sample_bytes: usize,
    mode: Mode,
}

type Resources<'a> = HashMap<u16, &'a [u8]>;

pub(super) fn read(bytes: &[u8], warnings: &mut Warnings) -> Result<RgbaImage, ErrorKind> {
    let mut file = Fields(bytes);
    let header = header(&mut file)?;
    let palette = section(&mut file)?.0;
    let resources = resources(section(&mut file)?)?;
    let layers = layer_count(section(&mut file)?)?;

    let has_merged_image = resources.get(&VERSION_INFO).and_then(|it| it.get(4)) != Some(&0);
    if !has_merged_image {
        return Err(unsupported(
            "it holds no merged image of its layers",
            "save it again with \"Maximize Compatibility\" on",
        ));
    }
    let colours = if header.mode == Mode::Rgb { 3 } else { 1 };
    if header.channels < colours || header.mode == Mode::Indexed && palette.len() < 768 {
        return Err(damaged("it lacks some of its colours"));
    }
    let has_alpha = header.channels > colours && is_transparent(layers, &resources);
    if header.channels > colours && !has_alpha {
        warn_of_loss(
            warnings,
            "its extra channels are left out, so the PNG is opaque",
            "for transparency, use a layer mask and no background layer",
        );
    }
    if header.sample_bytes == 2 {
        warn_of_loss(
            warnings,
            "its 16 bits a channel are reduced to 8",
            "if it is a height map or other data, export a 16-bit PNG instead",
        );
    }
    if let Some(icc) = resources.get(&ICC_PROFILE) {
        check_profile(icc, warnings);
    }

    let planes = planes(file, &header, colours + usize::from(has_alpha))?;
    let clear_index = resources.get(&TRANSPARENT_INDEX);
    let mut image = blank(header.width, header.height);
    for (at, pixel) in image.pixels_mut().enumerate() {
        let first = planes[0][at];
        let alpha = planes.get(colours).map_or(255, |plane| plane[at]);
        pixel.0 = match header.mode {
            Mode::Rgb => [first, planes[1][at], planes[2][at], alpha],
            Mode::Grey => [first, first, first, alpha],
            Mode::Indexed if clear_index.is_some_and(|it| *it == [0, first]) => [0; 4],
            Mode::Indexed => {
                let [red, green, blue] = [0, 256, 512].map(|it| palette[it + usize::from(first)]);
                [red, green, blue, alpha]
            }
        };
    }
    if has_alpha {
        remove_white_matte(&mut image);
    }
    Ok(image)
}

fn header(file: &mut Fields) -> Result<Header, ErrorKind> {
    if !file.0.starts_with(b"8BPS") {
        return Err(damaged("it is not a Photoshop document"));
    }
    file.take(4)?;
    if file.u16_be()? != 1 {
        return Err(unsupported(
            "it is in Photoshop's large document format",
            "save it as PSD",
        ));
    }
    file.take(6)?;
    let channels = file.u16_be()?.into();
    let (height, width) = (file.u32_be()?, file.u32_be()?);
    let depth = file.u16_be()?;
    let mode = match file.u16_be()? {
        1 => Mode::Grey,
        2 => Mode::Indexed,
        3 => Mode::Rgb,
        other => {
            let name = match other {
                0 => "Bitmap",
                4 => "CMYK",
                7 => "Multichannel",
                8 => "Duotone",
                9 => "Lab",
                _ => "unknown",
            };
            return Err(unsupported(
                format!("its colour mode is {name}"),
                "change it to RGB under Image > Mode",
            ));
        }
    };
    if depth != 8 && depth != 16 {
        return Err(unsupported(
            format!("it has {depth} bits a channel"),
            "change that to 8 under Image > Mode, or export it as EXR",
        ));
    }
    check_size("the image", width, height)?;
    Ok(Header {
        channels,
        width,
        height,
        sample_bytes: usize::from(depth / 8),
        mode,
    })
}

/// The bytes that follow their own length.
fn section<'a>(file: &mut Fields<'a>) -> Result<Fields<'a>, ErrorKind> {
    let length = file.u32_be()?;
    file.take(length as usize).map(Fields)
}

fn resources(mut blocks: Fields<'_>) -> Result<Resources<'_>, ErrorKind> {
    let mut resources = Resources::new();
    while blocks.0.len() >= 12 {
        let _signature = blocks.take(4)?;
        let id = blocks.u16_be()?;
        // The name with its length, and the data, are each padded to an even size.
        let [name_length] = blocks.array()?;
        blocks.take(usize::from(name_length | 1))?;
        let data = section(&mut blocks)?.0;
        blocks.take((data.len() % 2).min(blocks.0.len()))?;
        resources.insert(id, data);
    }
    Ok(resources)
}

/// The number of layers, which the format negates if the merged image has transparency.
fn layer_count(mut layers_and_masks: Fields) -> Result<i16, ErrorKind> {
    if layers_and_masks.0.is_empty() {
        return Ok(0);
    }
    let mut layers = section(&mut layers_and_masks)?;
    if layers.0.is_empty() && layers_and_masks.0.len() >= 4 {
        // A 16-bit document has its layers in one of the tagged blocks after the global mask.
        section(&mut layers_and_masks)?;
        while layers.0.is_empty() && layers_and_masks.0.len() >= 12 {
            let tag = layers_and_masks.take(8)?;
            let block = section(&mut layers_and_masks)?;
            let padding = block.0.len().next_multiple_of(4) - block.0.len();
            layers_and_masks.take(padding.min(layers_and_masks.0.len()))?;
            if tag.ends_with(b"Lr16") || tag.ends_with(b"Layr") {
                layers = block;
            }
        }
    }
    if layers.0.is_empty() {
        return Ok(0);
    }
    layers.array().map(i16::from_be_bytes)
}

/// Whether the channel after the colours is transparency, and not a saved selection or a spot colour.
fn is_transparent(layer_count: i16, resources: &Resources) -> bool {
    match resources.get(&ALPHA_IDENTIFIERS) {
        _ if layer_count < 0 => true,
        Some(identifiers) if !identifiers.is_empty() => identifiers.starts_with(&[0; 4]),
        _ => layer_count == 0,
    }
}

/// The first `count` channels, at eight bits a sample.
fn planes(mut data: Fields, header: &Header, count: usize) -> Result<Vec<Vec<u8>>, ErrorKind> {
    let (width, height) = (header.width as usize, header.height as usize);
    let row_bytes = width * header.sample_bytes;
    let mut packed_lengths = match data.u16_be()? {
        0 => None,
        1 => Some(Fields(data.take(header.channels * height * 2)?)),
        _ => {
            return Err(unsupported(
                "its merged image has a compression that Photoshop does not use there",
                "save it again in Photoshop, Krita or GIMP",
            ));
        }
    };
    let mut planes = Vec::new();
    for _ in 0..count {
        let mut plane = memory::buffer(width * height);
        for _ in 0..height {
            let row = match &mut packed_lengths {
                Some(lengths) => {
                    unpack_bits(Fields(data.take(lengths.u16_be()?.into())?), row_bytes)?
                }
                None => data.take(row_bytes)?.to_vec(),
            };
            if header.sample_bytes == 1 {
                plane.extend(row);
            } else {
                let samples = row.as_chunks().0.iter().map(|it| u16::from_be_bytes(*it));
                plane.extend(samples.map(|it| ((u32::from(it) + 128) / 257) as u8));
            }
        }
        planes.push(plane);
    }
    Ok(planes)
}

/// Decodes one row of PackBits.
fn unpack_bits(mut packed: Fields, length: usize) -> Result<Vec<u8>, ErrorKind> {
    let mut row = Vec::with_capacity(length);
    while row.len() < length {
        let [code] = packed.array()?;
        match usize::from(code) {
            128 => {}
            code @ ..128 => row.extend(packed.take(code + 1)?),
            code => row.resize(row.len() + 257 - code, packed.take(1)?[0]),
        }
    }
    if row.len() > length {
        return Err(damaged("a row is longer than the image is wide"));
    }
    Ok(row)
}

/// Photoshop stores translucent pixels as they look on white, which would give sprites a pale fringe.
/// Some other editors do not. Their files have pixels that are too dark to have been mixed with white.
fn remove_white_matte(image: &mut RgbaImage) {
    const ROUNDING: u16 = 2;
    let is_too_dark = |[red, green, blue, alpha]: [u8; 4]| {
        alpha > 0 && u16::from(red.min(green).min(blue)) + u16::from(alpha) + ROUNDING < 255
    };
    if image.pixels().any(|pixel| is_too_dark(pixel.0)) {
        return;
    }
    for pixel in image.pixels_mut().filter(|pixel| pixel[3] < 255) {
        let alpha = u32::from(pixel[3]);
        for channel in &mut pixel.0[..3] {
            let own_share = (u32::from(*channel) + alpha).saturating_sub(255);
            *channel = ((own_share * 255 + alpha / 2) / alpha.max(1)) as u8;
        }
    }
}
