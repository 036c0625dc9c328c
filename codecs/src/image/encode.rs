//! Codes an image, exactly or with the fewest bytes that keep its error within a limit.

use std::future::ready;

use webp::{Encoder, WebPConfig};

use super::planes::{Planes, unit_z};
use super::png::{Head, START, add_chunk};
use super::{EXACT, MAX_SIDE, MAX_STRIP_PIXELS, Mips, lossy_plane, mips};
use crate::fields::{put_block, put_number};
use crate::{IMAGE, MAX_SIZE, finish, with_header};

/// A plane of this many pixels decodes in about ten milliseconds.
const LOSSY_STRIP_PIXELS: usize = 1 << 19;
/// Below this setting of libwebp, blocks show even where the error is small.
const LOWEST_QUALITY: u8 = 37;

/// An image that need not keep its exact colours. Its alpha always stays exact.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Texture<'a> {
    texels: &'a [[u8; 4]],
    width: usize,
    /// Whether it is a normal map, whose error is measured in red and green.
    pub is_normal_map: bool,
    /// The mip maps that the game should make.
    pub mips: Option<Mips>,
}

impl<'a> Texture<'a> {
    /// A texture of these RGBA bytes.
    pub fn new(texels: &'a [u8], width: u32) -> Self {
        Self {
            texels: texels.as_chunks().0,
            width: width as usize,
            is_normal_map: false,
            mips: None,
        }
    }

    /// The fewest planes that hold it, at no more than half of `max_error`.
    fn planes(&self, max_error: f64) -> Planes {
        let mean = |error: fn(&[u8; 4]) -> u64| {
            self.texels.iter().map(error).sum::<u64>() as f64 / self.texels.len() as f64
        };
        if !self.is_normal_map {
            let color = mean(|it| square(it[0], it[1]) + square(it[1], it[2]));
            return if color == 0.0 {
                Planes::Grey
            } else {
                Planes::Color
            };
        }
        if mean(|it| square(it[2], unit_z(it[0], it[1]))) <= max_error / 2.0 {
            Planes::UnitVector
        } else {
            Planes::Channels
        }
    }

    fn head(&self, has_alpha: bool) -> Vec<u8> {
        let size = [self.width, self.texels.len() / self.width];
        let mut header = Vec::from(size.map(|it| (it as u32).to_be_bytes()).as_flattened());
        header.extend([8, if has_alpha { 6 } else { 2 }, 0, 0, 0]);
        let mut head = START[..8].to_vec();
        add_chunk(&mut head, b"IHDR", &header);
        if let Some(kind) = self.mips {
            add_chunk(&mut head, mips::CHUNK, &kind.chunk_data());
        }
        head
    }

    /// The VP8 frames of each strip, and the texels that they decode to.
    fn try_quality(
        &self,
        planes: Planes,
        rows: usize,
        quality: u8,
    ) -> Option<(Vec<Frames>, Vec<[u8; 4]>)> {
        let (mut strips, mut result) = (Vec::new(), Vec::with_capacity(self.texels.len()));
        for texels in self.texels.chunks(rows * self.width) {
            let size = (self.width, texels.len() / self.width);
            let (mut frames, mut decoded) = (Vec::new(), Vec::new());
            for plane in 0..planes.count() {
                let values = texels.iter().map(|texel| planes.sample(plane, texel));
                let frame = lossy(values, size, quality)?;
                decoded.push(lossy_plane(&frame, size).ok()?);
                frames.push(frame);
            }
            let colors = planes.join(&decoded, 3);
            let pairs = texels.iter().zip(colors.as_chunks::<3>().0);
            result.extend(pairs.map(|(old, &[red, green, blue])| [red, green, blue, old[3]]));
            strips.push(frames);
        }
        Some((strips, result))
    }

    /// The mean squared error of `decoded`.
    fn error(&self, decoded: &[[u8; 4]]) -> f64 {
        let measured = if self.is_normal_map { 2 } else { 3 };
        let pairs = self.texels.iter().zip(decoded);
        let squares = pairs.flat_map(|(old, new)| (0..measured).map(|at| square(old[at], new[at])));
        squares.sum::<u64>() as f64 / (measured * self.texels.len()) as f64
    }
}

type Frames = Vec<Vec<u8>>;

fn square(one: u8, other: u8) -> u64 {
    u64::from(one.abs_diff(other)).pow(2)
}

