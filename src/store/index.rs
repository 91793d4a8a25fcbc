//! What selectors and summaries need to know of every run, copied into one file so that `latest` need
//! not open ten thousand.
//!
//! The tables are the truth. An entry counts only while the run's file in `runs` has the size and
//! time that it was copied at, so a missing, damaged or stale index costs time and nothing else.
//!
//! Even to ask for those times takes long in a large store. Every change writes the index anew, and a
//! file that is added or removed by other means changes its folder's time. While that has not changed,
//! what concerns a few runs takes the index as it is.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::sync::{Arc, OnceLock, PoisonError};
use std::time::SystemTime;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::tables::{PropertyRow, RunRow, StoredFileRow};
use super::{RunId, Stamp, Store, stamp_of};
use crate::error::Result;
use crate::model::Property;
use crate::table::Row;

const INDEX: &str = ".index";
/// Raise it when `Index` changes.
const LAYOUT: u64 = 3;
/// Up to this many runs are always checked, which also serves file systems whose folders keep no time.
const FEW_RUNS: usize = 200;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub(crate) id: RunId,
    pub(crate) model: Option<String>,
    pub(crate) ingested_at: SystemTime,
    /// Or its ingest, if its files do not say.
    pub(super) captured_at: SystemTime,
    pub(crate) fingerprint: String,
    pub(crate) content_hash: Option<String>,
    pub(super) device: Option<String>,
    /// Empty for a capture.
    pub(crate) members: Vec<RunId>,
    /// The hash of its list of files, and so of all its rows.
    pub(crate) version: u64,
    /// The hash of each property. None if they could not be read.
    pub(super) pairs: Option<Vec<[u8; 8]>>,
    pub(super) stamp: Stamp,
}

type Unread = (RunId, Option<Box<Entry>>);

#[derive(Debug, Default, Clone, Serialize, Deserialize)]
pub(crate) struct Index {
    /// Every run whose row can be read, in order of ingest.
    pub(super) entries: Vec<Entry>,
    /// The other runs, and what was known of them. With that, an ingest can repair one.
    pub(super) unread: Vec<Unread>,
    /// The times of the two folders that list the runs.
    folders: [Option<SystemTime>; 2],
    #[serde(skip)]
    places: OnceLock<HashMap<RunId, usize>>,
}

impl Entry {
    /// Itself, or the member that a merged run takes its names from.
    pub(crate) fn first_capture(&self) -> &RunId {
        self.members.first().unwrap_or(&self.id)
    }

    /// None if only its file can tell.
    pub(super) fn has_property(&self, key: &str, value: &str) -> Option<bool> {
        self.pairs.as_ref().map(|pairs| pairs.contains(&hash_of_pair(key, value)))
    }

    /// The run as it is now.
    fn read(store: &Store, id: &RunId) -> Option<Self> {
        let stamp = stamp_of(&store.table_file(RunRow::TABLE, id))?;
        Self::of(store, id, xxh3_64(&fs::read(store.table_file(StoredFileRow::TABLE, id)).ok()?), stamp).ok()
    }

    pub(super) fn of(store: &Store, id: &RunId, version: u64, stamp: Stamp) -> Result<Self> {
        let run = store.run(id)?;
        let properties = store.read(PropertyRow::TABLE, id, Property::of_row).ok();
        Ok(Self {
            id: id.clone(),
            members: if run.is_merged { store.members(id)? } else { Vec::new() },
            model: run.model,
            ingested_at: run.ingested_at.into(),
            captured_at: run.captured_at.unwrap_or(run.ingested_at).into(),
            fingerprint: run.fingerprint,
            content_hash: run.content_hash,
            device: run.device,
            version,
            pairs: properties.map(|all| all.iter().map(|it| hash_of_pair(&it.key, &it.value)).collect()),
            stamp,
        })
    }

    pub(super) fn is_current(&self, store: &Store) -> bool {
        stamp_of(&store.table_file(RunRow::TABLE, &self.id)) == Some(self.stamp)
    }
}

fn hash_of_pair(key: &str, value: &str) -> [u8; 8] {
    xxh3_64_with_seed(value.as_bytes(), xxh3_64(key.as_bytes())).to_le_bytes()
}

/// The caller of each of these holds the lock.
impl Index {
    pub(super) fn of(store: &Store) -> Result<Arc<Self>> {
        match Self::stored(store) {
            Some(stored) if stored.entries.len() > FEW_RUNS && stored.folders == folder_times(store) => Ok(stored),
            _ => Self::checked(store),
        }
    }

    pub(super) fn of_entries(entries: impl Iterator<Item = Entry>) -> Self {
        let mut index = Self::default();
        index.extend(entries.map(Ok).collect());
        index
    }

