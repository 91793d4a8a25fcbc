//! The liberties that the vendors' JSON writers, and people who edit their files, take.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, de};
use serde_json::{Map, Value};

/// An object's key, borrowed unless it holds an escape.
#[derive(Deserialize)]
pub(crate) struct Key<'a>(#[serde(borrow)] pub(crate) Cow<'a, str>);

/// An integer, whether or not its writer put it in quotes.
pub(crate) fn integer(value: &Value) -> Option<i64> {
    match value {
        Value::String(text) => text.trim().parse().ok(),
        _ => value.as_i64().or_else(|| value.as_f64().filter(|n| n.fract() == 0.0 && n.abs() < 9e15).map(|n| n as i64)),
    }
}

pub(crate) fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|n: &f64| n.is_finite())
}

/// For `#[serde(deserialize_with)]`: an id or a counter value. The upper bound, decades at any
/// clock, leaves room for sums and differences.
pub(crate) fn unsigned<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
    let value = Value::deserialize(deserializer)?;
    integer(&value)
        .filter(|n| (0..1 << 60).contains(n))
        .ok_or_else(|| de::Error::custom(format!("{value} is no id or counter value")))
}

/// The items of a list, or a lone value as a list of one.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// A string as itself, and anything else as JSON with sorted keys.
pub(crate) fn text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        other => sorted(other.clone()),
    }
}

pub(crate) fn sorted(mut value: Value) -> String {
    value.sort_all_objects();
    value.to_string()
}

/// The fields that have no column of their own, if there are any.
pub(crate) fn rest(fields: Map<String, Value>) -> Option<String> {
    (!fields.is_empty()).then(|| sorted(Value::Object(fields)))
}

/// Turns almost-JSON into JSON: drops comments and trailing commas, and writes `null` for a list
/// item that is missing. Line numbers stay as they were.
pub(crate) fn tidy(text: &str) -> String {
    let mut tidied = String::with_capacity(text.len());
    let mut last = ' ';
    let mut last_at = 0;
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        let length = if next == '"' {
            string_length(rest.as_bytes()).unwrap_or(rest.len())
        } else if rest.starts_with("//") || next == '#' {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
            continue;
        } else if rest.starts_with("/*") {
            let (comment, after) = rest.split_once("*/").unwrap_or((rest, ""));
            tidied.extend(comment.matches('\n'));
            rest = after;
            continue;
        } else {
            next.len_utf8()
        };
        match (last, next) {
            ('[' | ',' | ':', ',') | (':', '}') => tidied.push_str("null"),
            (',', ']' | '}') => tidied.replace_range(last_at..=last_at, " "),
            _ => {}
        }
        if !next.is_whitespace() {
            (last, last_at) = (next, tidied.len());
        }
        tidied.push_str(&rest[..length]);
        rest = &rest[length..];
    }
    tidied
}

/// The length, with its quotes, of the string that `bytes` starts with.
pub(crate) fn string_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?;
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// How many of the bytes are digits before any other, and their value. It tests and adds them all at once,
/// since a loop would end at an unforeseeable place each time.
#[inline(always)]
pub(crate) fn leading_digits(bytes: &[u8; 8]) -> (usize, i64) {
    const ONES: u64 = u64::MAX / 0xFF;
    let values = u64::from_le_bytes(*bytes) ^ (ONES * u64::from(b'0'));
    // A byte over 9 has its top bit set, or gets it from the addition.
    let length = ((values.wrapping_add(ONES * 0x76) | values) & (ONES << 7)).trailing_zeros() / 8;
    let digits = values.unbounded_shl(64 - 8 * length);
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    (length as usize, ((fours & 0xFFFF) * 10_000 + (fours >> 32)) as i64)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn tidying_mends_the_syntax_and_leaves_strings_alone() {
        let text = r#"{"a": [ , "x", , 2,], // note
            /* b */ "url": "http://h/#,]\"", "c": ,}"#;
        let value: serde_json::Value = serde_json::from_str(&super::tidy(text)).unwrap();
        assert_eq!(value, json!({"a": [null, "x", null, 2], "url": "http://h/#,]\"", "c": null}));
    }
}
