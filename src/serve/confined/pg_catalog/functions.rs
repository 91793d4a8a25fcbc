//! PostgreSQL's functions, as far as clients call them on the catalog.
//!
//! Any other is an error once it is called with a value. Most never are, since they take rows of a table that has none.

use std::collections::BTreeSet;
use std::sync::Arc;

use regex::Regex;
use rusqlite::functions::FunctionFlags;
use rusqlite::types::Value;
use serde_json::{Value as Json, json};

use super::contents::Names;
use super::{Variables, types};
use crate::api::{CATALOG, quote};

pub(super) struct Lookups {
    pub(super) names: Names,
    pub(super) variables: Variables,
}

/// By type, the functions that give no text.
const RESULTS: [(&str, &str); 6] = [
    (
        "int4",
        "array_length array_lower array_upper cardinality generate_series generate_subscripts length pg_backend_pid strpos",
    ),
    (
        "int8",
        "count dense_rank pg_indexes_size pg_relation_size pg_table_size pg_total_relation_size rank row_number sum",
    ),
    ("bool", "bool_and bool_or pg_has_role pg_is_in_recovery pg_is_other_temp_schema pg_relation_is_publishable"),
    ("_text", "current_schemas parse_ident string_to_array"),
    ("regclass", "to_regclass"),
    ("regtype", "to_regtype"),
];
/// With those that start with `pg_`, the functions that only the catalog has.
const OWN: &str = "col_description current_catalog current_database current_schema current_schemas current_setting current_user format_type \
    obj_description parse_ident quote_ident quote_literal session_user set_config to_regclass to_regtype user version";
/// The reserved words that could be the name of a column.
const RESERVED: &str = "all analyze and any array as asc both case cast check collate column constraint create default desc distinct do else end except \
    false fetch for from grant group having in into is join leading like limit not null offset on only or order primary references select table then to \
    trailing true union unique user using when where window with";

fn is_among(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|it| it == word)
}

pub(super) fn result_of(name: &str) -> &'static str {
    let is_a_test = name.ends_with("_privilege") || name.ends_with("_is_visible");
    RESULTS
        .iter()
        .find(|(_, names)| is_among(names, name))
        .map_or(if is_a_test { "bool" } else { "text" }, |(kind, _)| kind)
}

/// Whether a query that reads no table, and makes these calls, is one for the catalog.
pub(super) fn suffice_for(calls: &[String]) -> bool {
    let is_own = |name: &String| {
        name.starts_with("pg_") || name.ends_with("_privilege") || types::is_an_oid(name) || is_among(OWN, name)
    };
    let is_shared = |name: &String| {
        is_among("array_length array_lower array_upper coalesce format lower split_part string_to_array", name)
    };
    calls.iter().any(is_own) && calls.iter().all(|name| is_own(name) || is_shared(name))
}

