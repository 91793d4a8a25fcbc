//! A query of the catalog in SQLite's words. Each part that differs is replaced by its text, from the inside out.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    AccessExpr, BinaryOperator, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Ident, ObjectName,
    OrderByKind, Query, Select, SelectItem, SetExpr, Subscript, TableAlias, TableFactor, TrimWhereField, Value,
    VisitMut, VisitorMut,
};

use super::kinds::{Kinds, arguments, expressions, name_of};
use super::{folded, last_part, parts, types};
use crate::api::quote;

/// PostgreSQL's name for a function, and SQLite's.
const BUILT_IN: &str = "abs avg bool_and=min bool_or=max btrim=trim coalesce concat concat_ws count dense_rank greatest=max json_agg=json_group_array \
    json_build_object=json_object least=min length lower ltrim max min nullif rank replace round row_number rtrim string_agg strpos=instr substr sum upper";

struct Translator<'a> {
    kinds: &'a Kinds,
    /// The type of what each cast that is being visited starts from.
    sources: Vec<Option<String>>,
    calls: BTreeSet<String>,
}

/// Also returns the functions that it calls and SQLite lacks.
pub(super) fn translate(mut query: Query, kinds: &Kinds) -> (String, BTreeSet<String>) {
    let mut translator = Translator { kinds, sources: Vec::new(), calls: BTreeSet::new() };
    let _ = query.visit(&mut translator);
    (query.to_string(), translator.calls)
}

/// In double quotes, a name that SQLite does not know would be taken for a string.
fn quoted(name: &str) -> String {
    format!("`{}`", name.replace('`', "``"))
}

fn verbatim(text: String) -> Expr {
    Expr::Identifier(Ident::new(text))
}

fn listed(items: &[impl ToString]) -> String {
    Vec::from_iter(items.iter().map(ToString::to_string)).join(", ")
}

fn table(text: String, name: Option<String>) -> TableFactor {
    let text = name.map_or(text.clone(), |name| format!("{text} AS {}", quoted(&name)));
    TableFactor::Table {
        name: ObjectName::from(vec![Ident::new(text)]),
        alias: None,
        args: None,
        with_hints: Vec::new(),
        version: None,
        with_ordinality: false,
        partitions: Vec::new(),
        json_path: None,
        sample: None,
        index_hints: Vec::new(),
    }
}

impl Translator<'_> {
    fn call(&mut self, name: &str, arguments: &[impl ToString]) -> String {
        self.calls.insert(name.to_owned());
        format!("{}({})", quoted(name), listed(arguments))
    }

    fn items(&mut self, array: &Expr) -> String {
        match array {
            Expr::Subquery(_) => array.to_string(),
            _ => format!("(SELECT value FROM json_each({}))", self.call("as array", &[array])),
        }
    }

    fn cast(&mut self, value: &Expr, from: Option<String>, to: &str) -> String {
        let (from, value) = (from.unwrap_or_default(), value.to_string());
        match to {
            _ if to.starts_with('_') => self.call("as array", &[value]),
            _ if types::is_shown_by_name(to) => self.call("oid of", &[quote(to), value]),
            "oid" | "int2" | "int4" | "int8" => format!("CAST({value} AS INTEGER)"),
            "float4" | "float8" | "numeric" => format!("CAST({value} AS REAL)"),
            "bool" => format!("(lower({value}) IN ('1', 't', 'true', 'on', 'yes'))"),
            _ if types::is_shown_by_name(&from) => self.call("name of", &[quote(&from), value]),
            _ if from == "bool" => format!("CASE {value} WHEN 1 THEN 'true' WHEN 0 THEN 'false' END"),
            _ => format!("CAST({value} AS TEXT)"),
        }
    }

    fn function(&mut self, call: &mut Function) -> String {
        let name = last_part(&call.name);
        let own = BUILT_IN
            .split_whitespace()
            .map(|it| it.split_once('=').unwrap_or((it, it)))
            .find(|(theirs, _)| *theirs == name);
        let mut renamed = |name: &str| {
            call.name = ObjectName::from(vec![Ident::new(name)]);
            call.to_string()
        };
        match own {
            Some((_, own)) => renamed(own),
            None if name == "array_agg" => format!("nullif({}, '[]')", renamed("json_group_array")),
            None => match &call.args {
                FunctionArguments::Subquery(query) => {
                    format!("(WITH items(item) AS ({query}) SELECT json_group_array(item) FROM items)")
                }
                _ => self.call(&name, &arguments(call)),
            },
        }
    }

    fn operator(&mut self, left: &Expr, op: &BinaryOperator, right: &Expr) -> Option<String> {
        let symbol =
            if let BinaryOperator::PGCustomBinaryOperator(parts) = op { parts.last()?.clone() } else { op.to_string() };
        let not = if symbol.starts_with('!') { "NOT " } else { "" };
        Some(match symbol.trim_start_matches('!') {
            "~" => format!("({not}{})", self.call("matches", &[left, right])),
            "~*" => format!("({not}{})", self.call("matches", &[left.to_string(), format!("'(?i)' || {right}")])),
            "~~" => format!("({left} {not}LIKE {right} ESCAPE '\\')"),
            _ => format!("{left} {symbol} {right}"),
        })
    }

    /// A function that stands for a table: of an array's items, or else of one row.
    fn rows_of(
        &mut self,
        name: &str,
        arguments: &[Expr],
        alias: Option<&TableAlias>,
        is_numbered: bool,
    ) -> TableFactor {
        let own = alias.map_or(name.to_owned(), |it| folded(&it.name));
        let column = |at: usize, usual: &str| {
            quoted(&alias.and_then(|it| it.columns.get(at)).map_or(usual.to_owned(), |it| folded(&it.name)))
        };
        let number = if is_numbered { format!(", key + 1 AS {}", column(1, "ordinality")) } else { String::new() };
        let value = self.call(if name == "unnest" { "as array" } else { name }, arguments);
        let text = match name {
            "unnest" | "generate_series" | "generate_subscripts" => {
                format!("(SELECT value AS {}{number} FROM json_each({value}))", column(0, &own))
            }
            "pg_get_keywords" => format!("(SELECT value AS word FROM json_each({value}))"),
            _ => format!("(SELECT {value} AS {})", column(0, &own)),
        };
        table(text, Some(own))
    }
}

