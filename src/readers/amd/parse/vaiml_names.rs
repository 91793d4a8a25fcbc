//! `aie_record_timer.json` and `layer_name_map.json`, whose structure is not public.
//!
//! Three keys are known: a timer record belongs to a `layer_id`, and a `local_layer_id` leads to
//! a `user_friendly_name`. The key that holds the timer id is not. So this module finds the known
//! keys at any depth and offers every reading that they allow; ingest takes one only if all the
//! readings that cover the recorded ids agree.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use super::layer_names::{Name, NameTable};
use crate::parse::{Damage, Head, json};

const LAYER_ID: &str = "layer_id";
const LOCAL_LAYER_ID: &str = "local_layer_id";
const NAME: &str = "user_friendly_name";

pub(crate) fn recognise_names(head: &Head) -> bool {
    head.has_key(NAME)
}

/// The compiler's report has `layer_id` too, under `layer_information`.
pub(crate) fn recognise_timers(head: &Head) -> bool {
    head.has_key(LAYER_ID) && !head.has_key("layer_information") && !head.has_key("is_compute_layer")
}

/// The objects of one file that hold a known key.
pub(crate) struct Entries(Vec<Entry>);

struct Entry {
    /// The object's own key in its parent, if that is a number.
    key: Option<i64>,
    integers: BTreeMap<String, i64>,
    name: Option<String>,
}

/// One way to read the files.
pub(crate) struct Reading {
    /// The timer id stands in the file, as a field or a key. Otherwise it is only supposed to be
    /// the entry's position, or the layer id itself.
    pub(crate) is_explicit: bool,
    pub(crate) names: NameTable,
}

pub(crate) fn parse(text: &str) -> Result<Entries, Damage> {
    let mut entries = Vec::new();
    collect(&serde_json::from_str(text)?, None, &mut entries);
    Ok(Entries(entries))
}

fn collect(value: &Value, key: Option<i64>, entries: &mut Vec<Entry>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect(item, None, entries)),
        Value::Object(fields) => {
            entries.extend(entry(fields, key));
            fields.iter().for_each(|(key, field)| collect(field, key.parse().ok(), entries));
        }
        _ => {}
    }
}

fn entry(fields: &Map<String, Value>, key: Option<i64>) -> Option<Entry> {
    let integers = || fields.iter().filter_map(|(key, value)| Some((key.clone(), json::integer(value)?))).collect();
    (fields.contains_key(LAYER_ID) || fields.contains_key(NAME)).then(|| Entry {
        key,
        integers: integers(),
        name: fields.get(NAME).map(json::text),
    })
}

/// Every consistent way to get from a timer id to a name.
pub(crate) fn readings(timers: &Entries, names: &Entries) -> Vec<Reading> {
    let timers: Vec<&Entry> = timers.0.iter().filter(|entry| entry.integers.contains_key(LAYER_ID)).collect();
    let timer_names: Vec<Option<&str>> = timers.iter().map(|timer| name_of(timer, names)).collect();
    let reading = |is_explicit, timer_id: &dyn Fn(usize, &Entry) -> Option<i64>| {
        let mut by_id = BTreeMap::new();
        for (position, (timer, name)) in timers.iter().zip(&timer_names).enumerate() {
            if let Some(id) = timer_id(position, timer)
                && by_id.insert(id, *name).is_some_and(|earlier| earlier != *name)
            {
                return None;
            }
        }
        let names =
            by_id.into_iter().filter_map(|(id, name)| Some((id, Name { name: name?.to_owned(), op_type: None })));
        Some(Reading { is_explicit, names: names.collect() })
    };

    let fields: BTreeSet<&str> = timers.iter().flat_map(|timer| timer.integers.keys()).map(String::as_str).collect();
    let by_field = fields.into_iter().map(|field| {
        let is_explicit = field != LAYER_ID && field != LOCAL_LAYER_ID;
        reading(is_explicit, &|_, timer| timer.integers.get(field).copied())
    });
    let by_place = [reading(true, &|_, timer| timer.key), reading(false, &|position, _| Some(position as i64))];
    by_field.chain(by_place).flatten().collect()
}

/// The one name that the entry's layer has. Entries that disagree give none.
fn name_of<'a>(timer: &Entry, names: &'a Entries) -> Option<&'a str> {
    let layer = timer.integers.get(LOCAL_LAYER_ID).or(timer.integers.get(LAYER_ID)).copied();
    let local_id = |entry: &Entry| entry.integers.get(LOCAL_LAYER_ID).copied().or(entry.key);
    let mut found = names.0.iter().filter(|entry| local_id(entry) == layer).filter_map(|entry| entry.name.as_deref());
    let first = found.next()?;
    found.all(|other| other == first).then_some(first)
}
