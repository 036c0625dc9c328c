//! BC4 blocks, of which BC5 has pairs: two values and their indices.

use super::Layout;
use super::streams::join_field;
#[cfg(feature = "write")]
use super::{streams::split_field, texture_format::TextureFormat::Vulkan};

pub(super) const LAYOUT: Layout = Layout {
    widths: &[2, 6],
    join,
    #[cfg(feature = "write")]
    split,
    #[cfg(feature = "write")]
    suits: |format| matches!(format, Vulkan(139..=142)),
};

fn join(streams: &[u8], records: &mut [u8]) {
    let blocks = records.as_chunks_mut::<8>().0;
    let streams = join_field::<8, 2>(streams, blocks, 0);
    join_field::<8, 6>(streams, blocks, 2);
}

#[cfg(feature = "write")]
fn split(records: &[u8], streams: &mut [u8]) {
    let blocks = records.as_chunks::<8>().0;
    let streams = split_field::<8, 2>(blocks, 0, streams);
    split_field::<8, 6>(blocks, 2, streams);
}
