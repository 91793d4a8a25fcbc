//! The list of counters, which is JSON inside a comment.

use std::collections::BTreeMap;

use serde_json::Value;

use super::ports::{self, Ports};
use crate::parse::{Damage, json};
use crate::readers::amd::parse::aie_events::Channel;

pub(super) const BEGIN: &str = "COUNTER_METADATA_BEGIN";
const END: &str = "COUNTER_METADATA_END";

#[derive(Debug, Default, Clone)]
pub(crate) struct Metadata {
    /// The counters of each group, in the order of a sample's readings.
    pub(crate) groups: BTreeMap<u32, Vec<Counter>>,
    /// It has the layout of the first writers, some of which swapped reads and writes.
    is_early: bool,
    /// Only a script has them.
    ports: Ports,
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
    let ports = if text.contains("write_reg") { ports::parse(text) } else { Ports::new() };
    Ok(Metadata { groups: groups.collect(), is_early: content.get("counter_metadata").is_some(), ports })
}

impl Metadata {
    /// With the channel that each monitor really watched, and whether any was lost that way. Where no
    /// script shows that, the label holds only if the writer cannot be one of those that got it wrong.
    pub(crate) fn as_watched(&self, is_of_a_late_writer: bool) -> (Self, bool) {
        let is_port = |counter: &Counter| counter.is_of_a_shim() && ["r", "s"].contains(&counter.event.as_str());
        let is_peak_set = self.groups.values().flatten().any(|counter| is_port(counter) && counter.event == "s");
        let is_doubtful = !is_of_a_late_writer && (self.is_early || is_peak_set);
        let (mut watched, mut has_lost_one) = (self.clone(), false);
        let mut monitors = BTreeMap::<_, usize>::new();
        for counter in watched.groups.values_mut().flatten().filter(|counter| is_port(counter)) {
            // A shim's monitors come in order, and `s` counts the same one as the `r` before it.
            let used = monitors.entry(counter.col).or_default();
            *used += usize::from(counter.event == "r");
            counter.channel = match counter.col.and_then(|col| self.ports.get(&col)) {
                Some(ports) => ports.get(used.saturating_sub(1)).copied().flatten(),
                None => counter.channel.filter(|_| !is_doubtful),
            };
            if counter.channel.is_none() {
                counter.event = if counter.event == "r" { "port_running" } else { "port_stalled" }.to_owned();
                has_lost_one = true;
            }
        }
        (watched, has_lost_one)
    }
}

impl Counter {
    /// Newer scripts count memtile ports too, which are no DDR channels.
    pub(crate) fn is_of_a_shim(&self) -> bool {
        self.channel.is_some() && self.row.unwrap_or(0) == 0
    }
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
