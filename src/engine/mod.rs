//! The SQL session over a store: its tables, the views and reports in `sql/`, and their results.

mod catalog;
pub(crate) mod cluster;
mod computed;
mod dates;
pub(crate) mod distributed;
mod emptiness;
mod engines;
mod errors;
mod execution_sums;
mod functions;
mod gathered;
mod layer_name;
mod library;
mod memo;
mod mends;
mod narrowing;
mod own_devices;
mod own_files;
mod percentile;
mod read_only;
mod reader;
mod rows;
mod scope;
mod script;
mod session;
mod settings;
mod sql_file;
mod summary;
mod table;
mod table_functions;
mod windows;

use std::sync::Arc;

use datafusion::common::TableReference;
use datafusion::dataframe::DataFrame;
use datafusion::error::DataFusionError;
use datafusion::execution::context::SessionContext;
use datafusion::logical_expr::{self, LogicalPlan};
use datafusion::sql::parser::Statement;

pub(crate) use engines::{Engines, Options};
pub(crate) use library::{Library, is_sql_name};
pub(crate) use rows::{Kept, Rows, Value};
pub(crate) use script::{check_is_one_query, is_blank, is_complete, parse_one, tokens};
pub(crate) use session::CATALOG;
pub use session::add_functions;
pub(crate) use settings::check_setting;
pub(crate) use sql_file::{Relation, SqlFile, quote};

use crate::error::{Error, ErrorKind, Result};
use crate::parallel::catching;
use crate::progress::Progress;
use crate::store::{RunId, Snapshot, Store};
use memo::Memo;
use narrowing::narrow;
use scope::Scope;
use settings::Settings;
use summary::{Summary, Terms};

/// One session. Its clones share what `SET` and `CREATE VIEW` have done.
#[derive(Clone)]
pub(crate) struct Engine {
    engines: Engines,
    context: SessionContext,
    /// What has been computed while the store is held still.
    memo: Option<Arc<Memo>>,
}

impl Engine {
    pub(crate) fn store(&self) -> &Store {
        self.engines.store()
    }

    pub(crate) fn library(&self) -> &Library {
        self.engines.library()
    }

    /// False if the file's `@needs` names only tables in which this session's runs have no rows.
    pub(crate) fn may_have_rows(&self, file: &SqlFile) -> bool {
        file.may_have_rows(&self.engines.sessions.empty_tables)
    }

    /// The same session, cancelled by another.
    pub(crate) fn watched_by(&self, progress: &Arc<Progress>) -> Self {
        Self { engines: Engines { progress: Arc::clone(progress), ..self.engines.clone() }, ..self.clone() }
    }

    /// Every setting, with what `SET` has done to it.
    pub(crate) fn settings(&self) -> Vec<(String, String)> {
        self.context.copied_config().options().extensions.get::<Settings>().map(Settings::pairs).unwrap_or_default()
    }

    /// The value of one of the settings in `settings.rs`.
    pub(crate) fn setting(&self, name: &str) -> f64 {
        let value = self.settings().into_iter().find(|(own, _)| own == name);
        value.and_then(|(_, value)| value.parse().ok()).unwrap_or(f64::NAN)
    }

    /// Takes over what `CREATE VIEW` and `CREATE TABLE` made in another session, but for names that are taken here.
    pub(crate) fn inherit(&self, other: &Self) -> Result<()> {
        let names = other.context.catalog(CATALOG).and_then(|it| it.schema("public")).map(|it| it.table_names());
        let is_made = |name: &String| !other.library().has(name) && !self.library().has(name);
        let work = async {
            for name in names.into_iter().flatten().filter(is_made).map(TableReference::bare) {
                self.context.register_table(name.clone(), other.context.table_provider(name).await?)?;
            }
            Ok(())
        };
        self.wait_for(work, "")
    }

    pub(crate) fn function_names(&self) -> Vec<String> {
        let state = self.context.state();
        state
            .scalar_functions()
            .keys()
            .chain(state.aggregate_functions().keys())
            .chain(state.window_functions().keys())
            .cloned()
            .collect()
    }

    /// Runs each statement in turn, and hands `consume` the rows of those that give any, and whether it is the last.
    pub(crate) fn run_script(&self, sql: &str, consume: impl FnMut(Rows, bool) -> Result<()>) -> Result<()> {
        self.run_script_on(None, sql, consume)
    }

    /// The same, as if the store held only this run and its members.
    pub(crate) fn run_script_on(
        &self,
        run: Option<&RunId>,
        sql: &str,
        mut consume: impl FnMut(Rows, bool) -> Result<()>,
    ) -> Result<()> {
        let statements = script::parse(sql)?;
        for (left, statement) in (0..statements.len()).rev().zip(statements) {
            let snapshot = self.store().snapshot()?;
            let scope = run.map(|run| Scope::new(&snapshot, [run])).transpose()?;
            let rows =
                self.run(self.wait_for(own_files::plan(&self.context, statement), sql)?, sql, snapshot, scope)?;
            if rows.schema().fields().is_empty() {
                rows.collect::<Result<Vec<_>>>()?;
            } else {
                consume(rows, left == 0)?;
            }
        }
        Ok(())
    }

