//! Turns a panic into one file's error.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::ErrorKind;
use crate::memory::FailedAllocation;

/// Decoders and users' passes are others' code. Their panic must not end a batch.
pub fn contain_panic<T>(work: impl FnOnce() -> Result<T, ErrorKind>) -> Result<T, ErrorKind> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        if let Some(&FailedAllocation(bytes)) = panic.downcast_ref() {
            return Err(ErrorKind::OutOfMemory { bytes });
        }
        let text = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(ErrorKind::Internal(text.unwrap_or("no message").into()))
    })
}
