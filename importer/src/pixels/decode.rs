//! Image files as texels. An error is the end of a sentence about the file.

use std::fmt::Display;
use std::io::Cursor;

use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, RgbImage, RgbaImage};
use rpak_archive::Message;
use tiff::decoder::DecodingResult;
use tiff::tags::Tag;
use zune_jpeg::zune_core::{colorspace::ColorSpace, options::DecoderOptions};

use super::encode::KTX2_SIGNATURE;
use super::faults::{check_size, damaged, missing, require_texels};
use super::{avif, grey_tiff, readers};

pub fn decode(bytes: &[u8]) -> Result<RgbaImage, Message> {
    if bytes.starts_with(b"8BPS") {
        return Err(unsupported("is a Photoshop document"));
    }
    if bytes.starts_with(KTX2_SIGNATURE) {
        return basis(bytes);
    }
    match image::guess_format(bytes).ok() {
        Some(ImageFormat::Avif) => avif::decode(bytes),
        Some(ImageFormat::Jpeg) => jpeg(bytes),
        Some(ImageFormat::Dds) => dds(bytes),
        Some(format @ ImageFormat::Tiff) => match grey_tiff::decode(bytes) {
            Some(floats) => Ok(DynamicImage::from(floats?).into_rgba8()),
            None => palette_tiff(bytes).unwrap_or_else(|| plain(bytes, format)),
        },
        Some(format) if format.reading_enabled() => plain(bytes, format),
        Some(format @ (ImageFormat::OpenExr | ImageFormat::Hdr)) => Err(unsupported(format!(
            "is in the {format:?} format, which cannot be converted"
        ))),
        // TGA is the one format without a signature.
        _ if matches!(bytes, [_, 0 | 1, 1..=3 | 9..=11, ..]) => plain(bytes, ImageFormat::Tga),
        _ => Err(unsupported("is not an image in a known format")),
    }
}

fn unsupported(cause: impl Display) -> Message {
    Message::new(cause, "save it as PNG")
}

fn plain(bytes: &[u8], format: ImageFormat) -> Result<RgbaImage, Message> {
    // The check of the size below is the limit, and it can name the size.
    let decoder = readers::unlimited(bytes, format).map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    check_size(width, height)?;
    let color = decoder.color_type();
    let decoded = usize::from(color.bytes_per_pixel());
    let second_copy = match format {
        ImageFormat::Png if color == ColorType::Rgba8 => 0,
        ImageFormat::Png => 4,
        // These decoders may fill a buffer of their own first.
        _ => decoded.max(4),
    };
    require_texels(width, height, decoded + second_copy);
    let image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    Ok(image.into_rgba8())
}

fn jpeg(bytes: &[u8]) -> Result<RgbaImage, Message> {
    // The decoder's vector code need not round as its plain code does, so it is switched off.
    let options = DecoderOptions::default()
        .set_use_unsafe(false)
        .set_strict_mode(false)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = readers::jpeg(bytes, options);
    decoder.decode_headers().map_err(damaged)?;
    let (width, height) = decoder
        .info()
        .map_or((0, 0), |i| (i.width.into(), i.height.into()));
    check_size(width, height)?;
    if jpeg_is_cut(bytes) {
        return Err(damaged("it is cut short"));
    }
    // RGB, beside its RGBA copy or the coefficients of a progressive file.
    require_texels(width, height, 3 + 6);
    let image = RgbImage::from_raw(width, height, decoder.decode().map_err(damaged)?);
    Ok(DynamicImage::from(image.ok_or_else(missing)?).into_rgba8())
}

/// The decoder would fill the rest with grey. Segments are skipped as they may hold a thumbnail.
fn jpeg_is_cut(bytes: &[u8]) -> bool {
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [0xFF, 0xC0..=0xD9 | 0xDB..=0xFE, high, low, ..] = *rest {
        let length = usize::from(u16::from_be_bytes([high, low]));
        rest = rest.get(2 + length..).unwrap_or_default();
    }
    memchr::memmem::rfind(rest, &[0xFF, 0xD9]).is_none()
}

