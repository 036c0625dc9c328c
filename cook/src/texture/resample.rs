//! Scales an image by averaging what each new pixel covers. The arithmetic is plain and in a fixed
//! order, so the result is the same on every CPU.

use image::RgbaImage;
use rayon::prelude::*;
use rpak_codecs::image::Coverage;
use rpak_importer::memory;
use rpak_importer::pixels::rows::bands;
use rpak_importer::pixels::srgb::{self, LINEAR};

use crate::Usage;

/// Scales an image that arrives from top to bottom, so that only the result is ever whole.
pub(super) struct Scaler {
    from: (usize, usize),
    across: Vec<Vec<(usize, f32)>>,
    down: Vec<Vec<(usize, f32)>>,
    usage: Usage,
    /// How many old rows have arrived.
    arrived: usize,
    /// The new rows that are finished.
    result: Vec<u8>,
    /// The new rows after those, as far as they are begun.
    sums: Vec<Sum>,
}

/// What a new pixel has gathered so far.
#[derive(Clone, Copy, Default)]
struct Sum {
    color: [f32; 3],
    alpha: f32,
    weight: f32,
}

impl Sum {
    fn add(&mut self, texel: [u8; 4], share: f32, linear: Option<&[f32; 511]>) {
        let [r, g, b, alpha] = texel;
        let (weight, color) = match linear {
            // What is clear lends no colour, unless all around is clear too.
            Some(linear) => (
                share * (f32::from(alpha) + 0.01),
                [
                    linear[2 * r as usize],
                    linear[2 * g as usize],
                    linear[2 * b as usize],
                ],
            ),
            None => (share, [f32::from(r), f32::from(g), f32::from(b)]),
        };
        self.color[0] += weight * color[0];
        self.color[1] += weight * color[1];
        self.color[2] += weight * color[2];
        self.alpha += share * f32::from(alpha);
        self.weight += weight;
    }

    fn mean(&self, usage: Usage) -> [u8; 4] {
        let [r, g, b] = bytes(self.color.map(|sum| sum / self.weight), usage);
        [r, g, b, (self.alpha + 0.5) as u8]
    }
}

impl Scaler {
    pub fn new(from: (u32, u32), (width, height): (u32, u32), usage: Usage) -> Self {
        Self {
            from: (from.0 as usize, from.1 as usize),
            across: shares(from.0, width),
            down: shares(from.1, height),
            usage,
            arrived: 0,
            result: memory::buffer(4 * width as usize * height as usize),
            sums: Vec::new(),
        }
    }

    /// Takes the next whole rows, as RGBA bytes.
    pub fn add(&mut self, band: &[u8]) {
        let (texels, (old_width, old_height)) = (band.as_chunks::<4>().0, self.from);
        let (width, height, usage) = (self.across.len(), self.down.len(), self.usage);
        let old_rows = self.arrived..self.arrived + texels.len() / old_width;
        let first = old_rows.start * height / old_height;
        let finished = old_rows.end * height / old_height;
        let begun = (old_rows.end * height).div_ceil(old_height);
        self.arrived = old_rows.end;

        self.sums.resize((begun - first) * width, Sum::default());
        let linear = (usage >= Usage::Color).then_some(&*LINEAR);
        let rows = self.sums.par_chunks_mut(width).zip(&self.down[first..]);
        rows.for_each(|(sums, down)| {
            for (y, tall) in down.iter().filter(|(y, _)| old_rows.contains(y)) {
                let old_row = &texels[(y - old_rows.start) * old_width..];
                for (sum, across) in sums.iter_mut().zip(&self.across) {
                    for (x, wide) in across {
                        sum.add(old_row[*x], tall * wide, linear);
                    }
                }
            }
        });

        self.result.resize(4 * finished * width, 0);
        let pixels = &mut self.result.as_chunks_mut::<4>().0[first * width..];
        (pixels.par_iter_mut().zip(&self.sums)).for_each(|(pixel, sum)| *pixel = sum.mean(usage));
        self.sums.drain(..pixels.len());
    }

