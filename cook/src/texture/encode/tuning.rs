//! Rate-distortion tuning. A block takes the bytes of an earlier one, or its indices, where that adds
//! little error. The pack then stores the repeat in a fraction of the room.

use std::ops::Range;

use image::RgbaImage;
use rayon::prelude::*;
use rpak_codecs::image::ktx2::{Blocks, Texels};

use super::level::clamped;
use super::normals::are_inside;
use crate::texture::tiles::Tile;

/// How many of the latest blocks are tried.
const WINDOW: usize = 48;
/// Bands of this many blocks are tuned apart, whatever the number of threads.
const BAND: usize = 1 << 14;
/// One change may spend this share of the error that is saved up, which evens out what changes cost.
const SHARE: u64 = 32;

/// A level of a texture, and the format that it is in.
pub(super) struct Level<'a> {
    image: &'a RgbaImage,
    blocks: Blocks,
}

/// Sums of squared differences.
#[derive(Clone, Copy)]
struct Error {
    all: u64,
    alpha: u64,
}

/// The sum of the squared distances of red, green and blue from their means.
pub(super) fn spread(texels: &[[u8; 4]]) -> u64 {
    let of_channel = |at: usize| {
        let values = texels.iter().map(|texel| u128::from(texel[at]));
        let (sum, squares) =
            values.fold((0, 0), |(sum, squares), it| (sum + it, squares + it * it));
        (squares - sum * sum / texels.len() as u128) as u64
    };
    (0..3).map(of_channel).sum()
}

impl<'a> Level<'a> {
    pub fn new(image: &'a RgbaImage, blocks: Blocks) -> Self {
        Self { image, blocks }
    }

    /// The mean over the texels of the squared errors of all their channels.
    pub fn error_per_texel(&self, data: &[u8]) -> f64 {
        let blocks = data.par_chunks(self.blocks.size()).enumerate();
        let errors = blocks.map(|(at, block)| self.error(&self.source(at), block).all);
        errors.sum::<u64>() as f64 / (16 * data.len() / self.blocks.size()) as f64
    }

    /// The texels of `data`, row by row.
    pub fn decoded(&self, data: &[u8]) -> Vec<[u8; 4]> {
        let (width, height) = (self.image.width() as usize, self.image.height() as usize);
        let blocks = Vec::from_iter(
            data.chunks(self.blocks.size())
                .map(|it| self.blocks.decode(it)),
        );
        let texel =
            |x: usize, y: usize| blocks[y / 4 * width.div_ceil(4) + x / 4][y % 4 * 4 + x % 4];
        Vec::from_iter((0..width * height).map(|at| texel(at % width, at / width)))
    }

    /// Copies the blocks of a tile.
    pub fn copy_tile(&self, from: &[u8], to: &mut [u8], tile: Tile) {
        let across = self.image.width().div_ceil(4);
        let len = tile.width.div_ceil(4) as usize * self.blocks.size();
        for y in (tile.top..tile.top + tile.height).step_by(4) {
            let start = (y / 4 * across + tile.left / 4) as usize * self.blocks.size();
            to[start..][..len].copy_from_slice(&from[start..][..len]);
        }
    }

    /// Changes `data` for as long as [`Self::error_per_texel`] stays within `most`.
    pub fn tune(&self, data: &mut [u8], most: f64) {
        let allowance = (16.0 * (most - self.error_per_texel(data))) as u64;
        if allowance == 0 {
            return;
        }
        let size = self.blocks.size();
        let bands = data.par_chunks_mut(BAND * size).enumerate();
        bands.for_each(|(number, band)| {
            let mut saved = 0;
            for at in 0..band.len() / size {
                let (earlier, later) = band.split_at_mut(at * size);
                let earlier = &earlier[at.saturating_sub(WINDOW) * size..];
                let source = self.source(number * BAND + at);
                saved += allowance;
                for fields in self.fields() {
                    // In a smooth block, an error that is small by the numbers shows as a step.
                    let limit = (saved / SHARE).min(16 + spread(&source) / 4);
                    saved -= self.borrow(&source, &mut later[..size], earlier, fields, limit);
                }
            }
        });
    }

    /// For each part of a block that stands alone: all its bytes, and those of its indices.
    fn fields(&self) -> &'static [[Range<usize>; 2]] {
        match self.blocks {
            Blocks::Bc1 => &[[0..8, 4..8]],
            Blocks::Bc4 => &[[0..8, 2..8]],
            Blocks::Bc5 => &[[0..8, 2..8], [8..16, 10..16]],
            Blocks::Bc7 | Blocks::Astc => &[[0..16, 8..16]],
        }
    }

    /// Gives `block` the longest of `fields` that an earlier one has at no more than `limit` of added
    /// error, and says how much that added.
    fn borrow(
        &self,
        source: &Texels,
        block: &mut [u8],
        earlier: &[u8],
        fields: &[Range<usize>; 2],
        limit: u64,
    ) -> u64 {
        let (before, size) = (self.error(source, block), block.len());
        for field in fields {
            let (mut best, mut least) = (None, before.all + limit + 1);
            for other in earlier.chunks_exact(size).rev() {
                if field.len() < size && !self.has_same_layout(block, other) {
                    continue;
                }
                let trial = &mut [0; 16][..size];
                trial.copy_from_slice(block);
                trial[field.clone()].copy_from_slice(&other[field.clone()]);
                let error = self.error(source, trial);
                let is_safe =
                    || self.blocks != Blocks::Bc5 || are_inside(&self.blocks.decode(trial));
                if error.all < least && error.alpha <= before.alpha && is_safe() {
                    (best, least) = (Some(other), error.all);
                }
            }
            if let Some(other) = best {
                block[field.clone()].copy_from_slice(&other[field.clone()]);
                return least.saturating_sub(before.all);
            }
        }
        0
    }

    /// Whether the indices of one block mean the same in the other. In ASTC a mix could be illegal.
    fn has_same_layout(&self, block: &[u8], other: &[u8]) -> bool {
        match self.blocks {
            Blocks::Bc1 | Blocks::Bc4 | Blocks::Bc5 => true,
            Blocks::Bc7 => block[0].trailing_zeros() == other[0].trailing_zeros(),
            Blocks::Astc => {
                let [mode, others] = [block, other].map(|it| u16::from_le_bytes([it[0], it[1]]));
                let (is_one_color, partitions) = (mode & 0x1ff == 0x1fc, 1 + (mode >> 11 & 3));
                mode == others && !is_one_color && partitions == 1
            }
        }
    }

    /// The texels that the block at this place stands for, with the edge repeated.
    fn source(&self, at: usize) -> Texels {
        let across = self.image.width().div_ceil(4);
        let (left, top) = (at as u32 % across, at as u32 / across);
        std::array::from_fn(|texel| {
            let (x, y) = (4 * left + texel as u32 % 4, 4 * top + texel as u32 / 4);
            let mut texel = clamped(self.image, x, y).0;
            if self.blocks == Blocks::Bc5 {
                texel[2] = 0;
            }
            texel
        })
    }

    fn error(&self, source: &Texels, block: &[u8]) -> Error {
        let mut sums = [0; 4];
        for (old, new) in source.iter().zip(self.blocks.decode(block)) {
            for channel in 0..4 {
                sums[channel] += u32::from(old[channel].abs_diff(new[channel])).pow(2);
            }
        }
        Error {
            all: sums.iter().sum::<u32>().into(),
            alpha: sums[3].into(),
        }
    }
}
