//! The SQL session over a store: its tables, the views and reports in `sql/`, and their results.

mod catalog;
mod computed;
mod errors;
mod functions;
mod library;
mod rows;
mod script;
mod settings;
mod table;
mod table_functions;

use std::sync::Arc;

use datafusion::catalog::{CatalogProvider, MemoryCatalogProvider};
use datafusion::error::DataFusionError;
use datafusion::execution::SessionStateBuilder;
use datafusion::execution::context::SessionContext;
use datafusion::physical_optimizer::optimizer::PhysicalOptimizer;
use datafusion::prelude::SessionConfig;
use datafusion::sql::parser::Statement;
use tokio::runtime::Runtime;

pub(crate) use library::{SqlFile, quote, relations, reports};
pub(crate) use rows::{Rows, Value};
pub(crate) use script::{is_blank, is_complete};

use crate::error::{Error, Result};
use crate::store::{RunId, Snapshot, Store};
use catalog::StoreSchema;
use script::parse;
use settings::Settings;
use table::Scope;
use table_functions::TableFunction;

/// Planning recurses through every view that a query names, with large frames in a debug build.
pub(crate) const STACK_BYTES: usize = 32 << 20;

pub(crate) struct Engine {
    store: Store,
    context: SessionContext,
    runtime: Runtime,
    /// Ctrl-C ends the query and not the process.
    catches_interrupt: bool,
}

impl Engine {
    pub(crate) fn new(store: &Store, settings: &[(String, String)]) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().thread_stack_size(STACK_BYTES).enable_all().build();
        let runtime = runtime.map_err(|cause| Error::new("cannot start the query threads").found(cause.to_string()))?;
        let config = SessionConfig::new()
            .with_information_schema(true)
            .with_default_catalog_and_schema("vaisql", "public")
            .with_create_default_catalog_and_schema(false)
            // DataFusion's two planners disagree on whether `x IS TRUE` can be NULL, and this check
            // would fail a sound query for it.
            .set_bool("datafusion.execution.skip_physical_aggregate_schema_check", true)
            // The store has one type of text, and so should results.
            .set_bool("datafusion.sql_parser.map_string_types_to_utf8view", false)
            .with_option_extension(Settings::with(settings)?);
        // DataFusion 55 pushes a filter through a physical plan by column name, so one on
        // `a.run_id` can land on `b.run_id` and silently drop rows. The logical planner's pushdown is
        // sound, and `StoreTable` hands its filters to the Parquet reader itself.
        let mut rules = PhysicalOptimizer::new().rules;
        rules.retain(|rule| !rule.name().starts_with("FilterPushdown"));
        let state =
            SessionStateBuilder::new().with_config(config).with_default_features().with_physical_optimizer_rules(rules);
        let context = SessionContext::new_with_state(state.build());
        for file in library::functions() {
            context.register_udtf(file.name, Arc::new(TableFunction { store: store.clone(), file }));
        }
        functions::all().into_iter().chain([settings::function()]).for_each(|function| context.register_udf(function));

        let session = context.state_weak_ref();
        let schema = StoreSchema::new(store.clone(), Box::new(move || Some(session.upgrade()?.read().clone())));
        let catalog = MemoryCatalogProvider::new();
        catalog.register_schema("public", Arc::new(schema)).map_err(|cause| errors::explain(&cause))?;
        context.register_catalog("vaisql", Arc::new(catalog));
        Ok(Self { store: store.clone(), context, runtime, catches_interrupt: false })
    }

    pub(crate) fn store(&self) -> &Store {
        &self.store
    }

    pub(crate) fn catch_interrupt(&mut self) {
        self.catches_interrupt = true;
    }

    /// Runs each statement in turn, and hands `consume` the rows of those that give any.
    pub(crate) fn run_script(&self, sql: &str, mut consume: impl FnMut(Rows) -> Result<()>) -> Result<()> {
        for statement in parse(sql)? {
            let rows = self.start(statement, self.store.snapshot()?, None)?;
            if rows.schema().fields().is_empty() { rows.collect::<Result<Vec<_>>>().map(drop)? } else { consume(rows)? }
        }
        Ok(())
    }

    /// Runs one of our own queries. If `about` names runs, the query must need no other run's
    /// rows, and no other run's files are opened.
    pub(crate) fn query(&self, sql: &str, about: &[&RunId]) -> Result<Rows<'_>> {
        let snapshot = self.store.snapshot()?;
        let scope = (!about.is_empty()).then(|| Scope::new(&snapshot, about)).transpose()?;
        let statement = parse(sql)?.pop().ok_or_else(|| Error::new("the query is empty"))?;
        self.start(statement, snapshot, scope)
    }

    /// A report's rows: for one run, or for some runs or all if the report spans the store.
    pub(crate) fn report(&self, report: &SqlFile, runs: &[&RunId]) -> Result<Rows<'_>> {
        self.query(&report.with(&[("run", runs.first().map_or("", |run| run.as_str()))]), runs)
    }

    fn start(&self, statement: Statement, snapshot: Snapshot, scope: Option<Scope>) -> Result<Rows<'_>> {
        let stream = self.wait_for(async {
            let plan = self.context.state().statement_to_plan(statement).await?;
            let (mut state, plan) = self.context.execute_logical_plan(plan).await?.into_parts();
            state.config_mut().set_extension(Arc::new(computed::Memo::default()));
            if let Some(scope) = scope {
                state.config_mut().set_extension(Arc::new(scope));
            }
            datafusion::dataframe::DataFrame::new(state, plan).execute_stream().await
        })?;
        Ok(Rows::new(self, stream, snapshot))
    }

    fn wait_for<T>(&self, work: impl Future<Output = Result<T, DataFusionError>>) -> Result<T> {
        self.runtime.block_on(async {
            tokio::select! {
                outcome = work => outcome.map_err(|cause| errors::explain(&cause)),
                Ok(()) = tokio::signal::ctrl_c(), if self.catches_interrupt => Err(Error::new("the query was cancelled")),
            }
        })
    }
}
