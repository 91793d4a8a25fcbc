//! A view or a table function whose rows are computed once per statement.
//!
//! DataFusion inlines a view at each use, so a view built on others plans and runs them many times
//! over. A small result that is used again and again is better kept. Such a view must also treat
//! each run by itself: then `WHERE run_id = 'name'` can narrow it to that run's files, which no
//! filter could do through the join with `run_members`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use arrow::datatypes::SchemaRef;
use arrow::record_batch::RecordBatch;
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::Result;
use datafusion::dataframe::DataFrame;
use datafusion::datasource::{MemTable, TableType};
use datafusion::execution::SessionState;
use datafusion::logical_expr::{Expr, LogicalPlan, TableProviderFilterPushDown};
use datafusion::physical_plan::ExecutionPlan;
use tokio::sync::OnceCell;

use super::errors::external;
use super::table::{Scope, wanted_run};
use crate::store::{RunId, Store};

/// The results computed so far for one statement, by query and scope.
#[derive(Debug, Default)]
pub(super) struct Memo(Mutex<HashMap<(String, Option<Scope>), Slot>>);

type Slot = Arc<OnceCell<MemTable>>;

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

    async fn compute(&self, mut session: SessionState, scope: Option<Scope>) -> Result<MemTable> {
        if let Some(scope) = scope {
            session.config_mut().set_extension(Arc::new(scope));
        }
        let batches = DataFrame::new(session, self.plan.clone()).collect().await?;
        let batches = batches.iter().map(|batch| RecordBatch::try_new(self.schema(), batch.columns().to_vec()));
        MemTable::try_new(self.schema(), vec![batches.collect::<Result<_, _>>()?])
    }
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
        let state = super::session::state_of(session)?;
        let scope = self.scope(session, filters).map_err(external)?;
        let memo = session.config().get_extension::<Memo>().unwrap_or_default();
        let cell = Arc::clone(
            memo.0.lock().unwrap_or_else(PoisonError::into_inner).entry((self.sql.clone(), scope.clone())).or_default(),
        );
        cell.get_or_try_init(|| self.compute(state.clone(), scope)).await?.scan(session, projection, &[], None).await
    }
}
