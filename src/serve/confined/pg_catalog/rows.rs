//! SQLite's rows in the types that PostgreSQL would give them.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use arrow::array::{RecordBatch, new_empty_array};
use arrow::datatypes::{DataType, Field, Schema};
use datafusion::common::ScalarValue;
use datafusion::sql::sqlparser::ast::{Expr, Query, Value, visit_expressions};
use datafusion_postgres::arrow_pg::datatypes::{PG_CHAR_KEY, PG_OID_ALIAS_KEY};

use super::functions::{Lookups, items, text_of};
use super::kinds::Kinds;
use super::types;
use crate::api::Rows;
use crate::serve::confined::OID_ARRAY_KEY;

pub(super) fn read(
    database: &rusqlite::Connection,
    sql: &str,
    query: &Query,
    kinds: &Kinds,
    lookups: &Lookups,
    only_describes: bool,
) -> rusqlite::Result<Rows<'static>> {
    let mut statement = database.prepare(sql)?;
    // SQLite numbers a subquery's columns that share a name.
    let names = statement
        .column_names()
        .map(|it| it.rsplit_once(':').filter(|(_, n)| n.parse::<u8>().is_ok()).map_or(it, |it| it.0));
    let columns = Vec::from_iter(
        names
            .enumerate()
            .map(|(at, name)| (name.to_owned(), kinds.of_result(query, name, at, statement.column_count()))),
    );
    let schema = Schema::new(Vec::from_iter(columns.iter().map(|(name, kind)| field(name, kind))));
    if only_describes {
        return Ok(Rows::from_batches(Arc::new(schema.with_metadata(parameters(query, kinds))), Vec::new()));
    }
    let mismatch =
        |cause: datafusion::error::DataFusionError| rusqlite::Error::UserFunctionError(cause.message().into());
    let (mut cells, mut rows) = (vec![Vec::new(); columns.len()], statement.query([])?);
    while let Some(row) = rows.next()? {
        for (at, (_, kind)) in columns.iter().enumerate() {
            cells[at].push(cell(text_of(row.get(at)?), kind, lookups).map_err(mismatch)?);
        }
    }
    let array = |(cells, field): (Vec<_>, &Arc<Field>)| {
        if cells.is_empty() { Ok(new_empty_array(field.data_type())) } else { ScalarValue::iter_to_array(cells) }
    };
    let arrays = cells.into_iter().zip(schema.fields()).map(array).collect::<Result<_, _>>().map_err(mismatch)?;
    let batch = RecordBatch::try_new(Arc::new(schema), arrays).map_err(|cause| mismatch(cause.into()))?;
    Ok(Rows::from_batches(batch.schema(), vec![batch]))
}

fn data_type(kind: &str) -> DataType {
    match kind {
        "bool" => DataType::Boolean,
        "int2" => DataType::Int16,
        "int4" | "oid" => DataType::Int32,
        "int8" => DataType::Int64,
        "float4" => DataType::Float32,
        "float8" | "numeric" => DataType::Float64,
        _ => kind.strip_prefix('_').map_or(DataType::Utf8, |item| DataType::new_list(data_type(item), true)),
    }
}

fn field(name: &str, kind: &str) -> Field {
    let key = [("oid", PG_OID_ALIAS_KEY), ("char", PG_CHAR_KEY), ("_oid", OID_ARRAY_KEY)]
        .into_iter()
        .filter(|(own, _)| *own == kind);
    Field::new(name, data_type(kind), true)
        .with_metadata(key.map(|(_, key)| (key.to_owned(), kind.to_owned())).collect::<HashMap<_, _>>())
}

fn cell(text: Option<String>, kind: &str, lookups: &Lookups) -> datafusion::common::Result<ScalarValue> {
    let Some(text) = text else { return ScalarValue::try_from(data_type(kind)) };
    if let Some(kind) = kind.strip_prefix('_') {
        let item = |it: serde_json::Value| {
            cell((!it.is_null()).then(|| it.as_str().map_or(it.to_string(), str::to_owned)), kind, lookups)
        };
        let items = items(&text).into_iter().map(item).collect::<Result<Vec<_>, _>>()?;
        return Ok(ScalarValue::List(ScalarValue::new_list_nullable(&items, &data_type(kind))));
    }
    let name = lookups.name_of(kind, &text).filter(|_| types::is_shown_by_name(kind));
    ScalarValue::try_from_string(name.cloned().unwrap_or(text), &data_type(kind))
}

/// The oid of each parameter's type, where it is cast or compared with something.
fn parameters(query: &Query, kinds: &Kinds) -> HashMap<String, String> {
    let mut found = HashMap::new();
    let _ = visit_expressions(query, |expr| {
        let typed = match expr {
            Expr::Cast { expr: inner, .. } => Some((inner, kinds.of_expr(expr))),
            Expr::BinaryOp { left, right, .. } => Some((right, kinds.of_expr(left))),
            Expr::AnyOp { left, right, .. } => Some((right, kinds.of_expr(left).map(|item| format!("_{item}")))),
            _ => None,
        };
        if let Some((inner, Some(kind))) = typed
            && let Expr::Value(value) = inner.as_ref()
            && let Value::Placeholder(name) = &value.value
            && !matches!(data_type(&kind), DataType::Utf8)
        {
            found.extend(types::oid_of(&kind).map(|oid| (name.clone(), oid.to_string())));
        }
        ControlFlow::<()>::Continue(())
    });
    found
}
