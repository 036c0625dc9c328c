//! The fields of a KTX2 header that tell its format.

const SIGNATURE: &[u8] = b"\xabKTX 20\xbb";

/// Vulkan's number for the format, and a place where a block starts. There is none for supercompressed data.
pub(super) fn read(start: &[u8]) -> Option<(u32, u64)> {
    let word = |at: usize| Some(u32::from_le_bytes(*start.get(at..)?.first_chunk()?));
    // Every level starts at a multiple of its block's length, so the header may pass for blocks.
    (start.starts_with(SIGNATURE) && word(44)? == 0).then_some((word(12)?, 0))
}
