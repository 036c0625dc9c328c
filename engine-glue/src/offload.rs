//! Runs disk access and decompression away from Bevy's task pools, which have few threads.

use std::cell::Cell;

use async_lock::Semaphore;

/// A job may hold a file open, and macOS allows a process only 256.
static JOBS: Semaphore = Semaphore::new(64);

/// Large reads queue apart, so that a level's textures cannot take every permit from a small file.
static LARGE_JOBS: Semaphore = Semaphore::new(16);
const LARGE: u64 = 1024 * 1024;

thread_local! {
    /// Set on the thread that builds the plugins, until they finish. A Bevy without threads resumes
    /// waiting loads while it holds the lock of its loaders, so none may be left waiting for a read.
    pub(crate) static READS_INLINE: Cell<bool> = const { Cell::new(false) };
}

pub(crate) async fn offload<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> T {
    offload_read(0, job).await
}

/// Runs a job that reads about `size` bytes.
pub(crate) async fn offload_read<T: Send + 'static>(
    size: u64,
    job: impl FnOnce() -> T + Send + 'static,
) -> T {
    // A page has one thread, and the bytes that it reads are in memory.
    if cfg!(target_family = "wasm") || READS_INLINE.get() {
        return job();
    }
    let queue = if size > LARGE { &LARGE_JOBS } else { &JOBS };
    let permit = queue.acquire().await;
    blocking::unblock(move || {
        let _permit = permit;
        job()
    })
    .await
}
