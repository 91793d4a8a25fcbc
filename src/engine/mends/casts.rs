//! The conversions that a query asks for, with the results that PostgreSQL and DuckDB give.

use arrow::datatypes::{DataType, TimeUnit};
use datafusion::common::{DFSchema, Result, not_impl_err};
use datafusion::functions::expr_fn::{abs, regexp_replace, round, to_char};
use datafusion::logical_expr::{Cast, Expr, ExprSchemable, cast, lit, when};

pub(super) fn may_differ(expr: &Expr) -> bool {
    match expr {
        Expr::Cast(it) => it.field.data_type().is_integer() || *it.field.data_type() == DataType::Utf8,
        Expr::ScalarFunction(call) => call.name().starts_with("to_timestamp") || call.name() == "to_char",
        _ => false,
    }
}

pub(super) fn mended(expr: &Expr, schema: &DFSchema) -> Result<Option<Expr>> {
    // DataFusion would ignore the pattern.
    if let Expr::ScalarFunction(call) = expr
        && let ("to_char", [value, pattern]) = (call.name(), call.args.as_slice())
        && matches!(value.get_type(schema), Ok(DataType::Duration(_) | DataType::Interval(_)))
        && pattern.as_literal().is_some_and(|it| it.to_string().contains('%'))
    {
        return not_impl_err!("to_char has no patterns for an interval; extract(epoch FROM ...) gives its seconds");
    }
    Ok(converted(expr, schema))
}

fn converted(expr: &Expr, schema: &DFSchema) -> Option<Expr> {
    match expr {
        Expr::Cast(Cast { expr: value, field }) => {
            let (to, from, value) = (field.data_type().clone(), value.get_type(schema).ok()?, value.as_ref().clone());
            match from {
                // DataFusion cuts the fraction off. A float's half goes to the even side, and a decimal's away from zero.
                _ if to.is_integer() && from.is_numeric() && !from.is_integer() && !is_whole(&value) => {
                    let (is_a_half, away) = (abs(value.clone() % lit(1.0)).eq(lit(0.5)), round(vec![value.clone()]));
                    let to_even = when(is_a_half, round(vec![value.clone() / lit(2.0)]) * lit(2.0))
                        .otherwise(away.clone())
                        .ok()?;
                    Some(cast(
                        if from.is_floating() && value.as_literal().is_none() && !value.is_volatile() {
                            to_even
                        } else {
                            away
                        },
                        to,
                    ))
                }
                DataType::Timestamp(_, zone) if to == DataType::Utf8 => {
                    let text = to_char(
                        value,
                        lit(if zone.is_some() { "%Y-%m-%d %H:%M:%S%.6f%:z" } else { "%Y-%m-%d %H:%M:%S%.6f" }),
                    );
                    Some(cast(
                        regexp_replace(
                            text,
                            lit(r"(?:(\.\d*[1-9])|\.)0*(?:([+-]\d\d):00|([+-].*))?$"),
                            lit("${1}${2}${3}"),
                            None,
                        ),
                        to,
                    ))
                }
                _ => None,
            }
        }
        // It would count from midnight in the session's zone, and not in UTC.
        Expr::ScalarFunction(call) if call.args.len() == 1 && call.args[0].get_type(schema).ok()?.is_numeric() => {
            let units = [("", 1e6), ("_seconds", 1e6), ("_millis", 1e3), ("_micros", 1.0), ("_nanos", 1e-3)];
            let (_, microseconds) =
                units.iter().find(|(end, _)| call.name().strip_prefix("to_timestamp") == Some(end))?;
            let to = expr
                .get_type(schema)
                .ok()
                .filter(|to| matches!(to, DataType::Timestamp(_, Some(zone)) if **zone != *"UTC"))?;
            let count = cast(round(vec![call.args[0].clone() * lit(*microseconds)]), DataType::Int64);
            Some(cast(
                cast(
                    cast(count, DataType::Timestamp(TimeUnit::Microsecond, None)),
                    DataType::Timestamp(TimeUnit::Microsecond, Some("UTC".into())),
                ),
                to,
            ))
        }
        _ => None,
    }
}

fn is_whole(value: &Expr) -> bool {
    matches!(value, Expr::ScalarFunction(call) if call.args.len() == 1 && ["round", "floor", "ceil", "trunc"].contains(&call.name()))
}
