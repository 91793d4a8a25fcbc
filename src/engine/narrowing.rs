//! Fits a plan to the runs that it is about.

use std::sync::Arc;

use datafusion::catalog::TableProvider;
use datafusion::common::Result;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::config::ConfigOptions;
use datafusion::datasource::source_as_provider;
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_optimizer::optimizer::{PhysicalOptimizer, PhysicalOptimizerRule};
use datafusion::physical_plan::ExecutionPlan;
use datafusion::prelude::SessionConfig;

use super::execution_sums::ExecutionSums;
use super::scope::Scope;
use super::table::StoreTable;

/// With less to read, spreading a query over the cores or polishing its plan costs more than it saves.
const SMALL_BYTES: u64 = 512 << 10;
/// To tell that.
const ENOUGH_FILES: usize = 512;

/// What a plan and the views under it may use. A small plan takes one, and may still be built on large ones.
struct Cores(usize);

pub(super) fn cores(config: &SessionConfig) -> usize {
    config.get_extension::<Cores>().map_or(config.target_partitions(), |cores| cores.0)
}

pub(super) fn allot(cores: usize, config: &mut SessionConfig) {
    config.set_extension(Arc::new(Cores(cores)));
}

/// Limits a plan to these runs, and suits its planning to the size of their files.
pub(super) fn narrow(scope: Scope, config: &mut SessionConfig, plan: &LogicalPlan) -> Result<()> {
    let mut bytes = 0;
    let mut add = |StoreTable { store, table, .. }: &StoreTable| {
        let sizes = scope.with_members.iter().filter_map(|run| store.size_of(table, run).ok()?);
        bytes += sizes.take(ENOUGH_FILES).sum::<u64>();
    };
    for_each_source(plan, &mut add)?;
    for_each_source(plan, |sums: &ExecutionSums| add(&sums.files))?;
    let (cores, is_small) = (cores(config), bytes < SMALL_BYTES && scope.with_members.len() < ENOUGH_FILES);
    allot(cores, config);
    let options = config.options_mut();
    (options.execution.target_partitions, options.optimizer.max_passes) = if is_small { (1, 1) } else { (cores, 3) };
    // Our joins have their small side on the left, so the large one need not be dealt out by its keys.
    options.optimizer.repartition_joins = false;
    config.set_extension(Arc::new(scope));
    Ok(())
}

/// The rules for a physical plan.
pub(super) fn physical_rules() -> Vec<Arc<dyn PhysicalOptimizerRule + Send + Sync>> {
    // DataFusion 55 pushes a filter through a physical plan by column name, so one on
    // `a.run_id` can land on `b.run_id` and silently drop rows. The logical planner's pushdown is
    // sound, and `StoreTable` hands its filters to the Parquet reader itself.
    let sound = PhysicalOptimizer::new().rules.into_iter().filter(|rule| !rule.name().starts_with("FilterPushdown"));
    let is_polish = |name: &str| ["ProjectionPushdown", "join_selection"].contains(&name);
    sound.map(|rule| if is_polish(rule.name()) { Arc::new(Polish(rule)) } else { rule }).collect()
}

/// A rule that `narrow` turns off for a small plan, where it would take a sixth of the time and save none.
#[derive(Debug)]
struct Polish(Arc<dyn PhysicalOptimizerRule + Send + Sync>);

impl PhysicalOptimizerRule for Polish {
    fn optimize(&self, plan: Arc<dyn ExecutionPlan>, options: &ConfigOptions) -> Result<Arc<dyn ExecutionPlan>> {
        let is_small = (options.execution.target_partitions, options.optimizer.max_passes) == (1, 1);
        if is_small { Ok(plan) } else { self.0.optimize(plan, options) }
    }

    fn name(&self) -> &str {
        self.0.name()
    }

    fn schema_check(&self) -> bool {
        self.0.schema_check()
    }
}

/// Visits the sources of one kind that a plan scans.
pub(super) fn for_each_source<T: TableProvider>(plan: &LogicalPlan, mut visit: impl FnMut(&T)) -> Result<()> {
    let at_a_scan = |node: &LogicalPlan| {
        if let LogicalPlan::TableScan(scan) = node {
            source_as_provider(&scan.source)?.downcast_ref().into_iter().for_each(&mut visit);
        }
        Ok(TreeNodeRecursion::Continue)
    };
    plan.apply_with_subqueries(at_a_scan).map(drop)
}
