//! Pixels of four bytes, with a stream for each channel.

use super::Layout;
use super::streams;
#[cfg(feature = "write")]
use super::texture_format::TextureFormat::{BitsPerPixel, Dxgi};

pub(super) const LAYOUT: Layout = Layout {
    widths: &[1, 1, 1, 1],
    join,
    #[cfg(feature = "write")]
    split,
    #[cfg(feature = "write")]
    suits: |format| matches!(format, Dxgi(27..=29 | 87 | 91) | BitsPerPixel(32)),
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
