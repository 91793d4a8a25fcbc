//! The forms of SQL that DataFusion 55 accepts and answers wrongly. Each is put in a form that it
//! answers rightly, or refused.

mod array_literals;
mod casts;
mod column_names;
mod date_patterns;
mod local_times;
mod operators;
mod percentiles;
mod refusals;
mod shared_keys;
mod subqueries;
mod synonyms;
pub(super) mod whole_numbers;

use std::ops::ControlFlow;
use std::sync::Arc;

use datafusion::common::DFSchema;
use datafusion::common::config::ConfigOptions;
use datafusion::common::tree_node::{Transformed, TreeNode, TreeNodeRecursion};
use datafusion::logical_expr::expr_rewriter::NamePreserver;
use datafusion::logical_expr::utils::merge_schema;
use datafusion::logical_expr::{Expr as Planned, LogicalPlan};
use datafusion::optimizer::{Analyzer, AnalyzerRule};
use datafusion::sql::parser::{CopyToSource, Statement};
use datafusion::sql::sqlparser::ast::{self, BinaryOperator, Expr, Query, TableFactor, Value, VisitMut, VisitorMut};

pub(super) use operators::Operators;

use crate::error::{Error, ErrorKind, Result};

pub(super) fn apply(statement: &mut Statement) -> Result<()> {
    let flow = match statement {
        Statement::Statement(statement) => statement.visit(&mut Mender),
        Statement::Explain(explain) => return apply(&mut explain.statement),
        Statement::CopyTo(copy) => match &mut copy.source {
            CopyToSource::Query(query) => query.visit(&mut Mender),
            CopyToSource::Relation(_) => return Ok(()),
        },
        _ => return Ok(()),
    };
    flow.break_value().map_or(Ok(()), |error| Err(error.of_kind(ErrorKind::Unsupported)))
}

/// DataFusion's own rules, with the mends that need to know types and scopes.
pub(super) fn analyzer_rules() -> Vec<Arc<dyn AnalyzerRule + Send + Sync>> {
    let mut rules = Analyzer::new().rules;
    rules.insert(0, Arc::new(subqueries::Subqueries));
    // Before the rule that adds the implied casts, and after it.
    rules.insert(0, Arc::new(Replacement { may_differ: casts::may_differ, mended: casts::mended }));
    rules.push(Arc::new(Replacement {
        may_differ: |it| local_times::may_differ(it) || percentiles::may_differ(it),
        mended: |it, schema| Ok(local_times::mended(it, schema).or_else(|| percentiles::mended(it, schema))),
    }));
    rules
}

/// Puts what `mended` gives in place of each expression that `may_differ`, under its old name.
#[derive(Debug)]
struct Replacement {
    may_differ: fn(&Planned) -> bool,
    mended: fn(&Planned, &DFSchema) -> datafusion::common::Result<Option<Planned>>,
}

impl AnalyzerRule for Replacement {
    fn name(&self) -> &str {
        "mend_expressions"
    }

    fn analyze(&self, plan: LogicalPlan, _: &ConfigOptions) -> datafusion::common::Result<LogicalPlan> {
        let Self { may_differ, mended } = self;
        let at_node = |node: LogicalPlan| {
            let mut has_any = false;
            node.apply_expressions(|expr| {
                has_any |= expr.exists(|it| Ok(may_differ(it)))?;
                Ok(TreeNodeRecursion::Continue)
            })?;
            if !has_any {
                return Ok(Transformed::no(node));
            }
            let (names, schema) = (NamePreserver::new(&node), merge_schema(&node.inputs()));
            let at_expr = |it: Planned| {
                let other = if may_differ(&it) { mended(&it, &schema)? } else { None };
                Ok(other.map_or(Transformed::no(it), Transformed::yes))
            };
            node.map_expressions(|expr| {
                let name = names.save(&expr);
                Ok(expr.transform_up(at_expr)?.update_data(|expr| name.restore(expr)))
            })
        };
        plan.transform_up_with_subqueries(at_node).map(|it| it.data)
    }
}

struct Mender;

impl VisitorMut for Mender {
    type Break = Error;

    /// `FROM t` is `SELECT * FROM t`, as in DuckDB, and not rows with no columns.
    fn pre_visit_select(&mut self, select: &mut ast::Select) -> ControlFlow<Error> {
        if select.flavor == ast::SelectFlavor::FromFirstNoSelect {
            select.projection.push(ast::SelectItem::Wildcard(ast::WildcardAdditionalOptions::default()));
            select.flavor = ast::SelectFlavor::Standard;
        }
        let checked = refusals::shared_outer_keys(select).and_then(|()| refusals::grouped_digits(select));
        shared_keys::in_condition(select);
        column_names::of_casts(select);
        stop_at(checked)
    }

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<Error> {
        shared_keys::in_order(query);
        column_names::of_series(query);
        stop_at(refusals::counted_sets(&query.body))
    }

    fn pre_visit_table_factor(&mut self, table: &mut TableFactor) -> ControlFlow<Error> {
        stop_at(refusals::samples(table))
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Error> {
        if let Some(other) = synonyms::replacement(expr).or_else(|| array_literals::as_in_list(expr)) {
            *expr = other;
            return ControlFlow::Continue(());
        }
        stop_at(match expr {
            Expr::AnyOp { right, .. } | Expr::AllOp { right, .. } => {
                array_literals::expand(right).map(|()| heed_null_item(expr))
            }
            Expr::BinaryOp { left, op: BinaryOperator::Eq, right } => refusals::selector_for_a_name(left, right),
            Expr::SimilarTo { .. } => Err(refusals::similar_to()),
            Expr::Cast { expr, data_type: ast::DataType::Array(_), .. } => array_literals::expand(expr),
            Expr::Function(call) => {
                date_patterns::replacement(call).map(|found| found.into_iter().for_each(|it| *expr = it))
            }
            _ => Ok(()),
        })
    }
}

fn stop_at(outcome: Result<()>) -> ControlFlow<Error> {
    outcome.map_or_else(ControlFlow::Break, ControlFlow::Continue)
}

/// `2 = ANY([1, NULL])` is NULL, and not false.
fn heed_null_item(expr: &mut Expr) {
    let null = Expr::value(Value::Null);
    if let Expr::AnyOp { right, .. } = expr
        && matches!(right.as_ref(), Expr::Array(array) if array.elem.contains(&null))
    {
        let either = Expr::BinaryOp { left: Box::new(expr.clone()), op: BinaryOperator::Or, right: Box::new(null) };
        *expr = Expr::Nested(Box::new(either));
    }
}
