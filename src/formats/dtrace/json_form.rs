//! The JSON forms. One execution is an object of probes, such as
//! `"jprobe:aie_runtime_control0.asm:uc0:line48": {"ts_0": 9, "_0": 4}`. A file of many executions
//! holds such objects under the names that their own files would have had.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::{Dump, Sample, group_of};
use crate::formats::Damage;
use crate::formats::file_ids::FileIds;

pub(crate) fn parse(text: &str, file_name: &str) -> Result<Vec<Dump>, Damage> {
    let Fields(fields) = serde_json::from_str(text)?;
    let is_execution = |key: &str| key.starts_with("dtrace_dump");
    if !fields.iter().any(|(key, _)| is_execution(key)) {
        return Ok(vec![execution(&fields, file_name)]);
    }
    let executions = fields.iter().filter(|(key, _)| is_execution(key));
    executions.map(|(key, probes)| Ok(execution(&serde_json::from_str::<Fields>(probes.get())?.0, key))).collect()
}

fn execution(probes: &[(String, &RawValue)], name: &str) -> Dump {
    let mut dump = Dump { ids: FileIds::of(name), ..Dump::default() };
    let mut groups = BTreeMap::<u32, Vec<(&str, Sample)>>::new();
    for (key, probe) in probes.iter().filter(|(key, _)| !key.starts_with("begin") && !key.starts_with("end")) {
        match sample(probe, &mut dump.ignored) {
            Some((group, sample)) => groups.entry(group).or_default().push((key, sample)),
            None => dump.ignored += 1,
        }
    }
    for (group, mut samples) in groups {
        // A tool that sorts keys puts line 10 before line 8. Within one script, lines give the order.
        let place = |key: &'_ str| {
            key.rsplit_once(":line").and_then(|(script, line)| Some((script.to_owned(), line.parse::<u64>().ok()?)))
        };
        let script = place(samples[0].0).map(|(script, _)| script);
        if samples.iter().all(|(key, _)| place(key).map(|(script, _)| script) == script) {
            samples.sort_by_cached_key(|(key, _)| place(key));
        }
        dump.groups.insert(group, samples.into_iter().map(|(_, sample)| sample).collect());
    }
    dump
}

fn sample(probe: &RawValue, ignored: &mut usize) -> Option<(u32, Sample)> {
    let (mut opener, mut readings) = (None, Vec::new());
    for (name, value) in serde_json::from_str::<Fields>(probe.get()).ok()?.0 {
        let value = value.get().trim_matches('"');
        let value = value.strip_suffix(".0").unwrap_or(value).parse::<u32>().ok();
        let position = name
            .strip_prefix('_')
            .and_then(|number| if number.is_empty() { Some(0) } else { number.parse::<u32>().ok() });
        match (group_of(&name), position, value) {
            (Some(group), _, Some(time)) => opener = Some((group, time)),
            (_, Some(position), Some(reading)) => readings.push((position, reading)),
            _ => *ignored += 1,
        }
    }
    readings.sort_by_key(|(position, _)| *position);
    opener.map(|(group, time)| {
        (group, Sample { time, readings: readings.into_iter().map(|(_, reading)| reading).collect() })
    })
}

/// An object's fields in file order, repeats included, with their values not yet parsed.
struct Fields<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Fields<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Fields<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(field) = map.next_entry()? {
            self.0.push(field);
        }
        Ok(self)
    }
}
