//! PostgreSQL's patterns for dates, such as `YYYY-MM-DD`. DataFusion knows only `%Y-%m-%d`, and would
//! print the other as it stands.

use datafusion::sql::sqlparser::ast::{Expr, Function, FunctionArg, FunctionArgExpr, FunctionArguments, Value};

use crate::error::{Error, Result};

/// A pattern comes before any that it starts with. Those in capitals match in either case.
const PATTERNS: [(&str, &str); 25] = [
    ("YYYY", "%Y"),
    ("IYYY", "%G"),
    ("YY", "%y"),
    ("FMMonth", "%B"),
    ("FMDay", "%A"),
    ("FMMM", "%-m"),
    ("FMDD", "%-d"),
    ("Mon", "%b"),
    ("Dy", "%a"),
    ("MM", "%m"),
    ("DDD", "%j"),
    ("DD", "%d"),
    ("IW", "%V"),
    ("ID", "%u"),
    ("HH24", "%H"),
    ("HH12", "%I"),
    ("HH", "%I"),
    ("MI", "%M"),
    ("SS", "%S"),
    ("MS", "%3f"),
    ("US", "%6f"),
    ("TZH:TZM", "%:z"),
    ("AM", "%p"),
    ("PM", "%p"),
    ("Q", "%q"),
];

/// They start with one of the above and mean something else.
const LOOKALIKES: [&str; 3] = ["Month", "SSSS", "IDDD"];

pub(super) fn translate_in(function: &mut Function) -> Result<()> {
    let name = function.name.0.last().and_then(|part| part.as_ident()).map(|name| name.value.to_lowercase());
    let takes_patterns = name.is_some_and(|name| {
        ["to_char", "date_format", "to_date", "to_time", "to_unixtime"].contains(&name.as_str())
            || name.starts_with("to_timestamp")
    });
    let (true, FunctionArguments::List(list)) = (takes_patterns, &mut function.args) else { return Ok(()) };
    for argument in list.args.iter_mut().skip(1) {
        if let FunctionArg::Unnamed(FunctionArgExpr::Expr(expr)) = argument {
            translate_literal(expr)?;
        }
    }
    Ok(())
}

fn translate_literal(expr: &mut Expr) -> Result<()> {
    match expr {
        Expr::Nested(inner) | Expr::Cast { expr: inner, .. } => return translate_literal(inner),
        Expr::Value(value) => match &mut value.value {
            // `pretty` and `ISO8601` choose how a duration is written.
            Value::SingleQuotedString(text)
                if !text.contains('%') && !["pretty", "ISO8601"].contains(&text.as_str()) =>
            {
                *text = translate(text)?;
            }
            _ => {}
        },
        _ => {}
    }
    Ok(())
}

fn translate(pattern: &str) -> Result<String> {
    let (mut translated, mut rest) = (String::new(), pattern);
    while let Some(next) = rest.chars().next() {
        let starts_with =
            |own: &str| rest.starts_with(own) || (own.to_uppercase() == own && rest.starts_with(&own.to_lowercase()));
        let known =
            PATTERNS.iter().find(|(own, _)| starts_with(own)).filter(|_| !LOOKALIKES.into_iter().any(starts_with));
        let (piece, after) = match known {
            Some((_, "%p")) if next.is_lowercase() => ("%P", &rest[2..]),
            Some((own, chrono)) => (*chrono, &rest[own.len()..]),
            None if next == '"' => rest[1..].split_once('"').unwrap_or((&rest[1..], "")),
            None if !next.is_ascii_alphanumeric() => rest.split_at(next.len_utf8()),
            None => {
                return Err(Error::new(format!("the date pattern '{pattern}' is not supported from '{rest}' on"))
                    .help("write it as in '%Y-%m-%d %H:%M:%S', or put plain text in double quotes"));
            }
        };
        translated += piece;
        rest = after;
    }
    Ok(translated)
}
