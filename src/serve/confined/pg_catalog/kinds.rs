//! PostgreSQL's type of an expression. SQLite has none for a truth or an array, and a client must be told before any row.
//!
//! A column of the catalog has one type wherever its name occurs, so names are looked up with no regard to scope.

use std::collections::HashMap;
use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    AccessExpr, BinaryOperator, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Query, Select,
    SelectItem, SetExpr, TableAlias, TableFactor, UnaryOperator, Value, Visit, Visitor,
};

use super::{folded, functions, last_part, types};

#[derive(Default)]
pub(super) struct Kinds {
    columns: HashMap<String, String>,
    /// What the query itself names. A name may stand for several things.
    aliases: Vec<(String, Expr)>,
}

impl Kinds {
    pub(super) fn of(query: &Query, database: &rusqlite::Connection) -> rusqlite::Result<Self> {
        let mut listed =
            database.prepare("SELECT c.name, lower(c.type) FROM sqlite_schema t, pragma_table_info(t.name) c")?;
        let columns = listed.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?.collect::<Result<_, _>>()?;
        let mut kinds = Self { columns, aliases: Vec::new() };
        let _ = query.visit(&mut kinds);
        Ok(kinds)
    }

    /// The type of a column of the result. A `*` hides how many columns come between its neighbours.
    pub(super) fn of_result(&self, query: &Query, name: &str, place: usize, columns: usize) -> String {
        let by_place = selects(&query.body).into_iter().find_map(|select| {
            let items = || select.projection.iter().map(expression);
            let from_the_end = || items().rev().map_while(|it| it).nth(columns - 1 - place);
            self.of_expr(items().map_while(|it| it).nth(place).or_else(from_the_end)?)
        });
        by_place.or_else(|| self.of_name(name, 0)).unwrap_or("text".to_owned())
    }

    pub(super) fn of_expr(&self, expr: &Expr) -> Option<String> {
        self.within(expr, 0)
    }

    /// No array of the catalog's has an item.
    pub(super) fn is_an_empty_array(&self, expr: &Expr) -> bool {
        matches!(expr, Expr::Identifier(_) | Expr::CompoundIdentifier(_))
            && self.columns.get(&name_of(expr)).is_some_and(|it| it.starts_with('_'))
    }

    fn of_name(&self, name: &str, depth: usize) -> Option<String> {
        let mut meanings = self.aliases.iter().filter(|(own, _)| own == name && depth < 12);
        self.columns.get(name).cloned().or_else(|| meanings.find_map(|(_, expr)| self.within(expr, depth + 3)))
    }

    fn within(&self, expr: &Expr, depth: usize) -> Option<String> {
        use BinaryOperator::{BitwiseAnd, BitwiseOr, Divide, Minus, Modulo, Multiply, Plus, StringConcat};
        let of = |expr: &Expr| self.within(expr, depth);
        let of_first = |query: &Query| of(expression(selects(&query.body).first()?.projection.first()?)?);
        let array_of = |item: Option<String>| format!("_{}", item.as_deref().unwrap_or("text"));
        Some(match expr {
            Expr::Identifier(_) | Expr::CompoundIdentifier(_) => self.of_name(&name_of(expr), depth)?,
            Expr::Nested(inner)
            | Expr::Collate { expr: inner, .. }
            | Expr::UnaryOp { op: UnaryOperator::Minus | UnaryOperator::Plus, expr: inner } => of(inner)?,
            Expr::Cast { data_type, .. } => types::named(&data_type.to_string()),
            Expr::Value(value) => match &value.value {
                Value::Number(digits, _) if digits.contains('.') => "float8".to_owned(),
                Value::Number(..) => "int4".to_owned(),
                Value::Boolean(_) => "bool".to_owned(),
                // A string takes the type of what stands beside it.
                _ => return None,
            },
            Expr::BinaryOp { left, op: Plus | Minus | Multiply | Divide | Modulo | BitwiseAnd | BitwiseOr, right } => {
                of(left).filter(|it| it != "int2").or_else(|| of(right))?
            }
            Expr::BinaryOp { op: StringConcat, .. } | Expr::Trim { .. } | Expr::Substring { .. } => "text".to_owned(),
            Expr::Position { .. } => "int4".to_owned(),
            Expr::Case { conditions, else_result, .. } => {
                let results = || conditions.iter().map(|it| &it.result).chain(else_result.as_deref());
                let has_a_word = results().any(|it| matches!(it, Expr::Value(it) if matches!(&it.value, Value::SingleQuotedString(text) if text.len() != 1)));
                if has_a_word { "text".to_owned() } else { results().find_map(of)? }
            }
            Expr::Subquery(query) => of_first(query)?,
            Expr::Array(array) => array_of(array.elem.iter().find_map(of)),
            Expr::CompoundFieldAccess { root, access_chain } => match access_chain.as_slice() {
                [.., AccessExpr::Dot(field)] => self.of_name(&name_of(field), depth).unwrap_or("int4".to_owned()),
                [.., AccessExpr::Dot(column), _] => of(column)?.strip_prefix('_')?.to_owned(),
                _ => of(root)?.strip_prefix('_')?.to_owned(),
            },
            Expr::Function(call) => {
                let given = || arguments(call).into_iter().find_map(|it| of(&it));
                match (last_part(&call.name).as_str(), &call.args) {
                    (_, datafusion::sql::sqlparser::ast::FunctionArguments::Subquery(query)) => {
                        array_of(of_first(query))
                    }
                    ("array_agg", _) => array_of(given()),
                    ("unnest", _) => given()?.strip_prefix('_')?.to_owned(),
                    ("coalesce" | "nullif" | "min" | "max" | "greatest" | "least" | "abs", _) => given()?,
                    (name, _) => functions::result_of(name).to_owned(),
                }
            }
            _ => "bool".to_owned(),
        })
    }

