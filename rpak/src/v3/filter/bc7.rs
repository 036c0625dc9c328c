//! BC7 and ASTC blocks. Their fields move with their mode, but the mode comes first, then the colours,
//! and the second half is mostly indices.

use super::Layout;
use super::streams::{join_field, join_planes};
#[cfg(feature = "write")]
use super::{
    streams::{split_field, split_planes},
    texture_format::TextureFormat::Vulkan,
};

pub(super) const LAYOUT: Layout = Layout {
    widths: &[1, 1, 1, 1, 1, 1, 1, 1, 8],
    join,
    #[cfg(feature = "write")]
    split,
    #[cfg(feature = "write")]
    suits: |format| matches!(format, Vulkan(145..=146 | 157..=184)),
};

fn join(mut streams: &[u8], records: &mut [u8]) {
    let blocks = records.as_chunks_mut::<16>().0;
    for at in [0, 4] {
        streams = join_planes(streams, blocks, |block, bytes| {
            block[at..at + 4].copy_from_slice(&bytes);
        });
    }
    join_field::<16, 8>(streams, blocks, 8);
}

#[cfg(feature = "write")]
fn split(records: &[u8], mut streams: &mut [u8]) {
    let blocks = records.as_chunks::<16>().0;
    for at in [0, 4] {
        streams = split_planes(blocks, streams, |block| {
            [0, 1, 2, 3].map(|it| block[at + it])
        });
    }
    split_field::<16, 8>(blocks, 8, streams);
}
