//! The grey TIFFs that the `image` crate, and so Bevy, refuses: those with alpha or with floats.

use std::io::Cursor;

use image::Rgba32FImage;
use rpak_archive::Message;
use tiff::ColorType;
use tiff::decoder::{Decoder, DecodingResult, Limits};
use tiff::tags::Tag;

use super::faults::{check_size, damaged, require_texels};

/// The value of `ExtraSamples` for alpha that the grey was multiplied by.
const PREMULTIPLIED: u16 = 1;
/// A value of `SampleFormat`.
const FLOATS: u32 = 3;

/// Nothing if the file is of another kind. An error is the end of a sentence about it.
pub fn decode(bytes: &[u8]) -> Option<Result<Rgba32FImage, Message>> {
    let mut decoder = Decoder::new(Cursor::new(bytes)).ok()?;
    let channels = match decoder.colortype().ok()? {
        ColorType::Gray(32 | 64) => 1,
        ColorType::Gray(16) if decoder.get_tag_u32(Tag::SampleFormat).ok() == Some(FLOATS) => 1,
        ColorType::Multiband {
            bit_depth: 8 | 16 | 32 | 64,
            num_samples: 2,
        } => 2,
        _ => return None,
    };
    // The check of the size is the limit, and it can name the size.
    Some(read(decoder.with_limits(Limits::unlimited()), channels))
}

fn read(mut decoder: Decoder<Cursor<&[u8]>>, channels: usize) -> Result<Rgba32FImage, Message> {
    let (width, height) = decoder.dimensions().map_err(damaged)?;
    check_size(width, height)?;
    require_texels(width, height, 16 + 12 * channels);
    let extra = decoder.get_tag_u16_vec(Tag::ExtraSamples);
    let is_premultiplied = extra.is_ok_and(|kinds| kinds == [PREMULTIPLIED]);
    let mut samples = DecodingResult::U8(Vec::new());
    let layout = decoder
        .read_image_to_buffer(&mut samples)
        .map_err(damaged)?;
    let samples: Vec<f32> = match samples {
        DecodingResult::U8(all) => all.into_iter().map(|x| f32::from(x) / 255.0).collect(),
        DecodingResult::U16(all) => all.into_iter().map(|x| f32::from(x) / 65535.0).collect(),
        DecodingResult::U32(all) => all
            .into_iter()
            .map(|x| x as f32 / u32::MAX as f32)
            .collect(),
        DecodingResult::F16(all) => all.into_iter().map(f32::from).collect(),
        DecodingResult::F32(all) => all,
        DecodingResult::F64(all) => all.into_iter().map(|x| x as f32).collect(),
        _ => return Err(damaged("its numbers are of an unusual type")),
    };
    let count = width as usize * height as usize;
    if samples.len() < count * channels {
        return Err(damaged("it is cut short"));
    }
    let (step, to_alpha) = if layout.planes > 1 {
        (1, count)
    } else {
        (channels, 1)
    };
    Ok(Rgba32FImage::from_fn(width, height, |x, y| {
        let at = (y as usize * width as usize + x as usize) * step;
        let alpha = if channels == 2 {
            samples[at + to_alpha]
        } else {
            1.0
        };
        let mut grey = samples[at];
        if is_premultiplied && alpha > 0.0 {
            grey /= alpha;
        }
        [grey, grey, grey, alpha].into()
    }))
}
