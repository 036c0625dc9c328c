//! A parallel map whose results are consumed in order, with a bound on how many wait.

use std::collections::BTreeMap;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// With batches of 1 MiB, this bounds the memory whatever the number of cores.
const MOST_IN_FLIGHT: usize = 96;

struct Queue<I, T, C, E> {
    items: I,
    started: usize,
    consumed: usize,
    ready: BTreeMap<usize, Result<T, E>>,
    /// Taken by the worker that is consuming.
    consume: Option<C>,
    error: Option<E>,
    stopped: bool,
}

/// Runs `produce` on every item, on all threads of the current rayon pool, each with a state of its
/// own, and `consume` on the results in the items' order. The first error in that order ends it.
///
/// There is no consumer thread. Whichever worker finishes the next result consumes it, while it is
/// still in that core's cache, along with any that were waiting behind it.
pub(super) fn map_in_order<I, S, T, E>(
    items: I,
    state: impl Fn() -> S + Sync,
    produce: impl Fn(&mut S, I::Item) -> Result<T, E> + Sync,
    consume: impl FnMut(T) -> Result<(), E> + Send,
) -> Result<(), E>
where
    I: Iterator + Send,
    T: Send,
    E: Send,
{
    let threads = rayon::current_num_threads().min(MOST_IN_FLIGHT / 2);
    let window = (threads * 8).min(MOST_IN_FLIGHT);
    let queue = Mutex::new(Queue {
        items: items.fuse(),
        started: 0,
        consumed: 0,
        ready: BTreeMap::new(),
        consume: Some(consume),
        error: None,
        stopped: false,
    });
    let advanced = Condvar::new();

    let work = || {
        let _wake = OnPanic(|| {
            lock(&queue).stopped = true;
            advanced.notify_all();
        });
        let mut state = state();
        loop {
            let mut held = advanced
                .wait_while(lock(&queue), |queue| {
                    !queue.stopped && queue.started >= queue.consumed + window
                })
                .unwrap_or_else(PoisonError::into_inner);
            if held.stopped {
                return;
            }
            let Some(item) = held.items.next() else {
                return;
            };
            let number = held.started;
            held.started += 1;
            drop(held);

            let result = produce(&mut state, item);
            let mut held = lock(&queue);
            held.ready.insert(number, result);
            let Some(mut consume) = held.consume.take() else {
                continue;
            };
            while let Some(result) = held.next_ready() {
                drop(held);
                let outcome = result.and_then(&mut consume);
                held = lock(&queue);
                held.consumed += 1;
                held.stopped |= outcome.is_err();
                held.error = outcome.err();
                advanced.notify_all();
            }
            held.consume = Some(consume);
        }
    };
    rayon::scope(|scope| (0..threads).for_each(|_| scope.spawn(|_| work())));
    lock(&queue).error.take().map_or(Ok(()), Err)
}

impl<I, T, C, E> Queue<I, T, C, E> {
    fn next_ready(&mut self) -> Option<Result<T, E>> {
        if self.stopped {
            None
        } else {
            self.ready.remove(&self.consumed)
        }
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lets the other workers go if one panics, as a caller's progress callback may.
struct OnPanic<F: Fn()>(F);

impl<F: Fn()> Drop for OnPanic<F> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_come_in_order_and_the_first_error_ends_it() {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(5)
            .build()
            .unwrap();
        let mut seen = Vec::new();
        let produce = |(): &mut (), item: u32| if item >= 900 { Err(item) } else { Ok(item) };
        let consume = |item| {
            seen.push(item);
            Ok(())
        };
        assert_eq!(
            pool.install(|| map_in_order(0..u32::MAX, || (), produce, consume)),
            Err(900)
        );
        assert_eq!(seen, Vec::from_iter(0..900));
    }
}
