//! Judges a lossy texture as the eye does: by the texels that show, and tile by tile, since an error that is
//! small over a whole image can be a band or a tint in its smooth parts. The sums are of whole numbers, so
//! the verdict is the same on every CPU.

use image::RgbaImage;

use crate::Usage;
use crate::texture::plan::{Floor, Plan};
use crate::texture::tiles::{AREA, Tile, tiles};

/// The mean colour of a tile may move by this much of 255, and by half the mean step between its neighbours.
const SHIFT: f64 = 1.4;
/// The mean squared error that a flat tile may have. Others may have their own variance more.
const FLAT_ERROR: f64 = 4.0;
/// No tile may have more than this many times the error of the floor, which is 12 dB.
const WORST_TILE: f64 = 16.0;

pub struct Judge<'a> {
    source: &'a RgbaImage,
    /// A normal map is measured in red and green, and a single value in red.
    channels: usize,
    hides_clear_texels: bool,
    cutoff: Option<u8>,
    /// A rule's floor is only a PSNR.
    looks_at_tiles: bool,
}

/// What a decoded texture differs by.
pub struct Verdict {
    /// The mean squared error of the texels that show.
    pub error: f64,
    /// The tiles whose error would be seen.
    pub faulty_tiles: Vec<Tile>,
}

/// Sums over one channel of the texels of a tile that show.
#[derive(Clone, Copy, Default)]
struct Sums {
    values: i64,
    squares: i64,
    steps: i64,
    errors: i64,
    squared_errors: i64,
}

impl<'a> Judge<'a> {
    pub fn new(source: &'a RgbaImage, plan: &Plan, floor: Floor) -> Self {
        Self {
            source,
            channels: match plan.usage {
                Usage::Single => 1,
                Usage::Normal => 2,
                _ => 3,
            },
            hides_clear_texels: plan.hides_clear_texels,
            cutoff: plan.cutoff,
            looks_at_tiles: !floor.is_fixed,
        }
    }

    pub fn accepts(&self, decoded: &[[u8; 4]], max_error: f64) -> bool {
        let verdict = self.verdict(decoded, max_error);
        verdict.error <= max_error && verdict.faulty_tiles.is_empty()
    }

    pub fn verdict(&self, decoded: &[[u8; 4]], max_error: f64) -> Verdict {
        let (mut all_errors, mut all_texels, mut faulty_tiles) = (0, 0, Vec::new());
        for tile in tiles(self.source, AREA) {
            let (count, sums) = self.sum_tile(decoded, tile);
            let sums = &sums[..self.channels];
            all_errors += sums.iter().map(|it| it.squared_errors).sum::<i64>();
            all_texels += count;
            // A few texels are no area.
            let shows_error = self.looks_at_tiles
                && count >= (AREA * AREA / 4) as usize
                && is_faulty(sums, count as f64, max_error);
            if shows_error || self.has_hole_or_speck(decoded, tile) {
                faulty_tiles.push(tile);
            }
        }
        let error = all_errors as f64 / (self.channels * all_texels).max(1) as f64;
        Verdict {
            error,
            faulty_tiles,
        }
    }

    /// Whether a solid or a clear texel of the tile has crossed a cutout's cutoff.
    fn has_hole_or_speck(&self, decoded: &[[u8; 4]], tile: Tile) -> bool {
        let Some(cutoff) = self.cutoff else {
            return false;
        };
        tile.places().any(|place| {
            let [old, new] = self.texels_at(decoded, place).map(|texel| texel[3]);
            matches!(old, 0 | 255) && (old >= cutoff) != (new >= cutoff)
        })
    }

    /// The texel of the source, and the decoded one.
    fn texels_at(&self, decoded: &[[u8; 4]], (x, y): (u32, u32)) -> [[u8; 4]; 2] {
        let at = (y * self.source.width() + x) as usize;
        [self.source[(x, y)].0, decoded[at]]
    }

    fn sum_tile(&self, decoded: &[[u8; 4]], tile: Tile) -> (usize, [Sums; 3]) {
        let (mut count, mut sums) = (0, [Sums::default(); 3]);
        // Two plain loops run faster than `places`.
        for y in tile.top..tile.top + tile.height {
            for x in tile.left..tile.left + tile.width {
                let [old, new] = self.texels_at(decoded, (x, y));
                if self.hides_clear_texels && old[3] == 0 {
                    continue;
                }
                let diagonal = self.source[(x.saturating_sub(1), y.saturating_sub(1))].0;
                count += 1;
                for (channel, sums) in sums.iter_mut().enumerate() {
                    let [value, neighbour, got] =
                        [old, diagonal, new].map(|it| i64::from(it[channel]));
                    sums.values += value;
                    sums.squares += value * value;
                    sums.steps += (value - neighbour).abs();
                    sums.errors += got - value;
                    sums.squared_errors += (got - value).pow(2);
                }
            }
        }
        (count, sums)
    }
}

/// Detail hides error, so a busy tile may have more.
fn is_faulty(channels: &[Sums], count: f64, max_error: f64) -> bool {
    let mean = |of: &dyn Fn(&Sums) -> f64| {
        channels.iter().map(of).sum::<f64>() / (count * channels.len() as f64)
    };
    let step = mean(&|it| it.steps as f64);
    let variance = mean(&|it| it.squares as f64 - it.values.pow(2) as f64 / count);
    let is_shifted = |it: &Sums| it.errors.abs() as f64 / count > SHIFT + step / 2.0;
    let most = (FLAT_ERROR + variance).min(FLAT_ERROR + WORST_TILE * max_error);
    channels.iter().any(is_shifted) || mean(&|it| it.squared_errors as f64) > most
}
