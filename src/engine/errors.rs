//! Rewords DataFusion's errors, so that a user's mistake reads differently from a fault.

use datafusion::error::DataFusionError;
use datafusion::sql::sqlparser::parser::ParserError;

use super::relations;
use crate::error::Error;
use crate::wording::nearest;

pub(super) fn explain(cause: &DataFusionError) -> Error {
    let root = cause.find_root();
    match root {
        DataFusionError::External(inner) => inner.downcast_ref().cloned().unwrap_or_else(|| failed(root)),
        DataFusionError::SQL(syntax, _) => Error::new("the SQL does not parse").found(match syntax.as_ref() {
            ParserError::ParserError(message) | ParserError::TokenizerError(message) => message.clone(),
            ParserError::RecursionLimitExceeded => "it is nested too deeply".to_owned(),
        }),
        DataFusionError::Plan(message) => {
            unknown_table(message).unwrap_or_else(|| lines("the query is not valid", message))
        }
        DataFusionError::SchemaError(..) => {
            lines("the query is not valid", &root.message()).help("`.describe NAME` in the shell explains every column")
        }
        DataFusionError::ParquetError(_) | DataFusionError::ObjectStore(_) => {
            lines("a Parquet file cannot be read or written", &cause.to_string())
                .help("if it is in the store, remove its run with `vaisql rm` and ingest it again")
        }
        DataFusionError::Internal(message) => {
            lines("the query engine failed", message).help("this is a bug; please report it with the query")
        }
        _ => failed(root),
    }
}

/// Carries one of our own errors through DataFusion.
pub(super) fn external(error: Error) -> DataFusionError {
    DataFusionError::External(error.into())
}

fn failed(cause: &DataFusionError) -> Error {
    lines("the query failed", &cause.message())
}

fn lines(summary: &str, message: &str) -> Error {
    message.lines().map(str::trim).filter(|line| !line.is_empty()).fold(Error::new(summary), Error::found)
}

fn unknown_table(message: &str) -> Option<Error> {
    let name = message.strip_prefix("table 'vaisql.public.")?.strip_suffix("' not found")?;
    let relations = relations();
    let help = match nearest(name, relations.iter().map(|relation| relation.name)) {
        Some(near) => format!("did you mean {near}?"),
        None => "SHOW TABLES lists them all".to_owned(),
    };
    Some(Error::new(format!("there is no table or view named {name}")).help(help))
}
