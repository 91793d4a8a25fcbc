//! DataFusion calls the key of a `JOIN ... USING` ambiguous in `WHERE` and `ORDER BY`. It is the left table's.

use std::convert::Infallible;
use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    Expr, Ident, JoinConstraint, JoinOperator, Query, Select, SelectItem, TableFactor, TableWithJoins, VisitMut,
    VisitorMut,
};

struct Qualifier<'a> {
    table: &'a Ident,
    keys: Vec<&'a Ident>,
    /// A subquery has tables of its own.
    depth: usize,
}

pub(super) fn in_condition(Select { from, selection, .. }: &mut Select) {
    qualifier(from).into_iter().for_each(|mut it| _ = selection.visit(&mut it));
}

/// A name that the result has means that column.
pub(super) fn in_order(Query { body, order_by, .. }: &mut Query) {
    let Some((select, mut qualifier)) = body.as_select().and_then(|it| Some((it, qualifier(&it.from)?))) else {
        return;
    };
    let may_be = |item: &SelectItem, key: &Ident| match item {
        SelectItem::UnnamedExpr(Expr::Identifier(name)) | SelectItem::ExprWithAlias { alias: name, .. } => {
            name.value.eq_ignore_ascii_case(&key.value)
        }
        SelectItem::UnnamedExpr(Expr::CompoundIdentifier(parts)) => {
            parts.last().is_some_and(|name| name.value.eq_ignore_ascii_case(&key.value))
        }
        other => !matches!(other, SelectItem::UnnamedExpr(_)),
    };
    qualifier.keys.retain(|key| !select.projection.iter().any(|item| may_be(item, key)));
    _ = order_by.visit(&mut qualifier);
}

fn qualifier(from: &[TableWithJoins]) -> Option<Qualifier<'_>> {
    let [only] = from else { return None };
    let table = match &only.relation {
        TableFactor::Table { alias: Some(alias), .. } | TableFactor::Derived { alias: Some(alias), .. } => {
            Some(&alias.name)
        }
        TableFactor::Table { name, args: None, .. } => name.0.last().and_then(|part| part.as_ident()),
        _ => None,
    };
    if let Some((table, join)) = table.zip(only.joins.first())
        && let JoinOperator::Join(how)
        | JoinOperator::Inner(how)
        | JoinOperator::Left(how)
        | JoinOperator::LeftOuter(how) = &join.join_operator
        && let JoinConstraint::Using(keys) = how
    {
        let keys = keys.iter().filter_map(|key| key.0.last()?.as_ident()).collect();
        return Some(Qualifier { table, keys, depth: 0 });
    }
    None
}

impl VisitorMut for Qualifier<'_> {
    type Break = Infallible;

    fn pre_visit_query(&mut self, _: &mut Query) -> ControlFlow<Infallible> {
        self.depth += 1;
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, _: &mut Query) -> ControlFlow<Infallible> {
        self.depth -= 1;
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<Infallible> {
        if let Expr::Identifier(name) = expr
            && self.depth == 0
            && self.keys.iter().any(|key| key.value.eq_ignore_ascii_case(&name.value))
        {
            *expr = Expr::CompoundIdentifier(vec![self.table.clone(), name.clone()]);
        }
        ControlFlow::Continue(())
    }
}
