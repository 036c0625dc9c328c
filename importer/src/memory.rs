//! Fails one conversion, and not the process, when the system has no room for a large buffer.
//!
//! A shortage unwinds to `contain_panic` rather than being returned. On the way lie many places that
//! turn an image's error into a warning, and a model must not be cached without its texture because
//! one machine was short of memory.

use std::hint::black_box;
use std::panic::resume_unwind;

/// What unwinds: the bytes that the system refused.
pub struct FailedAllocation(pub usize);

/// An empty buffer with room for `bytes`.
pub fn buffer(bytes: usize) -> Vec<u8> {
    let mut buffer = Vec::new();
    if buffer.try_reserve_exact(bytes).is_err() {
        resume_unwind(Box::new(FailedAllocation(bytes)));
    }
    buffer
}

/// Tries for `bytes` on behalf of a library that is about to take them, and would abort without.
pub fn require(bytes: usize) {
    black_box(buffer(bytes));
}
