//! Views as the tables of one SQLite file, with their types, keys, indexes and descriptions.

use std::path::Path;

use arrow::array::{Array, ArrayRef, AsArray};
use arrow::datatypes::{Float64Type, Int32Type, Int64Type, TimestampMicrosecondType};
use rusqlite::types::Value;
use rusqlite::{Connection, params_from_iter};

use super::parquet_file::{in_portable_types, portable};
use super::printable;
use crate::engine::{Relation, Rows};
use crate::error::{Error, Result};
use crate::table::Kind;

/// What dashboards join and filter on.
const INDEXED: [&str; 4] = ["run_id", "model", "layer", "captured_at"];

pub(crate) struct SqliteFile<'a> {
    database: Connection,
    /// Where it will end up.
    path: &'a Path,
}

impl<'a> SqliteFile<'a> {
    /// Nobody else has the draft, so it needs no journal.
    pub(crate) fn new(draft: &Path, path: &'a Path) -> Result<Self> {
        let file = Self { database: Connection::open(draft).map_err(|cause| failure(path, &cause))?, path };
        file.run("PRAGMA journal_mode = OFF; PRAGMA foreign_keys = OFF; BEGIN").map(|()| file)
    }

    pub(crate) fn add(&self, relation: &Relation, rows: Rows) -> Result<()> {
        let (schema, table) = (rows.schema(), quoted(relation.name));
        let kinds = Vec::from_iter(schema.fields().iter().map(|it| portable(it.data_type())));
        let definition = |(name, kind): (&String, &Kind)| {
            let meaning = relation.columns.iter().find(|(own, _)| own == name).map_or("", |(_, meaning)| meaning);
            let is_foreign = name == "run_id" && relation.name != "runs";
            format!(
                "\n  -- {}\n  {} {}{}",
                printable(meaning),
                quoted(name),
                type_name(kind),
                if is_foreign { " REFERENCES runs (run_id)" } else { "" }
            )
        };
        let columns = schema.fields().iter().map(|it| it.name()).zip(&kinds).map(definition);
        let lines = Vec::from_iter(columns.chain(relation.key.map(|key| format!("\n  PRIMARY KEY ({key})"))));
        self.run(&format!("CREATE TABLE {table} ( -- {}{}\n)", printable(&relation.description), lines.join(",")))?;

        let failed = |cause: &dyn std::error::Error| failure(self.path, cause).found(format!("in {}", relation.name));
        let insert = format!("INSERT INTO {table} VALUES ({})", vec!["?"; kinds.len()].join(", "));
        let mut insert = self.database.prepare(&insert).map_err(|cause| failed(&cause))?;
        for batch in rows {
            let batch = batch?;
            let arrays = in_portable_types(&batch).map_err(|cause| failed(&cause))?;
            for row in 0..batch.num_rows() {
                let cells = arrays.iter().zip(&kinds).map(|(array, kind)| cell(array, kind, row));
                insert.execute(params_from_iter(cells)).map_err(|cause| failed(&cause))?;
            }
        }
        let leads_the_key = |column: &str| relation.key.is_some_and(|key| key.split(',').next() == Some(column));
        let mut indexed = INDEXED.into_iter().filter(|it| schema.column_with_name(it).is_some() && !leads_the_key(it));
        indexed.try_for_each(|column| {
            self.run(&format!(
                "CREATE INDEX {} ON {table} ({column})",
                quoted(&format!("{} by {column}", relation.name))
            ))
        })
    }

    pub(crate) fn finish(self) -> Result<()> {
        self.run("COMMIT")
    }

    fn run(&self, sql: &str) -> Result<()> {
        self.database.execute_batch(sql).map_err(|cause| failure(self.path, &cause))
    }
}

fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// SQLite needs none of these, but the tools that read it go by them.
fn type_name(kind: &Kind) -> &'static str {
    match kind {
        Kind::Boolean => "BOOLEAN",
        Kind::Int32 | Kind::Int64 => "BIGINT",
        Kind::Float64 => "FLOAT",
        Kind::Timestamp => "TIMESTAMP",
        Kind::Text => "TEXT",
    }
}

/// A time is text in UTC, as SQLite's own functions read it.
fn cell(array: &ArrayRef, kind: &Kind, row: usize) -> Value {
    match kind {
        _ if array.is_null(row) => Value::Null,
        Kind::Boolean => Value::Integer(array.as_boolean().value(row).into()),
        Kind::Int32 => Value::Integer(array.as_primitive::<Int32Type>().value(row).into()),
        Kind::Int64 => Value::Integer(array.as_primitive::<Int64Type>().value(row)),
        Kind::Float64 => Value::Real(array.as_primitive::<Float64Type>().value(row)),
        Kind::Text => array.as_string::<i32>().value(row).to_owned().into(),
        Kind::Timestamp => {
            let time = array.as_primitive::<TimestampMicrosecondType>().value_as_datetime(row);
            time.map(|it| it.format("%Y-%m-%d %H:%M:%S%.6f").to_string()).into()
        }
    }
}

fn failure(path: &Path, cause: &dyn std::error::Error) -> Error {
    Error::new(format!("cannot write {}", path.display()))
        .found(cause.to_string())
        .help("check that there is room, and that a view of your own has plain columns with different names")
}
