//! Pixels of four bytes, with a stream for each channel.

use super::Layout;
#[cfg(feature = "write")]
use super::dds::Dds;
use super::streams;

pub(super) const LAYOUT: Layout = Layout {
    widths: &[1, 1, 1, 1],
    join,
    #[cfg(feature = "write")]
    split,
    #[cfg(feature = "write")]
    records_start,
};

fn join(planes: &[u8], records: &mut [u8]) {
    streams::join_planes(planes, records.as_chunks_mut::<4>().0, |pixel, bytes| {
        *pixel = bytes
    });
}

#[cfg(feature = "write")]
fn split(records: &[u8], planes: &mut [u8]) {
    streams::split_planes::<4>(records.as_chunks().0, planes, |pixel| *pixel);
}

#[cfg(feature = "write")]
fn records_start(header: &[u8]) -> Option<u64> {
    let dds = Dds::read(header)?;
    match (dds.four_cc, dds.dxgi_format) {
        (b"DX10", 27..=29 | 87 | 91) => Some(dds.data),
        ([0, 0, 0, 0], _) if dds.bits_per_pixel == 32 => Some(dds.data),
        _ => None,
    }
}
