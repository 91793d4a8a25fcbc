//! The JSON forms. One execution is an object of probes, such as
//! `"jprobe:aie_runtime_control0.asm:uc0:line48": {"ts_0": 9, "_0": 4}`. A file of many executions
//! holds such objects under the names that their own files would have had.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::io::Read;

use rayon::prelude::*;
use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Dump, Sample, group_of};
use crate::parse::Damage;
use crate::parse::json::{self, Key};
use crate::readers::amd::parse::file_ids::FileIds;
use crate::wording::count;

/// Read at a time. XRT's default file is over 256 MiB.
const BLOCK_BYTES: usize = 16 << 20;
const MOST_BYTES_IN_AN_EXECUTION: usize = 128 << 20;
/// They are held in memory, at four bytes each.
const MOST_READINGS: usize = 200_000_000;

pub(crate) fn parse(file: &mut dyn Read, file_name: &str) -> Result<Vec<Dump>, Damage> {
    let (mut text, mut dumps, mut readings, mut is_first) = (Vec::new(), Vec::new(), 0, true);
    loop {
        let has_more = file.take(BLOCK_BYTES as u64).read_to_end(&mut text)? == BLOCK_BYTES;
        let (fields, length) = whole_fields(&text);
        let executions = Vec::from_iter(fields.iter().filter(|(key, _)| key.starts_with("dtrace_dump")));
        if is_first && executions.is_empty() && !has_more {
            return Ok(vec![execution(&text, file_name)?]);
        }
        let parsed = executions.par_iter().map(|(name, probes)| execution(probes.get().as_bytes(), name));
        for dump in parsed.collect::<Result<Vec<_>, _>>()? {
            readings += dump.groups.values().flatten().map(|sample| sample.readings.len() + 8).sum::<usize>();
            dumps.push(dump);
        }
        is_first &= executions.is_empty();
        text.drain(..if is_first { 0 } else { length });
        if readings > MOST_READINGS {
            return Err(Damage::over_limit(MOST_READINGS, "readings"));
        } else if text.len() > MOST_BYTES_IN_AN_EXECUTION {
            return Err(Damage::over_limit(MOST_BYTES_IN_AN_EXECUTION >> 20, "MiB in one execution"));
        } else if !has_more {
            let broken = Damage::new(format!("is cut off or not valid JSON after {}", count(dumps.len(), "execution")));
            return if text.trim_ascii() == b"}" { Ok(dumps) } else { Err(broken) };
        }
    }
}

/// The fields of an object, from its start or from a comma, for as long as they are whole; and their length.
fn whole_fields(text: &[u8]) -> (Vec<(Cow<'_, str>, &RawValue)>, usize) {
    fn after<'a, T: Deserialize<'a>>(marks: &[u8], text: &'a [u8]) -> Option<(T, &'a [u8])> {
        let (_, rest) = text.trim_ascii_start().split_first().filter(|(mark, _)| marks.contains(mark))?;
        let mut values = serde_json::Deserializer::from_slice(rest).into_iter();
        Some((values.next()?.ok()?, &rest[values.byte_offset()..])).filter(|(_, rest)| !rest.is_empty())
    }
    let (mut fields, mut rest) = (Vec::new(), text);
    while let Some((Key(key), at_colon)) = after(b"{,", rest)
        && let Some((value, next)) = after(b":", at_colon)
    {
        fields.push((key, value));
        rest = next;
    }
    (fields, text.len() - rest.len())
}

fn execution(text: &[u8], name: &str) -> Result<Dump, Damage> {
    let Fields::<Probe>(probes) = serde_json::from_slice(text)?;
    let is_numbered = memchr::memmem::find(text, b"\"_0\"").is_some();
    let mut dump = Dump { ids: FileIds::of(name), is_numbered, ..Dump::default() };
    let mut groups = BTreeMap::<u32, Vec<(&str, Sample)>>::new();
    for (key, probe) in probes.iter().filter(|(key, _)| !key.starts_with("begin") && !key.starts_with("end")) {
        dump.ignored += probe.ignored;
        match probe.sample.clone() {
            Some((group, sample)) => groups.entry(group).or_default().push((key, sample)),
            None => dump.ignored += 1,
        }
    }
    for (group, mut samples) in groups {
        // A tool that sorts keys puts line 10 before line 8. Within one script, lines give the order.
        let script = place(samples[0].0).map(|(script, _)| script);
        if samples.iter().all(|(key, _)| place(key).map(|(script, _)| script) == script) {
            samples.sort_by_cached_key(|&(key, _)| place(key));
        }
        dump.groups.insert(group, samples.into_iter().map(|(_, sample)| sample).collect());
    }
    Ok(dump)
}

/// The script and the line of a probe.
fn place(key: &str) -> Option<(&str, u64)> {
    let (script, line) = key.rsplit_once(':')?;
    Some((script, line.strip_prefix("line")?.parse().ok()?))
}

/// A probe's sample with its group, if it has one. A script may write anything else, which is counted.
#[derive(Default)]
struct Probe {
    sample: Option<(u32, Sample)>,
    ignored: usize,
}

impl<'de> Deserialize<'de> for Probe {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

/// Methods of a visitor that take a value and make nothing of it.
macro_rules! pass_over {
    ($($method:ident($($value:ty)?)),+) => {
        $(fn $method<E: Error>(self $(, _: $value)?) -> Result<Self, E> { Ok(self) })+
    };
}

impl<'de> Visitor<'de> for Probe {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a probe")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let (mut opener, mut readings) = (None, Vec::with_capacity(32));
        while let Some((Key(name), value)) = map.next_entry::<_, Value>()? {
            let position = name
                .strip_prefix('_')
                .and_then(|number| if number.is_empty() { Some(0) } else { number.parse::<u32>().ok() });
            match (group_of(&name), position, json::integer(&value).and_then(|value| u32::try_from(value).ok())) {
                (Some(group), _, Some(time)) => opener = Some((group, time)),
                (_, Some(position), Some(reading)) => readings.push((position, reading)),
                _ => self.ignored += 1,
            }
        }
        readings.sort_by_key(|(position, _)| *position);
        let readings = readings.iter().map(|(_, reading)| *reading).collect();
        Ok(Self { sample: opener.map(|(group, time)| (group, Sample { time, readings })), ..self })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        IgnoredAny.visit_seq(items).map(|_| self)
    }

    pass_over!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));
}

/// An object's fields in file order, repeats included.
struct Fields<'a, V>(Vec<(Cow<'a, str>, V)>);

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Fields<'de, V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Fields(Vec::new()))
    }
}

impl<'de, V: Deserialize<'de>> Visitor<'de> for Fields<'de, V> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Key(key), value)) = map.next_entry()? {
            self.0.push((key, value));
        }
        Ok(self)
    }
}
