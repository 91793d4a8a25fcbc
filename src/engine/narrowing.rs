//! Fits a plan to the runs that it is about.

use std::sync::Arc;

use datafusion::catalog::TableProvider;
use datafusion::common::Result;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::datasource::source_as_provider;
use datafusion::logical_expr::LogicalPlan;
use datafusion::prelude::SessionConfig;

use super::scope::Scope;
use super::table::StoreTable;

/// With less to read, spreading a query over the cores or polishing its plan costs more than it saves.
const SMALL_BYTES: u64 = 512 << 10;

/// Limits a plan to these runs, and suits its planning to the size of their files.
pub(super) fn narrow(scope: Scope, config: &mut SessionConfig, plan: &LogicalPlan) -> Result<()> {
    let mut bytes = 0;
    for_each_source(plan, |StoreTable { store, table, .. }| {
        let sizes = scope.with_members.iter().filter_map(|run| store.table_file(table, run).metadata().ok());
        bytes += sizes.map(|file| file.len()).sum::<u64>();
    })?;
    if bytes < SMALL_BYTES {
        config.options_mut().execution.target_partitions = 1;
        config.options_mut().optimizer.max_passes = 1;
    }
    config.set_extension(Arc::new(scope));
    Ok(())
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
