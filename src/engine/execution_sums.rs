//! The view `execution_sums`, which nearly every report on layers starts from.
//!
//! Its `GROUP BY` would hold a group for almost every row. But a file has each inference's executions
//! together, which SQL cannot be told, so here they are added up one inference at a time.

use std::sync::Arc;

use arrow::array::{Array, ArrayRef, AsArray, Int32Array, Int64Array, RecordBatch, StringArray};
use arrow::datatypes::{DataType, Field, Int32Type, Int64Type, Schema, SchemaRef};
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::{DataFusionError, Result};
use datafusion::datasource::TableType;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::logical_expr::{Expr, TableProviderFilterPushDown};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::physical_plan::stream::RecordBatchStreamAdapter;
use datafusion::physical_plan::streaming::{PartitionStream, StreamingTableExec};
use futures::{StreamExt, TryStreamExt, stream};
use indexmap::IndexSet;
use parquet::arrow::ProjectionMask;
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder,
};

use super::errors::external;
use super::table::StoreTable;
use crate::model::tables::ExecutionRow;
use crate::store::{RunId, Store};
use crate::table::Row;

pub(super) const NAME: &str = "execution_sums";
const BATCH_ROWS: usize = 8192;
const COLUMNS: [(&str, DataType); 7] = [
    ("run_id", DataType::Utf8),
    ("timeline", DataType::Utf8),
    ("inference", DataType::Int32),
    ("layer", DataType::Utf8),
    ("executions", DataType::Int64),
    ("self_ns", DataType::Int64),
    ("cycles", DataType::Int64),
];

#[derive(Debug)]
pub(super) struct ExecutionSums {
    pub(super) files: StoreTable,
    sql: String,
    schema: SchemaRef,
}

/// The runs that one core reads, and the columns that are wanted.
#[derive(Debug, Clone)]
struct Partition {
    store: Store,
    runs: Vec<RunId>,
    columns: Vec<usize>,
    schema: SchemaRef,
}

/// A row. Its texts are numbers in `Adder::texts`.
struct Sum {
    timeline: usize,
    inference: i32,
    layer: usize,
    executions: i64,
    self_ns: Option<i64>,
    cycles: Option<i64>,
}

#[derive(Default)]
struct Adder {
    texts: IndexSet<String, foldhash::fast::RandomState>,
    sums: Vec<Sum>,
    /// Where the sums of the inference in progress start.
    open: usize,
    /// By layer, where its last sum was put.
    places: Vec<usize>,
}

impl ExecutionSums {
    pub(super) fn new(store: Store, sql: String) -> Self {
        let schema = Schema::new(Vec::from(COLUMNS.map(|(name, kind)| Field::new(name, kind, true))));
        Self { files: StoreTable::new(store, ExecutionRow::TABLE, None), sql, schema: Arc::new(schema) }
    }
}

#[async_trait]
impl TableProvider for ExecutionSums {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.schema)
    }

    fn table_type(&self) -> TableType {
        TableType::View
    }

    fn get_table_definition(&self) -> Option<&str> {
        Some(&self.sql)
    }

    fn supports_filters_pushdown(&self, filters: &[&Expr]) -> Result<Vec<TableProviderFilterPushDown>> {
        self.files.supports_filters_pushdown(filters)
    }

    async fn scan(
        &self,
        session: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        limit: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let (runs, columns) = (self.files.runs(session, filters).map_err(external)?, projection.cloned());
        let columns = columns.unwrap_or_else(|| (0..COLUMNS.len()).collect());
        let (schema, cores) =
            (Arc::new(self.schema.project(&columns)?), session.config().target_partitions().min(runs.len()).max(1));
        let partition = |first| -> Arc<dyn PartitionStream> {
            let runs = runs.iter().skip(first).step_by(cores).cloned().collect();
            Arc::new(Partition {
                store: self.files.store_for(session),
                runs,
                columns: columns.clone(),
                schema: schema.clone(),
            })
        };
        Ok(Arc::new(StreamingTableExec::try_new(
            schema.clone(),
            (0..cores).map(partition).collect(),
            None,
            [],
            false,
            limit,
        )?))
    }
}

impl PartitionStream for Partition {
    fn schema(&self) -> &SchemaRef {
        &self.schema
    }

    fn execute(&self, _: Arc<TaskContext>) -> SendableRecordBatchStream {
        let own = self.clone();
        let of_run = move |run: RunId| {
            let (own, mut adder) = (own.clone(), Adder::default());
            let batches = open(&own.store, &run)?.into_iter().flatten().map(Some).chain([None]);
            Ok::<_, DataFusionError>(stream::iter(batches.map(move |batch| {
                match batch {
                    Some(batch) => adder.add(&batch?),
                    None => adder.open = adder.sums.len(),
                }
                adder.take_closed(&run, &own)
            })))
        };
        let batches = stream::iter(self.runs.clone()).map(of_run).try_flatten();
        Box::pin(RecordBatchStreamAdapter::new(self.schema.clone(), batches))
    }
}

