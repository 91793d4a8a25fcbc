//! dtrace dumps: hardware counters that a microcontroller reads at each timer record.
//!
//! A dump is Python text, which is parsed and never run, or JSON. The readings of a sample match a
//! list of counters by position; that list is a comment in the Python form and in the `.ct` probe
//! script, and is absent from the JSON form.

mod json_form;
mod metadata;
mod ports;
mod probes;
mod python_form;

use std::collections::BTreeMap;

pub(crate) use json_form::parse as parse_json;
pub(crate) use metadata::{Counter, Metadata, parse as parse_metadata};
pub(crate) use python_form::parse as parse_python;

use super::file_ids::FileIds;
use crate::parse::Head;

/// What a result slot holds until its probe fires.
const UNFIRED: u32 = 0xFBAD_CAFE;

/// One execution of the model.
#[derive(Debug, Default)]
pub(crate) struct Dump {
    pub(crate) ids: FileIds,
    /// The samples of each group of columns, in script order.
    pub(crate) groups: BTreeMap<u32, Vec<Sample>>,
    /// Statements and values that are no part of a sample.
    pub(crate) ignored: usize,
    /// Its readings are called `_0`, `_1` and so on, as they have been since August 2026.
    pub(crate) is_numbered: bool,
}

/// Times and readings are 32-bit and count up, so only differences modulo 2^32 mean anything.
#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Sample {
    pub(crate) time: u32,
    pub(crate) readings: Vec<u32>,
}

impl Sample {
    /// Older versions leave zeros in place of the marker.
    pub(crate) fn has_fired(&self) -> bool {
        let values = || self.readings.iter().chain([&self.time]);
        !values().any(|value| *value == UNFIRED) && !values().all(|value| *value == 0)
    }
}

pub(crate) fn recognise_python(head: &Head) -> bool {
    let is_timestamp = |line: &str| python_form::assignment(line).is_some_and(|(name, _)| name == "ts_start");
    head.text.contains("__main__") && head.text.lines().take(20).any(is_timestamp)
}

pub(crate) fn recognise_json(head: &Head) -> bool {
    head.text.trim_start().starts_with('{') && (head.text.contains("\"begin:uc") || head.text.contains("\"jprobe:"))
}

pub(crate) fn recognise_script(head: &Head) -> bool {
    head.text.trim_start().starts_with(['b', '#'])
        && head.text.contains("@blockopen")
        && head.text.contains(metadata::BEGIN)
}

/// `ts_3` opens a sample of group 3.
fn group_of(name: &str) -> Option<u32> {
    name.strip_prefix("ts_")?.parse().ok()
}
