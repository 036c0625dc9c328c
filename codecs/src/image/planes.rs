//! Between pixels and the planes that VP8 codes. A plane has the range of video: 16 to 235.

/// 255 / 219, √6 / 2 times that, and √2 / 2 times that, in units of 2⁻¹⁶.
const FULL: i32 = 76_309;
const ORANGE: i32 = 93_459;
const GREEN: i32 = 53_959;

/// What the planes of an image are. The number is its byte in a file.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Planes {
    /// Brightness, orange against blue, and green against purple. The three axes are at right angles
    /// and of one length, so an error costs the same in each.
    Color = 1,
    Grey = 2,
    /// The X and Y of a unit vector.
    UnitVector = 3,
    /// Red, green and blue.
    Channels = 4,
}

impl Planes {
    pub fn from_byte(byte: u8) -> Option<Self> {
        let all = [Self::Color, Self::Grey, Self::UnitVector, Self::Channels];
        all.into_iter().find(|planes| *planes as u8 == byte)
    }

    pub fn count(self) -> usize {
        match self {
            Self::Grey => 1,
            Self::UnitVector => 2,
            Self::Color | Self::Channels => 3,
        }
    }

    /// The value of `pixel` in one of the planes.
    #[cfg(feature = "encode")]
    pub fn sample(self, plane: usize, pixel: &[u8; 4]) -> u8 {
        let [red, green, blue, _] = pixel.map(f32::from);
        let (value, zero) = match (self, plane) {
            (Self::Color | Self::Grey, 0) => ((red + green + blue) / 3.0, 16.5),
            (Self::Color, 1) => ((red - blue) / 6_f32.sqrt(), 128.5),
            (Self::Color, _) => ((2.0 * green - red - blue) / 18_f32.sqrt(), 128.5),
            _ => (f32::from(pixel[plane]), 16.5),
        };
        (value * (219.0 / 255.0) + zero) as u8
    }

    /// Pixels of `channels` bytes each, of which this fills the first three.
    pub fn join(self, planes: &[Vec<u8>], channels: usize) -> Vec<u8> {
        let mut samples = vec![0; planes[0].len() * channels];
        let [first, second, third] = [0, 1, 2].map(|at| &planes[at.min(planes.len() - 1)]);
        let values = first.iter().zip(second).zip(third);
        for (pixel, ((&a, &b), &c)) in samples.chunks_exact_mut(channels).zip(values) {
            let rgb = match self {
                Self::Color => color(a, b, c),
                Self::Grey | Self::Channels => [a, b, c].map(full_range),
                Self::UnitVector => {
                    let (x, y) = (full_range(a), full_range(b));
                    [x, y, unit_z(x, y)]
                }
            };
            pixel[..3].copy_from_slice(&rgb);
        }
        samples
    }
}

fn to_byte(fixed: i32) -> u8 {
    ((fixed + (1 << 15)) >> 16).clamp(0, 255) as u8
}

fn full_range(value: u8) -> u8 {
    to_byte((i32::from(value) - 16) * FULL)
}

fn color(brightness: u8, orange: u8, green: u8) -> [u8; 3] {
    let grey = (i32::from(brightness) - 16) * FULL;
    let orange = (i32::from(orange) - 128) * ORANGE;
    let green = (i32::from(green) - 128) * GREEN;
    [
        grey + orange - green,
        grey + 2 * green,
        grey - orange - green,
    ]
    .map(to_byte)
}

/// The blue of a normal map's texel that has unit length.
pub(super) fn unit_z(x: u8, y: u8) -> u8 {
    let [x, y] = [x, y].map(|byte| 2 * i32::from(byte) - 255);
    let z = ((255 * 255 - x * x - y * y).max(0) as f32).sqrt();
    (z / 2.0 + 128.0) as u8
}
