//! Images, which decode to a PNG. Exact ones are lossless WebP. The others are a VP8 picture for each
//! plane, which keeps the full colour resolution that lossy WebP lacks.

mod coverage;
#[cfg(feature = "encode")]
mod encode;
pub mod ktx2;
mod mips;
mod planes;
mod png;

use std::io::Cursor;

use image_webp::WebPDecoder;
use image_webp::vp8::Vp8Decoder;

use crate::Error;
use crate::fields::{Fields, require};
pub use coverage::Coverage;
#[cfg(feature = "encode")]
pub use encode::{Texture, encode_exact, encode_exact_texture, encode_texture};
pub use mips::Mips;
use planes::Planes;
use png::{Head, PngWriter};

/// The byte, in place of that of [`Planes`], of an image whose samples are exact.
const EXACT: u8 = 0;
/// The longest side of a WebP.
const MAX_SIDE: usize = 16_383;
const MAX_STRIP_PIXELS: usize = 1 << 21;

/// `size` is the most that the result may have.
pub(crate) async fn decode<F: Future>(
    body: &[u8],
    size: usize,
    pause: &mut impl FnMut() -> F,
) -> Result<Vec<u8>, Error> {
    let mut fields = Fields(body);
    let head = Head::read(fields.block()?)?;
    let (layout, strip_rows) = (fields.byte()?, fields.number()?);
    let Head {
        width,
        height,
        channels,
        ..
    } = head;
    let fits = (1..=MAX_SIDE).contains(&width)
        && (1..=MAX_SIDE).contains(&strip_rows)
        && width * strip_rows <= MAX_STRIP_PIXELS
        && height.saturating_mul(width * channels) <= size;
    require(fits, "its image has an impossible size")?;

    let mut png = PngWriter::new(&head, size)?;
    for top in (0..height).step_by(strip_rows) {
        let strip = (width, strip_rows.min(height - top));
        let samples = if layout == EXACT {
            exact_samples(fields.block()?, strip, channels)?
        } else {
            let planes = Planes::from_byte(layout).filter(|_| channels >= 3);
            let planes = planes.ok_or(Error::Corrupt("its image has unknown planes"))?;
            let mut decoded = Vec::new();
            for _ in 0..planes.count() {
                decoded.push(lossy_plane(fields.block()?, strip)?);
                pause().await;
            }
            let mut samples = planes.join(&decoded, channels);
            if channels == 4 {
                let alphas = exact_samples(fields.block()?, strip, 1)?;
                for (pixel, alpha) in samples.chunks_exact_mut(4).zip(alphas) {
                    pixel[3] = alpha;
                }
            }
            samples
        };
        png.add_rows(&samples);
        pause().await;
    }
    Ok(png.finish())
}

/// One sample is a lossless WebP's green, and two are its green and its alpha.
fn exact_samples(
    webp: &[u8],
    (width, height): (usize, usize),
    channels: usize,
) -> Result<Vec<u8>, Error> {
    let damaged = |_| Error::Corrupt("its WebP data does not decode");
    require(webp.get(12..16) == Some(b"VP8L"), "it has no lossless WebP")?;
    let mut decoder = WebPDecoder::new(Cursor::new(webp)).map_err(damaged)?;
    let has_size = decoder.dimensions() == (width as u32, height as u32);
    require(has_size, "a strip of its image has the wrong size")?;
    let stored = if decoder.has_alpha() { 4 } else { 3 };
    let mut pixels = vec![0; width * height * stored];
    decoder.read_image(&mut pixels).map_err(damaged)?;
    if stored == channels {
        return Ok(pixels);
    }
    let mut samples = Vec::with_capacity(width * height * channels);
    for pixel in pixels.chunks_exact(stored) {
        if channels < 3 {
            samples.push(pixel[1]);
        } else {
            samples.extend_from_slice(&pixel[..3]);
        }
        if channels.is_multiple_of(2) {
            samples.push(pixel.get(3).copied().unwrap_or(255));
        }
    }
    Ok(samples)
}

/// The luma of a VP8 key frame.
fn lossy_plane(vp8: &[u8], (width, height): (usize, usize)) -> Result<Vec<u8>, Error> {
    // The decoder sets memory aside by the frame's own size.
    let size = [width as u16, height as u16].map(u16::to_le_bytes);
    let has_size = vp8.get(6..10) == Some(size.as_flattened()) && vp8[0] & 1 == 0;
    require(has_size, "a strip of its image has the wrong size")?;
    let frame = Vp8Decoder::decode_frame(Cursor::new(vp8));
    let frame = frame.map_err(|_| Error::Corrupt("its VP8 data does not decode"))?;
    let mut plane = Vec::with_capacity(width * height);
    let padded_rows = frame.ybuf.chunks_exact(width.next_multiple_of(16));
    for row in padded_rows.take(height) {
        plane.extend_from_slice(&row[..width]);
    }
    require(plane.len() == width * height, "its VP8 data lacks rows")?;
    Ok(plane)
}
