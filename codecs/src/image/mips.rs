//! The mip maps that a decoded texture asks for. They are made in the game, so speed comes first.

use std::sync::LazyLock;

use super::Coverage;
use super::png::AFTER_HEADER;

/// The name of the PNG chunk that asks for mip maps. It follows the header, and holds the kind,
/// and for a cutout its cutoff.
pub(super) const CHUNK: &[u8; 4] = b"rpMp";
const STEPS_OF_LIGHT: usize = 1 << 13;

struct Srgb {
    to_light: [u32; 256],
    to_byte: Vec<u8>,
}

static SRGB: LazyLock<Srgb> = LazyLock::new(|| {
    let light = |byte: f32| {
        let share = match byte / 255.0 {
            dark @ ..0.04045 => dark / 12.92,
            value => ((value + 0.055) / 1.055).powf(2.4),
        };
        share * STEPS_OF_LIGHT as f32
    };
    let borders: [f32; 255] = std::array::from_fn(|byte| light(byte as f32 + 0.5));
    let nearest = |step: usize| borders.partition_point(|border| *border <= step as f32) as u8;
    Srgb {
        to_light: std::array::from_fn(|byte| light(byte as f32).round() as u32),
        to_byte: (0..=STEPS_OF_LIGHT).map(nearest).collect(),
    }
});

/// How the texels of a texture are averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mips {
    /// Each channel by itself.
    Data,
    /// As light, weighted by alpha.
    Color,
    /// As colour, and the share that passes an alpha test at this cutoff stays the same.
    Cutout(u8),
}

impl Mips {
    /// What a decoded image asks for, if it is a texture that should have mip maps.
    pub fn asked_by(png: &[u8]) -> Option<Self> {
        let (len, chunk) = png.get(AFTER_HEADER..)?.split_first_chunk()?;
        match chunk
            .strip_prefix(CHUNK)?
            .get(..u32::from_be_bytes(*len) as usize)?
        {
            [0] => Some(Self::Data),
            [1] => Some(Self::Color),
            [2] => Some(Self::Cutout(128)),
            [2, cutoff] => Some(Self::Cutout(*cutoff)),
            _ => None,
        }
    }

    #[cfg(feature = "encode")]
    pub(super) fn chunk_data(self) -> Vec<u8> {
        match self {
            Self::Data => vec![0],
            Self::Color => vec![1],
            Self::Cutout(cutoff) => vec![2, cutoff],
        }
    }

    /// Appends all smaller levels to the RGBA `texels` of the largest, and gives the number of levels.
    ///
    /// # Panics
    ///
    /// If `texels` is not of this size.
    pub fn append(self, texels: &mut Vec<u8>, width: u32, height: u32) -> u32 {
        let (mut width, mut height) = (width as usize, height as usize);
        assert_eq!(texels.len(), 4 * width * height);
        let coverage = match self {
            Self::Cutout(cutoff) => Some(Coverage::of(texels, cutoff)),
            _ => None,
        };
        texels.reserve_exact(texels.len() / 3 + 4 * (width + height));
        let mut levels: Vec<Vec<[u8; 4]>> = Vec::new();
        while width > 1 || height > 1 {
            let above = levels.last().map_or(texels.as_chunks().0, Vec::as_slice);
            levels.push(self.halved(above, width, height));
            (width, height) = ((width / 2).max(1), (height / 2).max(1));
        }
        for level in &mut levels {
            if let Some(coverage) = coverage {
                coverage.restore(level.as_flattened_mut());
            }
            texels.extend_from_slice(level.as_flattened());
        }
        1 + levels.len() as u32
    }

    fn halved(self, texels: &[[u8; 4]], width: usize, height: usize) -> Vec<[u8; 4]> {
        let (srgb, mut level) = (&*SRGB, Vec::with_capacity(texels.len() / 4));
        for y in 0..(height / 2).max(1) {
            let [upper, lower] = [0, 1].map(|row| &texels[(2 * y + row).min(height - 1) * width..]);
            level.extend((0..(width / 2).max(1)).map(|x| {
                let (left, right) = (2 * x, (2 * x + 1).min(width - 1));
                let four = [upper[left], upper[right], lower[left], lower[right]];
                match self {
                    Self::Data => std::array::from_fn(|channel| mean(&four, channel)),
                    Self::Color | Self::Cutout(_) => mean_color(&four, srgb),
                }
            }));
        }
        level
    }
}

fn mean(four: &[[u8; 4]; 4], channel: usize) -> u8 {
    let sum: u32 = four.iter().map(|texel| u32::from(texel[channel])).sum();
    ((sum + 2) / 4) as u8
}

fn mean_color(four: &[[u8; 4]; 4], srgb: &Srgb) -> [u8; 4] {
    // What is clear lends no colour, unless all around is clear too.
    let weights = four.map(|texel| 16 * u32::from(texel[3]) + 1);
    let scale = 1.0 / weights.iter().sum::<u32>() as f32;
    let channel = |at: usize| {
        let lights = four.iter().map(|it| srgb.to_light[usize::from(it[at])]);
        let sum: u32 = lights.zip(weights).map(|(it, weight)| it * weight).sum();
        srgb.to_byte[((sum as f32 * scale + 0.5) as usize).min(STEPS_OF_LIGHT)]
    };
    [channel(0), channel(1), channel(2), mean(four, 3)]
}
