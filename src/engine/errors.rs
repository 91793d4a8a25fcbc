//! Rewords DataFusion's errors, so that a user's mistake reads differently from a fault, points at
//! its place, and comes with the nearest name.

use datafusion::common::SchemaError;
use datafusion::error::DataFusionError;
use datafusion::sql::sqlparser::parser::ParserError;

use crate::error::{Error, ErrorKind, Place};
use crate::wording::{nearest, some_of};

pub(super) fn explain(cause: &DataFusionError, sql: &str, unknown_relation: impl Fn(&str) -> Error) -> Error {
    let root = cause.find_root();
    let error = match root {
        DataFusionError::External(inner) => return inner.downcast_ref().cloned().unwrap_or_else(|| failed(root)),
        DataFusionError::SQL(..) => return syntax(cause, sql),
        DataFusionError::Plan(message) => {
            match message.strip_prefix("table 'vaisql.public.").and_then(|rest| rest.strip_suffix("' not found")) {
                Some(name) => unknown_relation(name).of_kind(ErrorKind::UnknownRelation),
                None => lines("the query is not valid", message).of_kind(ErrorKind::Query),
            }
        }
        DataFusionError::SchemaError(problem, _) => unknown_column(problem)
            .unwrap_or_else(|| lines("the query is not valid", &root.message()).of_kind(ErrorKind::Query)),
        DataFusionError::ResourcesExhausted(_) => Error::new("the query needs more memory than the limit allows")
            .found("sorts and aggregates spill to disk, but joins, windows and medians cannot; counted_percentile(x, 0.5) takes less than median(x)")
            .help("raise --memory-limit, or ask about fewer runs with WHERE run_id = '...'")
            .of_kind(ErrorKind::OutOfMemory),
        DataFusionError::ParquetError(_) | DataFusionError::ObjectStore(_) => {
            lines("a Parquet file cannot be read or written", &cause.to_string()).of_damage()
        }
        DataFusionError::Internal(message) if message.starts_with("No suitable object store") => {
            Error::new("a query cannot read or write a file at an address").help(crate::error::ONLY_A_STORE_IS_REMOTE)
        }
        DataFusionError::Execution(message) if message.contains("all executors were lost") => {
            Error::new("the cluster has no executor left").help("start one with `vaisql-cluster executor`, and try again")
        }
        DataFusionError::Internal(message) => {
            lines("the query engine failed", message).help("this is a bug; please report it with the query")
        }
        _ => failed(root),
    };
    let error = with_our_advice(error, &root.message());
    let span = cause.iter().find_map(|cause| cause.diagnostic()?.span);
    let length = |start: datafusion::common::Location, end: datafusion::common::Location| {
        if start.line == end.line { end.column.saturating_sub(start.column) } else { 1 }
    };
    error
        .at(span.and_then(|span| Place::in_text(sql, span.start.line, span.start.column, length(span.start, span.end))))
}

/// What other databases call a function, and what to write here.
const FOREIGN_FUNCTIONS: [(&str, &str); 7] = [
    ("regexp_extract", "regexp_match(text, pattern)[1]"),
    ("regexp_matches", "regexp_like(text, pattern)"),
    ("quantile", "percentile_cont(x, 0.95)"),
    ("percentile", "percentile_cont(x, 0.95)"),
    ("arg_max", "first_value(x ORDER BY y DESC)"),
    ("arg_min", "first_value(x ORDER BY y)"),
    ("strftime", "to_char(time, 'YYYY-MM-DD')"),
];

/// In place of DataFusion's, which goes by spelling alone.
fn with_our_advice(error: Error, message: &str) -> Error {
    if let Some((name, own)) =
        FOREIGN_FUNCTIONS.iter().find(|(name, _)| message.contains(&format!("Invalid function '{name}'")))
    {
        return Error::new(format!("there is no function named {name}"))
            .help(format!("write {own}"))
            .of_kind(ErrorKind::Query);
    }
    match ["DELETE", "UPDATE", "TRUNCATE"].iter().any(|verb| message.contains(verb))
        && message.contains("not supported")
    {
        true => error.help("SQL only reads the store; `vaisql rm` removes runs, and `tag` and `mv` change them"),
        false => error,
    }
}

/// The parser gives its place only in words, and none at the end of the text.
pub(super) fn syntax(cause: &DataFusionError, sql: &str) -> Error {
    let message = match cause.find_root() {
        DataFusionError::SQL(syntax, _) => match syntax.as_ref() {
            ParserError::ParserError(message) | ParserError::TokenizerError(message) => message.clone(),
            ParserError::RecursionLimitExceeded => "it is nested too deeply".to_owned(),
        },
        other => other.message().into_owned(),
    };
    let (what, place) = message.rsplit_once(" at Line: ").unwrap_or((&message, ""));
    let stated = place.split_once(", Column: ").and_then(|(line, column)| line.parse().ok().zip(column.parse().ok()));
    let at_the_end =
        || sql.trim_end().lines().zip(1..).last().map(|(text, line)| (line, text.chars().count() as u64 + 1));
    let place = stated.or_else(|| at_the_end().filter(|_| what.ends_with("EOF")));
    Error::new("the SQL does not parse")
        .found(what)
        .of_kind(ErrorKind::Syntax)
        .at(place.and_then(|(line, column)| Place::in_text(sql, line, column, 1)))
}

/// Carries one of our own errors through DataFusion.
pub(super) fn external(error: Error) -> DataFusionError {
    DataFusionError::External(error.into())
}

fn failed(cause: &DataFusionError) -> Error {
    lines("the query failed", &cause.message()).of_kind(ErrorKind::Query)
}

fn lines(summary: &str, message: &str) -> Error {
    message.lines().map(str::trim).filter(|line| !line.is_empty()).fold(Error::new(summary), Error::found)
}

fn unknown_column(problem: &SchemaError) -> Option<Error> {
    let SchemaError::FieldNotFound { field, valid_fields } = problem else { return None };
    let names: indexmap::IndexSet<&str> = valid_fields.iter().map(|valid| valid.name.as_str()).collect();
    let help = match nearest(&field.name, names.iter().copied()) {
        Some(near) if near == field.name => "check the table's name or alias before the dot".to_owned(),
        Some(near) => format!("did you mean {near}?"),
        None if names.is_empty() => "text goes in single quotes, and a column needs a FROM".to_owned(),
        None => format!("the columns here are {}; text goes in single quotes", some_of(&names)),
    };
    Some(Error::new(format!("there is no column named {field}")).help(help).of_kind(ErrorKind::UnknownColumn))
}
