//! BC1 blocks in a KTX2 file. They have a filter of their own, so that a frame tells which feature it needs.

use super::{Layout, bc1};

pub(super) const LAYOUT: Layout = Layout {
    #[cfg(feature = "write")]
    records_start,
    ..bc1::LAYOUT
};

#[cfg(feature = "write")]
fn records_start(header: &[u8]) -> Option<u64> {
    match super::ktx2::read(header)? {
        (131..=134, blocks) => Some(blocks),
        _ => None,
    }
}
