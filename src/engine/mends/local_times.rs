//! A time that loses its zone, as it does beside a date, keeps its hour there. DataFusion would give UTC's.

use arrow::datatypes::DataType;
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{DFSchema, Result};
use datafusion::functions::datetime::to_local_time;
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::utils::merge_schema;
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
        let at_node = |node: LogicalPlan| {
            let has_any = |expr: &Expr| expr.exists(|it| Ok(is_cast_to_no_zone(it))).unwrap_or(false);
            if !node.expressions().iter().any(has_any) {
                return Ok(Transformed::no(node));
            }
            let (names, schema) = (NamePreserver::new(&node), merge_schema(&node.inputs()));
            node.map_expressions(|expr| {
                let name = names.save(&expr);
                Ok(expr.transform_up(|it| Ok(localise(it, &schema)))?.update_data(|expr| name.restore(expr)))
            })
        };
        plan.transform_up_with_subqueries(at_node).map(|it| it.data)
    }
}

fn is_cast_to_no_zone(expr: &Expr) -> bool {
    matches!(expr, Expr::Cast(cast) if matches!(cast.field.data_type(), DataType::Timestamp(_, None)))
}

fn localise(expr: Expr, schema: &DFSchema) -> Transformed<Expr> {
    let has_zone =
        |inner: &Expr| matches!(inner.get_type(schema), Ok(DataType::Timestamp(_, Some(zone))) if *zone != *"UTC");
    match (is_cast_to_no_zone(&expr), expr) {
        (true, Expr::Cast(Cast { expr, field })) if has_zone(&expr) => {
            Transformed::yes(Expr::Cast(Cast { expr: Box::new(to_local_time().call(vec![*expr])), field }))
        }
        (_, other) => Transformed::no(other),
    }
}
