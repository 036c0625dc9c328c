//! Tells a texture's format from the header of its DDS or KTX2 file.

#[derive(Clone, Copy)]
pub(super) enum TextureFormat<'a> {
    /// DDS names most formats by four letters.
    FourCc(&'a [u8]),
    /// DDS with the `DX10` header.
    Dxgi(u8),
    /// DDS that is not compressed.
    BitsPerPixel(u8),
    /// KTX2.
    Vulkan(u32),
}

/// The format of the file that begins with `start`, and a place where a block or a pixel starts.
/// Supercompressed data has neither.
pub(super) fn read(start: &[u8]) -> Option<(TextureFormat<'_>, u64)> {
    if start.starts_with(b"DDS ") {
        let header = start.first_chunk::<148>()?;
        return Some(match &header[84..88] {
            b"DX10" => (TextureFormat::Dxgi(header[128]), 148),
            [0, 0, 0, 0] => (TextureFormat::BitsPerPixel(header[88]), 128),
            four_cc => (TextureFormat::FourCc(four_cc), 128),
        });
    }
    let word = |at: usize| Some(u32::from_le_bytes(*start.get(at..)?.first_chunk()?));
    let (format, supercompression) = (word(12)?, word(44)?);
    // Every level starts at a multiple of its block's length, so the header may pass for blocks.
    let has_blocks = start.starts_with(b"\xabKTX 20\xbb") && supercompression == 0;
    has_blocks.then_some((TextureFormat::Vulkan(format), 0))
}
