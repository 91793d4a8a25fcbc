//! A time that loses its zone, as it does beside a date, keeps its hour there. DataFusion would give UTC's.
//! A time that is written out may lack its seconds.

use std::sync::LazyLock;

use arrow::datatypes::DataType;
use datafusion::common::DFSchema;
use datafusion::functions::datetime::to_local_time;
use datafusion::logical_expr::{Cast, Expr, ExprSchemable, lit};
use regex::Regex;

static TO_THE_MINUTE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(\d{4}-\d\d-\d\d[ T]\d\d:\d\d)([^:].*)?$").expect("it is a valid pattern"));

pub(super) fn may_differ(expr: &Expr) -> bool {
    matches!(expr, Expr::Cast(cast) if matches!(cast.field.data_type(), DataType::Timestamp(..)))
}

pub(super) fn mended(expr: &Expr, schema: &DFSchema) -> Option<Expr> {
    let Expr::Cast(Cast { expr, field }) = expr else { return None };
    let value = match (expr.get_type(schema).ok()?, field.data_type()) {
        (DataType::Timestamp(_, Some(zone)), DataType::Timestamp(_, None)) if *zone != *"UTC" => {
            to_local_time().call(vec![*expr.clone()])
        }
        _ => {
            let text = expr.as_literal()?.try_as_str()?.filter(|text| TO_THE_MINUTE.is_match(text))?;
            lit(TO_THE_MINUTE.replace(text, "$1:00$2").as_ref())
        }
    };
    Some(Expr::Cast(Cast { expr: Box::new(value), field: field.clone() }))
}
