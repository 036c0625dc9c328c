//! Reads back the KTX2 files that cooks write, for a GPU or a program that cannot take their blocks.

use std::future::ready;
use std::ops::Range;

use super::planes;
use crate::Error;
use crate::fields::reserve;

const SIGNATURE: &[u8] = b"\xabKTX 20\xbb\r\n\x1a\n";
/// The longest side that a cook writes.
const MAX_SIDE: u32 = 16_384;

/// A GPU format with blocks of 4×4 texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blocks {
    /// Colour without alpha.
    Bc1,
    /// One channel.
    Bc4,
    /// The x and y of a normal map.
    Bc5,
    /// Colour and alpha, for desktop GPUs.
    Bc7,
    /// Colour and alpha, for mobile GPUs.
    Astc,
}

/// The texels of a block, row by row.
pub type Texels = [[u8; 4]; 16];

impl Blocks {
    /// The bytes of one block.
    pub fn size(self) -> usize {
        match self {
            Self::Bc1 | Self::Bc4 => 8,
            Self::Bc5 | Self::Bc7 | Self::Astc => 16,
        }
    }

    /// One channel comes as grey, and two come with no blue.
    pub fn decode(self, block: &[u8]) -> Texels {
        let mut texels = [[0; 4]; 16];
        match self {
            Self::Bc1 => bcdec_rs::bc1(block, texels.as_flattened_mut(), 16),
            Self::Bc7 => bcdec_rs::bc7(block, texels.as_flattened_mut(), 16),
            Self::Bc4 => {
                let mut greys = [0; 16];
                bcdec_rs::bc4(block, &mut greys, 4, false);
                texels = greys.map(|grey| [grey, grey, grey, 255]);
            }
            Self::Bc5 => {
                let mut pairs = [[0; 2]; 16];
                bcdec_rs::bc5(block, pairs.as_flattened_mut(), 8, false);
                texels = pairs.map(|[red, green]| [red, green, 0, 255]);
            }
            Self::Astc => {
                let mut words = [0; 16];
                texture2ddecoder::decode_astc_block(block, 4, 4, &mut words);
                texels = (words.map(u32::to_le_bytes)).map(|[b, g, r, a]| [r, g, b, a]);
            }
        }
        texels
    }
}

/// The blue that Bevy gives a normal map of two channels.
pub fn unit_z([red, green, ..]: [u8; 4]) -> u8 {
    planes::unit_z(red, green)
}

/// The header of one flat image with its mip maps.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ktx2 {
    /// Without blocks, it has four bytes a texel.
    pub blocks: Option<Blocks>,
    /// The width and height of the largest level.
    pub size: (u32, u32),
    /// Where the file has each level, the largest first.
    pub levels: Vec<Range<usize>>,
}

impl Ktx2 {
    /// There is none for a damaged file, or for a kind of KTX2 that no cook writes.
    pub fn read(file: &[u8]) -> Option<Self> {
        let word = |at: usize| Some(u32::from_le_bytes(*file.get(at..)?.first_chunk()?));
        // Its depth, layers, faces and supercompression.
        let is_plain = [28, 32, 36, 44].map(word) == [0, 0, 1, 0].map(Some);
        if !file.starts_with(SIGNATURE) || !is_plain {
            return None;
        }
        // These numbers are Vulkan's.
        let blocks = match word(12)? {
            37 | 43 => None,
            131..=134 => Some(Blocks::Bc1),
            139 => Some(Blocks::Bc4),
            141 => Some(Blocks::Bc5),
            145 | 146 => Some(Blocks::Bc7),
            157 | 158 => Some(Blocks::Astc),
            _ => return None,
        };
        let (width, height, count) = (word(20)?, word(24)?, word(40)?.max(1));
        let longest = width.max(height);
        if width.min(height) == 0 || longest > MAX_SIDE || count > longest.ilog2() + 1 {
            return None;
        }
        let mut texture = Self {
            blocks,
            size: (width, height),
            levels: Vec::new(),
        };
        for number in 0..count as usize {
            let start = word(80 + 24 * number)? as usize;
            let len = word(88 + 24 * number)? as usize;
            let (width, height) = texture.size_of_level(number);
            let expected = match blocks {
                Some(blocks) => width.div_ceil(4) * height.div_ceil(4) * blocks.size(),
                None => 4 * width * height,
            };
            if len != expected || len > file.len().checked_sub(start)? {
                return None;
            }
            texture.levels.push(start..start + len);
        }
        Some(texture)
    }

    fn size_of_level(&self, number: usize) -> (usize, usize) {
        let side = |largest: u32| (largest as usize >> number).max(1);
        (side(self.size.0), side(self.size.1))
    }

    /// The RGBA texels of each of `levels`, one level after the other. BC4 comes as grey, and BC5 gets its blue.
    ///
    /// # Panics
    ///
    /// If `file` is not the one that was read.
    pub fn decode(&self, file: &[u8]) -> Result<Vec<u8>, Error> {
        crate::finish(self.decode_with_pauses(file, || ready(())))
    }

    /// As [`Self::decode`], for a thread that has other work. It awaits `pause()` after each row of blocks.
    pub async fn decode_with_pauses<F: Future>(
        &self,
        file: &[u8],
        mut pause: impl FnMut() -> F,
    ) -> Result<Vec<u8>, Error> {
        let sizes = (0..self.levels.len()).map(|number| self.size_of_level(number));
        let bytes = sizes.clone().map(|(width, height)| 4 * width * height);
        let mut texels = reserve(bytes.sum())?;
        for (level, (width, height)) in self.levels.iter().zip(sizes) {
            let level = &file[level.clone()];
            let Some(blocks) = self.blocks else {
                texels.extend_from_slice(level);
                continue;
            };
            let rows = level.chunks(width.div_ceil(4) * blocks.size());
            for (row, top) in rows.zip((0..height).step_by(4)) {
                append_row(&mut texels, blocks, row, (width, (height - top).min(4)));
                pause().await;
            }
        }
        Ok(texels)
    }
}

/// Decodes a row of blocks, less what they have beyond this width and height.
fn append_row(texels: &mut Vec<u8>, blocks: Blocks, row: &[u8], (width, height): (usize, usize)) {
    let mut decoded = Vec::from_iter(row.chunks(blocks.size()).map(|it| blocks.decode(it)));
    if blocks == Blocks::Bc5 {
        for texel in decoded.as_flattened_mut() {
            texel[2] = unit_z(*texel);
        }
    }
    for y in 0..height {
        for (block, left) in decoded.iter().zip((0..width).step_by(4)) {
            let kept = (width - left).min(4);
            texels.extend_from_slice(block[4 * y..][..kept].as_flattened());
        }
    }
}
