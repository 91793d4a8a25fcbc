//! The JSON forms. One execution is an object of probes, such as
//! `"jprobe:aie_runtime_control0.asm:uc0:line48": {"ts_0": 9, "_0": 4}`. A file of many executions
//! holds such objects under the names that their own files would have had.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::Read;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::probes::{self, Probes};
use super::{Dump, Sample};
use crate::parse::Damage;
use crate::parse::json::Key;
use crate::readers::amd::parse::file_ids::FileIds;
use crate::wording::count;

/// Read at a time, or more if an execution is longer. XRT's default file is over 256 MiB.
const BLOCK_BYTES: usize = 4 << 20;
const MOST_BYTES_IN_AN_EXECUTION: usize = 128 << 20;
/// They are held in memory, at four bytes each.
const MOST_READINGS: usize = 200_000_000;

pub(crate) fn parse(file: &mut dyn Read, file_name: &str) -> Result<Vec<Dump>, Damage> {
    let (mut text, mut dumps, mut readings) = (Vec::new(), Vec::new(), 0);
    loop {
        let wanted = text.len().clamp(BLOCK_BYTES, 8 * BLOCK_BYTES);
        text.reserve(wanted);
        let has_more = file.take(wanted as u64).read_to_end(&mut text)? == wanted;
        let mut rest = &text[..];
        while let Some((name, probes)) = next_field(&mut rest) {
            if name.starts_with("dtrace_dump") {
                let dump = execution(probes?, &name);
                readings += dump.groups.values().flatten().map(|sample| sample.readings.len() + 8).sum::<usize>();
                dumps.push(dump);
            }
        }
        if dumps.is_empty() && !has_more {
            let plain = probes::scan(&text).filter(|(_, rest)| rest.trim_ascii().is_empty());
            return Ok(vec![execution(
                plain.map_or_else(|| probes::parse(&text), |(probes, _)| Ok(probes))?,
                file_name,
            )]);
        }
        text.drain(..if dumps.is_empty() { 0 } else { text.len() - rest.len() });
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

/// Takes a field of an object, from its start or from a comma, if it is whole. Its value may be no execution.
fn next_field<'a>(text: &mut &'a [u8]) -> Option<(Cow<'a, str>, serde_json::Result<Probes<'a>>)> {
    fn value<'a, T: Deserialize<'a>>(text: &'a [u8]) -> Option<(T, &'a [u8])> {
        let mut values = serde_json::Deserializer::from_slice(text).into_iter();
        Some((values.next()?.ok()?, &text[values.byte_offset()..]))
    }
    let (_, at_key) = text.trim_ascii_start().split_first().filter(|(mark, _)| b"{,".contains(mark))?;
    let (Key(key), at_colon) = value(at_key)?;
    let at_value = at_colon.trim_ascii_start().strip_prefix(b":")?;
    let general = || value(at_value).map(|(raw, rest): (&RawValue, _)| (probes::parse(raw.get().as_bytes()), rest));
    let (probes, rest) = probes::scan(at_value).map(|(probes, rest)| (Ok(probes), rest)).or_else(general)?;
    *text = Some(rest).filter(|rest| !rest.is_empty())?;
    Some((key, probes))
}

fn execution(mut probes: Probes, name: &str) -> Dump {
    let is_numbered = probes.iter().any(|(_, probe)| probe.is_numbered);
    let mut dump = Dump { ids: FileIds::of(name), is_numbered, ..Dump::default() };
    let mut groups = BTreeMap::<u32, Vec<(&str, Sample)>>::new();
    for (key, probe) in probes.iter_mut().filter(|(key, _)| !key.starts_with("begin") && !key.starts_with("end")) {
        dump.ignored += probe.ignored;
        match probe.sample.take() {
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
    dump
}

/// The script and the line of a probe.
fn place(key: &str) -> Option<(&str, u64)> {
    let (script, line) = key.rsplit_once(':')?;
    Some((script, line.strip_prefix("line")?.parse().ok()?))
}
