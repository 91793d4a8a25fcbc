//! Reads the store's Parquet files for DataFusion, on the thread that asks.
//!
//! Its own reader hands every read to another thread, and opens the file anew each time. Over
//! thousands of small local files, that costs more than the reading.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use bytes::Bytes;
use datafusion::common::internal_datafusion_err;
use datafusion::datasource::listing::PartitionedFile;
use datafusion::datasource::physical_plan::ParquetFileReaderFactory;
use datafusion::physical_plan::metrics::ExecutionPlanMetricsSet;
use futures::FutureExt;
use futures::future::BoxFuture;
use parquet::arrow::arrow_reader::ArrowReaderOptions;
use parquet::arrow::async_reader::AsyncFileReader;
use parquet::errors::{ParquetError, Result};
use parquet::file::metadata::{ParquetMetaData, ParquetMetaDataReader};
use parquet::file::reader::ChunkReader;

use crate::store::{RunId, Store};
use crate::table::Table;

/// Up to this size, one read takes the whole file.
const SMALL_BYTES: u64 = 256 << 10;

/// Opens one table's files, which carry their `RunId` as an extension, and refuses any that has changed.
#[derive(Debug)]
pub(super) struct Readers {
    pub(super) store: Store,
    pub(super) table: &'static Table,
}

struct Reader<T> {
    path: PathBuf,
    content: T,
    length: u64,
}

impl ParquetFileReaderFactory for Readers {
    fn create_reader(
        &self,
        _: usize,
        file: PartitionedFile,
        _: Option<usize>,
        _: &ExecutionPlanMetricsSet,
    ) -> datafusion::common::Result<Box<dyn AsyncFileReader + Send>> {
        let run = file.extension::<RunId>().ok_or_else(|| internal_datafusion_err!("a file has no run"))?;
        let (path, length) = (self.store.table_file(self.table, run), file.object_meta.size);
        let open = || -> crate::error::Result<Box<dyn AsyncFileReader + Send>> {
            Ok(match length {
                ..=SMALL_BYTES => Box::new(Reader { path, content: self.store.whole_bytes(self.table, run)?, length }),
                _ => Box::new(Reader { path, content: self.store.whole_file(self.table, run)?, length }),
            })
        };
        open().map_err(super::errors::external)
    }
}

impl<T: ChunkReader> Reader<T> {
    fn answer<U: Send + 'static>(&self, outcome: Result<U>) -> BoxFuture<'static, Result<U>> {
        let named = |cause| ParquetError::General(format!("{}: {cause}", self.path.display()));
        std::future::ready(outcome.map_err(named)).boxed()
    }
}

impl<T: ChunkReader> AsyncFileReader for Reader<T> {
    fn get_bytes(&mut self, range: Range<u64>) -> BoxFuture<'_, Result<Bytes>> {
        // A damaged footer can ask for any amount.
        let end = range.end.min(self.length);
        self.answer(self.content.get_bytes(range.start, end.saturating_sub(range.start) as usize))
    }

    fn get_metadata<'a>(
        &'a mut self,
        _: Option<&'a ArrowReaderOptions>,
    ) -> BoxFuture<'a, Result<Arc<ParquetMetaData>>> {
        self.answer(ParquetMetaDataReader::new().parse_and_finish(&self.content).map(Arc::new))
    }
}
