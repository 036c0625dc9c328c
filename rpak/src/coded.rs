//! The header of a file that a decoder turns into another. The index repeats what it says.

use std::num::NonZeroU32;

const SIGNATURE: &[u8] = b"\x89rpak\r\n";
pub(crate) const HEADER_LEN: usize = 12;

/// What a file that starts with these bytes decodes to, if it is coded.
pub(crate) fn decoded_size(start: &[u8]) -> Option<NonZeroU32> {
    let [_coding, size @ ..] = start.strip_prefix(SIGNATURE)?.first_chunk::<5>()?;
    NonZeroU32::new(u32::from_le_bytes(*size))
}
