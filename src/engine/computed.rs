//! A view or a table function whose rows are computed once, and not at each use.
//!
//! DataFusion inlines a view at each use, so a view built on others plans and runs them many times
//! over. A small result that is used again and again is better kept. Such a view must also treat
//! each run, or each model, by itself: then `WHERE run_id = 'name'` can narrow it to that run's files, which no
//! filter could do through the join with `run_members`, and a large store can be taken in parts.
//!
//! Our own views keep their rows and their columns as summaries too. They are planned only when one is missing.

use std::sync::Arc;

use arrow::array::AsArray;
use arrow::compute::BatchCoalescer;
use arrow::datatypes::SchemaRef;
use arrow::record_batch::RecordBatch;
use async_trait::async_trait;
use datafusion::catalog::{Session, TableProvider};
use datafusion::common::runtime::SpawnedTask;
use datafusion::common::{DataFusionError, Result, internal_datafusion_err};
use datafusion::dataframe::DataFrame;
use datafusion::datasource::{MemTable, TableType};
use datafusion::execution::SessionState;
use datafusion::logical_expr::{Expr, LogicalPlan, TableProviderFilterPushDown};
use datafusion::physical_plan::{ExecutionPlan, collect};
use futures::{FutureExt, StreamExt, TryStreamExt, stream};
use tokio::sync::OnceCell;

use super::errors::external;
use super::memo::{Memo, Pending, Slot};
use super::narrowing::{allot, cores, for_each_source, narrow};
use super::rows::{Kept, nullable};
use super::scope::Scope;
use super::script::parse_one;
use super::summary::Summary;
use super::table::wanted;
use crate::store::{RunId, Snapshot, Store};

#[derive(Debug, Clone)]
pub(super) struct Computed(Arc<Query>);

#[derive(Debug)]
struct Query {
    store: Store,
    sql: String,
    /// What its summaries go by, if it has any.
    name: Option<&'static str>,
    about: About,
    schema: SchemaRef,
    plan: OnceCell<LogicalPlan>,
}

#[derive(Debug)]
pub(super) enum About {
    /// A view that treats each run by itself.
    EachRun,
    /// The same, with rows only for the runs that this query gives.
    EachRunOf(&'static str),
    EachModel,
    /// A table function, with the base and the candidate that it was called on.
    Pair([RunId; 2]),
    /// One that also reads the earlier captures of their model.
    PairAndEarlier([RunId; 2]),
}

impl Computed {
    pub(super) async fn new(
        session: &SessionState,
        store: Store,
        name: Option<&'static str>,
        sql: String,
        about: About,
    ) -> Result<Self> {
        let columns = name.and_then(|name| Summary::of_columns(&store.snapshot().ok()?, session.config(), name));
        if let Some(Kept { schema, .. }) = columns.as_ref().and_then(Summary::read) {
            return Ok(Self::with_columns(store, name, sql, about, schema));
        }
        let plan = analysed(session, &sql).await?;
        let schema = nullable(plan.schema().as_arrow());
        columns.iter().for_each(|summary| summary.write(&Kept { schema: schema.clone(), batches: Vec::new() }));
        Ok(Self(Arc::new(Query { store, sql, name, about, schema, plan: plan.into() })))
    }

    pub(super) fn with_columns(
        store: Store,
        name: Option<&'static str>,
        sql: String,
        about: About,
        schema: SchemaRef,
    ) -> Self {
        Self(Arc::new(Query { store, sql, name, about, schema, plan: OnceCell::new() }))
    }

    pub(super) fn memo(&self, session: &dyn Session) -> Result<Arc<Memo>> {
        let own = || self.0.store.snapshot().map(|held| Memo::new(&held)).map_err(external);
        Memo::lent_to(session.config()).map_or_else(own, Ok)
    }

