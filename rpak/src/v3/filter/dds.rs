//! The fields of a DDS header that tell its format.

pub(super) struct Dds<'a> {
    pub four_cc: &'a [u8],
    pub bits_per_pixel: u8,
    /// It has a meaning only when `four_cc` is `DX10`.
    pub dxgi_format: u8,
    /// Where the pixels or blocks start.
    pub data: u64,
}

impl<'a> Dds<'a> {
    pub fn read(start: &'a [u8]) -> Option<Self> {
        let header = start.first_chunk::<148>()?;
        if !header.starts_with(b"DDS ") {
            return None;
        }
        let four_cc = &header[84..88];
        Some(Self {
            four_cc,
            bits_per_pixel: header[88],
            dxgi_format: header[128],
            data: if four_cc == b"DX10" { 148 } else { 128 },
        })
    }
}
