//! The runs that one query is about. No other run's files are opened for it.

use std::sync::Arc;

use datafusion::catalog::TableProvider;
use datafusion::common::Result;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::datasource::source_as_provider;
use datafusion::logical_expr::LogicalPlan;
use datafusion::prelude::SessionConfig;

use super::table::StoreTable;
use crate::error;
use crate::store::{RunId, Snapshot, TABLES};
use crate::table::Table;

/// With less to read, spreading a query over the cores or polishing its plan costs more than it saves.
const SMALL_BYTES: u64 = 512 << 10;

const RUNS_IN_A_PART: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Scope {
    pub(super) runs: Vec<RunId>,
    pub(super) with_members: Vec<RunId>,
}

impl Scope {
    pub(super) fn new(snapshot: &Snapshot, runs: &[&RunId]) -> error::Result<Self> {
        let mut runs: Vec<RunId> = runs.iter().copied().cloned().collect();
        let mut with_members = [runs.clone(), snapshot.members_of_all(&runs)?].concat();
        for list in [&mut runs, &mut with_members] {
            list.sort();
            list.dedup();
        }
        Ok(Self { runs, with_members })
    }

    /// The runs in parts, for a view that treats each run by itself. Its hash tables then stay small
    /// enough for the processor's caches, and for the memory limit, however large the store is.
    pub(super) fn in_parts(snapshot: &Snapshot, runs: &[RunId]) -> error::Result<Vec<Self>> {
        runs.chunks(RUNS_IN_A_PART).map(|part| Self::new(snapshot, &Vec::from_iter(part))).collect()
    }

    pub(super) fn is_one_part(&self) -> bool {
        self.runs.len() <= RUNS_IN_A_PART
    }

    /// Limits a plan to these runs, and suits its planning to the size of their files.
    pub(super) fn apply_to(self, config: &mut SessionConfig, plan: &LogicalPlan) -> Result<()> {
        let mut bytes = 0;
        for_each_source(plan, |StoreTable { store, table, .. }| {
            let sizes = self.with_members.iter().filter_map(|run| store.table_file(table, run).metadata().ok());
            bytes += sizes.map(|file| file.len()).sum::<u64>();
        })?;
        if bytes < SMALL_BYTES {
            config.options_mut().execution.target_partitions = 1;
            config.options_mut().optimizer.max_passes = 1;
        }
        config.set_extension(Arc::new(self));
        Ok(())
    }

    /// The tables that are sure to have no rows.
    pub(super) fn empty_tables(&self, store: &Snapshot) -> Vec<&'static str> {
        let is_empty = |table: &&&Table| self.with_members.iter().all(|run| store.is_empty(table, run));
        TABLES.iter().filter(is_empty).map(|table| table.name).collect()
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
