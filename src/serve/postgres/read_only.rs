//! Lets a client read the store, and nothing else. A statement is refused unless it is of a kind
//! listed here, and a query's plan is checked too, since `SELECT INTO` and `EXPLAIN` can hide a write.

use std::sync::Arc;

use async_trait::async_trait;
use datafusion::common::{DFSchema, ParamValues};
use datafusion::execution::context::SessionContext;
use datafusion::logical_expr::{EmptyRelation, LogicalPlan};
use datafusion::sql::parser;
use datafusion::sql::sqlparser::ast::{Set, Statement};
use datafusion_postgres::QueryHook;
use datafusion_postgres::hooks::HookClient;
use datafusion_postgres::pgwire::api::ClientInfo;
use datafusion_postgres::pgwire::api::results::{Response, Tag};
use datafusion_postgres::pgwire::error::{ErrorInfo, PgWireError, PgWireResult};

pub(super) struct ReadOnly;

#[async_trait]
impl QueryHook for ReadOnly {
    async fn handle_simple_query(
        &self,
        statement: &Statement,
        context: &SessionContext,
        _: &mut dyn HookClient,
    ) -> Option<PgWireResult<Response>> {
        match check(statement, context).await {
            Ok(()) => answer(statement, context).await,
            Err(refusal) => Some(Err(refusal)),
        }
    }

    async fn handle_extended_parse_query(
        &self,
        statement: &Statement,
        context: &SessionContext,
        _: &(dyn ClientInfo + Send + Sync),
    ) -> Option<PgWireResult<LogicalPlan>> {
        if let Some(simpler) = super::dialect::simplify_column_query(statement) {
            return Some(check_plan(simpler, context).await);
        }
        let nothing = || {
            LogicalPlan::EmptyRelation(EmptyRelation { produce_one_row: false, schema: Arc::new(DFSchema::empty()) })
        };
        match check(statement, context).await {
            Ok(()) => housekeeping(statement).map(|_| Ok(nothing())),
            Err(refusal) => Some(Err(refusal)),
        }
    }

    /// The statement was checked when it was parsed.
    async fn handle_extended_query(
        &self,
        statement: &Statement,
        _: &LogicalPlan,
        _: &ParamValues,
        context: &SessionContext,
        _: &mut dyn HookClient,
    ) -> Option<PgWireResult<Response>> {
        answer(statement, context).await
    }
}

async fn check(statement: &Statement, context: &SessionContext) -> PgWireResult<()> {
    match statement {
        Statement::Query(_) | Statement::Explain { .. } => check_plan(statement.clone(), context).await.map(drop),
        Statement::Declare { stmts } => {
            for query in stmts.iter().filter_map(|cursor| cursor.for_query.clone()) {
                check_plan(Statement::Query(query), context).await?;
            }
            Ok(())
        }
        // The engine's own settings name folders and lift limits.
        Statement::Set(set) if !set.to_string().to_lowercase().contains("datafusion") => Ok(()),
        Statement::ExplainTable { .. }
        | Statement::ShowVariable { .. }
        | Statement::ShowTables { .. }
        | Statement::ShowColumns { .. }
        | Statement::StartTransaction { .. }
        | Statement::Commit { .. }
        | Statement::Rollback { .. }
        | Statement::Fetch { .. }
        | Statement::Close { .. } => Ok(()),
        other => housekeeping(other).map(drop).ok_or_else(refusal),
    }
}

async fn check_plan(statement: Statement, context: &SessionContext) -> PgWireResult<LogicalPlan> {
    let plan = context.state().statement_to_plan(parser::Statement::Statement(Box::new(statement))).await;
    let plan = plan.map_err(|cause| PgWireError::ApiError(cause.into()))?;
    crate::engine::only_reading().verify_plan(&plan).map(|()| plan).map_err(|_| refusal())
}

/// What drivers and pools send between queries. With nothing to undo, each only needs its answer.
fn housekeeping(statement: &Statement) -> Option<&'static str> {
    match statement {
        Statement::Deallocate { .. } => Some("DEALLOCATE"),
        Statement::Discard { .. } => Some("DISCARD"),
        Statement::Savepoint { .. } => Some("SAVEPOINT"),
        Statement::ReleaseSavepoint { .. } => Some("RELEASE"),
        _ => None,
    }
}

/// The library's own handler ignores a `SET` that fails, and a mistyped threshold must not pass.
async fn answer(statement: &Statement, context: &SessionContext) -> Option<PgWireResult<Response>> {
    let done = |tag| Response::Execution(Tag::new(tag));
    match statement {
        Statement::Set(Set::SingleAssignment { variable, .. })
            if variable.to_string().to_lowercase().starts_with("vaisql.") =>
        {
            Some(
                context
                    .sql(&statement.to_string())
                    .await
                    .map(|_| done("SET"))
                    .map_err(|cause| PgWireError::ApiError(cause.into())),
            )
        }
        other => housekeeping(other).map(|tag| Ok(done(tag))),
    }
}

fn refusal() -> PgWireError {
    const READ_ONLY_TRANSACTION: &str = "25006";
    let message = "vaisql serves the store read-only: only queries are allowed, and no file outside it can be reached";
    PgWireError::UserError(Box::new(ErrorInfo::new(
        "ERROR".to_owned(),
        READ_ONLY_TRANSACTION.to_owned(),
        message.to_owned(),
    )))
}
