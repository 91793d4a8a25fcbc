//! DataFusion turns a subquery into a join, and some of those joins mean something else.

use std::sync::Arc;

use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::{Transformed, TreeNode};
use datafusion::common::{Column, Result};
use datafusion::logical_expr::expr::{InSubquery, SetComparison, SetQuantifier};
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::{Distinct, Expr, FetchType, LogicalPlan, LogicalPlanBuilder, Operator, Subquery};
use datafusion::optimizer::AnalyzerRule;

use crate::engine::errors::external;
use crate::error::{Error, ErrorKind};

#[derive(Debug)]
pub(super) struct Subqueries;

impl AnalyzerRule for Subqueries {
    fn name(&self) -> &str {
        "mend_subqueries"
    }

    fn analyze(&self, plan: LogicalPlan, _: &ConfigOptions) -> Result<LogicalPlan> {
        let at_node = |node: LogicalPlan| {
            let (names, is_filter) =
                (NamePreserver::new(&node), matches!(node, LogicalPlan::Filter(_) | LogicalPlan::Join(_)));
            node.map_expressions(|expr| {
                if !expr
                    .exists(|it| Ok(matches!(it, Expr::InSubquery(_) | Expr::SetComparison(_) | Expr::Exists(_))))?
                {
                    return Ok(Transformed::no(expr));
                }
                let name = names.save(&expr);
                Ok(mend(expr, is_filter)?.update_data(|expr| name.restore(expr)))
            })
        };
        plan.transform_up_with_subqueries(at_node).map(|it| it.data)
    }
}

/// `is_condition` says that a row stays only if `expr` is true, so that NULL and false are alike.
fn mend(expr: Expr, is_condition: bool) -> Result<Transformed<Expr>> {
    let is_and = matches!(&expr, Expr::BinaryExpr(it) if it.op == Operator::And);
    expr.map_children(|child| mend(child, is_condition && is_and))?.transform_data(|expr| match expr {
        Expr::Exists(ref exists) => refuse_unjoinable(&exists.subquery, true).map(|()| Transformed::no(expr)),
        Expr::InSubquery(ref it) if is_condition && (!it.negated || it.subquery.outer_ref_columns.is_empty()) => {
            refuse_unjoinable(&it.subquery, false).map(|()| Transformed::no(expr))
        }
        // Its join gives false where the answer is NULL.
        Expr::InSubquery(InSubquery { expr, subquery, negated }) => {
            let (op, quantifier) =
                if negated { (Operator::NotEq, SetQuantifier::All) } else { (Operator::Eq, SetQuantifier::Any) };
            with_own_name(SetComparison { expr, subquery, op, quantifier })
        }
        Expr::SetComparison(comparison) => with_own_name(comparison),
        other => Ok(Transformed::no(other)),
    })
}

/// In `x = ANY (SELECT x FROM t)`, DataFusion takes the outer `x` for the inner one if both come from
/// a table of one name.
fn with_own_name(mut comparison: SetComparison) -> Result<Transformed<Expr>> {
    refuse_unjoinable(&comparison.subquery, false)?;
    let inner = Arc::clone(&comparison.subquery.subquery);
    if let [column] = &inner.schema().columns()[..] {
        let item = Expr::Column(Column::clone(column)).alias("item of a subquery");
        comparison.subquery.subquery = Arc::new(LogicalPlanBuilder::from(inner).project([item])?.build()?);
    }
    Ok(Transformed::yes(Expr::SetComparison(comparison)))
}

/// A join cannot count, number or limit the rows of each outer row by themselves. Whether any row is left,
/// though, does not depend on a plain `LIMIT`.
fn refuse_unjoinable(subquery: &Subquery, asks_only_for_any: bool) -> Result<()> {
    let is_unjoinable = |node: &LogicalPlan| {
        let works_on_all_rows = match node {
            LogicalPlan::Aggregate(aggregate) => aggregate.group_expr.is_empty(),
            LogicalPlan::Window(_) | LogicalPlan::Distinct(Distinct::On(_)) => true,
            LogicalPlan::Limit(limit) => {
                let keeps_a_row = matches!(limit.get_fetch_type()?, FetchType::Literal(None | Some(1..)));
                !(asks_only_for_any && limit.skip.is_none() && keeps_a_row)
            }
            _ => false,
        };
        Ok(works_on_all_rows && !node.all_out_ref_exprs().is_empty())
    };
    if subquery.outer_ref_columns.is_empty() || !subquery.subquery.exists(is_unjoinable)? {
        return Ok(());
    }
    let error = Error::new("a subquery of IN, ANY, ALL or EXISTS cannot aggregate, number or limit the rows of each outer row")
        .help("compare with a scalar subquery, as in `(SELECT count(*) FROM t WHERE t.a = o.a) > 1`, or join to rows that have a row_number()");
    Err(external(error.of_kind(ErrorKind::Unsupported)))
}
