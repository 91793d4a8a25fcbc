//! DataFusion's `percentile_cont` cuts the weight between two values to six digits, and gives 1899.999 for 1900.

use std::sync::Arc;

use datafusion::common::{DFSchema, ScalarValue};
use datafusion::logical_expr::expr::AggregateFunction;
use datafusion::logical_expr::{Expr, ExprSchemable, lit};

use crate::engine::percentile;

pub(super) fn may_differ(expr: &Expr) -> bool {
    matches!(expr, Expr::AggregateFunction(call) if call.func.name() == "percentile_cont" && !call.params.distinct)
}

pub(super) fn mended(expr: &Expr, schema: &DFSchema) -> Option<Expr> {
    let Expr::AggregateFunction(AggregateFunction { params, .. }) = expr else { return None };
    let [value, Expr::Literal(ScalarValue::Float64(Some(share)), _)] = params.args.as_slice() else { return None };
    let is_a_double = value.get_type(schema).ok()? == arrow::datatypes::DataType::Float64;
    let share = if params.order_by.first().is_some_and(|it| !it.asc) { 1.0 - share } else { *share };
    (is_a_double && (0.0..=1.0).contains(&share)).then(|| {
        let (function, arguments) = (Arc::new(percentile::function()), vec![value.clone(), lit(share)]);
        let call = AggregateFunction::new_udf(function, arguments, false, params.filter.clone(), Vec::new(), None);
        Expr::AggregateFunction(call)
    })
}
