//! The runs that one query is about. No other run's files are opened for it.

use crate::error;
use crate::store::{RunId, Snapshot, TABLES};
use crate::table::Table;

const RUNS_IN_A_PART: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    pub(super) runs: Vec<RunId>,
    pub(super) with_members: Vec<RunId>,
}

impl Scope {
    pub(super) fn new(snapshot: &Snapshot, runs: &[&RunId]) -> error::Result<Self> {
        let mut runs: Vec<RunId> = runs.iter().copied().cloned().collect();
        let mut with_members = [runs.clone(), snapshot.members_of_all(&runs)?].concat();
        for list in [&mut runs, &mut with_members] {
            list.sort();
            list.dedup();
        }
        Ok(Self { runs, with_members })
    }

    /// The runs in parts, for a view that treats each run by itself. Its hash tables then stay small
    /// enough for the processor's caches, and for the memory limit, however large the store is.
    pub(super) fn in_parts(snapshot: &Snapshot, runs: &[RunId]) -> error::Result<Vec<Self>> {
        runs.chunks(RUNS_IN_A_PART).map(|part| Self::new(snapshot, &Vec::from_iter(part))).collect()
    }

    pub(super) fn is_one_part(&self) -> bool {
        self.runs.len() <= RUNS_IN_A_PART
    }

    /// The tables that are sure to have no rows.
    pub(super) fn empty_tables(&self, store: &Snapshot) -> Vec<&'static str> {
        let is_empty = |table: &&&Table| self.with_members.iter().all(|run| store.is_empty(table, run));
        TABLES.iter().filter(is_empty).map(|table| table.name).collect()
    }
}
