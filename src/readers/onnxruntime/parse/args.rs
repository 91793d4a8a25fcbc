//! The `args` of an event. The runtime writes numbers as strings, and keys in any order.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::table::{Detail, NUMBER_KEYS};
use crate::parse::json::Key;

#[derive(Default)]
pub(super) struct Args<'a> {
    pub(super) op_name: Option<Cow<'a, str>>,
    pub(super) provider: Option<Cow<'a, str>>,
    pub(super) node_index: Option<i64>,
    pub(super) detail: Detail<&'a str>,
    pub(super) others: Map<String, Value>,
}

/// The text of a JSON string, borrowed unless it holds an escape.
pub(super) fn text(value: &RawValue) -> Result<Cow<'_, str>, serde_json::Error> {
    let plain =
        value.get().strip_prefix('"').and_then(|text| text.strip_suffix('"')).filter(|text| !text.contains('\\'));
    plain.map_or_else(|| serde_json::from_str(value.get()).map(Cow::Owned), |text| Ok(Cow::Borrowed(text)))
}

impl<'a> Args<'a> {
    fn set(&mut self, key: &str, value: &'a RawValue) -> Result<(), serde_json::Error> {
        let raw = value.get();
        let number = || raw.trim_matches('"').parse().ok();
        let is_typed = match key {
            "op_name" => set(&mut self.op_name, text(value).ok()),
            "provider" => set(&mut self.provider, text(value).ok()),
            "node_index" | "graph_index" => set(&mut self.node_index, number()),
            "input_type_shape" => set(&mut self.detail.input_type_shape, Some(raw)),
            "output_type_shape" => set(&mut self.detail.output_type_shape, Some(raw)),
            // Written empty when there is no thread pool.
            "thread_scheduling_stats" => raw == "\"\"",
            _ => NUMBER_KEYS
                .iter()
                .position(|known| *known == key)
                .is_some_and(|at| set(&mut self.detail.numbers[at], number())),
        };
        if !is_typed {
            self.others.insert(key.to_owned(), serde_json::from_str(raw)?);
        }
        Ok(())
    }
}

fn set<T>(field: &mut Option<T>, value: Option<T>) -> bool {
    *field = value;
    field.is_some()
}

impl<'de: 'a, 'a> Deserialize<'de> for Args<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ArgsVisitor)
    }
}

struct ArgsVisitor;

impl<'de> Visitor<'de> for ArgsVisitor {
    type Value = Args<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_unit<E: Error>(self) -> Result<Self::Value, E> {
        Ok(Args::default())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut args = Args::default();
        while let Some((Key(key), value)) = map.next_entry()? {
            args.set(&key, value).map_err(A::Error::custom)?;
        }
        Ok(args)
    }
}
