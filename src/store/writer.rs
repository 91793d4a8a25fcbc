//! Writes one run's rows into staged Parquet files, a batch at a time.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, StringArray};
use rayon::prelude::*;

use super::encoder::Encoder;
use super::staging::{self, Staging};
use super::{RunId, Store, sync_folder};
use crate::error::{FileContext, Result};
use crate::schema::{ColumnBuilder, Row, TABLES, Table};

const BATCH_ROWS: usize = 4096;
const BATCH_TEXT_BYTES: usize = 16 << 20;

pub(crate) struct RunWriter {
    // Declared first, so that the files are closed before their folder is removed.
    tables: Vec<TableWriter>,
    staging: Staging,
}

impl RunWriter {
    /// Starts a run. Every table gets a file, even with no rows, so that a reader's
    /// `<table>/*.parquet` always finds the columns.
    pub(crate) fn new(store: &Store, run: RunId) -> Result<Self> {
        Self::for_tables(store, run, TABLES)
    }

    /// Starts new files for some tables of a run that exists.
    pub(crate) fn for_tables(store: &Store, run: RunId, tables: &[&'static Table]) -> Result<Self> {
        let staging = Staging::new(store, run)?;
        let tables = tables.iter().map(|table| TableWriter::new(table, &staging)).collect::<Result<_>>()?;
        Ok(Self { tables, staging })
    }

    pub(crate) fn run(&self) -> &RunId {
        self.staging.run()
    }

    pub(crate) fn push<R: Row>(&mut self, row: &R) -> Result<()> {
        let Some(table) = self.tables.iter_mut().find(|writer| writer.table.name == R::TABLE.name) else {
            unreachable!("{} is not among the tables being written", R::TABLE.name);
        };
        row.append_to(&mut table.columns);
        table.rows += 1;
        if table.is_full() {
            let batch = table.take_batch(self.staging.run());
            batch.and_then(|batch| table.encoder.start(batch)).or_cannot("write", &table.path)?;
        }
        Ok(())
    }

    /// A nameless file on the store's disk, for what does not fit in memory.
    pub(crate) fn scratch_file(&self) -> Result<File> {
        tempfile::tempfile_in(self.staging.folder()).or_cannot("write in", self.staging.folder())
    }

    /// Closes and syncs the files, ready to publish.
    pub(crate) fn finish(mut self) -> Result<Staging> {
        let mut closings = Vec::new();
        for table in &mut self.tables {
            let close = table.take_batch(self.staging.run()).and_then(|rest| table.encoder.finish(rest));
            closings.push((close.or_cannot("write", &table.path)?, &table.path));
        }
        closings.into_par_iter().try_for_each(|(close, path)| close().or_cannot("write", path))?;
        sync_folder(self.staging.folder()).or_cannot("sync", self.staging.folder())?;
        Ok(self.staging)
    }
}

struct TableWriter {
    table: &'static Table,
    path: PathBuf,
    columns: Vec<ColumnBuilder>,
    rows: usize,
    encoder: Encoder,
}

impl TableWriter {
    fn new(table: &'static Table, staging: &Staging) -> Result<Self> {
        let path = staging::table_file(staging.folder(), table);
        let encoder = File::create(&path).and_then(|file| Encoder::new(file, table)).or_cannot("write", &path)?;
        let columns = table.own_columns.iter().map(|column| ColumnBuilder::new(column.kind)).collect();
        Ok(Self { table, path, columns, rows: 0, encoder })
    }

    fn is_full(&self) -> bool {
        let holds_much_text = || self.columns.iter().map(ColumnBuilder::text_bytes).sum::<usize>() > BATCH_TEXT_BYTES;
        self.rows == BATCH_ROWS || (self.rows.is_multiple_of(16) && holds_much_text())
    }

    fn take_batch(&mut self, run: &RunId) -> io::Result<RecordBatch> {
        let run_ids: ArrayRef = Arc::new(StringArray::new_repeated(run.as_str(), std::mem::take(&mut self.rows)));
        let arrays = std::iter::once(run_ids).chain(self.columns.iter_mut().map(ColumnBuilder::finish));
        RecordBatch::try_new(self.table.arrow_schema(), arrays.collect()).map_err(io::Error::other)
    }
}
