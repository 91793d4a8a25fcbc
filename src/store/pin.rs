//! Reading without the lock, so that no writer waits for a long query.
//!
//! A pinned store shows only the runs that were there when it was pinned. One of those may still be
//! tagged, replaced or removed meanwhile, so the reader asks afterwards whether any was.

use std::sync::{Arc, Weak};

use super::{RunId, Snapshot, Store};
use crate::error::{Error, ErrorKind, Result};

impl Store {
    /// Gives `read` one state of the store. What it gives back counts only if that state lasted.
    pub(crate) fn reading_unlocked<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        if self.remote.is_some() {
            return read(&*self.snapshot()?);
        }
        let pin = Arc::clone(self.snapshot()?.checked_index()?);
        let outcome = read(&Self { pin: Some(Arc::clone(&pin)), ..self.clone() });
        let held = self.snapshot()?;
        let now = held.index()?;
        let is_changed = |id: &&RunId| match pin.entry(id) {
            Some(then) => now.entry(id) != Some(then),
            None => now.unread.iter().all(|(own, _)| own != *id),
        };
        match pin.ids().find(is_changed).filter(|_| !std::ptr::eq(now, &*pin)) {
            Some(run) => {
                Err(Error::new(format!("run {run} was changed while it was read")).of_kind(ErrorKind::Overtaken))
            }
            None => outcome,
        }
    }
}

impl Snapshot {
    /// The store with its lock held, if these runs are still as this reader has seen them.
    pub(super) fn locked_if_unchanged(&self, runs: &[RunId]) -> Option<Self> {
        let Some(pin) = &self.pin else { return Some(self.clone()) };
        let held = Store { pin: None, hold: Weak::new(), ..self.store.clone() }.snapshot().ok()?;
        let now = held.index().ok()?;
        runs.iter().all(|run| pin.entry(run).is_some_and(|then| now.entry(run) == Some(then))).then_some(held)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::RunWriter;

    fn publish(store: &Store, name: &str) {
        let staging = RunWriter::new(store, RunId::derived_from(name)).unwrap().finish().unwrap();
        store.update().unwrap().publish(staging).unwrap();
    }

    #[test]
    fn a_reader_misses_a_new_run_and_learns_of_a_removed_one_while_writers_go_on() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        publish(&store, "first");
        let seen = store.reading_unlocked(|pinned| {
            let held = pinned.snapshot()?;
            publish(&store, "second");
            Ok(Vec::from_iter(held.run_ids()?.cloned()))
        });
        assert_eq!(seen.unwrap(), [RunId::derived_from("first")]);

        let overtaken = store.reading_unlocked(|_| store.update()?.remove(vec![RunId::derived_from("first")]));
        assert_eq!(overtaken.unwrap_err().kind, ErrorKind::Overtaken);
    }
}
