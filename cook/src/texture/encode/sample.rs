//! Reads back the KTX2 files that cooks write.

use std::ops::Range;

use image::RgbaImage;

use super::ktx2::Blocks;
use rpak_importer::pixels::decode::check_size;
use rpak_importer::pixels::encode::KTX2_SIGNATURE;

/// The texels of a block, row by row.
pub(crate) type Texels = [[u8; 4]; 16];

impl Blocks {
    /// The bytes of one block.
    pub(super) fn size(self) -> usize {
        match self {
            Self::Bc1 | Self::Bc4 => 8,
            Self::Bc5 | Self::Bc7 | Self::Astc => 16,
        }
    }

    /// One channel comes as grey, and two come with no blue.
    pub(super) fn decode(self, block: &[u8]) -> Texels {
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
pub(super) fn unit_z(texel: [u8; 4]) -> u8 {
    let [x, y] = [texel[0], texel[1]].map(|byte| f32::from(byte) / 127.5 - 1.0);
    ((1.0 - x * x - y * y).max(0.0).sqrt() * 127.5 + 128.0) as u8
}

/// One flat image with its mip maps.
pub(crate) struct Ktx2 {
    /// Without blocks, it has four bytes a texel.
    blocks: Option<Blocks>,
    size: (u32, u32),
    pub(super) levels: Vec<Range<usize>>,
}

impl Ktx2 {
    /// There is none for a kind of KTX2 that no cook writes.
    pub fn read(file: &[u8]) -> Option<Self> {
        let word = |at: usize| Some(u32::from_le_bytes(*file.get(at..)?.first_chunk()?));
        // Its depth, layers, faces and supercompression.
        let is_plain = [28, 32, 36, 44].map(word) == [0, 0, 1, 0].map(Some);
        if !file.starts_with(KTX2_SIGNATURE) || !is_plain {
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
        let size = (word(20)?, word(24)?);
        check_size(size.0, size.1).ok()?;
        let level = |number: usize| {
            let start = word(80 + 24 * number)? as usize;
            let range = start..start + word(88 + 24 * number)? as usize;
            (range.end <= file.len()).then_some(range)
        };
        let levels = (0..word(40)?.max(1) as usize).map(level);
        Some(Self {
            blocks,
            size,
            levels: levels.collect::<Option<_>>()?,
        })
    }

    /// The largest level of `file`, as a material sees it.
    pub fn image(&self, file: &[u8]) -> Option<RgbaImage> {
        let ((width, height), data) = (self.size, &file[self.levels[0].clone()]);
        let Some(blocks) = self.blocks else {
            return RgbaImage::from_raw(width, height, data.into());
        };
        let across = width.div_ceil(4);
        if data.len() != (across * height.div_ceil(4)) as usize * blocks.size() {
            return None;
        }
        let decoded = Vec::from_iter(data.chunks(blocks.size()).map(|it| blocks.decode(it)));
        Some(RgbaImage::from_fn(width, height, |x, y| {
            let mut texel =
                decoded[(y / 4 * across + x / 4) as usize][(y % 4 * 4 + x % 4) as usize];
            if blocks == Blocks::Bc5 {
                texel[2] = unit_z(texel);
            }
            texel.into()
        }))
    }
}
