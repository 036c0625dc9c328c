//! Decodes what a profile has coded, without holding up a frame.

use async_lock::Semaphore;
use rpak_vfs::{Asset, AssetFile, Error};

/// Decoding is all arithmetic, so more at once would only take memory, and time from the frames.
#[cfg(not(target_family = "wasm"))]
pub(crate) async fn open_coded(asset: Asset) -> Result<AssetFile, Error> {
    use std::sync::LazyLock;

    use crate::offload::{READS_INLINE, offload};

    static CORES: LazyLock<Semaphore> = LazyLock::new(|| {
        Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from))
    });
    if READS_INLINE.get() {
        return asset.open();
    }
    let _turn = CORES.acquire().await;
    offload(move || asset.open()).await
}

/// A page has one thread, so files are decoded one after the other, in slices between the frames.
#[cfg(target_family = "wasm")]
pub(crate) async fn open_coded(asset: Asset) -> Result<AssetFile, Error> {
    use std::cell::Cell;

    use gloo_timers::future::TimeoutFuture;
    use js_sys::Date;

    const SLICE_MILLISECONDS: f64 = 8.0;
    static THREAD: Semaphore = Semaphore::new(1);
    thread_local! {
        static SLICE_START: Cell<f64> = const { Cell::new(0.0) };
    }
    let pause = || async {
        if Date::now() - SLICE_START.get() > SLICE_MILLISECONDS {
            TimeoutFuture::new(0).await;
            SLICE_START.set(Date::now());
        }
    };
    let _turn = THREAD.acquire().await;
    pause().await;
    asset.open_with_pauses(pause).await
}