/// The smallest coded file whose mean squared error is at most `max_error` and whose texels the caller
/// `accepts`, if there is one.
pub fn encode_texture(
    texture: &Texture,
    max_error: f64,
    accepts: impl Fn(&[[u8; 4]]) -> bool,
) -> Option<Vec<u8>> {
    let (width, planes) = (texture.width, texture.planes(max_error));
    let rows = strip_rows(width, LOSSY_STRIP_PIXELS)?;
    let (mut untried, mut best) = (LOWEST_QUALITY..101, None);
    while !untried.is_empty() {
        let quality = untried.start.midpoint(untried.end - 1);
        let (strips, decoded) = texture.try_quality(planes, rows, quality)?;
        if texture.error(&decoded) <= max_error && accepts(&decoded) {
            (untried.end, best) = (quality, Some(strips));
        } else {
            untried.start = quality + 1;
        }
    }

    let has_alpha = texture.texels.iter().any(|texel| texel[3] != 255);
    let mut body = start_body(&texture.head(has_alpha), planes as u8, rows);
    for (frames, texels) in best?.iter().zip(texture.texels.chunks(rows * width)) {
        for frame in frames {
            put_block(&mut body, frame);
        }
        if has_alpha {
            let alphas = Vec::from_iter(texels.iter().map(|texel| texel[3]));
            put_block(&mut body, &lossless(&alphas, width, 1)?);
        }
    }
    coded(&body)
}

/// The coded file for a PNG that starts with `head` and has these `samples`. `head` holds the signature
/// and every chunk but `IDAT` and `IEND`. Only samples of eight bits without interlacing can be coded.
pub fn encode_exact(head: &[u8], samples: &[u8]) -> Option<Vec<u8>> {
    let Head {
        width, channels, ..
    } = Head::read(head).ok()?;
    let rows = strip_rows(width, MAX_STRIP_PIXELS)?;
    let mut body = start_body(head, EXACT, rows);
    for strip in samples.chunks(rows * width * channels) {
        put_block(&mut body, &lossless(strip, width, channels)?);
    }
    coded(&body)
}

/// The coded file for a texture that keeps its exact texels.
pub fn encode_exact_texture(texture: &Texture) -> Option<Vec<u8>> {
    encode_exact(&texture.head(true), texture.texels.as_flattened())
}

/// A whole number of VP8's blocks.
fn strip_rows(width: usize, pixels: usize) -> Option<usize> {
    let fits = (1..=MAX_SIDE).contains(&width);
    fits.then(|| (pixels / width).min(MAX_SIDE) / 16 * 16)
}

fn start_body(head: &[u8], layout: u8, rows: usize) -> Vec<u8> {
    let mut body = Vec::new();
    put_block(&mut body, head);
    body.push(layout);
    put_number(&mut body, rows);
    body
}

fn coded(body: &[u8]) -> Option<Vec<u8>> {
    let png = finish(super::decode(body, MAX_SIZE, &mut || ready(()))).ok()?;
    with_header(IMAGE, png.len(), body)
}

fn lossless(samples: &[u8], width: usize, channels: usize) -> Option<Vec<u8>> {
    let pixels = samples.chunks_exact(channels).flat_map(|it| match *it {
        [grey] => [grey, grey, grey, 255],
        [grey, alpha] => [grey, grey, grey, alpha],
        [red, green, blue] => [red, green, blue, 255],
        _ => [it[0], it[1], it[2], it[3]],
    });
    let pixels = Vec::from_iter(pixels);
    let mut config = WebPConfig::new().ok()?;
    // `exact` keeps the colour of what is clear.
    (config.lossless, config.exact, config.method, config.quality) = (1, 1, 5, 90.0);
    let height = pixels.len() / 4 / width;
    let encoder = Encoder::from_rgba(&pixels, width as u32, height as u32);
    Some(encoder.encode_advanced(&config).ok()?.to_vec())
}

/// A VP8 frame with these values as its luma.
fn lossy(
    luma: impl Iterator<Item = u8>,
    (width, height): (usize, usize),
    quality: u8,
) -> Option<Vec<u8>> {
    // libwebp takes RGB, so it gets the grey that has each luma.
    let grey = |luma: u8| ((u32::from(luma - 16) * 255 + 109) / 219) as u8;
    let pixels = Vec::from_iter(luma.flat_map(|it| [grey(it); 3]));
    let mut config = WebPConfig::new().ok()?;
    config.quality = quality.into();
    // Moving bits to where the eye is thought to look would raise the error.
    (config.sns_strength, config.segments, config.filter_strength) = (0, 1, 30);
    let encoder = Encoder::from_rgb(&pixels, width as u32, height as u32);
    let webp = encoder.encode_advanced(&config).ok()?;
    Some(webp.get(12..)?.strip_prefix(b"VP8 ")?.get(4..)?.to_vec())
}
