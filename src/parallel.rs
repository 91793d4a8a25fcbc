//! Work on all cores, with results in input order and a bound on memory.

use std::collections::VecDeque;
use std::sync::mpsc;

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

#[cfg(test)]
mod tests {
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