    fn scopes(&self, held: &Snapshot, outer: Option<&Scope>, filters: &[Expr]) -> crate::error::Result<Vec<Scope>> {
        let wanted = |column| filters.iter().find_map(|filter| wanted(filter, column));
        let runs = || match outer {
            Some(outer) => Ok::<_, crate::Error>(outer.runs.clone()),
            None => Ok(held.in_full()?.run_ids()?.cloned().collect()),
        };
        match (&self.0.about, outer) {
            (About::PairAndEarlier(pair), _) => {
                Ok(vec![Scope::new(held, pair.iter().chain(&held.earlier_captures(pair)?))?])
            }
            (_, Some(outer)) if outer.is_one_part() => Ok(vec![outer.clone()]),
            (About::Pair(pair), _) => Scope::in_parts(held, pair),
            (About::EachModel, _) => Scope::by_model(held, &runs()?, wanted("model")),
            _ => match wanted("run_id").and_then(|name| RunId::new(name).ok()) {
                Some(run) if outer.is_none() && held.has(&run) => Scope::in_parts(held, &[run]),
                _ => Scope::in_parts(held, &runs()?),
            },
        }
    }

    /// What to select it from, and the parts in which others can compute it. `least` is how many are wanted of a few runs.
    pub(super) fn in_parts(
        &self,
        held: &Snapshot,
        outer: Option<&Scope>,
        filters: &[Expr],
        least: usize,
    ) -> crate::error::Result<(String, Vec<Option<Scope>>)> {
        let scopes = match (&self.0.about, self.scopes(held, outer, filters)?.as_slice()) {
            (About::EachRunOf(_), _) => vec![outer.cloned()],
            (About::EachRun, [only]) => {
                let parts = only.runs.chunks(only.runs.len().div_ceil(least).max(1));
                parts.map(|runs| Scope::new(held, runs).map(Some)).collect::<crate::error::Result<_>>()?
            }
            (_, parts) => parts.iter().cloned().map(Some).collect(),
        };
        Ok((
            self.0.name.map_or_else(
                || format!("(\n{}\n)", self.0.sql.trim().trim_end_matches(';')),
                |name| format!("\"{name}\""),
            ),
            scopes,
        ))
    }

    pub(super) async fn scan_parts(
        &self,
        session: &dyn Session,
        memo: &Arc<Memo>,
        scopes: Vec<Scope>,
        projection: Option<&Vec<usize>>,
    ) -> Result<Arc<dyn ExecutionPlan>> {
        let (mut state, parts) = (state_of(session)?.clone(), scopes.len());
        let cores = cores(state.config());
        allot(cores.div_ceil(parts.max(1)), state.config_mut());
        memo.lend_to(state.config_mut());
        let rows = stream::iter(scopes).map(|scope| self.start(&state, memo, scope, parts > 1)).buffered(cores);
        let batches = rows.try_concat().await.map_err(DataFusionError::Shared)?;
        MemTable::try_new(self.schema(), vec![coalesced(self.schema(), batches)?])?
            .scan(session, projection, &[], None)
            .await
    }

