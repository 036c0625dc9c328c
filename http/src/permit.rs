//! Limits the requests that run at once. One that a load waits for goes before any prefetch.

use std::cell::Cell;
use std::sync::{Condvar, Mutex, PoisonError};

use crate::lock;

const AT_ONCE: usize = 6;

static QUEUE: Mutex<Queue> = Mutex::new(Queue {
    running: 0,
    urgent_waiting: 0,
});
static CHANGED: Condvar = Condvar::new();

thread_local! {
    static IS_BACKGROUND: Cell<bool> = const { Cell::new(false) };
}

struct Queue {
    running: usize,
    urgent_waiting: usize,
}

/// Runs `work`, whose requests start only while no other is under way.
pub fn in_background<T>(work: impl FnOnce() -> T) -> T {
    let before = IS_BACKGROUND.replace(true);
    let result = work();
    IS_BACKGROUND.set(before);
    result
}

/// The right to make a request, until it is dropped.
pub(crate) struct Permit(());

impl Permit {
    pub fn wait() -> Self {
        let is_urgent = !IS_BACKGROUND.get();
        let must_wait = |queue: &mut Queue| {
            if is_urgent {
                queue.running >= AT_ONCE
            } else {
                queue.running + queue.urgent_waiting > 0
            }
        };
        let mut queue = lock(&QUEUE);
        queue.urgent_waiting += usize::from(is_urgent);
        queue = (CHANGED.wait_while(queue, must_wait)).unwrap_or_else(PoisonError::into_inner);
        queue.urgent_waiting -= usize::from(is_urgent);
        queue.running += 1;
        Self(())
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        lock(&QUEUE).running -= 1;
        CHANGED.notify_all();
    }
}