impl VisitorMut for Translator<'_> {
    type Break = ();

    fn pre_visit_select(&mut self, select: &mut Select) -> ControlFlow<()> {
        for item in &mut select.projection {
            if let SelectItem::UnnamedExpr(expr) = item {
                *item = SelectItem::ExprWithAlias { alias: Ident::with_quote('"', name_of(expr)), expr: expr.clone() };
            }
            if let SelectItem::ExprWithAlias { alias, .. } = item {
                *alias = Ident::new(quoted(&folded(alias)));
            }
        }
        ControlFlow::Continue(())
    }

    fn post_visit_query(&mut self, query: &mut Query) -> ControlFlow<()> {
        if let Some(OrderByKind::Expressions(keys)) = query.order_by.as_mut().map(|it| &mut it.kind) {
            keys.iter_mut().for_each(|key| _ = key.options.nulls_first.get_or_insert(key.options.asc == Some(false)));
        }
        let mut pending = vec![query.body.as_mut()];
        while let Some(body) = pending.pop() {
            match body {
                SetExpr::SetOperation { left, right, .. } => pending.extend([left.as_mut(), right.as_mut()]),
                // SQLite allows no brackets around one side of a union.
                SetExpr::Query(inner)
                    if inner.with.is_none()
                        && inner.order_by.is_none()
                        && inner.limit_clause.is_none()
                        && inner.body.as_select().is_some() =>
                {
                    *body = *inner.body.clone();
                }
                _ => {}
            }
        }
        ControlFlow::Continue(())
    }

    /// SQLite lets no subquery in `FROM` see the tables beside it.
    fn pre_visit_table_factor(&mut self, table: &mut TableFactor) -> ControlFlow<()> {
        let forget = |expr: &mut Expr| {
            if self.kinds.is_an_empty_array(expr) {
                *expr = Expr::value(Value::Null);
            }
        };
        if let TableFactor::UNNEST { array_exprs, .. } = table {
            array_exprs.iter_mut().for_each(forget);
        } else if let TableFactor::Function { args, .. }
        | TableFactor::Table {
            args: Some(datafusion::sql::sqlparser::ast::TableFunctionArgs { args, .. }),
            ..
        } = table
        {
            for argument in args {
                if let FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) = argument {
                    forget(expr);
                }
            }
        }
        ControlFlow::Continue(())
    }

    fn post_visit_table_factor(&mut self, factor: &mut TableFactor) -> ControlFlow<()> {
        *factor = match &*factor {
            TableFactor::Table { name, args: Some(args), alias, with_ordinality, .. } => {
                self.rows_of(&last_part(name), &expressions(&args.args), alias.as_ref(), *with_ordinality)
            }
            TableFactor::Function { name, args, alias, with_ordinality, .. } => {
                self.rows_of(&last_part(name), &expressions(args), alias.as_ref(), *with_ordinality)
            }
            TableFactor::UNNEST { array_exprs, alias, with_ordinality, .. } => {
                self.rows_of("unnest", array_exprs, alias.as_ref(), *with_ordinality)
            }
            TableFactor::Table { name, alias, .. } => {
                let (schema, own) = parts(name);
                let stored = if schema == "information_schema" { format!("{schema}.{own}") } else { own.clone() };
                table(quoted(&stored), Some(alias.as_ref().map_or(own, |it| folded(&it.name))))
            }
            TableFactor::Derived { subquery, alias, .. } => {
                let columns =
                    Vec::from_iter(alias.iter().flat_map(|it| &it.columns).map(|it| quoted(&folded(&it.name))));
                let renamed = format!("(WITH named({}) AS ({subquery}) SELECT * FROM named)", columns.join(", "));
                table(
                    if columns.is_empty() { format!("({subquery})") } else { renamed },
                    alias.as_ref().map(|it| folded(&it.name)),
                )
            }
            _ => return ControlFlow::Continue(()),
        };
        ControlFlow::Continue(())
    }

    fn pre_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
        if let Expr::Cast { expr, .. } = expr {
            self.sources.push(self.kinds.of_expr(expr));
        }
        ControlFlow::Continue(())
    }

    fn post_visit_expr(&mut self, expr: &mut Expr) -> ControlFlow<()> {
        let not = |is_negated: &bool| if *is_negated { "NOT " } else { "" };
        let escape = |it: Option<String>| it.unwrap_or("'\\'".to_owned());
        let text = match expr {
            Expr::Identifier(name) if name.quote_style.is_none() && folded(name) == "current_schema" => {
                self.call("current_schema", &[""])
            }
            Expr::Identifier(name) => quoted(&folded(name)),
            Expr::CompoundIdentifier(parts) => {
                Vec::from_iter(parts[parts.len().saturating_sub(2)..].iter().map(|it| quoted(&folded(it)))).join(".")
            }
            Expr::Value(value) => match &value.value {
                Value::SingleQuotedString(text) | Value::EscapedStringLiteral(text) => quote(text),
                Value::DollarQuotedString(text) => quote(&text.value),
                Value::Placeholder(_) => "(NULL)".to_owned(),
                _ => return ControlFlow::Continue(()),
            },
            Expr::Cast { expr, data_type, .. } => {
                let from = self.sources.pop().flatten();
                self.cast(expr, from, &types::named(&data_type.to_string()))
            }
            Expr::Collate { expr, .. } => expr.to_string(),
            Expr::Function(call) => self.function(call),
            Expr::BinaryOp { left, op, right } => self.operator(left, op, right).unwrap_or_default(),
            Expr::AnyOp { left, compare_op: BinaryOperator::Eq, right, .. } => {
                format!("({left} IN {})", self.items(right))
            }
            Expr::AllOp { left, compare_op: BinaryOperator::NotEq, right } => {
                format!("({left} NOT IN {})", self.items(right))
            }
            Expr::Like { negated, expr, pattern, escape_char, .. } => {
                format!(
                    "({expr} {}LIKE {pattern} ESCAPE {})",
                    not(negated),
                    escape(escape_char.as_ref().map(ToString::to_string))
                )
            }
            Expr::ILike { negated, expr, pattern, escape_char, .. } => {
                format!(
                    "(lower({expr}) {}LIKE lower({pattern}) ESCAPE {})",
                    not(negated),
                    escape(escape_char.as_ref().map(ToString::to_string))
                )
            }
            Expr::Array(array) => format!("json_array({})", listed(&array.elem)),
            Expr::CompoundFieldAccess { root, access_chain } => {
                access_chain.iter().fold(root.to_string(), |whole, step| match step {
                    AccessExpr::Subscript(Subscript::Index { index }) => self.call("item", &[whole, index.to_string()]),
                    AccessExpr::Dot(column) if whole.starts_with('`') && !whole.ends_with(')') => {
                        format!("{whole}.{column}")
                    }
                    _ => self.call("a field or a slice", &[whole]),
                })
            }
            Expr::Trim { expr, trim_where, trim_what, trim_characters } => {
                let side = match trim_where {
                    Some(TrimWhereField::Leading) => "l",
                    Some(TrimWhereField::Trailing) => "r",
                    _ => "",
                };
                let what = trim_what.as_deref().or(trim_characters.as_ref().and_then(|it| it.first()));
                format!("{side}trim({expr}, {})", what.map_or("' '".to_owned(), ToString::to_string))
            }
            Expr::Substring { expr, substring_from, substring_for, .. } => {
                let from = substring_from.as_ref().map_or("1".to_owned(), ToString::to_string);
                self.call(
                    "substring",
                    &[expr.to_string(), from, substring_for.as_ref().map_or("1e9".to_owned(), ToString::to_string)],
                )
            }
            Expr::Position { expr, r#in } => format!("instr({}, {expr})", r#in),
            _ => return ControlFlow::Continue(()),
        };
        *expr = verbatim(text);
        ControlFlow::Continue(())
    }
}
