//! Writes one run's rows into staged Parquet files, a batch at a time.

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::{ArrayRef, RecordBatch, StringArray};
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, Encoding};
use parquet::errors::ParquetError;
use parquet::file::properties::WriterProperties;

use super::staging::{self, Staging};
use super::{RunId, Store, sync_folder};
use crate::error::{FileContext, Result};
use crate::schema::{ColumnBuilder, Row, TABLES, Table};

const BATCH_ROWS: usize = 8192;
const BATCH_TEXT_BYTES: usize = 16 << 20;
/// Small enough to bound the writer's memory, and to let a query use several cores on one file.
const ROW_GROUP_ROWS: usize = 256 * 1024;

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
        let holds_much_text = || table.columns.iter().map(ColumnBuilder::text_bytes).sum::<usize>() > BATCH_TEXT_BYTES;
        if table.rows == BATCH_ROWS || (table.rows.is_multiple_of(16) && holds_much_text()) {
            table.flush(self.staging.run()).or_cannot("write", &table.path)?;
        }
        Ok(())
    }

    /// A nameless file on the store's disk, for what does not fit in memory.
    pub(crate) fn scratch_file(&self) -> Result<File> {
        tempfile::tempfile_in(self.staging.folder()).or_cannot("write in", self.staging.folder())
    }

    /// Closes and syncs the files, ready to publish.
    pub(crate) fn finish(mut self) -> Result<Staging> {
        for table in &mut self.tables {
            table.close(self.staging.run()).or_cannot("write", &table.path)?;
        }
        sync_folder(self.staging.folder()).or_cannot("sync", self.staging.folder())?;
        Ok(self.staging)
    }
}

struct TableWriter {
    table: &'static Table,
    path: PathBuf,
    columns: Vec<ColumnBuilder>,
    rows: usize,
    parquet: ArrowWriter<File>,
}

impl TableWriter {
    fn new(table: &'static Table, staging: &Staging) -> Result<Self> {
        let path = staging::table_file(staging.folder(), table);
        let file = File::create(&path).or_cannot("write", &path)?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_encoding(Encoding::PLAIN)
            .set_max_row_group_row_count(Some(ROW_GROUP_ROWS));
        let parquet = ArrowWriter::try_new(file, table.arrow_schema(), Some(properties.build()));
        let parquet = parquet.map_err(as_io_error).or_cannot("write", &path)?;
        let columns = table.own_columns.iter().map(|column| ColumnBuilder::new(column.kind)).collect();
        Ok(Self { table, path, columns, rows: 0, parquet })
    }

    fn flush(&mut self, run: &RunId) -> io::Result<()> {
        let run_ids: ArrayRef = Arc::new(StringArray::new_repeated(run.as_str(), std::mem::take(&mut self.rows)));
        let arrays = std::iter::once(run_ids).chain(self.columns.iter_mut().map(ColumnBuilder::finish));
        let batch = RecordBatch::try_new(self.table.arrow_schema(), arrays.collect()).map_err(io::Error::other)?;
        self.parquet.write(&batch).map_err(as_io_error)
    }

    fn close(&mut self, run: &RunId) -> io::Result<()> {
        self.flush(run)?;
        self.parquet.finish().map_err(as_io_error)?;
        self.parquet.inner().sync_all()
    }
}

/// Recovers the operating system's error, whose kind decides the remedy.
fn as_io_error(cause: ParquetError) -> io::Error {
    match cause {
        ParquetError::External(inner) => inner.downcast::<io::Error>().map_or_else(io::Error::other, |cause| *cause),
        other => io::Error::other(other),
    }
}
