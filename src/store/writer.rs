//! Writes one run's rows into staged Parquet files.

use std::fs::File;

use rayon::prelude::*;

use super::staging::{self, Staging};
use super::sums::Sum;
use super::table_file::TableFile;
use super::{RunId, Store, sync_folder};
use crate::error::{FileContext, Result};
use crate::schema::{Row, StoredFileRow, TABLES, Table};

pub(crate) struct RunWriter {
    // Declared first, so that the files are closed before their folder is removed.
    files: Vec<TableFile>,
    staging: Staging,
    /// The sums of the run's files that stay as they are.
    kept: Vec<(String, Sum)>,
    /// The file that was written last, and most likely will be next.
    last: usize,
}

impl RunWriter {
    /// Starts a run. Every table gets a file, even with no rows, so that a reader's
    /// `<table>/*.parquet` always finds the columns.
    pub(crate) fn new(store: &Store, run: RunId) -> Result<Self> {
        Self::for_tables(store, run, TABLES, Vec::new())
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
            |&table| TableFile::create(staging::table_file(staging.folder(), table), table, staging.run().clone());
        Ok(Self { files: tables.iter().map(create).collect::<Result<_>>()?, staging, kept, last: 0 })
    }

    pub(crate) fn run(&self) -> &RunId {
        self.staging.run()
    }

    #[inline]
    pub(crate) fn push<R: Row>(&mut self, row: &R) -> Result<()> {
        self.file_of::<R>().push(row)
    }

    #[inline]
    pub(crate) fn file_of<R: Row>(&mut self) -> &mut TableFile {
        if self.files[self.last].table.name != R::TABLE.name {
            self.last = self.position(R::TABLE);
        }
        &mut self.files[self.last]
    }

    /// For two threads to write at once.
    pub(crate) fn files_of<A: Row, B: Row>(&mut self) -> [&mut TableFile; 2] {
        let positions = [A::TABLE, B::TABLE].map(|table| self.position(table));
        self.files.get_disjoint_mut(positions).unwrap_or_else(|_| unreachable!("the two tables differ"))
    }

    fn position(&self, table: &Table) -> usize {
        let position = self.files.iter().position(|file| file.table.name == table.name);
        position.unwrap_or_else(|| unreachable!("{} is not among the tables being written", table.name))
    }

    /// A nameless file on the store's disk, for what does not fit in memory.
    pub(crate) fn scratch_file(&self) -> Result<File> {
        tempfile::tempfile_in(self.staging.folder()).or_cannot("write in", self.staging.folder())
    }

    /// Closes and syncs the files, ready to publish.
    pub(crate) fn finish(mut self) -> Result<Staging> {
        let mut list = self.files.swap_remove(self.position(StoredFileRow::TABLE));
        let close = |file: &mut TableFile| Ok((file.table.name.to_owned(), file.close()?));
        let sums: Vec<(String, Sum)> = self.files.par_iter_mut().map(close).collect::<Result<_>>()?;
        for (table_name, sum) in self.kept.iter().chain(&sums) {
            list.push(&StoredFileRow { table_name, size_bytes: sum.bytes, xxh3: &sum.hash })?;
        }
        list.close()?;
        sync_folder(self.staging.folder()).or_cannot("sync", self.staging.folder())?;
        Ok(self.staging)
    }
}