pub(super) fn constants(variables: &Variables) -> [(&'static str, String); 7] {
    let of = |name: &str| variables.get(name).cloned().unwrap_or_default();
    // Drivers read the number to choose their queries.
    let version = format!("PostgreSQL {} (vaisql {})", of("server_version"), env!("CARGO_PKG_VERSION"));
    let user = of("session_authorization");
    [
        ("version", version),
        ("current_database", CATALOG.to_owned()),
        ("current_catalog", CATALOG.to_owned()),
        ("current_schema", "public".to_owned()),
        ("current_user", user.clone()),
        ("session_user", user.clone()),
        ("user", user),
    ]
}

pub(super) fn setting(variables: &Variables, name: &str) -> Result<String, String> {
    variables
        .get(&name.to_lowercase())
        .cloned()
        .ok_or_else(|| format!("unrecognized configuration parameter \"{name}\""))
}

pub(super) fn register(
    database: &rusqlite::Connection,
    calls: &BTreeSet<String>,
    lookups: &Arc<Lookups>,
) -> rusqlite::Result<()> {
    calls.iter().try_for_each(|name| {
        let (own, lookups) = (name.clone(), Arc::clone(lookups));
        database.create_scalar_function(name.as_str(), -1, FunctionFlags::SQLITE_UTF8, move |call| {
            let arguments = (0..call.len()).map(|at| call.get(at).map(text_of)).collect::<Result<Vec<_>, _>>()?;
            let result =
                lookups.call(&own, &arguments).map_err(|cause| rusqlite::Error::UserFunctionError(cause.into()))?;
            Ok(match result {
                Json::Null => Value::Null,
                Json::Bool(truth) => Value::Integer(truth.into()),
                Json::Number(number) => number.as_i64().map_or(Value::Null, Value::Integer),
                Json::String(text) => Value::Text(text),
                array => Value::Text(array.to_string()),
            })
        })
    })
}

pub(super) fn text_of(value: Value) -> Option<String> {
    match value {
        Value::Integer(number) => Some(number.to_string()),
        Value::Real(number) => Some(number.to_string()),
        Value::Text(text) => Some(text),
        Value::Null | Value::Blob(_) => None,
    }
}

/// The items of an array, which is JSON, or PostgreSQL's `{a,b}`.
pub(super) fn items(array: &str) -> Vec<Json> {
    let item = |text: &str| text.parse::<i64>().map_or_else(|_| json!(text.trim_matches('"')), Json::from);
    let inner = array.trim_start_matches('{').trim_end_matches('}');
    serde_json::from_str(array)
        .unwrap_or_else(|_| inner.split(',').map(str::trim).filter(|it| !it.is_empty()).map(item).collect())
}

impl Lookups {
    pub(super) fn name_of(&self, kind: &str, oid: &str) -> Option<&String> {
        self.names.get(&(kind.to_owned(), oid.parse().ok()?))
    }

    fn oid_of(&self, kind: &str, name: &str) -> Option<i64> {
        let own = split_name(name).pop()?;
        let by_name =
            || self.names.iter().find(|((own_kind, _), it)| own_kind == kind && **it == own).map(|((_, oid), _)| *oid);
        name.parse().ok().or_else(|| if kind == "regtype" { types::oid_of(&types::named(name)) } else { by_name() })
    }

    fn call(&self, name: &str, arguments: &[Option<String>]) -> Result<Json, String> {
        let given = Vec::from_iter(arguments.iter().map(Option::as_deref));
        let number = |text: &str| text.parse::<f64>().map(|it| it as i64).map_err(|_| format!("{text} is no number"));
        let pattern = |text: &str| Regex::new(text).map_err(|cause| cause.to_string());
        if let Some((_, value)) = constants(&self.variables).into_iter().find(|(own, _)| *own == name) {
            return Ok(value.into());
        }
        Ok(match (name, given.as_slice()) {
            ("format", [Some(pattern), values @ ..]) => format(pattern, values)?.into(),
            (_, [None, ..]) | ("oid of" | "name of" | "item" | "matches", [_, None]) => Json::Null,
            ("oid of", [Some(kind), Some(name)]) => {
                self.oid_of(kind, name).ok_or(format!("relation \"{name}\" does not exist"))?.into()
            }
            ("name of", [Some(kind), Some(oid)]) => self.name_of(kind, oid).map_or(*oid, String::as_str).into(),
            ("to_regclass" | "to_regtype", [Some(own)]) => self.oid_of(&name[3..], own).into(),
            ("format_type", [Some(oid), _]) => self.name_of("regtype", oid).map_or("-", String::as_str).into(),
            ("obj_description", [Some(oid)] | [Some(oid), Some("pg_class")]) => json!(self.name_of("0", oid)),
            ("col_description", [Some(oid), Some(column)]) => json!(self.name_of(column, oid)),
            ("pg_get_viewdef", [Some(view), ..]) => {
                json!(self.oid_of("regclass", view).and_then(|oid| self.name_of("definition", &oid.to_string())))
            }
            (
                "obj_description"
                | "shobj_description"
                | "pg_get_serial_sequence"
                | "pg_get_partkeydef"
                | "pg_get_function_result"
                | "pg_get_function_arguments",
                _,
            ) => Json::Null,
            _ if name.starts_with("pg_") && name.ends_with("_size") => Json::Null,
            _ if name.ends_with("_is_visible") || name == "pg_has_role" => true.into(),
            (_, [.., Some(wanted)]) if name.ends_with("_privilege") => {
                pattern("(?i)select|usage|connect|execute")?.is_match(wanted).into()
            }
            ("pg_is_in_recovery" | "pg_is_other_temp_schema" | "pg_relation_is_publishable", _) => false.into(),
            // Nobody here can take such a lock.
            ("pg_advisory_unlock_all" | "pg_tablespace_location", _) => "".into(),
            ("pg_my_temp_schema", []) => 0.into(),
            ("pg_backend_pid", []) => std::process::id().into(),
            ("pg_get_userbyid", _) => setting(&self.variables, "session_authorization")?.into(),
            ("pg_encoding_to_char" | "pg_client_encoding", _) => "UTF8".into(),
            ("pg_get_keywords", []) => RESERVED.split_whitespace().collect(),
            ("current_schemas", [Some(has_all)]) => json!(["pg_catalog", "public"][usize::from(*has_all == "0")..]),
            ("current_setting", [Some(own), Some("1")]) => setting(&self.variables, own).ok().into(),
            ("current_setting", [Some(own), ..]) => setting(&self.variables, own)?.into(),
            ("set_config", [Some(own), Some(value), _]) if setting(&self.variables, own)? == *value => (*value).into(),
            ("set_config", _) => return Err("set_config cannot change a variable; use SET".to_owned()),
            ("quote_ident", [Some(text)]) => quote_name(text).into(),
            ("quote_literal", [Some(text)]) => quote(text).into(),
            ("parse_ident", [Some(text), ..]) => split_name(text).into(),
            ("matches", [Some(text), Some(wanted)]) => pattern(wanted)?.is_match(text).into(),
            ("substring", [Some(text), Some(from), Some(length)]) => match number(from) {
                Ok(from) => String::from_iter(
                    text.chars().take((from - 1 + number(length)?).max(0) as usize).skip((from - 1).max(0) as usize),
                )
                .into(),
                Err(_) => {
                    pattern(from)?.captures(text).and_then(|it| it.get(1).or(it.get(0))).map(|it| it.as_str()).into()
                }
            },
            ("split_part", [Some(text), Some(mark), Some(place)]) => {
                text.split(mark).nth((number(place)? - 1) as usize).unwrap_or_default().into()
            }
            ("string_to_array", [Some(text), Some(mark)]) => text.split(mark).collect(),
            ("as array", [Some(array)]) => items(array).into(),
            ("item", [Some(array), Some(place)]) => {
                items(array).into_iter().nth((number(place)? - 1) as usize).unwrap_or_default()
            }
            ("array_to_string", [Some(array), Some(mark)]) => {
                let texts = items(array)
                    .into_iter()
                    .filter(|it| !it.is_null())
                    .map(|it| it.as_str().map_or(it.to_string(), str::to_owned));
                Vec::from_iter(texts).join(mark).into()
            }
            ("cardinality", [Some(array)]) => items(array).len().into(),
            ("array_length" | "array_upper", [Some(array), _]) => Some(items(array).len()).filter(|it| *it > 0).into(),
            ("array_lower", [Some(array), _]) => (!items(array).is_empty()).then_some(1).into(),
            ("generate_series", [Some(first), Some(last)]) => (number(first)?..=number(last)?).collect(),
            ("generate_series", [_, None]) => Json::Null,
            _ => return Err(format!("{name} is not supported")),
        })
    }
}

fn quote_name(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '_'));
    if is_plain && !is_among(RESERVED, name) { name.to_owned() } else { format!("\"{}\"", name.replace('"', "\"\"")) }
}

/// No name of a table or a view has a dot.
fn split_name(name: &str) -> Vec<String> {
    let part = |part: &str| {
        part.strip_prefix('"')
            .and_then(|it| it.strip_suffix('"'))
            .map_or(part.to_lowercase(), |it| it.replace("\"\"", "\""))
    };
    name.split('.').map(str::trim).map(part).collect()
}

fn format(pattern: &str, values: &[Option<&str>]) -> Result<String, String> {
    let (mut text, mut chars, mut values) = (String::new(), pattern.chars(), values.iter());
    while let Some(next) = chars.next() {
        text += &match (next, (next == '%').then(|| chars.next()).flatten()) {
            ('%', Some('%')) => "%".to_owned(),
            ('%', kind) => match (kind, values.next()) {
                (Some('s'), Some(value)) => value.unwrap_or_default().to_owned(),
                (Some('I'), Some(Some(value))) => quote_name(value),
                (Some('L'), Some(value)) => value.map_or("NULL".to_owned(), quote),
                _ => return Err(format!("the format {pattern} is not supported with these values")),
            },
            _ => next.to_string(),
        };
    }
    Ok(text)
}
