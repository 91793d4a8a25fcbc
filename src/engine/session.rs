//! How a DataFusion session over the store is set up.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use datafusion::catalog::{CatalogProvider, MemoryCatalogProvider, Session};
use datafusion::common::{Result, exec_datafusion_err, internal_datafusion_err};
use datafusion::datasource::memory::MemorySourceConfig;
use datafusion::execution::context::{QueryPlanner, SQLOptions, SessionContext};
use datafusion::execution::memory_pool::MemoryConsumer;
use datafusion::execution::runtime_env::RuntimeEnv;
use datafusion::execution::{SessionState, SessionStateBuilder};
use datafusion::logical_expr::LogicalPlan;
use datafusion::physical_optimizer::optimizer::PhysicalOptimizer;
use datafusion::physical_plan::{ExecutionPlan, execute_stream};
use datafusion::physical_planner::{DefaultPhysicalPlanner, PhysicalPlanner};
use datafusion::prelude::SessionConfig;
use futures::TryStreamExt;

use super::catalog::StoreSchema;
use super::computed::Memo;
use super::errors::external;
use super::library::Library;
use super::settings::{self, Settings};
use super::table_functions::TableFunction;
use crate::store::Store;

pub(crate) const CATALOG: &str = "vaisql";

/// What every session of one engine shares.
#[derive(Debug, Clone)]
pub(crate) struct Sessions {
    pub(super) store: Store,
    pub(super) library: Arc<Library>,
    pub(super) settings: Settings,
    /// Tables with no rows in the runs that the session will be asked about.
    pub(super) empty_tables: Vec<&'static str>,
    pub(super) partitions: usize,
    /// The memory limit, which holds for all sessions together.
    pub(super) environment: Arc<RuntimeEnv>,
}

impl Sessions {
    pub(super) fn local(&self) -> Result<SessionContext> {
        self.build(SessionStateBuilder::new())
    }

    /// A session for one client of a server, whose queries the engine does not start itself.
    pub(crate) fn for_client(&self, time_limit: Duration) -> Result<SessionContext> {
        self.build(
            SessionStateBuilder::new()
                .with_query_planner(Arc::new(WholeResult { store: self.store.clone(), time_limit })),
        )
    }

    fn build(&self, state: SessionStateBuilder) -> Result<SessionContext> {
        let config = SessionConfig::new()
            .with_target_partitions(self.partitions)
            .with_information_schema(true)
            .with_default_catalog_and_schema(CATALOG, "public")
            .with_create_default_catalog_and_schema(false)
            // DataFusion's two planners disagree on whether `x IS TRUE` can be NULL, and this check
            // would fail a sound query for it.
            .set_bool("datafusion.execution.skip_physical_aggregate_schema_check", true)
            // The store has no nested columns, and these rules take time.
            .set_bool("datafusion.optimizer.enable_leaf_expression_pushdown", false)
            // The store has one type of text, and so should results.
            .set_bool("datafusion.sql_parser.map_string_types_to_utf8view", false)
            .set_bool("datafusion.sql_parser.collect_spans", true)
            .with_option_extension(self.settings.clone());
        // DataFusion 55 pushes a filter through a physical plan by column name, so one on
        // `a.run_id` can land on `b.run_id` and silently drop rows. The logical planner's pushdown is
        // sound, and `StoreTable` hands its filters to the Parquet reader itself.
        let mut rules = PhysicalOptimizer::new().rules;
        rules.retain(|rule| !rule.name().starts_with("FilterPushdown"));
        let state = state.with_config(config).with_runtime_env(Arc::clone(&self.environment)).with_default_features();
        let mut context = SessionContext::new_with_state(state.with_physical_optimizer_rules(rules).build());

        datafusion_functions_json::register_all(&mut context)?;
        super::functions::all()
            .into_iter()
            .chain([settings::function()])
            .for_each(|function| context.register_udf(function));
        super::windows::all().into_iter().for_each(|function| context.register_udwf(function));
        for file in &self.library.functions {
            context.register_udtf(file.name, Arc::new(TableFunction::new(self.store.clone(), file.clone())));
        }
        let session = context.state_weak_ref();
        let schema = StoreSchema::new(
            self.store.clone(),
            Arc::clone(&self.library),
            self.empty_tables.clone(),
            Box::new(move || Some(session.upgrade()?.read().clone())),
        );
        let catalog = MemoryCatalogProvider::new();
        catalog.register_schema("public", Arc::new(schema))?;
        context.register_catalog(CATALOG, Arc::new(catalog));
        Ok(context)
    }
}

/// Runs a query to its end under the store's lock, and plans only the replay of its rows. A client
/// can then read as slowly as it likes without holding up an ingest.
#[derive(Debug)]
struct WholeResult {
    store: Store,
    time_limit: Duration,
}

#[async_trait]
impl QueryPlanner for WholeResult {
    async fn create_physical_plan(&self, plan: &LogicalPlan, session: &dyn Session) -> Result<Arc<dyn ExecutionPlan>> {
        let planner = DefaultPhysicalPlanner::default();
        // A view that is computed as part of a query is under that query's lock.
        if Memo::of(session.config()).is_some() {
            return planner.create_physical_plan(plan, session).await;
        }
        let mut session = state_of(session)?.clone();
        let memo = Arc::new(Memo::default());
        memo.lend_to(session.config_mut());
        let _held = self.store.snapshot().map_err(external)?;
        let work = async {
            let mut stream = execute_stream(planner.create_physical_plan(plan, &session).await?, session.task_ctx())?;
            let (memory, mut batches) =
                (MemoryConsumer::new("the result").register(&session.runtime_env().memory_pool), Vec::new());
            while let Some(batch) = stream.try_next().await? {
                memory.try_grow(batch.get_array_memory_size())?;
                batches.push(batch);
            }
            Ok(MemorySourceConfig::try_new_exec(&[batches], stream.schema(), None)? as _)
        };
        tokio::time::timeout(self.time_limit, work).await.map_err(|_| {
            let limit = humantime::format_duration(self.time_limit);
            exec_datafusion_err!(
                "the query was stopped after {limit}; narrow it, or serve with a longer --query-timeout"
            )
        })?
    }
}

/// What a server checks each plan against. Only these kinds of plan can name a file or a setting.
pub(crate) fn only_reading() -> SQLOptions {
    SQLOptions::new().with_allow_ddl(false).with_allow_dml(false).with_allow_statements(false)
}

pub(super) fn state_of(session: &dyn Session) -> Result<&SessionState> {
    session.as_any().downcast_ref().ok_or_else(|| internal_datafusion_err!("the session is of an unknown kind"))
}
