//! Work on all cores, with results in input order and a bound on memory.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{OnceLock, mpsc};
use std::thread::{Scope, ScopedJoinHandle};

/// Planning a query recurses through every view that it names, with large frames in a debug build.
pub(crate) const STACK_BYTES: usize = 32 << 20;
/// Each task may hold hundreds of megabytes, and uses the pool besides.
const MOST_TASKS: usize = 4;

/// Runs the work on a new thread with `STACK_BYTES`.
pub(crate) fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| spawn_deep(scope, work).join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}

/// The same, without waiting for it.
pub(crate) fn spawn_detached(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).expect("cannot start a thread");
}

fn spawn_deep<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce() -> T + Send + 's,
) -> ScopedJoinHandle<'s, T> {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).expect("cannot start a thread")
}

/// Gives a panic's message in place of the panic. The Parquet decoder panics on some damaged pages.
pub(crate) fn catching<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or_else(|| panic.downcast_ref().copied());
        text.unwrap_or("no cause was given").to_owned()
    })
}

/// Runs a few long tasks side by side, on threads of their own, since they wait for the pool's.
///
/// A task's second argument returns once all earlier tasks have ended, for what must happen in order.
pub(crate) fn map_tasks<T: Sync, U: Send + Sync>(items: &[T], task: impl Fn(&T, &dyn Fn()) -> U + Sync) -> Vec<U> {
    /// Marks a task as ended even if it panics, so that the later ones do not wait for ever.
    struct Ending<'a, U>(&'a OnceLock<Option<U>>);
    impl<U> Drop for Ending<'_, U> {
        fn drop(&mut self) {
            self.0.get_or_init(|| None);
        }
    }
    let (results, next) = (Vec::from_iter(items.iter().map(|_| OnceLock::new())), AtomicUsize::new(0));
    let work = || {
        for at in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|at| *at < items.len()) {
            let wait_for_earlier = || results[..at].iter().for_each(|result| _ = result.wait());
            let ending = Ending(&results[at]);
            drop(ending.0.set(Some(task(&items[at], &wait_for_earlier))));
        }
    };
    std::thread::scope(|scope| {
        for _ in 1..rayon::current_num_threads().min(MOST_TASKS).min(items.len()) {
            spawn_deep(scope, work);
        }
        work();
    });
    results.into_iter().filter_map(OnceLock::into_inner).flatten().collect()
}

/// Maps `items` on the thread pool and hands the results to `consume` in order.
///
/// The calling thread produces and consumes, so neither end needs to be `Send`, and only a few
/// items per core are in flight at once.
pub(crate) fn map_in_order<T: Send, U: Send, E>(
    items: impl Iterator<Item = T>,
    map: impl Fn(T) -> U + Sync,
    mut consume: impl FnMut(U) -> Result<(), E>,
) -> Result<(), E> {
    let most_in_flight = rayon::current_num_threads().min(16) * 2;
    let map = &map;
    rayon::in_place_scope(|scope| {
        let mut items = items.fuse();
        let mut in_flight = VecDeque::new();
        loop {
            for item in items.by_ref().take(most_in_flight - in_flight.len()) {
                let (sender, receiver) = mpsc::sync_channel(1);
                // The receiver is gone only when `consume` has failed.
                scope.spawn(move |_| drop(sender.send(map(item))));
                in_flight.push_back(receiver);
            }
            // A worker that panicked drops its sender, and the scope then rethrows the panic.
            let Some(Ok(result)) = in_flight.pop_front().map(|receiver| receiver.recv()) else {
                return Ok(());
            };
            consume(result)?;
        }
    })
}

/// Threads for async work. Dropping it waits for nothing, so the caller's thread may belong to another such runtime.
pub(crate) struct Runtime(Option<tokio::runtime::Runtime>);

impl Runtime {
    /// With no number, there is a thread for each core.
    pub(crate) fn new(threads: Option<usize>) -> crate::error::Result<Self> {
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        threads.map(|threads| builder.worker_threads(threads));
        let built = builder.thread_stack_size(STACK_BYTES).enable_all().build();
        built
            .map(|it| Self(Some(it)))
            .map_err(|cause| crate::error::Error::new("cannot start threads").found(cause.to_string()))
    }
}

impl std::ops::Deref for Runtime {
    type Target = tokio::runtime::Runtime;

    fn deref(&self) -> &Self::Target {
        self.0.as_ref().expect("only `drop` takes it")
    }
}

impl Drop for Runtime {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(tokio::runtime::Runtime::shutdown_background);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn tasks_take_their_turns_in_order() {
        let turns = std::sync::Mutex::new(Vec::new());
        let items: Vec<u64> = (0..12).collect();
        let doubled = super::map_tasks(&items, |&n, wait_for_earlier| {
            std::thread::sleep(std::time::Duration::from_millis(12 - n));
            wait_for_earlier();
            turns.lock().unwrap().push(n);
            n * 2
        });
        assert_eq!(turns.into_inner().unwrap(), items);
        assert_eq!(doubled, Vec::from_iter((0..24).step_by(2)));
    }

    #[test]
    fn results_keep_their_order_and_an_error_stops_the_work() {
        let mut seen = Vec::new();
        let outcome = super::map_in_order(
            0..,
            |n| n * 2,
            |n| {
                seen.push(n);
                if n == 198 { Err("enough") } else { Ok(()) }
            },
        );
        assert_eq!(outcome, Err("enough"));
        assert_eq!(seen, (0..100).map(|n| n * 2).collect::<Vec<_>>());
    }
}
