//! A time that loses its zone, as it does beside a date, keeps its hour there. DataFusion would give UTC's.

use arrow::datatypes::DataType;
use datafusion::common::config::ConfigOptions;
use datafusion::common::{DFSchema, Result};
use datafusion::functions::datetime::to_local_time;
use datafusion::logical_expr::{Cast, Expr, ExprSchemable, LogicalPlan};
use datafusion::optimizer::AnalyzerRule;

/// It runs after the rule that adds the implied casts.
#[derive(Debug)]
pub(super) struct LocalTimes;

impl AnalyzerRule for LocalTimes {
    fn name(&self) -> &str {
        "mend_local_times"
    }

    fn analyze(&self, plan: LogicalPlan, _: &ConfigOptions) -> Result<LogicalPlan> {
        super::replace_expressions(plan, is_cast_to_no_zone, localised)
    }
}

fn is_cast_to_no_zone(expr: &Expr) -> bool {
    matches!(expr, Expr::Cast(cast) if matches!(cast.field.data_type(), DataType::Timestamp(_, None)))
}

fn localised(expr: &Expr, schema: &DFSchema) -> Option<Expr> {
    let Expr::Cast(Cast { expr, field }) = expr else { return None };
    let has_zone = matches!(expr.get_type(schema), Ok(DataType::Timestamp(_, Some(zone))) if *zone != *"UTC");
    has_zone
        .then(|| Expr::Cast(Cast { expr: Box::new(to_local_time().call(vec![*expr.clone()])), field: field.clone() }))
}
