//! Writes one table's rows as a Parquet file.
//!
//! The `parquet` crate frames the file: its schema, page headers and footer. The values inside the
//! pages are packed here. The crate's own column writers take Arrow arrays and hash every text anew,
//! which would be a third of an ingest. These rows need only the two encodings in `packing`.

mod alike;
mod column;
mod packing;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use parquet::arrow::ArrowSchemaConverter;
use parquet::column::writer::ColumnCloseResult;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::writer::SerializedFileWriter;

use super::{Cell, ColumnBuilder, Row, Sum, Summed, Table};
use crate::error::{FileContext, Result};
pub(crate) use alike::Likeness;
use column::Chunk;

const PAGE_ROWS: usize = 8192;
/// Small enough to bound the writer's memory, and to let a query use several cores on one file.
const ROW_GROUP_ROWS: usize = 32 * PAGE_ROWS;
const ROW_GROUP_TEXT_BYTES: usize = 8 << 20;

pub(crate) struct TableFile {
    pub(crate) table: &'static Table,
    path: PathBuf,
    run: String,
    file: SerializedFileWriter<Summed<File>>,
    /// The page in progress, from `run_id` on.
    page: Vec<ColumnBuilder>,
    /// The finished pages of the row group in progress.
    chunks: Vec<Chunk>,
    /// The rows of that row group so far.
    rows: usize,
}

impl TableFile {
    pub(crate) fn create(path: PathBuf, table: &'static Table, run: String) -> Result<Self> {
        Self::new(File::create(&path), path, table, run)
    }

    /// Rows that will be appended to the file at `path`. They wait beside it.
    pub(super) fn nameless(path: PathBuf, table: &'static Table, run: String) -> Result<Self> {
        Self::new(tempfile::tempfile_in(path.parent().unwrap_or(&path)), path, table, run)
    }

    fn new(file: io::Result<File>, path: PathBuf, table: &'static Table, run: String) -> Result<Self> {
        let open = || {
            let schema = ArrowSchemaConverter::new().convert(&table.arrow_schema())?;
            SerializedFileWriter::new(Summed::new(file?), schema.root_schema_ptr(), Arc::default())
        };
        let file = open().map_err(as_io_error).or_cannot("write", &path)?;
        let (page, chunks) = table.columns().map(|column| (ColumnBuilder::default(), Chunk::new(column.kind))).unzip();
        Ok(Self { table, path, run, file, page, chunks, rows: 0 })
    }

    #[inline]
    pub(crate) fn push<R: Row>(&mut self, row: &R) -> Result<()> {
        debug_assert_eq!(R::TABLE.name, self.table.name);
        self.push_with(|columns| row.append_to(columns))
    }

    /// `append` must add one value of the right kind to each of the table's own columns.
    #[inline]
    pub(crate) fn push_with(&mut self, append: impl FnOnce(&mut [ColumnBuilder])) -> Result<()> {
        append(&mut self.page[1..]);
        self.rows += 1;
        if self.rows.is_multiple_of(32) { self.write_what_is_full() } else { Ok(()) }
    }

    /// Writes the rest, and syncs the file.
    pub(crate) fn close(&mut self) -> Result<Sum> {
        self.writing(|own| {
            own.end_row_group().and_then(|()| own.file.finish())?;
            own.file.inner().inner.sync_all()?;
            Ok(own.file.inner().sum())
        })
    }

    /// Writes the rows that wait, and lets go of the room that they took.
    pub(super) fn flush(&mut self) -> Result<()> {
        self.writing(Self::end_row_group)?;
        self.page.fill_with(ColumnBuilder::default);
        Ok(())
    }

    /// Copies the other's row groups as they are.
    pub(super) fn append(&mut self, mut other: Self) -> Result<()> {
        self.writing(|own| {
            own.end_row_group().and_then(|()| other.end_row_group())?;
            for written in other.file.finish()?.row_groups() {
                let mut group = own.file.next_row_group()?;
                for column in written.columns() {
                    group.append_column(&other.file.inner().inner, closed(column.clone()))?;
                }
                group.close()?;
            }
            Ok(())
        })
    }

    fn writing<T>(&mut self, write: impl FnOnce(&mut Self) -> Result<T, ParquetError>) -> Result<T> {
        write(self).map_err(as_io_error).or_cannot("write", &self.path)
    }

    fn write_what_is_full(&mut self) -> Result<()> {
        let text_bytes: usize = self.page.iter().map(|column| column.texts.bytes()).sum();
        if self.rows >= ROW_GROUP_ROWS || text_bytes > ROW_GROUP_TEXT_BYTES {
            self.writing(Self::end_row_group)
        } else if self.rows.is_multiple_of(PAGE_ROWS) {
            self.writing(Self::end_page)
        } else {
            Ok(())
        }
    }

    fn end_page(&mut self) -> Result<(), ParquetError> {
        let rows = self.page[1].rows();
        if rows == 0 {
            return Ok(());
        }
        self.run.as_str().append_to(&mut self.page[0]);
        self.page[0].words.resize(rows, 0);
        self.page.iter_mut().zip(&mut self.chunks).try_for_each(|(column, chunk)| chunk.take_page(column))
    }

    fn end_row_group(&mut self) -> Result<(), ParquetError> {
        self.end_page()?;
        if std::mem::take(&mut self.rows) == 0 {
            return Ok(());
        }
        let descriptions = self.file.schema_descr().columns().to_vec();
        let mut group = self.file.next_row_group()?;
        for ((column, chunk), description) in self.page.iter_mut().zip(&mut self.chunks).zip(descriptions) {
            let (bytes, metadata) = chunk.finish(&std::mem::take(&mut column.texts), description)?;
            group.append_column(&bytes, closed(metadata))?;
        }
        group.close().map(drop)
    }
}

fn closed(metadata: ColumnChunkMetaData) -> ColumnCloseResult {
    let (bytes_written, rows_written) = (metadata.compressed_size() as u64, metadata.num_values() as u64);
    ColumnCloseResult {
        bytes_written,
        rows_written,
        metadata,
        bloom_filter: None,
        column_index: None,
        offset_index: None,
    }
}

/// Recovers the operating system's error, whose kind decides the remedy.
fn as_io_error(cause: ParquetError) -> io::Error {
    match cause {
        ParquetError::External(inner) => inner.downcast::<io::Error>().map_or_else(io::Error::other, |cause| *cause),
        other => io::Error::other(other),
    }
}