    pub fn finish(self) -> RgbaImage {
        let (width, height) = (self.across.len() as u32, self.down.len() as u32);
        RgbaImage::from_raw(width, height, self.result).expect("every row was added")
    }
}

pub(crate) fn resized(image: &RgbaImage, width: u32, height: u32, usage: Usage) -> RgbaImage {
    let mut scaler = Scaler::new(image.dimensions(), (width, height), usage);
    bands(image).for_each(|band| scaler.add(band));
    scaler.finish()
}

/// `image` and all its smaller levels. Those of a cutout keep its `coverage`.
pub fn with_mip_maps(image: RgbaImage, usage: Usage, coverage: Option<Coverage>) -> Vec<RgbaImage> {
    let smaller = |level: &RgbaImage| {
        let [width, height] = [level.width(), level.height()].map(|side| (side / 2).max(1));
        (level.len() > 4).then(|| resized(level, width, height, usage))
    };
    let mut levels = Vec::from_iter(std::iter::successors(Some(image), smaller));
    if let Some(coverage) = coverage {
        (levels[1..].iter_mut()).for_each(|level| coverage.restore(level));
    }
    levels
}

fn bytes(mean: [f32; 3], usage: Usage) -> [u8; 3] {
    match usage {
        Usage::Color | Usage::Cutout => mean.map(srgb::to_byte),
        Usage::Normal => {
            let vector = glam::Vec3::from(mean) - 127.5;
            let unit = vector.normalize_or(glam::Vec3::Z);
            unit.to_array().map(|part| (part * 127.5 + 128.0) as u8)
        }
        Usage::Data | Usage::Single => mean.map(|value| (value + 0.5) as u8),
    }
}

/// For each new pixel of a row or column, the old ones that it covers and their shares of it.
fn shares(from: u32, to: u32) -> Vec<Vec<(usize, f32)>> {
    let (from, to) = (from as usize, to as usize);
    // In units of 1 / `to` of an old pixel.
    let covered = |new: usize| {
        let (start, end) = (new * from, (new + 1) * from);
        let share =
            |old: usize| (end.min((old + 1) * to) - start.max(old * to)) as f32 / from as f32;
        Vec::from_iter((start / to..end.div_ceil(to)).map(|old| (old, share(old))))
    };
    (0..to).map(covered).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mean(pair: [[u8; 4]; 2], usage: Usage) -> [u8; 4] {
        let image = RgbaImage::from_raw(2, 1, pair.as_flattened().into()).unwrap();
        resized(&image, 1, 1, usage)[(0, 0)].0
    }

    #[test]
    fn each_usage_has_its_own_mean() {
        let black_and_white = [[0, 0, 0, 255], [255; 4]];
        assert_eq!(mean(black_and_white, Usage::Color), [188, 188, 188, 255]);
        assert_eq!(mean(black_and_white, Usage::Data), [128, 128, 128, 255]);
        let red_and_clear = [[255, 0, 0, 255], [0, 255, 0, 0]];
        assert_eq!(mean(red_and_clear, Usage::Color), [255, 0, 0, 128]);
        assert_eq!(mean(red_and_clear, Usage::Data), [128, 128, 0, 128]);
        let slopes = [[37, 127, 218, 255], [218, 128, 218, 255]];
        assert_eq!(mean(slopes, Usage::Normal), [128, 128, 255, 255]);
        for byte in 0..=255 {
            assert_eq!(mean([[byte; 4]; 2], Usage::Color), [byte; 4]);
        }
    }

    #[test]
    fn the_bands_leave_no_trace_in_the_result() {
        let image = RgbaImage::from_fn(23, 37, |x, y| {
            [x * y, x * 11, y * 7, x * x + y].map(|it| it as u8).into()
        });
        for (width, height) in [(1, 1), (7, 10), (23, 36), (24, 40)] {
            for rows in [1, 2, 5, 36] {
                let mut scaler = Scaler::new((23, 37), (width, height), Usage::Color);
                image.chunks(4 * 23 * rows).for_each(|it| scaler.add(it));
                let whole = resized(&image, width, height, Usage::Color);
                assert_eq!(scaler.finish(), whole);
            }
        }
    }
}
