//! The folder of Parquet files, and the rule that a run is published whole or not at all.
//!
//! ```text
//! vaisql.json                the format version
//! <table>/<run_id>.parquet   if the run has rows there
//! <table>/(empty).parquet    if no run has; nothing else ever sits in a table folder
//! sql/views/, sql/reports/   the user's own
//! .index                     a copy of what selectors read, which may be stale or missing
//! .summaries                 rows that queries have worked out, which may be missing
//! .lock                      shared by queries, exclusive while publishing
//! .staging-*/                files being written
//! .draft                     the manifest or the journal, before it is renamed into place
//! .journal                   exists only from the commit point until the renames are done
//! ```

mod base;
mod catalog;
mod check;
mod copy;
mod index;
mod journal;
mod manifest;
mod pin;
mod placeholder;
mod rename;
mod run_id;
mod selector;
mod staging;
mod stored;
mod summaries;
mod sums;
pub(crate) mod tables;
mod writer;

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};
use std::time::SystemTime;

use serde::Serialize;

pub(crate) use catalog::Run;
pub(crate) use check::Checked;
pub(crate) use index::Entry;
pub(crate) use run_id::RunId;
pub(crate) use selector::is_tag_key;
pub(crate) use staging::Staging;
pub(crate) use stored::StoredRow;
pub(crate) use summaries::Shelf;
pub(crate) use tables::{TABLES, table_named};
pub(crate) use writer::RunWriter;

use crate::error::{Error, FileContext, Result};
use crate::table::{Row, Table};
use index::Index;
use journal::Journal;
use tables::{RunRow, StoredFileRow};

const MANIFEST: &str = "vaisql.json";
const LOCK: &str = ".lock";
const JOURNAL: &str = ".journal";
const DRAFT: &str = ".draft";

#[derive(Debug, Clone)]
pub(crate) struct Store {
    root: PathBuf,
    known: Arc<sums::Known>,
    /// The runs that a reader without the lock sees.
    pin: Option<Arc<Index>>,
    /// The snapshot that this was reached through. While that lasts, every other is the same one.
    hold: Weak<Hold>,
}

/// The store, held still: nothing is published until this is dropped.
#[derive(Debug, Clone)]
pub(crate) struct Snapshot {
    store: Store,
    hold: Arc<Hold>,
}

#[derive(Debug, Default)]
struct Hold {
    _lock: Option<File>,
    index: OnceLock<Result<Arc<Index>>>,
    checked_index: OnceLock<Result<Arc<Index>>>,
    summaries: summaries::Summaries,
}

/// A file's size and time.
type Stamp = (u64, SystemTime);

/// The store, held for one change.
pub(crate) struct Update(Snapshot);

impl Store {
    /// A folder that does not exist yet is an empty store. It is made when a run is published.
    pub(crate) fn open(root: &Path) -> Result<Self> {
        let store = Self { root: root.to_owned(), known: Arc::default(), pin: None, hold: Weak::new() };
        // Listed first, since another process makes the manifest before any other visible file.
        let has_files = match fs::read_dir(root) {
            Ok(entries) => entries.flatten().any(|entry| {
                !entry.file_name().to_string_lossy().starts_with('.')
                    && ![store.sql_folder(), store.devices_file()].contains(&entry.path())
            }),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => false,
            Err(cause) => return Err(Error::file("open the store", root, &cause)),
        };
        if store.exists() {
            store.version()?;
        } else if has_files {
            return Err(Error::new(format!("{} is not a vaisql store", root.display()))
                .found(format!("it holds other files, and no {MANIFEST}"))
                .help("give --store a store, or a new or empty folder"));
        }
        Ok(store)
    }

    pub(crate) fn is_at(folder: &Path) -> bool {
        folder.join(MANIFEST).is_file()
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// Where users keep their own views and reports.
    pub(crate) fn sql_folder(&self) -> PathBuf {
        self.root.join("sql")
    }

    /// The user's own rows of the view `devices`.
    pub(crate) fn devices_file(&self) -> PathBuf {
        self.root().join("devices.csv")
    }

    pub(crate) fn table_folder(&self, table: &Table) -> PathBuf {
        self.root.join(table.name)
    }

    pub(crate) fn table_file(&self, table: &Table, run: &RunId) -> PathBuf {
        let mut path = self.table_folder(table);
        path.push(run.as_str());
        path.as_mut_os_string().push(".parquet");
        path
    }

    /// A run that has lost its row still has its list of files.
    fn has_files(&self, run: &RunId) -> bool {
        [RunRow::TABLE, StoredFileRow::TABLE].iter().any(|table| self.table_file(table, run).exists())
    }

    /// Waits for any publishing to end, and finishes one that a crash interrupted.
    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        if let Some(hold) = self.hold.upgrade() {
            return Ok(Snapshot { store: self.clone(), hold });
        }
        if self.pin.is_some() {
            return Ok(self.held_by(None));
        }
        loop {
            let lock = self.lock_shared()?;
            if !self.has_journal() {
                self.clear_leftovers(lock.is_some());
                return Ok(self.held_by(lock));
            }
            drop(lock);
            self.update()
                .map_err(|error| error.found("an interrupted change must be finished before the store can be read"))?;
        }
    }

