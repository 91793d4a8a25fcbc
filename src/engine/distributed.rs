//! Runs a query on a cluster. The crate `vaisql-cluster` brings Ballista; this says what is to be done where.
//!
//! Each table or view that a query reads becomes orders, one for each part of its runs. An executor carries an order out with
//! this same engine, so sums are checked and summaries used as anywhere. The cluster does the rest: joins, aggregates and sorts.

use std::path::PathBuf;
use std::sync::Arc;

use arrow::array::RecordBatch;
use arrow::datatypes::Schema;
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::common::{Result, exec_err, not_impl_err};
use datafusion::dataframe::DataFrame;
use datafusion::datasource::{provider_as_source, source_as_provider};
use datafusion::execution::{SendableRecordBatchStream, SessionState};
use datafusion::logical_expr::{Expr, LogicalPlan, TableScan, TableScanBuilder};
use datafusion::physical_plan::execute_stream;
use futures::TryStreamExt;
use serde::{Deserialize, Serialize};

use super::cluster::{Cluster, Source};
use super::computed::Computed;
use super::errors::external;
use super::execution_sums::{self, ExecutionSums};
use super::scope::Scope;
use super::settings::Settings;
use super::{Engine, Engines, Options, gathered, parse_one};
use crate::error::Error;
use crate::store::{Snapshot, Store};

/// With few runs, a query still has about so many parts.
const LEAST_PARTS: usize = 8;
const MOST_RUNS_IN_A_PART: usize = 64;

#[derive(Serialize, Deserialize)]
struct Order {
    /// First, so that every release can read it.
    build: String,
    store: PathBuf,
    options: Options,
    sql: String,
    scope: Option<Scope>,
    /// Of the scope's runs, as the client saw them.
    versions: Vec<u64>,
}

/// None if it is no query of the store, and so better done here.
pub(super) async fn execute(
    cluster: &dyn Cluster,
    local: &SessionState,
    held: &Snapshot,
    plan: &LogicalPlan,
) -> Result<Option<SendableRecordBatchStream>> {
    use LogicalPlan::{Analyze, Copy, Ddl, DescribeTable, Dml, Explain, Statement};
    if matches!(plan, Analyze(_) | Copy(_) | Ddl(_) | DescribeTable(_) | Dml(_) | Explain(_) | Statement(_)) {
        return Ok(None);
    }
    let remote = cluster.connect(local.clone())?;
    let (asked, plan, mut scans) = (plan, remote.optimize(plan)?, Vec::new());
    plan.apply_with_subqueries(|node| match node {
        LogicalPlan::RecursiveQuery(_) => not_impl_err!("a cluster cannot run a recursive query; leave out --cluster"),
        LogicalPlan::TableScan(scan) => Ok((scans.push(scan.clone()), TreeNodeRecursion::Continue).1),
        _ => Ok(TreeNodeRecursion::Continue),
    })?;
    let orders = scans.iter().map(|scan| orders(scan, local, held)).collect::<Result<Vec<_>>>()?;
    if orders.iter().all(Option::is_none) {
        return Ok(None);
    }
    for unsure in unsure_values(asked)? {
        let two = DataFrame::new(local.clone(), unsure).limit(0, Some(2))?;
        let rows = match Box::pin(execute(cluster, local, held, two.logical_plan())).await? {
            Some(rows) => rows.try_collect().await?,
            None => two.collect().await?,
        };
        if rows.iter().map(RecordBatch::num_rows).sum::<usize>() > 1 {
            return exec_err!("Scalar subquery returned more than one row");
        }
    }
    let mut tables = Vec::new();
    for (scan, orders) in scans.iter().zip(orders) {
        let source = match orders {
            Some(orders) => Source::Orders(orders),
            None => Source::Rows(DataFrame::new(local.clone(), LogicalPlan::TableScan(scan.clone())).collect().await?),
        };
        let nullable = super::rows::nullable(&Schema::new(scan.projected_schema.fields().clone()));
        tables.push(
            TableScanBuilder::new(scan.table_name.clone(), provider_as_source(cluster.table(nullable, source)?))
                .build()?,
        );
    }
    let replace = |node: LogicalPlan| {
        let is_it = |scan: &TableScan| matches!(&node, LogicalPlan::TableScan(own) if own == scan && Arc::ptr_eq(&own.source, &scan.source));
        Ok(scans
            .iter()
            .position(is_it)
            .map_or(Transformed::no(node), |at| Transformed::yes(LogicalPlan::TableScan(tables[at].clone()))))
    };
    let plan = plan.transform_up_with_subqueries(replace)?.data;
    execute_stream(remote.query_planner().create_physical_plan(&plan, &remote).await?, remote.task_ctx()).map(Some)
}

