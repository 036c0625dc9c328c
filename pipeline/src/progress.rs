//! How a long job tells its caller where it stands.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

/// A part of a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Converting, counted in models.
    Import,
    /// Stripping, cooking and outside steps, counted in files.
    Cook,
    /// Writing the pack, counted in bytes of content.
    Pack,
    /// Running wasm-bindgen on a web game, as one step.
    Bindgen,
    /// Compressing a web game's code, counted in bytes of it.
    Code,
}

type Listener = dyn Fn(Stage, u64, u64) + Send + Sync;

/// Hears how far a job has come. The default hears nothing.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<Listener>>);

impl Progress {
    /// `listener` gets the stage, how much of it is done and its total, from any thread.
    pub fn new(listener: impl Fn(Stage, u64, u64) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    /// Starts a stage, and gives the function that advances it.
    #[doc(hidden)]
    pub fn start(&self, stage: Stage, total: u64) -> impl Fn(u64) + Send + Sync + use<> {
        let (listener, done) = (self.0.clone(), AtomicU64::new(0));
        let advance = move |step| {
            if let Some(listener) = &listener {
                listener(stage, done.fetch_add(step, Ordering::Relaxed) + step, total);
            }
        };
        advance(0);
        advance
    }

    /// Runs a stage that does `work` on each of `items`, in parallel. The results are in their order.
    pub(crate) fn map<T: Sync, R: Send>(
        &self,
        stage: Stage,
        items: &[T],
        work: impl Fn(&T) -> R + Sync,
    ) -> Vec<R> {
        let advance = self.start(stage, items.len() as u64);
        let results = items.par_iter().with_max_len(1).map(&work);
        results.inspect(|_| advance(1)).collect()
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Progress")
    }
}
