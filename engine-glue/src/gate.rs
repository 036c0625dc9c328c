//! Holds back reads until the app is set up.
//!
//! A game may start loading while its plugins are built, and `AssetPlugin`'s settings cannot be read
//! until they finish.

use std::sync::{Arc, Once};
use std::thread::{self, ThreadId};
use std::time::Duration;

use async_lock::OnceCell;
use futures_lite::future::block_on;

/// For an app that waits for a task's read before its plugins finish.
const LONGEST_WAIT: Duration = Duration::from_secs(30);

#[derive(Debug)]
pub(crate) struct Gate {
    opened: OnceCell<()>,
    /// The thread that builds the app.
    builder: ThreadId,
    timer: Once,
}

impl Gate {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            opened: OnceCell::new(),
            builder: thread::current().id(),
            timer: Once::new(),
        })
    }

    pub fn open(&self) {
        _ = block_on(self.opened.set(()));
    }

    pub async fn pass(self: &Arc<Self>) {
        if self.opened.is_initialized() {
            return;
        }
        // A page's one thread cannot block, so there the wait always ends.
        if cfg!(not(target_family = "wasm")) {
            // It would wait for itself.
            if thread::current().id() == self.builder {
                return;
            }
            self.timer.call_once(|| {
                let gate = self.clone();
                thread::spawn(move || {
                    thread::sleep(LONGEST_WAIT);
                    gate.open();
                });
            });
        }
        self.opened.wait().await;
    }
}
