//! BC2 blocks: sixteen alpha values, then a BC1 block.

use super::Layout;
use super::colour_block;
#[cfg(feature = "write")]
use super::dds::Dds;

pub(super) const LAYOUT: Layout = Layout {
    widths: &[8, 1, 1, 1, 1, 4],
    join: colour_block::join_block::<16, 8, 0>,
    #[cfg(feature = "write")]
    split: colour_block::split_block::<16, 8, 0>,
    #[cfg(feature = "write")]
    records_start,
};

#[cfg(feature = "write")]
fn records_start(header: &[u8]) -> Option<u64> {
    let dds = Dds::read(header)?;
    match (dds.four_cc, dds.dxgi_format) {
        (b"DXT2" | b"DXT3", _) | (b"DX10", 73..=75) => Some(dds.data),
        _ => None,
    }
}
