//! PostgreSQL's forms that dashboards write, in words that DataFusion has.

use std::ops::ControlFlow;

use datafusion::sql::sqlparser::ast::{
    BinaryOperator, DataType, ExactNumberInfo, Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments,
    TimezoneInfo, Value, visit_expressions_mut,
};
use datafusion::sql::sqlparser::dialect::GenericDialect;
use datafusion::sql::sqlparser::parser::Parser;

use crate::engine::quote;

/// A function, how many arguments it has, and what it stands for.
const FUNCTIONS: [(&str, usize, &str); 9] = [
    ("age", 1, "age(current_date, $1)"),
    ("ceiling", 1, "ceil($1)"),
    ("date", 1, "CAST($1 AS DATE)"),
    ("date_trunc", 3, "timezone($3, date_trunc($1, timezone($3, $2)))"),
    ("localtime", 0, "CAST(CAST(now() AS TIMESTAMP) AS TIME)"),
    ("localtimestamp", 0, "CAST(now() AS TIMESTAMP)"),
    ("make_time", 3, "CAST(TIMESTAMP '1970-01-01' + INTERVAL '1 second' * ($1 * 3600 + $2 * 60 + $3) AS TIME)"),
    ("make_timestamp", 6, "make_date($1, $2, $3) + INTERVAL '1 second' * ($4 * 3600 + $5 * 60 + $6)"),
    ("mod", 2, "$1 % $2"),
];
/// The arguments of `make_interval`, in order.
const UNITS: [(&str, &str); 7] = [
    ("years", "year"),
    ("months", "month"),
    ("weeks", "week"),
    ("days", "day"),
    ("hours", "hour"),
    ("mins", "minute"),
    ("secs", "second"),
];

/// An expression with these in place of `$1` and so on.
pub(super) fn filled(template: &str, arguments: &[&Expr]) -> Option<Expr> {
    let mut whole = Parser::new(&GenericDialect).try_with_sql(template).and_then(|mut it| it.parse_expr()).ok()?;
    let _ = visit_expressions_mut(&mut whole, |expr| {
        if let Expr::Value(value) = expr
            && let Value::Placeholder(name) = &value.value
            && let Some(argument) = name[1..].parse::<usize>().ok().and_then(|number| arguments.get(number - 1))
        {
            *expr = (*argument).clone();
        }
        ControlFlow::<()>::Continue(())
    });
    Some(whole)
}

pub(super) fn text_of(expr: &Expr) -> Option<&String> {
    match expr {
        Expr::Nested(inner) => text_of(inner),
        Expr::Cast { expr, data_type: DataType::Text | DataType::Varchar(_), .. } => text_of(expr),
        Expr::Value(value) => {
            if let Value::SingleQuotedString(text) = &value.value {
                Some(text)
            } else {
                None
            }
        }
        _ => None,
    }
}

/// With any name that it has.
type Argument<'a> = (Option<&'a str>, &'a Expr);

/// Its name is in small letters.
pub(super) fn parts_of(call: &Function) -> Option<(String, Vec<Argument<'_>>)> {
    fn argument(it: &FunctionArg) -> Option<Argument<'_>> {
        match it {
            FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) => Some((None, expr)),
            FunctionArg::Named { name, arg: FunctionArgExpr::Expr(expr), .. }
            | FunctionArg::ExprNamed { name: Expr::Identifier(name), arg: FunctionArgExpr::Expr(expr), .. } => {
                Some((Some(&name.value), expr))
            }
            _ => None,
        }
    }
    let arguments = if let FunctionArguments::List(list) = &call.args {
        list.args.iter().map(argument).collect::<Option<_>>()?
    } else {
        Vec::new()
    };
    Some((call.name.0.last()?.as_ident()?.value.to_lowercase(), arguments))
}

