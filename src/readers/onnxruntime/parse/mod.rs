//! ONNX Runtime profiles: a JSON array of Chrome trace events, up to gigabytes long.
//!
//! `chunks` cuts the text into pieces that hold whole records, `record` reads and repairs one
//! record, and `scanner` and `template` are short cuts for the usual ones. `table` keeps the result small: a
//! million events repeat a few hundred nodes, so an event is six numbers, two of which point at
//! shared descriptions. `reading` puts them together.

mod args;
mod chunks;
mod cursor;
mod keys;
mod log;
mod reading;
mod record;
mod scanner;
mod table;
mod template;
#[cfg(test)]
mod tests;
mod thread_stats;

use std::collections::BTreeSet;
use std::io::Read;

use chrono::{NaiveDateTime, TimeDelta};

pub(crate) use log::profiles_in;
pub(crate) use reading::{MOST_EVENTS, Reading};
pub(crate) use table::{Batch, Descriptions, Detail, Event, Subject};

use crate::parse::Head;
use chunks::Chunks;
use record::Parser;

pub(crate) fn recognise(head: &Head) -> bool {
    profiles_in(head.bytes).first().map_or_else(|| is_profile(head), |logged| is_profile(&Head::new(logged)))
}

fn is_profile(head: &Head) -> bool {
    (head.has_pair("cat", "Session") || head.has_pair("cat", "Node")) && head.has_key("dur") && head.has_key("ts")
}

/// The process that wrote the profile.
pub(crate) fn process_id(head: &Head) -> Option<i64> {
    head.values_of("pid")
        .find_map(|value| value.trim_start_matches('"').split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
}

/// Whether the profile covers a whole session. Per-run profiling writes one file per inference.
pub(crate) fn covers_a_session(head: &Head) -> bool {
    head.has_pair("name", "session_initialization") || head.text.contains("\"model_loading_")
}

/// The threads that share one node's work: the caller, and each of the pool's.
pub(crate) fn intra_op_threads(head: &Head) -> Option<usize> {
    let stats = head.values_of("thread_scheduling_stats").next()?;
    if stats.starts_with("\"\"") {
        return Some(1);
    }
    let mut values = serde_json::Deserializer::from_str(stats).into_iter::<&serde_json::value::RawValue>();
    // The pool's threads can share a key, so they are counted in the text.
    Some(1 + values.next()?.ok()?.get().matches("\"num_run\"").count())
}

/// Those of the first nodes.
pub(crate) fn node_names(head: &Head) -> BTreeSet<String> {
    let names = head.values_of("name").filter_map(|rest| rest.strip_prefix('"')?.split_once('"'));
    names.filter_map(|(name, _)| Some(name.strip_suffix("_kernel_time")?.to_owned())).collect()
}

/// When profiling began, on the capturing machine's wall clock, from `<prefix>_<time>[_<ms>].json`.
pub(crate) fn started_at(file_name: &str) -> Option<NaiveDateTime> {
    let (time, rest) = crate::parse::time::time_in(file_name)?;
    let milliseconds = rest.strip_prefix('_').and_then(|rest| rest.split('.').next()?.parse::<u16>().ok());
    time.checked_add_signed(TimeDelta::milliseconds(milliseconds.unwrap_or(0).into()))
}

/// How long the profile lasts, which only its last events tell.
pub(crate) fn length(reader: &mut dyn Read) -> Option<TimeDelta> {
    let mut chunks = Chunks::new(reader);
    let chunk = std::iter::from_fn(|| chunks.next_in(Vec::new())).filter(|chunk| !chunk.is_empty()).last()?;
    let end_us = Parser::default().parse(&chunk).batch.events.iter().map(Event::end).max()?;
    Some(TimeDelta::microseconds(end_us))
}
