//! PostgreSQL writes a list as the text `{a,"b c"}`, which DataFusion would take for one item.

use std::sync::LazyLock;

use datafusion::sql::sqlparser::ast::{Array, BinaryOperator, Expr, Value};
use regex::Regex;

use crate::error::{Error, Result};

/// A quoted or a bare item, and the comma after it.
static ITEM: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*(?:"((?s:[^"\\]|\\.)*)"|([^,{}"\\\s][^,{}"\\]*))\s*(?:,|$)"#).expect("it is a valid pattern")
});

/// Turns a text that stands where a list must into that list.
pub(super) fn expand(expr: &mut Expr) -> Result<()> {
    let text = match expr {
        Expr::Nested(inner) => return expand(inner),
        Expr::Value(value) => match &value.value {
            Value::SingleQuotedString(text) => text,
            _ => return Ok(()),
        },
        _ => return Ok(()),
    };
    let items = items(text).ok_or_else(|| {
        Error::new(format!("'{text}' is not a list of plain values")).help("write ['a', 'b'], or '{a,b}'")
    })?;
    *expr = Expr::Array(Array { elem: items.into_iter().map(Expr::value).collect(), named: true });
    Ok(())
}

/// `= ANY('{1,2}')` and `<> ALL` as `IN`, which alone takes the items for numbers or for names, whichever is beside them.
pub(super) fn as_in_list(expr: &Expr) -> Option<Expr> {
    let (left, right, negated) = match expr {
        Expr::AnyOp { left, compare_op: BinaryOperator::Eq, right, .. } => (left, right, false),
        Expr::AllOp { left, compare_op: BinaryOperator::NotEq, right } => (left, right, true),
        _ => return None,
    };
    let as_text = |item| match item {
        Value::Number(text, _) => Some(Expr::value(Value::SingleQuotedString(text))),
        Value::Null => Some(Expr::value(item)),
        _ => None,
    };
    let list = items(super::synonyms::text_of(right)?)?.into_iter().map(as_text).collect::<Option<Vec<_>>>()?;
    (!list.is_empty()).then(|| Expr::InList { expr: left.clone(), list, negated })
}

fn items(text: &str) -> Option<Vec<Value>> {
    let mut rest = text.trim().strip_prefix('{')?.strip_suffix('}')?.trim();
    let (mut items, mut are_numbers) = (Vec::new(), true);
    while !rest.is_empty() {
        let item = ITEM.captures(rest)?;
        items.push(match item.get(2).map(|bare| bare.as_str().trim()) {
            Some(bare) if bare.eq_ignore_ascii_case("null") => None,
            Some(bare) => {
                // `007` may be a name, and compares as a number all the same.
                are_numbers &= bare.parse::<serde_json::Number>().is_ok();
                Some(bare.to_owned())
            }
            None => {
                are_numbers = false;
                Some(unescaped(&item[1]))
            }
        });
        rest = &rest[item[0].len()..];
    }
    let value = |text| if are_numbers { Value::Number(text, false) } else { Value::SingleQuotedString(text) };
    Some(items.into_iter().map(|item| item.map_or(Value::Null, value)).collect())
}

fn unescaped(text: &str) -> String {
    let mut chars = text.chars();
    std::iter::from_fn(|| chars.next().and_then(|c| if c == '\\' { chars.next() } else { Some(c) })).collect()
}
