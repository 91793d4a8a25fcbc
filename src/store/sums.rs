//! The size and hash of each of a run's files. They are taken as the file is written, and checked whenever it is read.

use std::collections::{BTreeSet, HashMap};
use std::fs::{self, File};
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use bytes::Bytes;

use super::index::Index;
use super::tables::StoredFileRow;
use super::{RunId, Stamp, Store, stamp_of};
use crate::error::{Error, ErrorKind, Result};
use crate::table::{Row, Sum, Table};

type List = Arc<[(String, Sum)]>;

/// What spares a query from reading the same things again and again.
#[derive(Debug, Default)]
pub(super) struct Known {
    /// By run, with the stamp of the list's file then.
    lists: Mutex<HashMap<RunId, (Option<Stamp>, List)>>,
    /// The large files that were found whole, with their stamps then.
    whole: Mutex<HashMap<PathBuf, Stamp>>,
    /// With its hash.
    pub(super) index: Mutex<Option<([u8; 8], Arc<Index>)>>,
    /// The runs of which a file could not be read. They may have been repaired since.
    pub(super) suspects: Mutex<BTreeSet<RunId>>,
}

impl Store {
    pub(super) fn unreadable(&self, table: &Table, run: &RunId, cause: impl ToString) -> Error {
        let path = self.table_file(table, run);
        let error = match path.try_exists() {
            Ok(false) if self.remote.is_none() => Error::new(format!("{} is missing", path.display())),
            _ => Error::new(format!("{} cannot be read", path.display())).found(cause.to_string()),
        };
        self.suspecting(run, error.of_damage())
    }

    fn suspecting(&self, run: &RunId, error: Error) -> Error {
        let mut suspects = self.known.suspects.lock().unwrap_or_else(PoisonError::into_inner);
        suspects.extend((error.kind == ErrorKind::Damaged).then(|| run.clone()));
        error
    }

    /// The size of a run's file. None if it was given none, since it has no rows in the table.
    pub(crate) fn size_of(&self, table: &Table, run: &RunId) -> Result<Option<u64>> {
        if let Some(view) = self.view() {
            return view.size_of(table.name, run);
        }
        match self.table_file(table, run).metadata() {
            Ok(file) => Ok(Some(file.len())),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !self.was_written(table, run)? => Ok(None),
            Err(cause) => Err(self.unreadable(table, run, cause)),
        }
    }

    /// A run's file of a table, if it is as it was written.
    pub(crate) fn whole_bytes(&self, table: &Table, run: &RunId) -> Result<Bytes> {
        if let Some(view) = self.view() {
            return view.bytes(table.name, run).map_err(|error| self.suspecting(run, error));
        }
        let bytes = fs::read(self.table_file(table, run)).map_err(|cause| self.unreadable(table, run, cause))?;
        self.verify(table, run, &Sum::of(&bytes))?;
        Ok(bytes.into())
    }

    /// The same for a file that is too large to hold.
    pub(crate) fn whole_file(&self, table: &Table, run: &RunId) -> Result<File> {
        if let Some(view) = self.view() {
            return view.open(table.name, run).map_err(|error| self.suspecting(run, error));
        }
        let (path, unreadable) = (self.table_file(table, run), |cause| self.unreadable(table, run, cause));
        let (stamp, whole) = (stamp_of(&path), || self.known.whole.lock().unwrap_or_else(PoisonError::into_inner));
        if stamp.is_none() || whole().get(&path) != stamp.as_ref() {
            self.verify(table, run, &Sum::of_file(&path).map_err(unreadable)?)?;
            whole().extend(stamp.map(|stamp| (path.clone(), stamp)));
        }
        File::open(&path).map_err(unreadable)
    }

    /// The list cannot hold its own sum. Damage to it shows as it is decoded, or as a file that differs.
    fn verify(&self, table: &Table, run: &RunId, found: &Sum) -> Result<()> {
        let has_it = |list: List| list.iter().any(|(name, sum)| name == table.name && sum == found);
        if table.name == StoredFileRow::TABLE.name {
            return self.list(run).map(drop);
        }
        // Some file systems keep time in steps of seconds, so a replaced run's list may have its old stamp.
        if has_it(self.list(run)?) || has_it(self.sums(run)?.into()) {
            return Ok(());
        }
        let list = self.table_file(StoredFileRow::TABLE, run);
        Err(self.unreadable(table, run, format!("its size and hash are not those in {}", list.display())))
    }

    fn list(&self, run: &RunId) -> Result<List> {
        let lists = || self.known.lists.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = stamp_of(&self.table_file(StoredFileRow::TABLE, run));
        if let Some((_, list)) = lists().get(run).filter(|(then, _)| *then == stamp) {
            return Ok(Arc::clone(list));
        }
        let list = List::from(self.sums(run)?);
        lists().insert(run.clone(), (stamp, Arc::clone(&list)));
        Ok(list)
    }

    /// By table.
    pub(super) fn sums(&self, run: &RunId) -> Result<Vec<(String, Sum)>> {
        let table = StoredFileRow::TABLE;
        if let Some(view) = self.view() {
            return Ok(view.sums(run)?.into_iter().filter(|(name, _)| name != table.name).collect());
        }
        let bytes = fs::read(self.table_file(table, run)).map_err(|cause| self.unreadable(table, run, cause))?;
        self.decode(table, run, bytes.into(), |row| {
            let sum = Sum {
                bytes: row.integer("size_bytes").unwrap_or_default(),
                hash: row.text("xxh3").unwrap_or_default(),
            };
            (row.text("table_name").unwrap_or_default(), sum)
        })
    }

    fn was_written(&self, table: &Table, run: &RunId) -> Result<bool> {
        Ok(self.list(run)?.iter().any(|(name, _)| name == table.name))
    }
}
