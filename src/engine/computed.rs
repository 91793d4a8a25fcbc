//! A view or a table function whose rows are computed once per statement.
//!
//! DataFusion inlines a view at each use, so a view built on others plans and runs them many times
//! over. A small result that is used again and again is better kept. Such a view must also treat
//! each run by itself: then `WHERE run_id = 'name'` can narrow it to that run's files, which no
//! filter could do through the join with `run_members`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use arrow::datatypes::SchemaRef;
use arrow::record_batch::RecordBatch;
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::runtime::SpawnedTask;
use datafusion::common::tree_node::TreeNodeRecursion;
use datafusion::common::{DataFusionError, Result};
use datafusion::datasource::{MemTable, TableType, source_as_provider};
use datafusion::execution::SessionState;
use datafusion::logical_expr::{Expr, LogicalPlan, TableProviderFilterPushDown};
use datafusion::physical_plan::{ExecutionPlan, collect};
use datafusion::prelude::SessionConfig;
use futures::future::{BoxFuture, Shared};
use futures::{FutureExt, TryFutureExt};

use super::errors::external;
use super::table::{Scope, wanted_run};
use crate::store::{RunId, Store};

/// The results for one statement, by query and scope. Dropping it stops those in progress.
#[derive(Debug, Default)]
pub(super) struct Memo(Mutex<HashMap<(String, Option<Scope>), Slot>>);

impl Memo {
    /// The session holds it weakly, since the work that it keeps holds the session.
    pub(super) fn lend_to(self: &Arc<Self>, config: &mut SessionConfig) {
        config.set_extension(Arc::new(Arc::downgrade(self)));
    }

    pub(super) fn of(config: &SessionConfig) -> Option<Arc<Self>> {
        config.get_extension::<Weak<Self>>()?.upgrade()
    }
}

type Slot = Shared<BoxFuture<'static, Result<Arc<MemTable>, Arc<DataFusionError>>>>;

#[derive(Debug)]
pub(super) struct Computed {
    store: Store,
    sql: String,
    plan: LogicalPlan,
    schema: SchemaRef,
    /// The runs that a table function was called on.
    runs: Vec<RunId>,
}

impl Computed {
    pub(super) async fn plan(session: &SessionState, store: Store, sql: String, runs: Vec<RunId>) -> Result<Self> {
        // The types of a union's columns are settled only by analysis.
        let plan = session.analyzer().execute_and_check(
            session.create_logical_plan(&sql).await?,
            session.config_options(),
            |_, _| {},
        )?;
        Ok(Self { store, sql, schema: super::rows::nullable(plan.schema().as_arrow()), plan, runs })
    }

    fn scope(&self, session: &dyn Session, filters: &[Expr]) -> crate::error::Result<Option<Scope>> {
        if let Some(outer) = session.config().get_extension::<Scope>() {
            return Ok(Some(Scope::clone(&outer)));
        }
        let snapshot = self.store.snapshot()?;
        let filtered =
            filters.iter().find_map(wanted_run).and_then(|name| RunId::new(name).ok()).filter(|run| snapshot.has(run));
        let runs: Vec<&RunId> =
            if self.runs.is_empty() { filtered.iter().collect() } else { self.runs.iter().collect() };
        (!runs.is_empty()).then(|| Scope::new(&snapshot, &runs)).transpose()
    }

    /// Starts to compute the rows on another thread, unless that has been done.
    fn start(&self, session: &SessionState, scope: Option<Scope>) -> Slot {
        let memo = Memo::of(session.config()).unwrap_or_default();
        let mut slots = memo.0.lock().unwrap_or_else(PoisonError::into_inner);
        let spawn = || {
            let task = SpawnedTask::spawn(compute(session.clone(), self.plan.clone(), self.schema(), scope.clone()));
            let joined =
                task.join_unwind().map(|outcome| outcome.map_err(|cause| DataFusionError::External(cause.into()))?);
            joined.map_ok(Arc::new).map_err(Arc::new).boxed().shared()
        };
        slots.entry((self.sql.clone(), scope.clone())).or_insert_with(spawn).clone()
    }
}

async fn compute(
    mut session: SessionState,
    plan: LogicalPlan,
    schema: SchemaRef,
    scope: Option<Scope>,
) -> Result<MemTable> {
    if let Some(scope) = scope {
        scope.apply_to(session.config_mut());
    }
    start_inputs(&session, &plan)?;
    // The plan has been analysed.
    let plan = session.optimizer().optimize(plan, &session, |_, _| {})?;
    let plan = session.query_planner().create_physical_plan(&plan, &session).await?;
    let batches = collect(plan, session.task_ctx()).await?;
    let batches = batches.iter().map(|batch| RecordBatch::try_new(Arc::clone(&schema), batch.columns().to_vec()));
    MemTable::try_new(Arc::clone(&schema), vec![batches.collect::<Result<_, _>>()?])
}

/// Planning takes longer than running, so other cores start on the views that a plan reads while it
/// is still being optimised. That needs the runs to be known already.
pub(super) fn start_inputs(session: &SessionState, plan: &LogicalPlan) -> Result<()> {
    let Some(scope) = session.config().get_extension::<Scope>() else { return Ok(()) };
    let start = |node: &LogicalPlan| {
        if let LogicalPlan::TableScan(scan) = node
            && let Some(view) = source_as_provider(&scan.source)?.downcast_ref::<Computed>()
        {
            drop(view.start(session, Some(Scope::clone(&scope))));
        }
        Ok(TreeNodeRecursion::Continue)
    };
    plan.apply_with_subqueries(start).map(drop)
}

#[async_trait]
impl TableProvider for Computed {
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
        Ok(vec![TableProviderFilterPushDown::Inexact; filters.len()])
    }

    async fn scan(
        &self,
        session: &dyn Session,
        projection: Option<&Vec<usize>>,
        filters: &[Expr],
        _: Option<usize>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let (state, scope) = (super::session::state_of(session)?, self.scope(session, filters).map_err(external)?);
        self.start(state, scope).await.map_err(DataFusionError::Shared)?.scan(session, projection, &[], None).await
    }
}