    /// Takes the store for one change, and makes it if it does not exist.
    pub(crate) fn update(&self) -> Result<Update> {
        fs::create_dir_all(&self.root).or_cannot("make the store", &self.root)?;
        let path = self.root.join(LOCK);
        let lock = open_for_locking(&path).or_cannot("write to the store", &self.root)?;
        lock.lock().or_cannot("lock", &path)?;
        if !self.exists() {
            self.write_manifest()?;
            // A folder that cannot be opened was not made here, and needs no sync.
            drop(sync_folder(&self.root.join("..")));
        }
        Journal::finish_pending(self)?;
        self.clear_leftovers(true);
        Ok(Update(self.held_by(Some(lock))))
    }

    fn held_by(&self, lock: Option<File>) -> Snapshot {
        let hold = Arc::new(Hold { _lock: lock, ..Hold::default() });
        Snapshot { store: Self { hold: Arc::downgrade(&hold), ..self.clone() }, hold }
    }

    /// Removes what killed processes left. Only a holder of the exclusive lock writes a draft.
    fn clear_leftovers(&self, is_locked: bool) {
        staging::clear_abandoned(self);
        if is_locked {
            drop(fs::remove_file(self.root.join(DRAFT)));
        }
    }

    fn has_journal(&self) -> bool {
        self.root.join(JOURNAL).exists()
    }

    fn exists(&self) -> bool {
        Self::is_at(&self.root)
    }

    /// No lock is needed where there is no store, or where nobody can write to it.
    fn lock_shared(&self) -> Result<Option<File>> {
        let path = self.root.join(LOCK);
        let Ok(lock) =
            File::open(&path).or_else(|cause| if self.exists() { open_for_locking(&path) } else { Err(cause) })
        else {
            return Ok(None);
        };
        lock.lock_shared().or_cannot("lock", &path)?;
        Ok(Some(lock))
    }

    /// Makes a small JSON file appear whole and durable. The caller holds the exclusive lock.
    fn write_whole(&self, name: &str, content: &impl Serialize) -> Result<()> {
        let (draft, path) = (self.root.join(DRAFT), self.root.join(name));
        let write = || {
            let mut file = File::create(&draft)?;
            writeln!(file, "{}", serde_json::to_string(content)?)?;
            file.sync_all()?;
            drop(file);
            crate::in_use::rename(&draft, &path)?;
            sync_folder(&self.root)
        };
        write().or_cannot("write", &path)
    }
}

impl Update {
    /// Moves the staged files into their tables, in place of any with the same names.
    pub(crate) fn publish(self, staging: Staging) -> Result<()> {
        self.check_known(staging.run())?;
        Journal::publishing(&self, &staging).commit(&self, Some(staging))
    }

    pub(crate) fn remove(self, runs: Vec<RunId>) -> Result<()> {
        runs.iter().try_for_each(|run| self.check_known(run))?;
        Journal::removing(runs).commit(&self, None)
    }

    /// A change would leave the run's files in other tables behind, for a later release to read as current.
    fn check_known(&self, run: &RunId) -> Result<()> {
        let is_unknown = |table: &String| {
            table_named(table).is_none() && self.root.join(table).join(format!("{run}.parquet")).exists()
        };
        match self.sums(run).unwrap_or_default().into_iter().map(|(table, _)| table).find(is_unknown) {
            Some(table) => Err(Error::new(format!("run {run} was written by a newer vaisql"))
                .found(format!("it has the table {table}, which this release does not know"))
                .help("upgrade vaisql to change or remove it")),
            None => Ok(()),
        }
    }
}

impl Deref for Snapshot {
    type Target = Store;

    fn deref(&self) -> &Store {
        &self.store
    }
}

impl Deref for Update {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.0
    }
}

fn stamp_of(path: &Path) -> Option<Stamp> {
    path.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok()
}

fn open_for_locking(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).write(true).create(true).truncate(false).open(path)
}

/// Makes renames in a folder durable. Windows cannot open a folder, and journals renames itself;
/// some network file systems refuse.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) {
        let is_refusal =
            |cause: &io::Error| matches!(cause.kind(), io::ErrorKind::InvalidInput | io::ErrorKind::Unsupported);
        File::open(folder)?.sync_all().or_else(|cause| if is_refusal(&cause) { Ok(()) } else { Err(cause) })?;
    }
    Ok(())
}

fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}