/// The decoder refuses a TIFF with a palette, so it gets a copy that claims to be grey.
fn palette_tiff(bytes: &[u8]) -> Option<Result<RgbaImage, Message>> {
    let little = bytes.starts_with(b"II");
    let number = |at: usize, size: usize| {
        let field = bytes.get(at..at.checked_add(size)?)?.iter();
        let push = |sum: usize, &byte: &u8| sum << 8 | usize::from(byte);
        Some(if little {
            field.rfold(0, push)
        } else {
            field.fold(0, push)
        })
    };
    let table = number(4, 4)?;
    let entry = (0..number(table, 2)?)
        .map(|index| table + 2 + index * 12)
        .find(|&at| number(at, 2) == Some(262) && number(at + 8, 2) == Some(3))?;
    let mut grey = bytes.to_vec();
    *grey.get_mut(entry + if little { 8 } else { 9 })? = 1;
    Some(apply_palette(&grey))
}

fn apply_palette(grey: &[u8]) -> Result<RgbaImage, Message> {
    let mut decoder = tiff::decoder::Decoder::new(Cursor::new(grey)).map_err(damaged)?;
    let (width, height) = decoder.dimensions().map_err(damaged)?;
    check_size(width, height)?;
    require_texels(width, height, 1 + 4);
    let palette = decoder.get_tag_u16_vec(Tag::ColorMap).map_err(damaged)?;
    let (tiff::ColorType::Gray(bits @ (1 | 2 | 4 | 8)), DecodingResult::U8(indices)) = (
        decoder.colortype().map_err(damaged)?,
        decoder.read_image().map_err(damaged)?,
    ) else {
        return Err(damaged("its palette has an unusual layout"));
    };
    let bits = usize::from(bits);
    let (colors, row) = (1 << bits, (width as usize * bits).div_ceil(8));
    if palette.len() < 3 * colors || indices.len() < row * height as usize {
        return Err(damaged("it is cut short"));
    }
    Ok(RgbaImage::from_fn(width, height, |x, y| {
        let bit = x as usize * bits;
        let byte = usize::from(indices[y as usize * row + bit / 8]);
        let index = (byte >> (8 - bits - bit % 8)) % colors;
        let [r, g, b] = [0, 1, 2].map(|channel| (palette[channel * colors + index] >> 8) as u8);
        [r, g, b, 255].into()
    }))
}

/// The largest mip level of a KTX2 that holds Basis Universal data.
fn basis(bytes: &[u8]) -> Result<RgbaImage, Message> {
    let fault = |_| unsupported("is a damaged KTX2, or one without Basis colour data");
    let texture = basisu::Transcoder::new(bytes).map_err(fault)?;
    let (width, height) = texture.base_dimensions();
    check_size(width, height)?;
    require_texels(width, height, 4 + 1);
    let texels = texture
        .transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE)
        .map_err(fault)?;
    RgbaImage::from_raw(width, height, texels).ok_or_else(missing)
}

/// The largest mip level of a DDS in one of the block formats for colour.
fn dds(bytes: &[u8]) -> Result<RgbaImage, Message> {
    type Block = fn(&[u8], &mut [u8], usize);
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
    let (height, width) = word(12).zip(word(16)).unwrap_or_default();
    check_size(width, height)?;
    let code = bytes.get(84..88).unwrap_or_default();
    let modern = word(128).filter(|_| code == b"DX10");
    let (size, unpack): (usize, Block) = match (code, modern) {
        (b"DXT1", _) | (_, Some(70..=72)) => (8, bcdec_rs::bc1),
        (b"DXT3", _) | (_, Some(73..=75)) => (16, bcdec_rs::bc2),
        (b"DXT5", _) | (_, Some(76..=78)) => (16, bcdec_rs::bc3),
        (_, Some(97..=99)) => (16, bcdec_rs::bc7),
        _ => return Err(unsupported("is a DDS other than BC1, BC2, BC3 or BC7")),
    };
    let (across, down) = (width.div_ceil(4), height.div_ceil(4));
    let start = if modern.is_some() { 148 } else { 128 };
    let blocks = bytes
        .get(start..start + size * (across * down) as usize)
        .ok_or_else(|| damaged("it is cut short"))?;
    require_texels(width, height, 4 + 4);
    let mut padded = RgbaImage::new(across * 4, down * 4);
    let (across, texels) = (across as usize, &mut *padded);
    for (at, block) in blocks.chunks_exact(size).enumerate() {
        let corner = at / across * across * 64 + at % across * 16;
        unpack(block, &mut texels[corner..], across * 16);
    }
    Ok(image::imageops::crop_imm(&padded, 0, 0, width, height).to_image())
}
