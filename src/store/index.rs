//! What selectors need to know of every run, copied into one file so that `latest` need not open
//! a thousand.
//!
//! The tables are the truth. An entry counts only while the run's file in `runs` has the size and
//! time that it was copied at, so a missing, damaged or stale index costs time and nothing else.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::time::SystemTime;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::tables::{RunRow, StoredFileRow};
use super::{RunId, Store};
use crate::error::Result;
use crate::table::Row;

const INDEX: &str = ".index";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) id: RunId,
    pub(crate) model: Option<String>,
    pub(crate) ingested_at: SystemTime,
    pub(crate) fingerprint: String,
    pub(crate) content_hash: Option<String>,
    pub(super) kind: String,
    pub(super) device: Option<String>,
    /// Empty for a capture.
    pub(crate) members: Vec<RunId>,
    stamp: (u64, SystemTime),
}

/// Every run whose row can be read, in order of ingest. The caller holds the lock.
pub(super) fn entries(store: &Store) -> Result<Vec<Entry>> {
    let mut copied: HashMap<RunId, Entry> = copies(store).into_iter().map(|entry| (entry.id.clone(), entry)).collect();
    let listed: Vec<_> = store.runs_in(RunRow::TABLE)?.into_iter().map(|id| (copied.remove(&id), id)).collect();
    let mut entries: Vec<Entry> =
        listed.into_par_iter().with_min_len(64).filter_map(|(copy, id)| current(store, id, copy)).collect();
    entries.sort_by_key(|entry| entry.ingested_at);
    Ok(entries)
}

fn copies(store: &Store) -> Vec<Entry> {
    fs::read(store.root.join(INDEX)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

/// The copies of runs that have files, and are not among `entries`. With them, an ingest can repair a run.
pub(super) fn remnants(store: &Store, entries: &[Entry]) -> Vec<Entry> {
    let known: HashSet<&RunId> = entries.iter().map(|entry| &entry.id).collect();
    let has_files = |id| [RunRow::TABLE, StoredFileRow::TABLE].iter().any(|table| store.table_file(table, id).exists());
    let copies = copies(store);
    copies.iter().filter(|copy| !known.contains(&copy.id) && has_files(&copy.id)).cloned().collect()
}

/// Brings the index up to date after a change to some runs. The caller holds the lock exclusively.
pub(super) fn refresh(store: &Store, changed: &[RunId]) {
    let mut entries = entries(store).unwrap_or_default();
    entries.extend(remnants(store, &entries));
    // Some file systems keep time in steps of seconds, so a replaced run may have its old stamp.
    entries.retain(|entry| !changed.contains(&entry.id));
    entries.extend(changed.iter().filter_map(|id| current(store, id.clone(), None)));
    let path = store.root.join(INDEX);
    if !serde_json::to_vec(&entries).is_ok_and(|bytes| fs::write(&path, bytes).is_ok()) {
        drop(fs::remove_file(&path));
    }
}

fn current(store: &Store, id: RunId, copy: Option<Entry>) -> Option<Entry> {
    let metadata = store.table_file(RunRow::TABLE, &id).metadata().ok()?;
    let stamp = (metadata.len(), metadata.modified().ok()?);
    copy.filter(|copy| copy.stamp == stamp).or_else(|| {
        let run = store.run(&id).ok()?;
        Some(Entry {
            members: if run.is_merged { store.members(&id).ok()? } else { Vec::new() },
            kind: run.kind().to_owned(),
            id,
            model: run.model,
            ingested_at: run.ingested_at.into(),
            fingerprint: run.fingerprint,
            content_hash: run.content_hash,
            device: run.device,
            stamp,
        })
    })
}
