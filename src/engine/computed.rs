//! A view or a table function whose rows are computed once per statement.
//!
//! DataFusion inlines a view at each use, so a view built on others plans and runs them many times
//! over. A small result that is used again and again is better kept. Such a view must also treat
//! each run by itself: then `WHERE run_id = 'name'` can narrow it to that run's files, which no
//! filter could do through the join with `run_members`, and a large store can be taken in parts.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use arrow::datatypes::SchemaRef;
use arrow::record_batch::RecordBatch;
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::runtime::SpawnedTask;
use datafusion::common::{DataFusionError, Result, internal_datafusion_err};
use datafusion::datasource::{MemTable, TableType};
use datafusion::execution::SessionState;
use datafusion::logical_expr::{Expr, LogicalPlan, TableProviderFilterPushDown};
use datafusion::physical_plan::{ExecutionPlan, collect};
use datafusion::prelude::SessionConfig;
use futures::future::{BoxFuture, Shared};
use futures::{FutureExt, StreamExt, TryFutureExt, TryStreamExt, stream};

use super::errors::external;
use super::narrowing::{for_each_source, narrow};
use super::scope::Scope;
use super::table::wanted_run;
use crate::store::{RunId, Store};

/// The results for one statement, by query and scope. Dropping it stops those in progress.
#[derive(Debug, Default)]
pub(super) struct Memo(Mutex<HashMap<(String, Scope), Slot>>);

impl Memo {
    /// The session holds it weakly, since the work that it keeps holds the session.
    pub(super) fn lend_to(self: &Arc<Self>, config: &mut SessionConfig) {
        config.set_extension(Arc::new(Arc::downgrade(self)));
    }

    pub(super) fn of(config: &SessionConfig) -> Option<Arc<Self>> {
        config.get_extension::<Weak<Self>>()?.upgrade()
    }
}

type Slot = Shared<BoxFuture<'static, Result<Vec<RecordBatch>, Arc<DataFusionError>>>>;

#[derive(Debug)]
pub(super) struct Computed {
    store: Store,
    sql: String,
    plan: LogicalPlan,
    schema: SchemaRef,
    about: About,
}

#[derive(Debug)]
pub(super) enum About {
    /// A view, which treats each run by itself.
    AnyRun,
    /// A table function, with the base and the candidate that it was called on.
    Pair([RunId; 2]),
    /// One that also reads the earlier captures of their model.
    PairAndEarlier([RunId; 2]),
}

impl Computed {
    pub(super) async fn plan(session: &SessionState, store: Store, sql: String, about: About) -> Result<Self> {
        // The types of a union's columns are settled only by analysis.
        let plan = session.analyzer().execute_and_check(
            session.statement_to_plan(super::script::parse_one(&sql).map_err(external)?).await?,
            session.config_options(),
            |_, _| {},
        )?;
        Ok(Self { store, sql, schema: super::rows::nullable(plan.schema().as_arrow()), plan, about })
    }

    fn scopes(&self, session: &dyn Session, filters: &[Expr]) -> crate::error::Result<Vec<Scope>> {
        if let About::PairAndEarlier(pair) = &self.about {
            let snapshot = self.store.snapshot()?;
            let earlier = snapshot.earlier_captures(pair)?;
            return Ok(vec![Scope::new(&snapshot, &Vec::from_iter(pair.iter().chain(&earlier)))?]);
        }
        let outer = session.config().get_extension::<Scope>();
        if let Some(outer) = outer.as_deref().filter(|outer| outer.is_one_part()) {
            return Ok(vec![outer.clone()]);
        }
        let snapshot = self.store.snapshot()?;
        let filtered = filters.iter().find_map(wanted_run).and_then(|name| RunId::new(name).ok());
        let runs = match (&self.about, outer, filtered.filter(|run| snapshot.has(run))) {
            (About::Pair(pair), ..) => pair.to_vec(),
            (_, Some(outer), _) => outer.runs.clone(),
            (_, None, Some(run)) => vec![run],
            (_, None, None) => snapshot.run_ids()?,
        };
        Scope::in_parts(&snapshot, &runs)
    }

    /// Starts to compute the rows on another thread, unless that has been done.
    fn start(&self, session: &SessionState, scope: Scope) -> Slot {
        let memo = Memo::of(session.config()).unwrap_or_default();
        let mut slots = memo.0.lock().unwrap_or_else(PoisonError::into_inner);
        let spawn = || {
            let task = SpawnedTask::spawn(compute(session.clone(), self.plan.clone(), self.schema(), scope.clone()));
            let joined =
                task.join_unwind().map(|outcome| outcome.map_err(|cause| DataFusionError::External(cause.into()))?);
            joined.map_err(Arc::new).boxed().shared()
        };
        slots.entry((self.sql.clone(), scope.clone())).or_insert_with(spawn).clone()
    }
}

async fn compute(
    mut session: SessionState,
    plan: LogicalPlan,
    schema: SchemaRef,
    scope: Scope,
) -> Result<Vec<RecordBatch>> {
    narrow(scope, session.config_mut(), &plan)?;
    start_inputs(&session, &plan)?;
    // The plan has been analysed.
    let plan = session.optimizer().optimize(plan, &session, |_, _| {})?;
    let plan = session.query_planner().create_physical_plan(&plan, &session).await?;
    let batches = collect(plan, session.task_ctx()).await?;
    let batches = batches.iter().map(|batch| RecordBatch::try_new(Arc::clone(&schema), batch.columns().to_vec()));
    Ok(batches.collect::<Result<_, _>>()?)
}

/// Planning takes longer than running, so other cores start on the views that a plan reads while it
/// is still being optimised. That needs the runs to be known already.
pub(super) fn start_inputs(session: &SessionState, plan: &LogicalPlan) -> Result<()> {
    let Some(scope) = session.config().get_extension::<Scope>().filter(|scope| scope.is_one_part()) else {
        return Ok(());
    };
    for_each_source(plan, |view: &Computed| {
        if !matches!(view.about, About::PairAndEarlier(_)) {
            drop(view.start(session, Scope::clone(&scope)));
        }
    })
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
        let (mut state, scopes) = (state_of(session)?.clone(), self.scopes(session, filters).map_err(external)?);
        let cores = state.config().target_partitions();
        state.config_mut().options_mut().execution.target_partitions = cores.div_ceil(scopes.len().max(1));
        let parts = stream::iter(scopes).map(|scope| self.start(&state, scope)).buffered(cores);
        let batches = parts.try_concat().await.map_err(DataFusionError::Shared)?;
        MemTable::try_new(self.schema(), vec![batches])?.scan(session, projection, &[], None).await
    }
}

pub(super) fn state_of(session: &dyn Session) -> Result<&SessionState> {
    session.as_any().downcast_ref().ok_or_else(|| internal_datafusion_err!("the session is of an unknown kind"))
}