    /// Runs one of our own queries. If `about` names runs, the query must need no other run's
    /// rows, and no other run's files are opened.
    pub(crate) fn query(&self, sql: &str, about: &[&RunId]) -> Result<Rows<'_>> {
        let snapshot = self.store().snapshot()?;
        let scope = (!about.is_empty()).then(|| Scope::new(&snapshot, about.iter().copied())).transpose()?;
        self.start(parse_one(sql)?, sql, snapshot, scope)
    }

    /// The same for a report or a panel, whose rows are kept as a summary. With no runs named, it is about all.
    pub(crate) fn summarised(&self, sql: &str, about: &[&RunId]) -> Result<Rows<'_>> {
        let held = self.store().snapshot()?;
        let runs = if about.is_empty() { Vec::from_iter(held.in_full()?.run_ids()?) } else { about.to_vec() };
        if runs.is_empty() || self.engines.cluster.is_some() || self.library().may_compare(sql) {
            return self.query(sql, about);
        }
        let scope = Scope::new(&held, runs)?;
        let summary = Summary::of_rows(&held, &self.context.copied_config(), sql, &scope);
        if let Some(rows) = summary.as_ref().and_then(Summary::read) {
            return Ok(rows.rows());
        }
        let rows = self.start(parse_one(sql)?, sql, held.clone(), Some(scope))?.keep()?;
        summary.iter().for_each(|summary| summary.write(&rows));
        Ok(rows.rows())
    }

    /// A report's rows: for one run, or for some runs or all if the report spans the store.
    pub(crate) fn report(&self, report: &SqlFile, runs: &[&RunId]) -> Result<Rows<'_>> {
        self.report_with(report, runs, &[])
    }

    /// The same, with values for its other placeholders.
    pub(crate) fn report_with(&self, report: &SqlFile, runs: &[&RunId], others: &[(&str, &str)]) -> Result<Rows<'_>> {
        let sql = report.with(&[others, &[("run", runs.first().map_or("", |run| run.as_str()))]].concat());
        let Some(path) = &report.path else { return self.summarised(&sql, runs) };
        // A user's report may well set its run beside others.
        let rows = self.query(&sql, if report.is_about_a_run() { &[] } else { runs });
        rows.map_err(|error| error.found(format!("in {}", path.display())))
    }

    fn start(&self, statement: Statement, sql: &str, snapshot: Snapshot, scope: Option<Scope>) -> Result<Rows<'_>> {
        self.run(self.wait_for(self.context.state().statement_to_plan(statement), sql)?, sql, snapshot, scope)
    }

    fn run(&self, plan: LogicalPlan, sql: &str, snapshot: Snapshot, scope: Option<Scope>) -> Result<Rows<'_>> {
        if changes_the_engine(&plan) {
            Terms::void(&self.context.copied_config());
        }
        let work = async {
            let (mut state, plan) = self.context.execute_logical_plan(plan).await?.into_parts();
            let memo = self.memo.clone().unwrap_or_else(|| Memo::new(&snapshot));
            memo.lend_to(state.config_mut());
            if let Some(scope) = scope {
                narrow(scope, state.config_mut(), &plan)?;
            }
            if let Some(cluster) = &self.engines.cluster
                && let Some(stream) = distributed::execute(cluster.as_ref(), &state, &snapshot, &plan).await?
            {
                return Ok(stream);
            }
            computed::start_inputs(&state, &plan)?;
            DataFrame::new(state, plan).execute_stream().await
        };
        let stream = self.wait_for(work, sql)?;
        Ok(Rows::new(self, stream, snapshot))
    }

    /// `sql` is the text that an error's position refers to.
    fn wait_for<T>(&self, work: impl Future<Output = Result<T, DataFusionError>>, sql: &str) -> Result<T> {
        let work = async {
            tokio::select! {
                biased;
                () = self.engines.progress.cancellation.cancelled() => Err(errors::external(Error::new("the query was cancelled").of_kind(ErrorKind::Cancelled))),
                outcome = work => outcome,
            }
        };
        let outcome = catching(|| self.engines.runtime.block_on(work))
            .unwrap_or_else(|panic| Err(DataFusionError::Internal(panic)));
        outcome.map_err(|cause| errors::explain(&cause, sql, |name| self.library().unknown_relation(name)))
    }
}

/// Whether it sets or resets one of DataFusion's own options.
fn changes_the_engine(plan: &LogicalPlan) -> bool {
    match plan {
        LogicalPlan::Statement(logical_expr::Statement::SetVariable(set)) => !set.variable.starts_with("vaisql."),
        other => matches!(other, LogicalPlan::Statement(logical_expr::Statement::ResetVariable(_))),
    }
}
