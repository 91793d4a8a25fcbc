//! The step of a plan that turns each order into its rows.

use std::fmt;
use std::io::Write;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use datafusion::arrow::array::{AsArray, RecordBatch, RecordBatchOptions};
use datafusion::arrow::compute::cast;
use datafusion::arrow::datatypes::SchemaRef;
use datafusion::common::exec_datafusion_err;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::error::Result;
use datafusion::execution::{SendableRecordBatchStream, TaskContext};
use datafusion::physical_expr::{EquivalenceProperties, Partitioning, PhysicalExpr};
use datafusion::physical_plan::execution_plan::{Boundedness, EmissionType};
use datafusion::physical_plan::metrics::{BaselineMetrics, ExecutionPlanMetricsSet, MetricsSet};
use datafusion::physical_plan::stream::{RecordBatchReceiverStreamBuilder, RecordBatchStreamAdapter};
use datafusion::physical_plan::{DisplayAs, DisplayFormatType, ExecutionPlan, ExecutionPlanProperties, PlanProperties};
use futures::{TryStreamExt, stream};

/// For each order.
pub(crate) static MEMORY_BYTES: OnceLock<usize> = OnceLock::new();

#[derive(Debug)]
pub(crate) struct CarryOut {
    orders: Arc<dyn ExecutionPlan>,
    /// Of those that an order gives.
    pub(crate) columns: Vec<usize>,
    properties: Arc<PlanProperties>,
    metrics: ExecutionPlanMetricsSet,
}

/// These columns of a batch, under this schema.
pub(crate) fn conformed(batch: &RecordBatch, schema: &SchemaRef, columns: &[usize]) -> Result<RecordBatch> {
    let arrays = batch
        .project(columns)?
        .columns()
        .iter()
        .zip(schema.fields())
        .map(|(array, field)| cast(array, field.data_type()))
        .collect::<Result<_, _>>()?;
    Ok(RecordBatch::try_new_with_options(
        Arc::clone(schema),
        arrays,
        &RecordBatchOptions::new().with_row_count(Some(batch.num_rows())),
    )?)
}

impl CarryOut {
    pub(crate) fn new(orders: Arc<dyn ExecutionPlan>, schema: SchemaRef, columns: Vec<usize>) -> Self {
        let partitions = Partitioning::UnknownPartitioning(orders.output_partitioning().partition_count());
        let properties = PlanProperties::new(
            EquivalenceProperties::new(schema),
            partitions,
            EmissionType::Incremental,
            Boundedness::Bounded,
        );
        Self { orders, columns, properties: Arc::new(properties), metrics: ExecutionPlanMetricsSet::new() }
    }
}

/// Each order that is done gives a line of the executor's log.
fn rows_of(
    order: Vec<u8>,
    schema: SchemaRef,
    columns: Vec<usize>,
    metrics: BaselineMetrics,
) -> SendableRecordBatchStream {
    let mut rows = RecordBatchReceiverStreamBuilder::new(Arc::clone(&schema), 2);
    let sender = rows.tx();
    rows.spawn_blocking(move || {
        let (started, mut count) = (Instant::now(), 0);
        let take = |batch: RecordBatch| {
            count += batch.num_rows();
            sender.blocking_send(conformed(&batch, &schema, &columns)).is_ok()
        };
        let done = vaisql::cluster::carry_out(&order, MEMORY_BYTES.get().copied().unwrap_or(usize::MAX), take);
        let (sql, runs) = done.map_err(|error| exec_datafusion_err!("{}", error.in_full()))?;
        metrics.record_output(count);
        let source = sql.split_once("FROM ").map_or("", |(_, rest)| rest.lines().next().unwrap_or_default());
        Ok(writeln!(
            std::io::stderr(),
            "computed rows={count} runs={runs} ms={} from={source:?}",
            started.elapsed().as_millis()
        )?)
    });
    rows.build()
}

impl ExecutionPlan for CarryOut {
    fn name(&self) -> &'static str {
        "CarryOut"
    }

    fn properties(&self) -> &Arc<PlanProperties> {
        &self.properties
    }

    fn children(&self) -> Vec<&Arc<dyn ExecutionPlan>> {
        vec![&self.orders]
    }

    fn benefits_from_input_partitioning(&self) -> Vec<bool> {
        vec![false]
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> Result<TreeNodeRecursion>,
    ) -> Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }

    fn with_new_children(self: Arc<Self>, mut children: Vec<Arc<dyn ExecutionPlan>>) -> Result<Arc<dyn ExecutionPlan>> {
        Ok(Arc::new(Self::new(children.remove(0), self.schema(), self.columns.clone())))
    }

    fn execute(&self, partition: usize, context: Arc<TaskContext>) -> Result<SendableRecordBatchStream> {
        let (schema, columns, metrics) =
            (self.schema(), self.columns.clone(), BaselineMetrics::new(&self.metrics, partition));
        let orders = self.orders.execute(partition, context)?.map_ok(|batch| {
            stream::iter(Vec::from_iter(
                batch.column(0).as_binary::<i32>().iter().flatten().map(|order| Result::<_>::Ok(order.to_vec())),
            ))
        });
        let rows = orders
            .try_flatten()
            .map_ok(move |order| rows_of(order, Arc::clone(&schema), columns.clone(), metrics.clone()))
            .try_flatten();
        Ok(Box::pin(RecordBatchStreamAdapter::new(self.schema(), rows)))
    }

    fn metrics(&self) -> Option<MetricsSet> {
        Some(self.metrics.clone_inner())
    }
}

impl DisplayAs for CarryOut {
    fn fmt_as(&self, _: DisplayFormatType, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())
    }
}
