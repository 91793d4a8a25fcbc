//! Steps of a plan that Ballista 55 runs wrongly, in a form that it runs rightly.

use std::sync::Arc;

use datafusion::arrow::array::{RecordBatch, RecordBatchOptions};
use datafusion::arrow::datatypes::Schema;
use datafusion::common::JoinType;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::config::ConfigOptions;
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::error::Result;
use datafusion::physical_expr::{LexOrdering, PhysicalSortExpr};
use datafusion::physical_optimizer::PhysicalOptimizerRule;
use datafusion::physical_plan::coalesce_partitions::CoalescePartitionsExec;
use datafusion::physical_plan::empty::EmptyExec;
use datafusion::physical_plan::joins::NestedLoopJoinExec;
use datafusion::physical_plan::limit::GlobalLimitExec;
use datafusion::physical_plan::placeholder_row::PlaceholderRowExec;
use datafusion::physical_plan::sorts::sort::SortExec;
use datafusion::physical_plan::windows::{BoundedWindowAggExec, WindowAggExec};
use datafusion::physical_plan::{ExecutionPlan, ExecutionPlanProperties, replace_children_if_necessary};

type Step = Arc<dyn ExecutionPlan>;

#[derive(Debug)]
pub(crate) struct Mends;

impl PhysicalOptimizerRule for Mends {
    fn name(&self) -> &str {
        "mends"
    }

    fn schema_check(&self) -> bool {
        true
    }

    fn optimize(&self, plan: Step, _: &ConfigOptions) -> Result<Step> {
        plan.transform_up(|step| {
            constant_in_memory(step)?.transform_data(join_in_one_task)?.transform_data(window_sorted_in_full)
        })
        .map(|it| it.data)
    }
}

/// A `UNION` with a side such as `SELECT 1` would wait for ever, since a task's plan then has other metrics than its stage's.
fn constant_in_memory(step: Step) -> Result<Transformed<Step>> {
    let (schema, batches) = if step.is::<PlaceholderRowExec>() {
        let (schema, one_row) = (Arc::new(Schema::empty()), RecordBatchOptions::new().with_row_count(Some(1)));
        (Arc::clone(&schema), vec![RecordBatch::try_new_with_options(schema, Vec::new(), &one_row)?])
    } else if step.is::<EmptyExec>() {
        (step.schema(), Vec::new())
    } else {
        return Ok(Transformed::no(step));
    };
    let partitions = vec![batches; step.output_partitioning().partition_count()];
    Ok(Transformed::yes(MemorySourceConfig::try_new_exec(&partitions, schema, None)?))
}

/// With no equal keys, a join must see all of one side to know which rows of the other have no match. Each task would see a part.
fn join_in_one_task(step: Step) -> Result<Transformed<Step>> {
    let is_split = |join: &&NestedLoopJoinExec| {
        *join.join_type() != JoinType::Inner && join.right().output_partitioning().partition_count() > 1
    };
    let Some(join) = step.downcast_ref().filter(is_split) else { return Ok(Transformed::no(step)) };
    // Ballista would take a bare coalesce out again. A limit of none needs it.
    let whole = GlobalLimitExec::new(Arc::new(CoalescePartitionsExec::new(Arc::clone(join.right()))), 0, None);
    let sides = vec![Arc::clone(join.left()), Arc::new(whole)];
    replace_children_if_necessary(step, sides).map(Transformed::yes)
}

/// A window's key that a filter holds to one value is left out of the sort, but the next stage does not know of the filter.
fn window_sorted_in_full(step: Step) -> Result<Transformed<Step>> {
    let bounded = step.downcast_ref().map(BoundedWindowAggExec::window_expr);
    let Some(windows) = bounded.or_else(|| step.downcast_ref().map(WindowAggExec::window_expr)) else {
        return Ok(Transformed::no(step));
    };
    let input = Arc::clone(step.children()[0]);
    let mut order = Vec::from_iter(windows[0].partition_by().iter().cloned().map(PhysicalSortExpr::new_default));
    order.retain(|key| input.equivalence_properties().is_expr_constant(&key.expr).is_some());
    let Some(mut order) = LexOrdering::new(order) else { return Ok(Transformed::no(step)) };
    order.extend(input.output_ordering().into_iter().flatten().cloned());
    let sorted = SortExec::new(order, input).with_preserve_partitioning(true);
    replace_children_if_necessary(step, vec![Arc::new(sorted)]).map(Transformed::yes)
}
