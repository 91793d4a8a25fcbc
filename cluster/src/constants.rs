//! Ballista waits for ever on a `UNION` with a side such as `SELECT 1`, since a task's plan then has other metrics than its
//! stage's. With that row in memory, it does not.

use std::sync::Arc;

use datafusion::arrow::array::{RecordBatch, RecordBatchOptions};
use datafusion::arrow::datatypes::Schema;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::config::ConfigOptions;
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::error::Result;
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_plan::empty::EmptyExec;
use datafusion::physical_plan::placeholder_row::PlaceholderRowExec;
use datafusion::physical_plan::{ExecutionPlan, ExecutionPlanProperties};

#[derive(Debug)]
pub(crate) struct InMemory;

impl PhysicalOptimizerRule for InMemory {
    fn name(&self) -> &str {
        "constants_in_memory"
    }

    fn schema_check(&self) -> bool {
        true
    }

    fn optimize(&self, plan: Arc<dyn ExecutionPlan>, _: &ConfigOptions) -> Result<Arc<dyn ExecutionPlan>> {
        let replace = |step: Arc<dyn ExecutionPlan>| {
            let (schema, batches) = if step.is::<PlaceholderRowExec>() {
                let (schema, one_row) = (Arc::new(Schema::empty()), RecordBatchOptions::new().with_row_count(Some(1)));
                (Arc::clone(&schema), vec![RecordBatch::try_new_with_options(schema, Vec::new(), &one_row)?])
            } else if step.is::<EmptyExec>() {
                (step.schema(), Vec::new())
            } else {
                return Ok(Transformed::no(step));
            };
            let partitions = vec![batches; step.output_partitioning().partition_count()];
            Ok(Transformed::yes(MemorySourceConfig::try_new_exec(&partitions, schema, None)? as Arc<dyn ExecutionPlan>))
        };
        plan.transform_up(replace).map(|it| it.data)
    }
}
