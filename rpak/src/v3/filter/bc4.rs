//! BC4 blocks, of which BC5 has pairs: two values and their indices.

use super::Layout;
use super::streams::join_field;
#[cfg(feature = "write")]
use super::{ktx2, streams::split_field};

pub(super) const LAYOUT: Layout = Layout {
    widths: &[2, 6],
    join,
    #[cfg(feature = "write")]
    split,
    #[cfg(feature = "write")]
    records_start,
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

#[cfg(feature = "write")]
fn records_start(header: &[u8]) -> Option<u64> {
    match ktx2::read(header)? {
        (139..=142, blocks) => Some(blocks),
        _ => None,
    }
}
