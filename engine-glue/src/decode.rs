//! Decodes what a profile has coded, without holding up a frame.

#[cfg(target_family = "wasm")]
pub(crate) use in_slices::*;
#[cfg(not(target_family = "wasm"))]
pub(crate) use on_threads::*;

#[cfg(not(target_family = "wasm"))]
mod on_threads {
    use std::sync::LazyLock;

    use async_lock::Semaphore;
    #[cfg(feature = "decode-images")]
    use rpak_codecs::image::ktx2::Ktx2;
    use rpak_vfs::{Asset, AssetFile, Error};

    use crate::offload::{READS_INLINE, offload};

    /// Decoding is all arithmetic, so more at once would only take memory, and time from the frames.
    static CORES: LazyLock<Semaphore> = LazyLock::new(|| {
        Semaphore::new(std::thread::available_parallelism().map_or(1, usize::from))
    });

    async fn on_a_core<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> T {
        if READS_INLINE.get() {
            return job();
        }
        let _permit = CORES.acquire().await;
        offload(job).await
    }

    pub(crate) async fn open_coded(asset: Asset) -> Result<AssetFile, Error> {
        on_a_core(move || asset.open()).await
    }

    #[cfg(feature = "decode-images")]
    pub(crate) async fn decode_texture(
        texture: Ktx2,
        file: Vec<u8>,
    ) -> Result<Vec<u8>, rpak_codecs::Error> {
        on_a_core(move || texture.decode(&file)).await
    }
}

/// A page has one thread, so files are decoded one after the other, in slices between the frames.
#[cfg(target_family = "wasm")]
mod in_slices {
    use std::cell::Cell;

    use async_lock::Semaphore;
    use gloo_timers::future::TimeoutFuture;
    use js_sys::Date;
    #[cfg(feature = "decode-images")]
    use rpak_codecs::image::ktx2::Ktx2;
    use rpak_vfs::{Asset, AssetFile, Error};

    const SLICE_MILLISECONDS: f64 = 8.0;
    static THREAD: Semaphore = Semaphore::new(1);
    thread_local! {
        static SLICE_START: Cell<f64> = const { Cell::new(0.0) };
    }

    async fn pause() {
        if Date::now() - SLICE_START.get() > SLICE_MILLISECONDS {
            TimeoutFuture::new(0).await;
            SLICE_START.set(Date::now());
        }
    }

    pub(crate) async fn open_coded(asset: Asset) -> Result<AssetFile, Error> {
        let _permit = THREAD.acquire().await;
        pause().await;
        asset.open_with_pauses(pause).await
    }

    #[cfg(feature = "decode-images")]
    pub(crate) async fn decode_texture(
        texture: Ktx2,
        file: Vec<u8>,
    ) -> Result<Vec<u8>, rpak_codecs::Error> {
        let _permit = THREAD.acquire().await;
        texture.decode_with_pauses(&file, pause).await
    }
}
