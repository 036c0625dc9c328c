//! How much a pack may hold.

use crate::error::Fault;

pub(crate) const MAX_FILES: u64 = 4_000_000;
pub(crate) const MAX_FILE_SIZE: u64 = 1 << 38;

/// Refuses a declared number of files, or a file's size, that is past its limit.
pub(crate) fn require_limits(files: u64, size: u64) -> Result<(), Fault> {
    let cause = match (files, size) {
        (..=MAX_FILES, ..=MAX_FILE_SIZE) => return Ok(()),
        (..=MAX_FILES, _) => {
            format!("it has a file of {size} bytes, over the limit of 256 GiB")
        }
        _ => format!("it has {files} files, over the limit of 4,000,000"),
    };
    Err(Fault::Corrupt(cause))
}
