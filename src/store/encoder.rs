//! Encodes batches into one Parquet file, on the thread pool, while the caller fills the next batch.

use std::fs::File;
use std::io;
use std::sync::mpsc::{self, Receiver};

use arrow::array::RecordBatch;
use parquet::arrow::ArrowWriter;
use parquet::arrow::arrow_writer::{ArrowColumnWriter, ArrowRowGroupWriterFactory, ArrowWriterOptions, compute_leaves};
use parquet::basic::{Compression, Encoding};
use parquet::errors::{ParquetError, Result};
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use rayon::prelude::*;

use crate::schema::{Kind, Table};

/// Small enough to bound the writer's memory, and to let a query use several cores on one file.
const ROW_GROUP_ROWS: usize = 256 * 1024;
const ROW_GROUP_BYTES: usize = 32 << 20;

/// The open file is either here, or with the batch that is being encoded.
pub(super) struct Encoder {
    idle: Option<Box<OpenFile>>,
    busy: Option<Receiver<Result<Box<OpenFile>>>>,
}

struct OpenFile {
    writer: SerializedFileWriter<File>,
    factory: ArrowRowGroupWriterFactory,
    /// The row group in progress, if `rows` is not 0.
    columns: Vec<ArrowColumnWriter>,
    rows: usize,
}

impl Encoder {
    pub(super) fn new(file: File, table: &Table) -> io::Result<Self> {
        // The Parquet types say all there is, and a second schema would double a small file.
        let options = ArrowWriterOptions::new().with_properties(properties(table)).with_skip_arrow_metadata(true);
        let (writer, factory) = ArrowWriter::try_new_with_options(file, table.arrow_schema(), options)
            .and_then(ArrowWriter::into_serialized_writer)
            .map_err(as_io_error)?;
        Ok(Self { idle: Some(Box::new(OpenFile { writer, factory, columns: Vec::new(), rows: 0 })), busy: None })
    }

    /// Waits for the batch before, and starts on this one. Not for a thread of the pool, which
    /// would wait for itself.
    pub(super) fn start(&mut self, batch: RecordBatch) -> io::Result<()> {
        let (mut file, (sender, receiver)) = (self.take()?, mpsc::sync_channel(1));
        rayon::spawn(move || drop(sender.send(file.write(&batch).map(|()| file))));
        self.busy = Some(receiver);
        Ok(())
    }

    /// Waits for the last batch to be started. What it returns writes `rest`, closes and syncs.
    pub(super) fn finish(&mut self, rest: RecordBatch) -> io::Result<impl FnOnce() -> io::Result<()> + Send + use<>> {
        let mut file = self.take()?;
        Ok(move || {
            file.write(&rest).and_then(|()| file.end_row_group()).map_err(as_io_error)?;
            file.writer.finish().map_err(as_io_error)?;
            file.writer.inner().sync_all()
        })
    }

    fn take(&mut self) -> io::Result<Box<OpenFile>> {
        let returned = || self.busy.take()?.recv().ok();
        let file = self.idle.take().map(Ok).or_else(returned);
        file.ok_or_else(|| io::Error::other("an earlier write failed"))?.map_err(as_io_error)
    }
}

impl Drop for Encoder {
    /// Windows cannot remove the staging folder while a thread still has the file open.
    fn drop(&mut self) {
        drop(self.take());
    }
}

impl OpenFile {
    fn write(&mut self, batch: &RecordBatch) -> Result<()> {
        if batch.num_rows() == 0 {
            return Ok(());
        }
        if self.rows == 0 {
            self.columns = self.factory.create_column_writers(self.writer.flushed_row_groups().len())?;
        }
        let arrays = batch.schema_ref().fields().par_iter().zip(batch.columns());
        self.columns.par_iter_mut().zip(arrays).try_for_each(|(column, (field, array))| {
            compute_leaves(field, array)?.iter().try_for_each(|leaf| column.write(leaf))
        })?;
        self.rows += batch.num_rows();
        let bytes: usize = self.columns.iter().map(ArrowColumnWriter::memory_size).sum();
        if self.rows >= ROW_GROUP_ROWS || bytes >= ROW_GROUP_BYTES { self.end_row_group() } else { Ok(()) }
    }

    fn end_row_group(&mut self) -> Result<()> {
        if std::mem::take(&mut self.rows) == 0 {
            return Ok(());
        }
        let chunks: Vec<_> = self.columns.par_drain(..).map(ArrowColumnWriter::close).collect::<Result<_>>()?;
        let mut group = self.writer.next_row_group()?;
        chunks.into_iter().try_for_each(|chunk| chunk.append_to_row_group(&mut group))?;
        group.close().map(drop)
    }
}

fn properties(table: &Table) -> WriterProperties {
    let mut properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_encoding(Encoding::PLAIN)
        .set_statistics_enabled(EnabledStatistics::Chunk)
        .set_offset_index_disabled(true)
        .set_write_batch_size(4096);
    for column in table.own_columns {
        let path = || column.name.into();
        properties = match column.kind {
            // Ids and times count up, and for the rest this takes a third of a dictionary's time.
            Kind::Int32 | Kind::Int64 => properties
                .set_column_dictionary_enabled(path(), false)
                .set_column_encoding(path(), Encoding::DELTA_BINARY_PACKED),
            // Rows are in order of time, so every row group spans all names, and no range of text
            // would let a reader skip one.
            Kind::Text => properties.set_column_statistics_enabled(path(), EnabledStatistics::None),
            Kind::Float64 | Kind::Boolean | Kind::Timestamp => properties,
        };
    }
    properties.build()
}

/// Recovers the operating system's error, whose kind decides the remedy.
fn as_io_error(cause: ParquetError) -> io::Error {
    match cause {
        ParquetError::External(inner) => inner.downcast::<io::Error>().map_or_else(io::Error::other, |cause| *cause),
        other => io::Error::other(other),
    }
}