/// The texts come as they are stored, in dictionaries.
fn open(store: &Store, run: &RunId) -> Result<Option<ParquetRecordBatchReader>> {
    let Some(_) = store.size_of(ExecutionRow::TABLE, run).map_err(external)? else { return Ok(None) };
    let file = store.whole_file(ExecutionRow::TABLE, run).map_err(external)?;
    let stored = ArrowReaderMetadata::load(&file, ArrowReaderOptions::new())?;
    let fields = stored.schema().fields().iter().map(|field| match field.data_type() {
        DataType::Utf8 => Field::new_dictionary(field.name(), DataType::Int32, DataType::Utf8, true),
        _ => field.as_ref().clone(),
    });
    let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(Vec::from_iter(fields))));
    let wanted =
        ProjectionMask::columns(stored.parquet_schema(), ["timeline", "inference", "layer", "self_ns", "cycles"]);
    let metadata = ArrowReaderMetadata::try_new(stored.metadata().clone(), options)?;
    let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata);
    Ok(Some(reader.with_projection(wanted).with_batch_size(BATCH_ROWS).build()?))
}

impl Adder {
    fn add(&mut self, batch: &RecordBatch) {
        let [timelines, layers] = ["timeline", "layer"].map(|name| self.numbers_of(&batch[name]));
        let [times, cycles] = ["self_ns", "cycles"].map(|name| batch[name].as_primitive::<Int64Type>());
        let plus = |a: Option<i64>, b: Option<i64>| a.zip(b).map(|(a, b)| a.wrapping_add(b)).or(a).or(b);
        self.places.resize(self.texts.len(), 0);
        let rows = batch["inference"]
            .as_primitive::<Int32Type>()
            .iter()
            .zip(timelines)
            .zip(layers)
            .zip(times.iter().zip(cycles));
        for (((inference, timeline), layer), (self_ns, cycles)) in rows {
            let Some(inference) = inference else { continue };
            if self.sums.last().is_some_and(|last| (last.timeline, last.inference) != (timeline, inference)) {
                self.open = self.sums.len();
            }
            match self.sums[self.open..].get_mut(self.places[layer]).filter(|sum| sum.layer == layer) {
                Some(sum) => {
                    (sum.executions, sum.self_ns, sum.cycles) =
                        (sum.executions + 1, plus(sum.self_ns, self_ns), plus(sum.cycles, cycles));
                }
                None => {
                    self.places[layer] = self.sums.len() - self.open;
                    self.sums.push(Sum { timeline, inference, layer, executions: 1, self_ns, cycles });
                }
            }
        }
    }

    /// By row.
    fn numbers_of(&mut self, column: &ArrayRef) -> Vec<usize> {
        let column = column.as_dictionary::<Int32Type>();
        let (texts, mut numbers) = (column.values().as_string::<i32>(), vec![None; column.values().len()]);
        let number = |&key: &i32| {
            *numbers[key as usize].get_or_insert_with(|| {
                let text = texts.value(key as usize);
                self.texts.get_index_of(text).unwrap_or_else(|| self.texts.insert_full(text.to_owned()).0)
            })
        };
        column.keys().values().iter().map(number).collect()
    }

    fn take_closed(&mut self, run: &RunId, wanted: &Partition) -> Result<RecordBatch> {
        let sums = &self.sums[..self.open];
        let texts = |of: fn(&Sum) -> usize| StringArray::from_iter_values(sums.iter().map(|sum| &self.texts[of(sum)]));
        let column = |&at: &usize| -> ArrayRef {
            match COLUMNS[at].0 {
                "run_id" => Arc::new(StringArray::new_repeated(run.as_str(), sums.len())),
                "timeline" => Arc::new(texts(|sum| sum.timeline)),
                "inference" => Arc::new(Int32Array::from_iter_values(sums.iter().map(|sum| sum.inference))),
                "layer" => Arc::new(texts(|sum| sum.layer)),
                "executions" => Arc::new(Int64Array::from_iter_values(sums.iter().map(|sum| sum.executions))),
                "self_ns" => Arc::new(Int64Array::from_iter(sums.iter().map(|sum| sum.self_ns))),
                _ => Arc::new(Int64Array::from_iter(sums.iter().map(|sum| sum.cycles))),
            }
        };
        let options = arrow::array::RecordBatchOptions::new().with_row_count(Some(sums.len()));
        let batch = RecordBatch::try_new_with_options(
            wanted.schema.clone(),
            wanted.columns.iter().map(column).collect(),
            &options,
        );
        self.sums.drain(..std::mem::take(&mut self.open));
        Ok(batch?)
    }
}
