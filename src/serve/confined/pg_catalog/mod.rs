//! What clients ask of PostgreSQL's own catalog, `pg_catalog` and `information_schema`.
//!
//! Those queries are full of correlated subqueries that DataFusion cannot plan. So the catalog is a small SQLite
//! database in memory, and each query is translated for it. No query that reads the store comes near either.

mod contents;
mod dialect;
mod functions;
mod kinds;
mod rows;
mod types;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use arrow::array::{AsArray, StringArray};
use arrow::datatypes::DataType;
use datafusion::common::{ScalarValue, exec_datafusion_err};
use datafusion::logical_expr::{ColumnarValue, Volatility, create_udf};
use datafusion::sql::sqlparser::ast::{self, Expr, Ident, ObjectName, visit_expressions, visit_relations};
use datafusion::sql::sqlparser::dialect::PostgreSqlDialect;
use datafusion::sql::sqlparser::parser::Parser;

use crate::api::{Rows, Session};
use crate::error::{Error, ErrorKind, Result};

/// A client's variables, by name. `session_authorization` is its user.
type Variables = BTreeMap<String, String>;

/// A query that is about the catalog alone.
pub(super) struct Question(Box<ast::Query>);

/// None if the statement is for the engine.
pub(super) fn question(session: &Session, sql: &str) -> Result<Option<Question>> {
    let parsed = Parser::parse_sql(&PostgreSqlDialect {}, sql).ok().and_then(|all| <[_; 1]>::try_from(all).ok());
    let Some([ast::Statement::Query(query)]) = parsed else { return Ok(None) };
    let (library, mut relations, mut calls) = (session.engine.library(), Vec::new(), Vec::new());
    let _ = visit_relations(&query, |name| {
        relations.push(parts(name));
        ControlFlow::<()>::Continue(())
    });
    let _ = visit_expressions(&query, |expr| {
        match expr {
            Expr::Function(call) => calls.push(last_part(&call.name)),
            Expr::Cast { data_type, .. } => {
                calls.extend(Some(types::named(&data_type.to_string())).filter(|it| types::is_an_oid(it)))
            }
            Expr::Identifier(name) if folded(name) == "current_schema" => calls.push(folded(name)),
            _ => {}
        }
        ControlFlow::<()>::Continue(())
    });
    let is_stored = |(schema, name): &(String, String)| {
        ["", "public"].contains(&schema.as_str()) && (library.has(name) || library.source_of(name).is_some())
    };
    let is_postgres_own = |it: &(String, String)| it.0 == "pg_catalog" || (it.1.starts_with("pg_") && !is_stored(it));
    // The engine has an `information_schema` too, which serves a query that joins it to the store.
    let is_standard =
        |(schema, name): &(String, String)| schema == "information_schema" && contents::has_standard_view(name);
    let is_about_it = match (relations.iter().any(is_postgres_own), relations.iter().any(is_stored)) {
        (true, true) => {
            return Err(Error::new("a query cannot read both PostgreSQL's catalog and the store")
                .help("ask them apart; the view `descriptions` has the store's names and comments")
                .of_kind(ErrorKind::Unsupported));
        }
        (is_named, false) => {
            is_named || relations.iter().any(is_standard) || (relations.is_empty() && functions::suffice_for(&calls))
        }
        (false, true) => false,
    };
    Ok(is_about_it.then_some(Question(query)))
}

impl Question {
    /// If it `only_describes`, there are no rows, and the schema's metadata has the type of each parameter.
    pub(super) fn answer(
        self,
        session: &Session,
        variables: &Variables,
        only_describes: bool,
    ) -> Result<Rows<'static>> {
        let database = rusqlite::Connection::open_in_memory().map_err(failure)?;
        let names = contents::fill(&database, session, variables, &self.0.to_string().to_lowercase())?;
        let kinds = kinds::Kinds::of(&self.0, &database).map_err(failure)?;
        let (sql, calls) = dialect::translate(*self.0.clone(), &kinds);
        let lookups = Arc::new(functions::Lookups { names, variables: variables.clone() });
        functions::register(&database, &calls, &lookups).map_err(failure)?;
        rows::read(&database, &sql, &self.0, &kinds, &lookups, only_describes).map_err(failure)
    }
}

/// What a query of the store may call too.
pub(super) fn lend_constants(session: &Session, variables: &Variables) {
    let add = |name: &str, takes, body| {
        session.engine.context().register_udf(create_udf(name, takes, DataType::Utf8, Volatility::Stable, body))
    };
    for (name, value) in functions::constants(variables) {
        add(name, vec![], Arc::new(move |_| Ok(ColumnarValue::Scalar(ScalarValue::from(value.as_str())))));
    }
    let variables = variables.clone();
    let setting = move |arguments: &[ColumnarValue]| {
        let value = |name: &str| functions::setting(&variables, name).map_err(|cause| exec_datafusion_err!("{cause}"));
        let names = arguments[0].to_array(1)?;
        let values = names
            .as_string::<i32>()
            .iter()
            .map(|name| name.map(value).transpose())
            .collect::<Result<StringArray, _>>()?;
        Ok(match arguments[0] {
            ColumnarValue::Scalar(_) => ColumnarValue::Scalar(ScalarValue::try_from_array(&values, 0)?),
            ColumnarValue::Array(_) => ColumnarValue::Array(Arc::new(values)),
        })
    };
    add("current_setting", vec![DataType::Utf8], Arc::new(setting));
}

fn folded(name: &Ident) -> String {
    if name.quote_style.is_some() { name.value.clone() } else { name.value.to_lowercase() }
}

/// Its schema, which may be empty, and its own name.
fn parts(name: &ObjectName) -> (String, String) {
    let mut backwards = name.0.iter().rev().filter_map(|part| part.as_ident()).map(folded);
    let own = backwards.next().unwrap_or_default();
    (backwards.next().unwrap_or_default(), own)
}

fn last_part(name: &ObjectName) -> String {
    parts(name).1
}

fn failure(cause: rusqlite::Error) -> Error {
    let message = match cause {
        rusqlite::Error::SqlInputError { msg, .. } => msg,
        other => other.to_string(),
    };
    let (summary, kind) = match (message.strip_prefix("no such table: "), message.strip_prefix("no such column: ")) {
        (Some(name), _) => (format!("relation \"{name}\" does not exist"), ErrorKind::UnknownRelation),
        (_, Some(name)) => (format!("column {name} does not exist"), ErrorKind::UnknownColumn),
        _ if message.starts_with("relation ") => (message, ErrorKind::UnknownRelation),
        _ => (format!("the catalog cannot answer this: {message}"), ErrorKind::Unsupported),
    };
    Error::new(summary)
        .help("vaisql has only the part of PostgreSQL's catalog that lists tables, views, columns and types")
        .of_kind(kind)
}