/// Those inside it have been replaced already.
pub(super) fn replacement(expr: &Expr) -> Option<Expr> {
    match expr {
        Expr::Identifier(name) if name.quote_style.is_none() => {
            filled(FUNCTIONS.iter().find(|(own, count, _)| *count == 0 && name.value.eq_ignore_ascii_case(own))?.2, &[])
        }
        Expr::Function(call) => for_a_call(call),
        Expr::Extract { field, expr, .. } => date_part(field.to_string().trim_matches('\''), expr),
        Expr::AtTimeZone { timestamp, time_zone } => filled("timezone($1, $2)", &[time_zone, timestamp]),
        // A part of a date is a whole number here, and would divide as one.
        Expr::BinaryOp { left, op: BinaryOperator::Divide, right } if is_a_date_part(left) => {
            filled("CAST($1 AS DOUBLE) / $2", &[left, right])
        }
        // DataFusion's has only seven digits.
        Expr::Cast { expr, data_type: DataType::Float(ExactNumberInfo::None), .. } => {
            filled("CAST($1 AS DOUBLE)", &[expr])
        }
        Expr::TypedString(it) if it.value.value == Value::SingleQuotedString("epoch".to_owned()) => {
            let has_zone =
                matches!(it.data_type, DataType::Timestamp(_, TimezoneInfo::WithTimeZone | TimezoneInfo::Tz));
            filled(if has_zone { "TIMESTAMPTZ '1970-01-01T00:00:00Z'" } else { "TIMESTAMP '1970-01-01'" }, &[])
        }
        Expr::Substring { expr, substring_from: Some(from), substring_for: None, .. } if text_of(from).is_some() => {
            filled("regexp_match($1, $2)[1]", &[expr, from])
        }
        Expr::Like { negated, expr, pattern, escape_char: Some(mark), any: false }
        | Expr::ILike { negated, expr, pattern, escape_char: Some(mark), any: false } => {
            let Value::SingleQuotedString(mark) = &mark.value else { return None };
            let pattern = with_backslashes(pattern, mark.parse().ok().filter(|mark| *mark != '\\')?)?;
            filled(&format!("$1 {} LIKE $2", if *negated { "NOT" } else { "" }), &[expr, &pattern])
        }
        _ => None,
    }
    .map(|found| match (expr, found) {
        (Expr::ILike { .. }, Expr::Like { negated, any, expr, pattern, escape_char }) => {
            Expr::ILike { negated, any, expr, pattern, escape_char }
        }
        (_, found) => found,
    })
}

fn for_a_call(call: &Function) -> Option<Expr> {
    let (name, named) = parts_of(call)?;
    let arguments = Vec::from_iter(named.iter().map(|(_, expr)| *expr));
    match (name.as_str(), arguments.as_slice()) {
        ("date_part", [field, value]) => date_part(text_of(field)?, value),
        ("make_interval", [_, ..]) => {
            let term = |(at, (name, _)): (usize, &(Option<&str>, _))| {
                let (_, unit) =
                    name.map_or(UNITS.get(at), |name| UNITS.iter().find(|(own, _)| name.eq_ignore_ascii_case(own)))?;
                Some(format!("INTERVAL '1 {unit}' * ${}", at + 1))
            };
            filled(&named.iter().enumerate().map(term).collect::<Option<Vec<_>>>()?.join(" + "), &arguments)
        }
        _ => filled(FUNCTIONS.iter().find(|(own, count, _)| *own == name && *count == arguments.len())?.2, &arguments),
    }
}

fn date_part(field: &str, value: &Expr) -> Option<Expr> {
    let template = match field.to_lowercase().trim_end_matches('s') {
        "epoch" => "epoch($1)",
        "second" => "date_part('microsecond', in_days($1)) / 1e6",
        "millisecond" => "date_part('microsecond', in_days($1)) / 1e3",
        "decade" => "date_part('year', $1) / 10",
        _ => &format!("date_part({}, in_days($1))", quote(field)),
    };
    filled(template, &[value])
}

fn is_a_date_part(expr: &Expr) -> bool {
    match expr {
        Expr::Nested(inner) => is_a_date_part(inner),
        Expr::BinaryOp { left, op: BinaryOperator::Plus | BinaryOperator::Minus | BinaryOperator::Multiply, right } => {
            is_a_date_part(left) || is_a_date_part(right)
        }
        Expr::Function(call) => parts_of(call).is_some_and(|(name, _)| name == "date_part"),
        _ => false,
    }
}

/// A pattern of strings, with the only escape that DataFusion knows.
fn with_backslashes(pattern: &Expr, mark: char) -> Option<Expr> {
    match pattern {
        Expr::Nested(inner) => with_backslashes(inner, mark),
        Expr::BinaryOp { left, op: BinaryOperator::StringConcat, right } => {
            filled("$1 || $2", &[&with_backslashes(left, mark)?, &with_backslashes(right, mark)?])
        }
        _ => {
            let (mut chars, mut text) = (text_of(pattern)?.chars(), String::new());
            while let Some(next) = chars.next() {
                let (is_plain, next) = if next == mark { (true, chars.next()?) } else { (next == '\\', next) };
                text.extend((is_plain && "%_\\".contains(next)).then_some('\\').into_iter().chain([next]));
            }
            Some(Expr::value(Value::SingleQuotedString(text)))
        }
    }
}