    fn learn_columns(&mut self, alias: &TableAlias, query: &Query) {
        for select in selects(&query.body) {
            let named = alias.columns.iter().zip(&select.projection);
            self.aliases
                .extend(named.filter_map(|(column, item)| Some((folded(&column.name), expression(item)?.clone()))));
        }
    }
}

impl Visitor for Kinds {
    type Break = ();

    fn pre_visit_query(&mut self, query: &Query) -> ControlFlow<()> {
        query.with.iter().flat_map(|it| &it.cte_tables).for_each(|it| self.learn_columns(&it.alias, &it.query));
        ControlFlow::Continue(())
    }

    fn pre_visit_select(&mut self, select: &Select) -> ControlFlow<()> {
        let named = |item: &SelectItem| match item {
            SelectItem::ExprWithAlias { expr, alias } => Some((folded(alias), expr.clone())),
            _ => None,
        };
        self.aliases.extend(select.projection.iter().filter_map(named));
        ControlFlow::Continue(())
    }

    fn pre_visit_table_factor(&mut self, table: &TableFactor) -> ControlFlow<()> {
        match table {
            TableFactor::Derived { subquery, alias: Some(alias), .. } => self.learn_columns(alias, subquery),
            TableFactor::Table { name, args: Some(_), alias: Some(alias), .. }
                if last_part(name) == "generate_series" =>
            {
                let column = alias.columns.first().map_or(&alias.name, |it| &it.name);
                self.aliases.push((folded(column), Expr::value(Value::Number("1".to_owned(), false))));
            }
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

/// What PostgreSQL calls a column that has no alias.
pub(super) fn name_of(expr: &Expr) -> String {
    match expr {
        Expr::Identifier(name) => folded(name),
        Expr::CompoundIdentifier(parts) => parts.last().map(folded).unwrap_or_default(),
        Expr::Function(call) => last_part(&call.name),
        Expr::Cast { expr, .. } | Expr::Nested(expr) => name_of(expr),
        Expr::Case { .. } => "case".to_owned(),
        Expr::Exists { .. } => "exists".to_owned(),
        _ => "?column?".to_owned(),
    }
}

fn expression(item: &SelectItem) -> Option<&Expr> {
    match item {
        SelectItem::UnnamedExpr(expr) | SelectItem::ExprWithAlias { expr, .. } => Some(expr),
        _ => None,
    }
}

fn selects(body: &SetExpr) -> Vec<&Select> {
    match body {
        SetExpr::Select(select) => vec![select],
        SetExpr::Query(query) => selects(&query.body),
        SetExpr::SetOperation { left, right, .. } => [selects(left), selects(right)].concat(),
        _ => Vec::new(),
    }
}

pub(super) fn arguments(call: &Function) -> Vec<Expr> {
    if let FunctionArguments::List(list) = &call.args { expressions(&list.args) } else { Vec::new() }
}

pub(super) fn expressions(arguments: &[FunctionArg]) -> Vec<Expr> {
    let plain = |it: &FunctionArg| {
        if let FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) = it { Some(expr.clone()) } else { None }
    };
    arguments.iter().filter_map(plain).collect()
}
