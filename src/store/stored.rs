//! Reads one run's file of a small table, for decisions that must not wait for a SQL session.

use arrow::array::{Array, ArrowPrimitiveType, AsArray, RecordBatch};
use arrow::datatypes::{Float64Type, Int32Type, Int64Type, TimestampMicrosecondType};
use bytes::Bytes;
use chrono::{DateTime, Utc};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use parquet::file::metadata::ParquetMetaDataReader;

use super::{RunId, Store};
use crate::error::Result;
use crate::table::Table;

/// One row. A column that an older release did not write reads as NULL.
pub(crate) struct StoredRow<'a> {
    batch: &'a RecordBatch,
    row: usize,
}

impl Store {
    /// False if it has rows, or if that cannot be told.
    pub(crate) fn is_empty(&self, table: &Table, run: &RunId) -> bool {
        /// Store format 1 wrote a file even with no rows, which holds only the description of its columns.
        const MOST_BYTES: u64 = 16 << 10;
        let bytes = match self.size_of(table, run) {
            Ok(None) => return true,
            Ok(Some(..=MOST_BYTES)) => self.whole_bytes(table, run).ok(),
            _ => None,
        };
        let footer = bytes.and_then(|bytes| ParquetMetaDataReader::new().parse_and_finish(&bytes).ok());
        footer.is_some_and(|footer| footer.file_metadata().num_rows() == 0)
    }

    /// The caller holds a snapshot.
    pub(crate) fn read<T>(&self, table: &Table, run: &RunId, convert: impl Fn(&StoredRow) -> T) -> Result<Vec<T>> {
        self.size_of(table, run)?
            .map_or(Ok(Vec::new()), |_| self.decode(table, run, self.whole_bytes(table, run)?, convert))
    }

    /// The same for a damaged run. If it has lost its list of files, the file is taken on trust.
    pub(crate) fn salvage<T>(&self, table: &Table, run: &RunId, convert: impl Fn(&StoredRow) -> T) -> Option<Vec<T>> {
        let on_trust = || self.sums(run).err().and_then(|_| std::fs::read(self.table_file(table, run)).ok());
        self.read(table, run, &convert).ok().or_else(|| self.decode(table, run, on_trust()?.into(), convert).ok())
    }

    pub(super) fn decode<T>(
        &self,
        table: &Table,
        run: &RunId,
        bytes: Bytes,
        convert: impl Fn(&StoredRow) -> T,
    ) -> Result<Vec<T>> {
        let read = || -> Result<Vec<T>, Box<dyn std::error::Error>> {
            let mut rows = Vec::new();
            for batch in ParquetRecordBatchReaderBuilder::try_new(bytes)?.build()? {
                let batch = &batch?;
                rows.extend((0..batch.num_rows()).map(|row| convert(&StoredRow { batch, row })));
            }
            Ok(rows)
        };
        let rows = crate::parallel::catching(|| read().map_err(|cause| cause.to_string())).flatten();
        rows.map_err(|cause| self.unreadable(table, run, cause))
    }
}

impl StoredRow<'_> {
    pub(crate) fn text(&self, column: &str) -> Option<String> {
        let values = self.batch.column_by_name(column)?.as_string_opt::<i32>()?;
        values.is_valid(self.row).then(|| values.value(self.row).to_owned())
    }

    pub(crate) fn truth(&self, column: &str) -> Option<bool> {
        let values = self.batch.column_by_name(column)?.as_boolean_opt()?;
        values.is_valid(self.row).then(|| values.value(self.row))
    }

    pub(crate) fn integer(&self, column: &str) -> Option<i64> {
        self.primitive::<Int64Type>(column)
    }

    pub(super) fn small_integer(&self, column: &str) -> Option<i32> {
        self.primitive::<Int32Type>(column)
    }

    pub(super) fn width(&self) -> usize {
        self.batch.num_columns()
    }

    pub(crate) fn float(&self, column: &str) -> Option<f64> {
        self.primitive::<Float64Type>(column)
    }

    pub(crate) fn time(&self, column: &str) -> Option<DateTime<Utc>> {
        DateTime::from_timestamp_micros(self.primitive::<TimestampMicrosecondType>(column)?)
    }

    fn primitive<T: ArrowPrimitiveType>(&self, column: &str) -> Option<T::Native> {
        let values = self.batch.column_by_name(column)?.as_primitive_opt::<T>()?;
        values.is_valid(self.row).then(|| values.value(self.row))
    }
}
