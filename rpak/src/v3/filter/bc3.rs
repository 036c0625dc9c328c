//! BC3 blocks: two alpha values and their indices, then a BC1 block.

use super::Layout;
use super::colour_block;
#[cfg(feature = "write")]
use super::dds::Dds;

pub(super) const LAYOUT: Layout = Layout {
    widths: &[2, 6, 1, 1, 1, 1, 4],
    join: colour_block::join_block::<16, 2, 6>,
    #[cfg(feature = "write")]
    split: colour_block::split_block::<16, 2, 6>,
    #[cfg(feature = "write")]
    records_start,
};

#[cfg(feature = "write")]
fn records_start(header: &[u8]) -> Option<u64> {
    let dds = Dds::read(header)?;
    match (dds.four_cc, dds.dxgi_format) {
        (b"DXT4" | b"DXT5", _) | (b"DX10", 76..=78) => Some(dds.data),
        _ => None,
    }
}
