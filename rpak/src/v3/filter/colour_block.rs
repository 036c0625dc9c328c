//! BC1, BC2 and BC3 blocks, which all end in two colours and their indices.

use super::Layout;
use super::streams::{join_field, join_planes};
#[cfg(feature = "write")]
use super::{
    streams::{split_field, split_planes},
    texture_format::TextureFormat::{Dxgi, FourCc, Vulkan},
};

/// The colours alone.
pub(super) const BC1: Layout = Layout {
    widths: &[1, 1, 1, 1, 4],
    join: join_block::<8, 0, 0>,
    #[cfg(feature = "write")]
    split: split_block::<8, 0, 0>,
    #[cfg(feature = "write")]
    suits: |format| matches!(format, FourCc(b"DXT1") | Dxgi(70..=72)),
};

/// Sixteen alpha values come first.
pub(super) const BC2: Layout = Layout {
    widths: &[8, 1, 1, 1, 1, 4],
    join: join_block::<16, 8, 0>,
    #[cfg(feature = "write")]
    split: split_block::<16, 8, 0>,
    #[cfg(feature = "write")]
    suits: |format| matches!(format, FourCc(b"DXT2" | b"DXT3") | Dxgi(73..=75)),
};

/// Two alpha values and their indices come first.
pub(super) const BC3: Layout = Layout {
    widths: &[2, 6, 1, 1, 1, 1, 4],
    join: join_block::<16, 2, 6>,
    #[cfg(feature = "write")]
    split: split_block::<16, 2, 6>,
    #[cfg(feature = "write")]
    suits: |format| matches!(format, FourCc(b"DXT4" | b"DXT5") | Dxgi(76..=78)),
};

/// BC1 in a KTX2 file has a filter of its own, so that a frame tells which feature it needs.
pub(super) const KTX2_BC1: Layout = Layout {
    #[cfg(feature = "write")]
    suits: |format| matches!(format, Vulkan(131..=134)),
    ..BC1
};

/// Red and blue follow green in most pictures, so they are stored as their distance from it.
#[cfg(feature = "write")]
fn subtract_green(low: u8, high: u8) -> [u8; 2] {
    let colour = u16::from_le_bytes([low, high]);
    let green = colour >> 5 & 63;
    let distance = |channel: u16| (channel + 48 - (green >> 1)) & 31;
    (green << 10 | distance(colour >> 11) << 5 | distance(colour & 31)).to_le_bytes()
}

fn add_green(low: u8, high: u8) -> [u8; 2] {
    let stored = u16::from_le_bytes([low, high]);
    let green = stored >> 10;
    let channel = |distance: u16| ((distance & 31) + 16 + (green >> 1)) & 31;
    (channel(stored >> 5) << 11 | green << 5 | channel(stored)).to_le_bytes()
}

/// A block is `N` bytes: alpha fields of `A` and `B` bytes, two colours and four bytes of indices.
#[cfg(feature = "write")]
fn split_block<const N: usize, const A: usize, const B: usize>(records: &[u8], out: &mut [u8]) {
    let blocks = records.as_chunks::<N>().0;
    let out = split_field::<N, A>(blocks, 0, out);
    let out = split_field::<N, B>(blocks, A, out);
    let out = split_planes(blocks, out, |block| {
        let [a, b] = subtract_green(block[N - 8], block[N - 7]);
        let [c, d] = subtract_green(block[N - 6], block[N - 5]);
        [a, b, c, d]
    });
    split_field::<N, 4>(blocks, N - 4, out);
}

fn join_block<const N: usize, const A: usize, const B: usize>(streams: &[u8], records: &mut [u8]) {
    let blocks = records.as_chunks_mut::<N>().0;
    let streams = join_field::<N, A>(streams, blocks, 0);
    let streams = join_field::<N, B>(streams, blocks, A);
    let streams = join_planes(streams, blocks, |block, [a, b, c, d]| {
        block[N - 8..N - 6].copy_from_slice(&add_green(a, b));
        block[N - 6..N - 4].copy_from_slice(&add_green(c, d));
    });
    join_field::<N, 4>(streams, blocks, N - 4);
}

#[cfg(all(test, feature = "write"))]
mod tests {
    use super::*;

    #[test]
    fn every_colour_comes_back() {
        for [low, high] in (0..=u16::MAX).map(u16::to_le_bytes) {
            let [a, b] = subtract_green(low, high);
            assert_eq!(add_green(a, b), [low, high]);
        }
    }
}