    /// Reads the summary, or starts to compute the rows on another thread, unless either has been done.
    fn start(&self, session: &SessionState, memo: &Memo, scope: Scope, is_one_of_many: bool) -> Slot {
        memo.slot(self.0.name.unwrap_or(&self.0.sql), &scope, || -> Pending {
            let summary = self.0.name.and_then(|name| Summary::of_rows(&memo.held, session.config(), name, &scope));
            if let Some(rows) = summary.as_ref().and_then(Summary::read).filter(|rows| rows.schema == self.0.schema) {
                return std::future::ready(Ok(rows.batches)).boxed();
            }
            // The views that a part is built on would take several times its room, on disk and in memory.
            let is_within_a_part = session.config().get_extension::<Scope>().is_some_and(|outer| outer.is_a_part);
            let (summary, own_memo) =
                (summary.filter(|_| !is_within_a_part), is_one_of_many.then(|| Memo::new(&memo.held)));
            let (query, mut session, scope) = (Arc::clone(&self.0), session.clone(), scope.clone());
            let task = SpawnedTask::spawn(async move {
                own_memo.iter().for_each(|memo| memo.lend_to(session.config_mut()));
                let rows = Kept { schema: query.schema.clone(), batches: query.compute(session, scope).await? };
                summary.iter().for_each(|summary| summary.write(&rows));
                Ok(rows.batches)
            });
            task.join_unwind().map(|outcome| outcome.map_err(|cause| DataFusionError::External(cause.into()))?).boxed()
        })
    }
}

impl Query {
    async fn compute(&self, mut session: SessionState, scope: Scope) -> Result<Vec<RecordBatch>> {
        let plan = self.plan.get_or_try_init(|| analysed(&session, &self.sql)).await?.clone();
        narrow(scope, session.config_mut(), &plan)?;
        start_inputs(&session, &plan)?;
        let plan = session.optimizer().optimize(plan, &session, |_, _| {})?;
        let plan = session.query_planner().create_physical_plan(&plan, &session).await?;
        let batches = collect(plan, session.task_ctx()).await?;
        let batches = batches.iter().map(|batch| RecordBatch::try_new(self.schema.clone(), batch.columns().to_vec()));
        coalesced(self.schema.clone(), batches.collect::<Result<_, _>>()?)
    }
}

/// A scan gives a batch for each file, and a batch of one row costs nearly as much as a full one.
fn coalesced(schema: SchemaRef, batches: Vec<RecordBatch>) -> Result<Vec<RecordBatch>> {
    if batches.len() < 2 {
        return Ok(batches);
    }
    let mut coalescer = BatchCoalescer::new(schema, 8192).with_biggest_coalesce_batch_size(Some(4096));
    batches.into_iter().try_for_each(|batch| coalescer.push_batch(batch))?;
    coalescer.finish_buffered_batch()?;
    Ok(std::iter::from_fn(|| coalescer.next_completed_batch()).collect())
}

/// The types of a union's columns are settled only by analysis.
async fn analysed(session: &SessionState, sql: &str) -> Result<LogicalPlan> {
    let plan = session.statement_to_plan(parse_one(sql).map_err(external)?).await?;
    session.analyzer().execute_and_check(plan, session.config_options(), |_, _| {})
}

async fn runs_given_by(session: &SessionState, sql: &str) -> Result<Vec<RunId>> {
    let plan = session.statement_to_plan(parse_one(sql).map_err(external)?).await?;
    let batches = DataFrame::new(session.clone(), plan).collect().await?;
    let names = batches.iter().filter_map(|batch| batch.column(0).as_string_opt::<i32>()).flatten().flatten();
    Ok(names.filter_map(|name| RunId::new(name).ok()).collect())
}

/// Planning takes longer than running, so other cores start on the views that a plan reads while it
/// is still being optimised. That needs the runs to be known already.
pub(super) fn start_inputs(session: &SessionState, plan: &LogicalPlan) -> Result<()> {
    let scope = session.config().get_extension::<Scope>().filter(|scope| scope.is_one_part());
    let Some((scope, memo)) = scope.zip(Memo::lent_to(session.config())) else { return Ok(()) };
    for_each_source(plan, |view: &Computed| {
        if !matches!(view.0.about, About::PairAndEarlier(_) | About::EachRunOf(_)) {
            drop(view.start(session, &memo, Scope::clone(&scope), false));
        }
    })
}

#[async_trait]
impl TableProvider for Computed {
    fn schema(&self) -> SchemaRef {
        Arc::clone(&self.0.schema)
    }

    fn table_type(&self) -> TableType {
        TableType::View
    }

    fn get_table_definition(&self) -> Option<&str> {
        Some(&self.0.sql)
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
        let (memo, outer) = (self.memo(session)?, session.config().get_extension::<Scope>());
        let scopes = match self.0.about {
            About::EachRunOf(sql) => Scope::in_parts(&memo.held, &runs_given_by(state_of(session)?, sql).await?),
            _ => self.scopes(&memo.held, outer.as_deref(), filters),
        };
        self.scan_parts(session, &memo, scopes.map_err(external)?, projection).await
    }
}

pub(super) fn state_of(session: &dyn Session) -> Result<&SessionState> {
    session.as_any().downcast_ref().ok_or_else(|| internal_datafusion_err!("the session is of an unknown kind"))
}
