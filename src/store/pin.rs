//! Reading without the lock, so that no writer waits for a long query.
//!
//! A pinned store shows only the runs that were there when it was pinned. One of those may still be
//! tagged, replaced or removed meanwhile, so the reader asks afterwards whether any was.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use super::tables::StoredFileRow;
use super::{RunId, Store};
use crate::error::{Error, ErrorKind, Result};
use crate::table::Row;

/// The size and time of each run's list of files, which every change to the run writes anew.
pub(super) type Stamps = HashMap<RunId, Option<(u64, SystemTime)>>;

impl Store {
    /// Gives `read` one state of the store. What it gives back counts only if that state lasted.
    pub(crate) fn reading_unlocked<T>(&self, read: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let stamps = Arc::new(self.stamps()?);
        let outcome = read(&Self { pin: Some(Arc::clone(&stamps)), ..self.clone() });
        let now = self.stamps()?;
        match stamps.iter().find(|(run, stamp)| now.get(run) != Some(stamp)) {
            Some((run, _)) => {
                Err(Error::new(format!("run {run} was changed while it was read")).of_kind(ErrorKind::Overtaken))
            }
            None => outcome,
        }
    }

    pub(super) fn shows(&self, run: &RunId) -> bool {
        self.pin.as_ref().is_none_or(|pin| pin.contains_key(run))
    }

    fn stamps(&self) -> Result<Stamps> {
        let held = self.snapshot()?;
        let stamp = |run: RunId| {
            let file = self.table_file(StoredFileRow::TABLE, &run).metadata().ok();
            (run, file.and_then(|file| Some((file.len(), file.modified().ok()?))))
        };
        Ok(held.run_ids()?.into_iter().map(stamp).collect())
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
            held.run_ids()
        });
        assert_eq!(seen.unwrap(), [RunId::derived_from("first")]);

        let overtaken = store.reading_unlocked(|_| store.update()?.remove(vec![RunId::derived_from("first")]));
        assert_eq!(overtaken.unwrap_err().kind, ErrorKind::Overtaken);
    }
}
