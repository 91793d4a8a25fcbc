//! Values for the placeholders of a query. They become literals, so they can stand wherever one can, even
//! as the runs of `compare($1, $2)`.

use std::collections::BTreeSet;
use std::time::SystemTime;

use chrono::{DateTime, Utc};
use datafusion::sql::sqlparser::tokenizer::Token;

use crate::engine::{quote, tokens};
use crate::error::{Error, ErrorKind, Result};

/// The value of `?`, of `$1` or of `$name`. Make one with `into`. Text stays text, whatever it holds.
#[derive(Debug, Clone, PartialEq)]
pub struct Parameter {
    name: Option<String>,
    literal: String,
}

impl Parameter {
    /// The value of `$name`.
    pub fn named(name: impl Into<String>, value: impl Into<Self>) -> Self {
        Self { name: Some(name.into()), ..value.into() }
    }

    fn of(literal: String) -> Self {
        Self { name: None, literal: if literal.starts_with('-') { format!("({literal})") } else { literal } }
    }
}

macro_rules! from {
    ($($kind:ty $(where $item:ident)?: |$value:ident| $literal:expr;)+) => {
        $(impl$(<$item: Into<Self>>)? From<$kind> for Parameter {
            fn from($value: $kind) -> Self {
                Self::of($literal)
            }
        })+
    };
}

from! {
    bool: |value| value.to_string();
    i32: |value| value.to_string();
    i64: |value| value.to_string();
    f64: |value| if value.is_finite() { format!("{value:?}") } else { format!("CAST('{value}' AS DOUBLE)") };
    &str: |text| quote(text);
    String: |text| quote(&text);
    SystemTime: |time| format!("CAST('{}' AS TIMESTAMPTZ)", DateTime::<Utc>::from(time).to_rfc3339());
    Option<T> where T: |value| value.map_or("NULL".to_owned(), |value| value.into().literal);
    Vec<T> where T: |items| format!("ARRAY[{}]", Vec::from_iter(items.into_iter().map(|it| it.into().literal)).join(", "));
}

/// With no parameters the text stays as it is, so that `PREPARE` keeps its placeholders.
pub(super) fn bind(sql: &str, parameters: &[Parameter]) -> Result<String> {
    let wrong =
        |what: String| Error::new(what).help("give one value for each ?, $1 or $name").of_kind(ErrorKind::Syntax);
    // Text that cannot be cut into tokens fails in the parser, which says where.
    let Some(tokens) = tokens(sql).filter(|_| !parameters.is_empty()) else { return Ok(sql.to_owned()) };
    let (mut bound, mut copied, mut marks, mut used) = (String::new(), 0, 0.., BTreeSet::new());
    for (token, place) in tokens {
        let Token::Placeholder(placeholder) = token else { continue };
        let at = match (placeholder[1..].parse::<usize>(), &placeholder[1..]) {
            (Ok(number), _) => number.checked_sub(1),
            (_, "") => marks.next(),
            (_, name) => parameters.iter().position(|it| it.name.as_deref() == Some(name)),
        };
        let at = at
            .filter(|at| *at < parameters.len())
            .ok_or_else(|| wrong(format!("there is no value for {placeholder}")))?;
        // The spaces keep a literal from joining what is beside it.
        bound.extend([&sql[copied..place.start], " ", &parameters[at].literal, " "]);
        copied = place.end;
        used.insert(at);
    }
    match (0..parameters.len()).find(|at| !used.contains(at)) {
        Some(at) => Err(wrong(format!(
            "the SQL has no place for parameter {}",
            parameters[at].name.clone().unwrap_or((at + 1).to_string())
        ))),
        None => Ok(bound + &sql[copied..]),
    }
}
