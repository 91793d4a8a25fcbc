//! Columns that PostgreSQL's queries count on being named otherwise than DataFusion names them.

use datafusion::sql::sqlparser::ast::{
    Expr, Ident, Query, Select, SelectItem, SetExpr, TableAliasColumnDef, TableFactor,
};

/// A cast has the name of what it converts, so `SELECT t, t::date` would be refused for having two of a name.
pub(super) fn of_casts(select: &mut Select) {
    fn converted(item: &SelectItem) -> Option<&Expr> {
        let SelectItem::UnnamedExpr(whole) = item else { return None };
        std::iter::successors(Some(whole), |it| if let Expr::Cast { expr, .. } = it { Some(expr) } else { None }).last()
    }
    for at in 0..select.projection.len() {
        let SelectItem::UnnamedExpr(cast @ Expr::Cast { .. }) = &select.projection[at] else { continue };
        let own = converted(&select.projection[at]);
        let has_its_name = |other: &SelectItem| match other {
            SelectItem::Wildcard(_) => other.to_string() == "*" && matches!(own, Some(Expr::Identifier(_))),
            _ => converted(other) == own,
        };
        if select.projection.iter().filter(|it| has_its_name(it)).count() > 1 {
            let alias = Ident::with_quote('"', cast.to_string());
            select.projection[at] = SelectItem::ExprWithAlias { expr: cast.clone(), alias };
        }
    }
}

/// `generate_series(1, 3) AS n` has the column `n`, unless the query asks for DataFusion's `value`.
pub(super) fn of_series(query: &mut Query) {
    let is_unnamed = |table: &TableFactor| {
        matches!(table, TableFactor::Table { name, args: Some(_), alias: Some(alias), .. }
            if alias.columns.is_empty() && name.to_string().eq_ignore_ascii_case("generate_series"))
    };
    let SetExpr::Select(select) = query.body.as_ref() else { return };
    let has_any =
        select.from.iter().flat_map(|it| it.joins.iter().map(|it| &it.relation).chain([&it.relation])).any(is_unnamed);
    if !has_any || query.to_string().contains("value") {
        return;
    }
    let SetExpr::Select(select) = query.body.as_mut() else { return };
    for from in &mut select.from {
        for table in from.joins.iter_mut().map(|it| &mut it.relation).chain([&mut from.relation]) {
            if is_unnamed(table)
                && let TableFactor::Table { alias: Some(alias), .. } = table
            {
                alias.columns.push(TableAliasColumnDef { name: alias.name.clone(), data_type: None });
            }
        }
    }
}
