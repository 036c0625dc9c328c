//! Makes the images that glTF wants from those that artists paint. The arithmetic is exact in IEEE
//! 754, so every CPU gives the same texels.

use image::imageops::{FilterType, resize};
use image::{GrayImage, Luma, Rgba, RgbaImage};

use crate::memory;
use crate::scene::ColorChannel;

/// What a material needs to know of an image.
#[derive(Clone, Copy, Default)]
pub(crate) struct ImageSummary {
    pub(crate) grey: bool,
    pub(crate) coverage: Coverage,
}

/// What an image's alpha is like.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Coverage {
    #[default]
    Full,
    /// Solid shapes and holes, with at most soft edges.
    Cutout,
    Partial,
}

impl ImageSummary {
    pub(crate) fn of(image: &RgbaImage) -> Self {
        let mut counts = TexelCounts::default();
        counts.add(image);
        counts.summary()
    }
}

/// The counts that an image's summary follows from.
#[derive(Default)]
pub(crate) struct TexelCounts {
    colored: bool,
    clear: u64,
    partial: u64,
    solid: u64,
}

impl TexelCounts {
    /// Counts some more RGBA texels.
    pub(crate) fn add(&mut self, texels: &[u8]) {
        // JPEG and block compression tint grey a little.
        const TINT: u8 = 8;
        for &[r, g, b, a] in texels.as_chunks().0 {
            self.colored |= r.abs_diff(g) > TINT || b.abs_diff(g) > TINT;
            match a {
                0..=7 => self.clear += 1,
                8..=247 => self.partial += 1,
                248.. => self.solid += 1,
            }
        }
    }

    pub(crate) fn summary(self) -> ImageSummary {
        let (clear, partial, solid) = (self.clear, self.partial, self.solid);
        let coverage = if clear + partial == 0 {
            Coverage::Full
        } else if solid > 0 && partial * 8 <= solid && partial <= clear {
            Coverage::Cutout
        } else {
            Coverage::Partial
        };
        ImageSummary {
            grey: !self.colored,
            coverage,
        }
    }
}

/// One channel of an image.
pub(crate) fn plane(image: &RgbaImage, channel: ColorChannel, inverted: bool) -> GrayImage {
    let at = match channel {
        ColorChannel::Green => 1,
        ColorChannel::Blue => 2,
        // Many programs save a grey mask with an alpha channel that says nothing.
        ColorChannel::Alpha if image.pixels().any(|texel| texel[3] != 255) => 3,
        ColorChannel::Red | ColorChannel::Alpha => 0,
    };
    memory::require(image.len() / 4);
    let flip = if inverted { 255 } else { 0 };
    GrayImage::from_fn(image.width(), image.height(), |x, y| {
        Luma([image[(x, y)][at] ^ flip])
    })
}

/// The greatest width and the greatest height.
pub(crate) fn largest(sizes: impl Iterator<Item = (u32, u32)>) -> (u32, u32) {
    sizes.fold((1, 1), |a, b| (a.0.max(b.0), a.1.max(b.1)))
}

/// `image`, or white, at this size.
pub(crate) fn fitted(image: Option<RgbaImage>, (width, height): (u32, u32)) -> RgbaImage {
    match image {
        Some(image) if image.dimensions() == (width, height) => image,
        Some(image) => resize(&image, width, height, FilterType::Triangle),
        None => RgbaImage::from_pixel(width, height, Rgba([255; 4])),
    }
}

/// `base`, or white, with the given channels replaced. It is as large as the largest of them.
pub(crate) fn merge(base: Option<RgbaImage>, planes: Vec<(usize, GrayImage)>) -> RgbaImage {
    let sizes = planes.iter().map(|(_, plane)| plane.dimensions());
    let size = largest(sizes.chain(base.as_ref().map(RgbaImage::dimensions)));
    // Resizing goes through an image of floats.
    let is_resized = planes.iter().any(|(_, plane)| plane.dimensions() != size)
        || base.as_ref().is_some_and(|base| base.dimensions() != size);
    let texels = size.0 as usize * size.1 as usize;
    memory::require(texels.saturating_mul(if is_resized { 4 + 16 } else { 4 }));
    let mut merged = fitted(base, size);
    for (channel, mut plane) in planes {
        if plane.dimensions() != size {
            plane = resize(&plane, size.0, size.1, FilterType::Triangle);
        }
        for (texel, &value) in merged.pixels_mut().zip(plane.iter()) {
            texel[channel] = value;
        }
    }
    merged
}

/// The normals of a tiling height map.
pub(crate) fn normals(heights: &RgbaImage) -> RgbaImage {
    /// How far white stands above black, as a share of the image's side. No file says.
    const DEPTH: f32 = 1.0 / 64.0;
    let (width, height) = heights.dimensions();
    memory::require(heights.len());
    let at = |x: u32, y: u32| f32::from(heights[(x % width, y % height)][0]) / 255.0;
    RgbaImage::from_fn(width, height, |x, y| {
        let right = (at(x + width - 1, y) - at(x + 1, y)) * 0.5 * DEPTH * width as f32;
        let up = (at(x, y + 1) - at(x, y + height - 1)) * 0.5 * DEPTH * height as f32;
        let length = (right * right + up * up + 1.0).sqrt();
        let [r, g, b] = [right, up, 1.0].map(|part| (part / length * 127.5 + 128.0) as u8);
        Rgba([r, g, b, 255])
    })
}
