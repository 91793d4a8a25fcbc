//! The size and hash of each of a run's files. They are taken as the file is written, and checked whenever it is read.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use bytes::Bytes;
use xxhash_rust::xxh3::xxh3_64;

use super::tables::StoredFileRow;
use super::{RunId, Store};
use crate::error::{Error, Result};
use crate::table::{Row, Sum, Summed, Table};

/// What spares a query from reading the same things again and again.
#[derive(Debug, Default)]
pub(super) struct Known {
    /// By run. A run may have been replaced since, so a file that differs has its list read anew.
    lists: Mutex<HashMap<RunId, Vec<(String, Sum)>>>,
    /// The large files that were found whole, with their size and time then.
    whole: Mutex<HashMap<PathBuf, (u64, SystemTime)>>,
}

pub(super) fn sum_of(path: &Path) -> io::Result<Sum> {
    let mut summed = Summed::new(io::sink());
    io::copy(&mut io::BufReader::with_capacity(128 << 10, File::open(path)?), &mut summed)?;
    Ok(summed.sum())
}

fn unreadable(path: &Path, cause: impl ToString) -> Error {
    Error::new(format!("{} cannot be read", path.display())).found(cause.to_string()).of_damage()
}

impl Store {
    /// A run's file of a table, if it is as it was written.
    pub(crate) fn whole_bytes(&self, table: &Table, run: &RunId) -> Result<Bytes> {
        let path = self.table_file(table, run);
        let bytes = fs::read(&path).map_err(|cause| unreadable(&path, cause))?;
        self.verify(table, run, &Sum { bytes: bytes.len() as i64, hash: format!("{:016x}", xxh3_64(&bytes)) })?;
        Ok(bytes.into())
    }

    /// The same for a file that is too large to hold.
    pub(crate) fn whole_file(&self, table: &Table, run: &RunId) -> Result<File> {
        let path = self.table_file(table, run);
        let stamp =
            path.metadata().and_then(|it| Ok((it.len(), it.modified()?))).map_err(|cause| unreadable(&path, cause))?;
        let whole = || self.known.whole.lock().unwrap_or_else(PoisonError::into_inner);
        if whole().get(&path) != Some(&stamp) {
            self.verify(table, run, &sum_of(&path).map_err(|cause| unreadable(&path, cause))?)?;
            whole().insert(path.clone(), stamp);
        }
        File::open(&path).map_err(|cause| unreadable(&path, cause))
    }

    /// The list cannot hold its own sum. Damage to it shows as a file that differs.
    fn verify(&self, table: &Table, run: &RunId, found: &Sum) -> Result<()> {
        let lists = || self.known.lists.lock().unwrap_or_else(PoisonError::into_inner);
        let has_it = |list: &[(String, Sum)]| list.iter().any(|(name, sum)| name == table.name && sum == found);
        if table.name == StoredFileRow::TABLE.name || lists().get(run).is_some_and(|list| has_it(list)) {
            return Ok(());
        }
        let list = self.sums(run)?;
        lists().insert(run.clone(), list.clone());
        if has_it(&list) {
            return Ok(());
        }
        let cause =
            format!("its size and hash are not those in {}", self.table_file(StoredFileRow::TABLE, run).display());
        Err(unreadable(&self.table_file(table, run), cause))
    }

    /// By table.
    pub(super) fn sums(&self, run: &RunId) -> Result<Vec<(String, Sum)>> {
        self.read(StoredFileRow::TABLE, run, |row| {
            let sum = Sum {
                bytes: row.integer("size_bytes").unwrap_or_default(),
                hash: row.text("xxh3").unwrap_or_default(),
            };
            (row.text("table_name").unwrap_or_default(), sum)
        })
    }

    /// False for a table that came after the release which wrote the run.
    pub(crate) fn was_written(&self, table: &Table, run: &RunId) -> bool {
        self.sums(run).map_or(true, |sums| sums.iter().any(|(name, _)| name == table.name))
    }
}