/// The subqueries that stand for one value, and might have more. A cluster joins them, which would repeat rows and not fail.
fn unsure_values(plan: &LogicalPlan) -> Result<Vec<LogicalPlan>> {
    let mut found = Vec::new();
    let mut look_at = |expr: &Expr| {
        if let Expr::ScalarSubquery(it) = expr
            && it.outer_ref_columns.is_empty()
            && it.subquery.max_rows().is_none_or(|most| most > 1)
        {
            found.push(it.subquery.as_ref().clone());
        }
        Ok(TreeNodeRecursion::Continue)
    };
    plan.apply_with_subqueries(|node| node.apply_expressions(|expr| expr.apply(&mut look_at))).map(|_| found)
}

/// None if the table is not the store's.
fn orders(scan: &TableScan, session: &SessionState, held: &Snapshot) -> Result<Option<Vec<Vec<u8>>>> {
    let provider = source_as_provider(&scan.source)?;
    let sums = provider.downcast_ref::<ExecutionSums>();
    let (from, scopes) = if let Some(view) = provider.downcast_ref::<Computed>() {
        let outer = session.config().get_extension::<Scope>();
        view.in_parts(held, outer.as_deref(), &scan.filters, LEAST_PARTS).map_err(external)?
    } else if let Some(files) = sums.map(|it| &it.files).or_else(|| gathered::files_of(provider.as_ref())) {
        let runs = files.runs(session, &scan.filters).map_err(external)?;
        let parts = runs.chunks(runs.len().div_ceil(LEAST_PARTS).clamp(1, MOST_RUNS_IN_A_PART));
        let scopes =
            parts.map(|runs| Some(Scope { runs: runs.to_vec(), with_members: runs.to_vec(), is_a_part: true }));
        (sums.map_or(files.table.name, |_| execution_sums::NAME).to_owned(), scopes.collect())
    } else {
        return Ok(None);
    };
    let columns = Vec::from_iter(
        scan.projected_schema.fields().iter().map(|it| format!("\"{}\"", it.name().replace('"', "\"\""))),
    );
    let sql = format!("SELECT {} FROM {from}", if columns.is_empty() { "1".to_owned() } else { columns.join(", ") });
    let settings = session.config().options().extensions.get::<Settings>().map(Settings::pairs).unwrap_or_default();
    let store = if held.is_on_s3() { held.place().to_owned() } else { std::path::absolute(held.place())? };
    let order = |scope: Option<Scope>| {
        let (build, options) =
            (env!("VAISQL_BUILD").to_owned(), Options { settings: settings.clone(), ..Options::default() });
        let order = Order {
            build,
            store: store.clone(),
            options,
            sql: sql.clone(),
            versions: versions(held, scope.as_ref())?,
            scope,
        };
        postcard::to_extend(&order, Vec::new())
            .map_err(|cause| Error::new("cannot write an order").found(cause.to_string()))
    };
    scopes.into_iter().map(order).collect::<crate::error::Result<_>>().map(Some).map_err(external)
}

fn versions(held: &Snapshot, scope: Option<&Scope>) -> crate::error::Result<Vec<u64>> {
    scope.iter().flat_map(|it| &it.with_members).map(|run| Ok(held.entry(run)?.map_or(0, |it| it.version))).collect()
}

/// Blocks until `take` has had every batch, or wants no more. Returns the query, and of how many runs it was.
///
/// # Errors
/// If the order is of another build, or this machine does not see the store as the client did.
pub fn carry_out(
    order: &[u8],
    memory_bytes: usize,
    mut take: impl FnMut(RecordBatch) -> bool + Send,
) -> crate::error::Result<(String, usize)> {
    let order = postcard::from_bytes::<Order>(order).ok().filter(|it| it.build == env!("VAISQL_BUILD"));
    let Order { store, options, sql, scope, versions: expected, .. } = order.ok_or_else(|| {
        Error::new("an executor is of another build of vaisql than the client")
            .help("install the same vaisql-cluster on every machine")
    })?;
    crate::parallel::with_deep_stack(|| {
        let held = Store::open(&store)?.snapshot()?;
        if !held.exists() || versions(&held, scope.as_ref())? != expected {
            return Err(Error::new(format!("an executor does not see {} as the client does", store.display()))
                .help("if a run was just changed, try again; a folder must have the same path on every machine"));
        }
        let engine: Engine = Engines::new(&held, &Options { memory_bytes, ..options }, &Arc::default())?.start()?;
        let runs = scope.as_ref().map_or(0, |it| it.runs.len());
        for batch in engine.run(engine.plan_read_only(parse_one(&sql)?, &sql)?, &sql, held.clone(), scope)? {
            if !take(batch?) {
                break;
            }
        }
        Ok((sql.clone(), runs))
    })
}
