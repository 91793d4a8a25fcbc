//! The forms of SQL that DataFusion 55 accepts and answers wrongly. Each is put in a form that it
//! answers rightly, or refused.

mod array_literals;
mod date_patterns;

use std::ops::ControlFlow;

use datafusion::sql::parser::{CopyToSource, Statement};
use datafusion::sql::sqlparser::ast::{
    self, Expr, Query, SetExpr, SetOperator, SetQuantifier, TableFactor, VisitMut, VisitorMut,
};
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::parser::Parser;

use crate::error::{Error, ErrorKind, Result};

pub(super) fn apply(statement: &mut Statement) -> Result<()> {
    let flow = match statement {
        Statement::Statement(statement) => statement.visit(&mut Mender::default()),
        Statement::Explain(explain) => return apply(&mut explain.statement),
        Statement::CopyTo(copy) => match &mut copy.source {
            CopyToSource::Query(query) => query.visit(&mut Mender::default()),
            CopyToSource::Relation(_) => return Ok(()),
        },
        _ => return Ok(()),
    };
    flow.break_value().map_or(Ok(()), |error| Err(error.of_kind(ErrorKind::Unsupported)))
}

#[derive(Default)]
struct Mender {
    subqueries: usize,
}

impl VisitorMut for Mender {
    type Break = Error;

    /// `FROM t` is `SELECT * FROM t`, as in DuckDB, and not rows with no columns.
    fn pre_visit_select(&mut self, select: &mut ast::Select) -> ControlFlow<Error> {
        if select.flavor == ast::SelectFlavor::FromFirstNoSelect {
            select.projection.push(ast::SelectItem::Wildcard(ast::WildcardAdditionalOptions::default()));
            select.flavor = ast::SelectFlavor::Standard;
        }
        ControlFlow::Continue(())
    }

    fn pre_visit_query(&mut self, query: &mut Query) -> ControlFlow<Error> {
        stop_at(refuse_counted_sets(&query.body))
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Error> {
        stop_at(match expr {
            Expr::AnyOp { right, .. } | Expr::AllOp { right, .. } => match right.as_mut() {
                Expr::Subquery(query) => self.rename_column(query),
                other => array_literals::expand(other),
            },
            Expr::Cast { expr, data_type: ast::DataType::Array(_), .. } => array_literals::expand(expr),
            Expr::Function(function) => date_patterns::translate_in(function),
            _ => Ok(()),
        })
    }
}

fn stop_at(outcome: Result<()>) -> ControlFlow<Error> {
    outcome.map_or_else(ControlFlow::Break, ControlFlow::Continue)
}

impl Mender {
    /// In `x = ANY (SELECT x FROM t)`, DataFusion takes the outer `x` for the inner one if both come
    /// from a table of one name. So the inner one gets a name that nothing else has.
    fn rename_column(&mut self, query: &mut Box<Query>) -> Result<()> {
        self.subqueries += 1;
        let sql = format!("SELECT item_{0} FROM (SELECT 1) AS subquery_{0} (item_{0})", self.subqueries);
        let outer = Parser::new(&GenericDialect).try_with_sql(&sql).and_then(|mut parser| parser.parse_query());
        let inner = std::mem::replace(query, outer.map_err(|cause| Error::new(cause.to_string()))?);
        if let SetExpr::Select(select) = query.body.as_mut()
            && let TableFactor::Derived { subquery, .. } = &mut select.from[0].relation
        {
            *subquery = inner;
        }
        Ok(())
    }
}

/// DataFusion ignores how often a row comes on the right side.
fn refuse_counted_sets(body: &SetExpr) -> Result<()> {
    let mut pending = vec![body];
    while let Some(body) = pending.pop() {
        let SetExpr::SetOperation { op, set_quantifier, left, right } = body else { continue };
        if *op != SetOperator::Union && matches!(set_quantifier, SetQuantifier::All | SetQuantifier::AllByName) {
            return Err(Error::new(format!("{op} ALL is not supported")).help(format!(
                "use {op}; to keep repeats, add row_number() OVER (PARTITION BY every column) to both sides"
            )));
        }
        pending.extend([left.as_ref(), right.as_ref()]);
    }
    Ok(())
}
