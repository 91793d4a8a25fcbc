//! The list of counters, which is JSON inside a comment.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::formats::aie_events::Channel;
use crate::formats::{Damage, json};

pub(super) const BEGIN: &str = "COUNTER_METADATA_BEGIN";
const END: &str = "COUNTER_METADATA_END";

#[derive(Debug, Default)]
pub(crate) struct Metadata {
    /// The counters of each group, in the order of a sample's readings.
    pub(crate) groups: BTreeMap<u32, Vec<Counter>>,
    /// It has the layout of the first writers, some of which swapped reads and writes.
    pub(crate) is_early: bool,
}

/// A counter is known by its event and direction. `mod` and `ctr` vary between scripts.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Counter {
    /// Relative to the partition.
    pub(crate) col: Option<i32>,
    pub(crate) row: Option<i32>,
    pub(crate) channel: Option<Channel>,
    pub(crate) event: String,
}

pub(crate) fn parse(text: &str) -> Result<Metadata, Damage> {
    let comment = text.split_once(BEGIN).and_then(|(_, rest)| rest.split_once(END));
    let (comment, _) =
        comment.ok_or_else(|| Damage::new(format!("has no list of counters between {BEGIN} and {END}")))?;
    let lines: Vec<&str> = comment.lines().map(|line| line.trim_start().trim_start_matches('#')).collect();
    let content: Value = serde_json::from_str(&json::tidy(&lines.join("\n")))
        .map_err(|cause| Damage::new(format!("has a list of counters that {}", Damage::from(cause))))?;
    let groups = content
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(key, list)| Some((key.parse().ok()?, counters(list.as_array()?))));
    Ok(Metadata { groups: groups.collect(), is_early: content.get("counter_metadata").is_some() })
}

fn counters(list: &[Value]) -> Vec<Counter> {
    // Where no channel is given, a tile's counters of one kind are in order of channel.
    let mut seen = BTreeMap::new();
    let counter = |entry: &Value| {
        let place = |key: &str| json::integer(&entry[key]).and_then(|place| i32::try_from(place).ok());
        let (col, row, direction) = (place("col"), place("row"), json::text(&entry["dir"]));
        // With no event, the counter is port-running.
        let event = entry["event"].as_str().unwrap_or("r").to_owned();
        let order =
            *seen.entry((col, row, direction.clone(), event.clone())).and_modify(|order| *order += 1).or_insert(0);
        let number = json::integer(&entry["ch"]).unwrap_or(order);
        let channel = match direction.as_str() {
            "i" => Some(Channel::Mm2s(number)),
            "o" => Some(Channel::S2mm(number)),
            _ => None,
        };
        Counter { col, row, channel, event }
    };
    list.iter().map(counter).collect()
}
