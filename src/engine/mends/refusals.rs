//! Forms that DataFusion accepts and gives another meaning. Each is refused, with what to write instead.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    Expr, Ident, JoinConstraint, JoinOperator, Select, SelectItem, SetExpr, SetOperator, SetQuantifier, TableFactor,
    visit_expressions,
};

use crate::error::{Error, Result};

/// DataFusion ignores how often a row comes on the right side.
pub(super) fn counted_sets(body: &SetExpr) -> Result<()> {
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

/// It takes a shared key from the left side, which has none for a row that only the right side has.
pub(super) fn shared_outer_keys(select: &Select) -> Result<()> {
    let has_star = select.projection.iter().any(|item| matches!(item, SelectItem::Wildcard(_)));
    let names_bare = |key: &Ident| {
        let find = |expr: &Expr| match expr {
            Expr::Identifier(name) if name.value.eq_ignore_ascii_case(&key.value) => ControlFlow::Break(()),
            _ => ControlFlow::Continue(()),
        };
        let Select { projection, selection, group_by, qualify, .. } = select;
        let found = [
            visit_expressions(projection, find),
            visit_expressions(selection, find),
            visit_expressions(group_by, find),
            visit_expressions(qualify, find),
        ];
        found.iter().any(ControlFlow::is_break)
    };
    for join in select.from.iter().flat_map(|table| &table.joins) {
        let (JoinOperator::FullOuter(how) | JoinOperator::Right(how) | JoinOperator::RightOuter(how)) =
            &join.join_operator
        else {
            continue;
        };
        let is_misread = match how {
            JoinConstraint::Using(keys) => {
                has_star || keys.iter().filter_map(|key| key.0.last()?.as_ident()).any(names_bare)
            }
            other => *other == JoinConstraint::Natural,
        };
        if is_misread {
            return Err(Error::new("the shared key of a FULL or RIGHT JOIN cannot be read without its table's name")
                .help("join with ON a.key = b.key, and select coalesce(a.key, b.key)"));
        }
    }
    Ok(())
}

/// It reads `1_000` as 1, named `_000`.
pub(super) fn grouped_digits(select: &Select) -> Result<()> {
    let is_digits = |name: &Ident| {
        let rest = name.value.strip_prefix('_').filter(|_| name.quote_style.is_none());
        rest.is_some_and(|rest| rest.len() >= 3 && rest.chars().all(|c| c == '_' || c.is_ascii_digit()))
    };
    match select.projection.iter().any(|it| matches!(it, SelectItem::ExprWithAlias { alias, .. } if is_digits(alias))) {
        true => Err(Error::new("a number cannot have `_` among its digits").help("write 1000, or 1e3")),
        false => Ok(()),
    }
}

/// It would give every row.
pub(super) fn samples(table: &TableFactor) -> Result<()> {
    match table {
        TableFactor::Table { sample: Some(_), .. } | TableFactor::Derived { sample: Some(_), .. } => {
            Err(Error::new("TABLESAMPLE is not supported").help("write WHERE random() < 0.1, or use LIMIT"))
        }
        _ => Ok(()),
    }
}

/// It takes the pattern for a regular expression that may match anywhere.
pub(super) fn similar_to() -> Error {
    Error::new("SIMILAR TO is not supported").help("use LIKE, or ~ with a regular expression such as '^conv[0-9]+$'")
}

/// No run can have such a name, so it would match nothing.
pub(super) fn selector_for_a_name(column: &Expr, value: &Expr) -> Result<()> {
    let name = match column {
        Expr::Identifier(name) => Some(name),
        Expr::CompoundIdentifier(parts) => parts.last(),
        _ => None,
    };
    match (name, value) {
        (Some(name), Expr::Value(text)) if name.value == "run_id" && ["'latest'", "'previous'"].contains(&text.to_string().as_str()) => {
            Err(Error::new(format!("{text} is a selector, and no run_id")).help(
                "write run_id = (SELECT run_id FROM runs ORDER BY ingested_at DESC LIMIT 1); or in the shell, `.use latest`",
            ))
        }
        _ => Ok(()),
    }
}
