//! Writes one run's rows into staged Parquet files.

use std::path::PathBuf;

use rayon::prelude::*;

use super::staging::{self, Staging};
use super::tables::StoredFileRow;
use super::{RunId, Store, TABLES, sync_folder};
use crate::error::{FileContext, Result};
use crate::table::{Row, Sum, Table, TableFile, Tables};

pub(crate) struct RunWriter {
    // Declared first, so that the files are closed before their folder is removed.
    pub(crate) tables: Tables,
    staging: Staging,
    /// The sums of the run's files that stay as they are.
    kept: Vec<(String, Sum)>,
}

impl RunWriter {
    /// Starts a run. Every table gets a file, even with no rows, so that a reader's
    /// `<table>/*.parquet` always finds the columns.
    pub(crate) fn new(store: &Store, run: RunId) -> Result<Self> {
        Self::for_tables(store, run, &TABLES, Vec::new())
    }

    /// Starts new files for some tables of a run that exists.
    pub(crate) fn revising(store: &Store, run: RunId, tables: &[&'static Table]) -> Result<Self> {
        let mut kept = store.sums(&run)?;
        kept.retain(|(name, _)| tables.iter().all(|table| table.name != name));
        Self::for_tables(store, run, &[tables, &[StoredFileRow::TABLE]].concat(), kept)
    }

    fn for_tables(store: &Store, run: RunId, tables: &[&'static Table], kept: Vec<(String, Sum)>) -> Result<Self> {
        let staging = Staging::new(store, run)?;
        let create =
            |&table| TableFile::create(staging::table_file(staging.folder(), table), table, staging.run().to_string());
        Ok(Self { tables: Tables::new(tables.iter().map(create).collect::<Result<_>>()?), staging, kept })
    }

    pub(crate) fn run(&self) -> &RunId {
        self.staging.run()
    }

    pub(crate) fn push<R: Row>(&mut self, row: &R) -> Result<()> {
        self.tables.push(row)
    }

    /// A folder on the store's disk, for nameless files that hold what does not fit in memory.
    pub(crate) fn scratch_folder(&self) -> PathBuf {
        self.staging.folder().to_owned()
    }

    /// Closes and syncs the files, ready to publish.
    pub(crate) fn finish(mut self) -> Result<Staging> {
        let mut list = self.tables.take(StoredFileRow::TABLE);
        let close = |file: &mut TableFile| Ok((file.table.name.to_owned(), file.close()?));
        let sums: Vec<(String, Sum)> = self.tables.files.par_iter_mut().map(close).collect::<Result<_>>()?;
        for (table_name, sum) in self.kept.iter().chain(&sums) {
            list.push(&StoredFileRow { table_name, size_bytes: sum.bytes, xxh3: &sum.hash })?;
        }
        list.close()?;
        sync_folder(self.staging.folder()).or_cannot("sync", self.staging.folder())?;
        Ok(self.staging)
    }
}