    /// With a look at every run.
    pub(super) fn checked(store: &Store) -> Result<Arc<Self>> {
        let (stored, folders) = (Self::stored(store).unwrap_or_default(), folder_times(store));
        let is_complete = stored.entries.len() > FEW_RUNS && stored.folders == folders && stored.unread.is_empty();
        if is_complete && stored.entries.par_iter().with_min_len(256).all(|entry| entry.is_current(store)) {
            return Ok(stored);
        }
        let current = |id: RunId| {
            let copy = stored.entry(&id).filter(|copy| copy.is_current(store));
            copy.cloned().or_else(|| Entry::read(store, &id)).ok_or_else(|| stored.remnant(id))
        };
        let found: Vec<_> = store.listed_runs()?.into_par_iter().with_min_len(64).map(current).collect();
        let mut index = Self { folders, ..Self::default() };
        index.extend(found);
        if store.exists()
            && (&index.entries, &index.unread, folders) != (&stored.entries, &stored.unread, stored.folders)
        {
            return Ok(index.save(store));
        }
        Ok(Arc::new(index))
    }

    /// Brings the file up to date, given the index from before a change to some runs.
    pub(super) fn record_change(store: &Store, before: Option<Arc<Self>>, changed: &[RunId]) {
        let Some(before) = before else { return drop(fs::remove_file(store.root.join(INDEX))) };
        // With no other owner, it need not be copied.
        store.known.index.lock().unwrap_or_else(PoisonError::into_inner).take();
        let present = changed.iter().filter(|id| store.has_files(id));
        let found = Vec::from_iter(present.map(|id| Entry::read(store, id).ok_or_else(|| before.remnant(id.clone()))));

        let (Self { mut entries, mut unread, .. }, changed) =
            (Arc::unwrap_or_clone(before), HashSet::from_iter(changed));
        entries.retain(|entry| !changed.contains(&entry.id));
        unread.retain(|(id, _)| !changed.contains(id));
        let mut index = Self { entries, unread, folders: folder_times(store), places: OnceLock::new() };
        index.extend(found);
        index.save(store);
    }

    pub(super) fn entry(&self, id: &RunId) -> Option<&Entry> {
        let places = || self.entries.iter().map(|entry| entry.id.clone()).zip(0..).collect();
        self.places.get_or_init(places).get(id).map(|&at| &self.entries[at])
    }

    /// In no particular order.
    pub(super) fn ids(&self) -> impl Iterator<Item = &RunId> + Clone {
        self.entries.iter().map(|entry| &entry.id).chain(self.unread.iter().map(|(id, _)| id))
    }

    fn remnant(&self, id: RunId) -> Unread {
        let earlier = || self.unread.iter().find(|(own, _)| *own == id)?.1.as_deref();
        let known = self.entry(&id).or_else(earlier).cloned().map(Box::new);
        (id, known)
    }

    fn extend(&mut self, found: Vec<Result<Entry, Unread>>) {
        for run in found {
            run.map_or_else(|unread| self.unread.push(unread), |entry| self.entries.push(entry));
        }
        self.entries.sort_by(|a, b| (a.ingested_at, &a.id).cmp(&(b.ingested_at, &b.id)));
    }

    /// The file starts with the hash of the rest, which also tells whether this process has read it before.
    fn stored(store: &Store) -> Option<Arc<Self>> {
        let (mut file, mut hash, mut body) = (File::open(store.root.join(INDEX)).ok()?, [0; 8], Vec::new());
        file.read_exact(&mut hash).ok()?;
        let mut known = store.known.index.lock().unwrap_or_else(PoisonError::into_inner);
        if known.as_ref().is_none_or(|(own, _)| *own != hash) {
            file.read_to_end(&mut body).ok().filter(|_| hash_of_body(&body) == hash)?;
            *known = Some((hash, Arc::new(postcard::from_bytes(&body).ok()?)));
        }
        known.as_ref().map(|(_, index)| Arc::clone(index))
    }

    fn save(self, store: &Store) -> Arc<Self> {
        let (index, path) = (Arc::new(self), store.root.join(INDEX));
        // A new file, so that a link of this name leads nowhere. If another reader is quicker, it has the same.
        drop(fs::remove_file(&path));
        let written = postcard::to_extend(&*index, Vec::new()).ok().and_then(|body| {
            let (hash, mut file) = (hash_of_body(&body), File::create_new(&path).ok()?);
            file.write_all(&hash).and_then(|()| file.write_all(&body)).ok().map(|()| (hash, Arc::clone(&index)))
        });
        *store.known.index.lock().unwrap_or_else(PoisonError::into_inner) = written;
        index
    }
}

fn hash_of_body(body: &[u8]) -> [u8; 8] {
    xxh3_64_with_seed(body, LAYOUT).to_le_bytes()
}

fn folder_times(store: &Store) -> [Option<SystemTime>; 2] {
    [RunRow::TABLE, StoredFileRow::TABLE].map(|table| store.table_folder(table).metadata().ok()?.modified().ok())
}
