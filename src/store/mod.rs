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
//!
//! A store on S3 is laid out as `remote` says. Its folder here is only a cache.

mod base;
mod catalog;
mod check;
mod copy;
mod index;
mod journal;
mod manifest;
mod own_files;
mod pin;
mod placeholder;
mod remote;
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
pub(crate) use copy::Copied;
pub(crate) use index::Entry;
use own_files::is_own_file;
pub(crate) use remote::Swept;
pub(crate) use run_id::RunId;
pub(crate) use selector::is_tag_key;
pub(crate) use staging::Staging;
pub(crate) use stored::StoredRow;
pub(crate) use summaries::Shelf;
pub(crate) use tables::{TABLES, table_named};
pub(crate) use writer::RunWriter;

use crate::error::{Error, ErrorKind, FileContext, Result};
use crate::table::{Row, Table};
use index::Index;
use journal::Journal;
use remote::{Remote, View};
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
    remote: Option<Arc<Remote>>,
    /// What that snapshot saw of a store on S3.
    view: Option<View>,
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
    _lease: Option<Arc<()>>,
    index: OnceLock<Result<Arc<Index>>>,
    checked_index: OnceLock<Result<Arc<Index>>>,
    summaries: summaries::Summaries,
}

/// A file's size and time.
type Stamp = (u64, SystemTime);

pub(crate) struct Problem {
    /// None for a file that belongs to no run.
    pub(crate) run: Option<RunId>,
    /// From the store's folder, with forward slashes.
    pub(crate) file: String,
    pub(crate) what: String,
}

/// The store, held for one change. On S3 nothing holds it, so a change may fail as `Overtaken`.
pub(crate) struct Update(Snapshot);

impl Store {
    /// A folder that does not exist yet is an empty store. It is made when a run is published.
    pub(crate) fn open(root: &Path) -> Result<Self> {
        let store = Self {
            root: root.to_owned(),
            known: Arc::default(),
            pin: None,
            hold: Weak::new(),
            remote: None,
            view: None,
        };
        if let Some((address, scheme)) = root.to_str().zip(crate::error::scheme_of(root)) {
            if !scheme.eq_ignore_ascii_case("s3") {
                return Err(Error::new(format!("a store cannot be at an address that starts with {scheme}://"))
                    .help("give a folder, or s3://BUCKET/PREFIX"));
            }
            let remote = Remote::open(address)?;
            return Ok(Self { root: remote.cache_folder().to_owned(), remote: Some(remote), ..store });
        }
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

    /// As a user names it.
    pub(crate) fn place(&self) -> &Path {
        self.remote.as_ref().map_or(&self.root, |remote| Path::new(remote.address()))
    }

    pub(crate) fn is_on_s3(&self) -> bool {
        self.remote.is_some()
    }

    fn view(&self) -> Option<View> {
        self.view.clone().or_else(|| self.remote.as_ref().map(Remote::latest))
    }

    /// Says that these runs are about to be read.
    pub(crate) fn prefetch(&self, runs: &[RunId]) -> Result<()> {
        self.view().map_or(Ok(()), |view| view.prefetch(runs))
    }

    pub(crate) fn table_folder(&self, table: &Table) -> PathBuf {
        self.root.join(table.name)
    }

    /// On S3 it is an address, which only a message can use.
    pub(crate) fn table_file(&self, table: &Table, run: &RunId) -> PathBuf {
        if let Some(view) = self.view() {
            return view.address_of(table.name, run).into();
        }
        let mut path = self.table_folder(table);
        path.push(run.as_str());
        path.as_mut_os_string().push(".parquet");
        path
    }

    /// A run that has lost its row still has its list of files.
    fn has_files(&self, run: &RunId) -> bool {
        if let Some(view) = self.view() {
            return view.index().entry(run).is_some();
        }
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
        if let Some(remote) = &self.remote {
            return remote.current().map(|(view, lease)| self.seen_as(view, Some(lease)));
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
        if let Some(remote) = &self.remote {
            self.clear_leftovers(false);
            return Ok(Update(self.seen_as(remote.for_a_change()?, None)));
        }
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

    /// Decides on a change and makes it, and again for as long as another writer comes between.
    pub(crate) fn changing<T>(&self, change: impl Fn(Update) -> Result<T>) -> Result<T> {
        loop {
            match self.update().and_then(&change) {
                Err(error) if error.kind == ErrorKind::Overtaken => {}
                outcome => return outcome,
            }
        }
    }

    fn seen_as(&self, view: View, lease: Option<Arc<()>>) -> Snapshot {
        let hold = Arc::new(Hold { _lease: lease, checked_index: Ok(view.index()).into(), ..Hold::default() });
        Snapshot { store: Self { hold: Arc::downgrade(&hold), view: Some(view), ..self.clone() }, hold }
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

    pub(crate) fn exists(&self) -> bool {
        self.view().map_or_else(|| Self::is_at(&self.root), |view| view.exists())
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
        self.publish_all(vec![staging])
    }

    /// Each run arrives whole, and in this order.
    fn publish_all(self, staged: Vec<Staging>) -> Result<()> {
        staged.iter().try_for_each(|staging| self.check_known(staging.run()))?;
        match self.view() {
            Some(_) => self.change_remotely(&staged, &[]),
            None => staged
                .into_iter()
                .try_for_each(|staging| Journal::publishing(&self, &staging).commit(&self, Some(staging))),
        }
    }

    pub(crate) fn remove(self, runs: Vec<RunId>) -> Result<()> {
        runs.iter().try_for_each(|run| self.check_known(run))?;
        if self.is_on_s3() { self.change_remotely(&[], &runs) } else { Journal::removing(runs).commit(&self, None) }
    }

    fn change_remotely(&self, staged: &[Staging], removed: &[RunId]) -> Result<()> {
        let leaving =
            Vec::from_iter(staged.iter().map(Staging::run).chain(removed).filter(|run| self.has_files(run)).cloned());
        if !leaving.is_empty() {
            summaries::forget(self, &leaving);
        }
        self.view().map_or(Ok(()), |view| view.change(self, staged, removed))
    }

    /// Removes what no run needs. A folder is cleared of that by every command.
    pub(crate) fn sweep(self, grace: std::time::Duration) -> Result<Swept> {
        self.view().map_or(Ok(Swept::default()), |view| view.sweep(grace))
    }

    /// A change would leave the run's files in other tables behind, for a later release to read as current.
    fn check_known(&self, run: &RunId) -> Result<()> {
        let is_unknown = |table: &String| {
            table_named(table).is_none()
                && (self.is_on_s3() || self.root.join(table).join(format!("{run}.parquet")).exists())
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
