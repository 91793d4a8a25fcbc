//! One execution of the JSON forms: an object of probes, each an object of numbers.

use std::borrow::Cow;
use std::fmt;

use serde::de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{Sample, group_of};
use crate::parse::json::{self, Key};

/// In file order, repeats included.
pub(super) type Probes<'a> = Vec<(Cow<'a, str>, Probe)>;

/// A probe's sample with its group, if it has one. A script may write anything else, which is counted.
#[derive(Debug, Default, PartialEq)]
pub(super) struct Probe {
    pub(super) sample: Option<(u32, Sample)>,
    pub(super) ignored: usize,
    /// It has a reading called `_0`.
    pub(super) is_numbered: bool,
}

/// The fields of a probe so far.
#[derive(Default)]
struct Gathered {
    probe: Probe,
    /// With their positions.
    readings: Vec<(u32, u32)>,
}

impl Gathered {
    fn take(&mut self, name: &str, value: Option<u32>) {
        self.probe.is_numbered |= name == "_0";
        match (group_of(name), position_of(name), value) {
            (Some(group), _, Some(time)) => self.probe.sample = Some((group, Sample { time, readings: Vec::new() })),
            (_, Some(position), Some(reading)) => self.readings.push((position, reading)),
            _ => self.probe.ignored += 1,
        }
    }

    /// It is then ready for the next.
    fn finish(&mut self) -> Probe {
        self.readings.sort_by_key(|(position, _)| *position);
        let readings = self.readings.drain(..).map(|(_, reading)| reading).collect();
        let probe = std::mem::take(&mut self.probe);
        Probe { sample: probe.sample.map(|(group, sample)| (group, Sample { readings, ..sample })), ..probe }
    }
}

/// `_3` is the fourth reading, and `_` the only one.
fn position_of(name: &str) -> Option<u32> {
    name.strip_prefix('_').and_then(|number| if number.is_empty() { Some(0) } else { number.parse().ok() })
}

/// What leads up to a number: a bracket or a comma, a name, and a colon.
#[derive(Clone, Copy)]
struct Lead<'a> {
    text: &'a [u8],
    name: &'a str,
    /// If it names a reading, and says nothing else.
    position: Option<u32>,
}

/// A short cut for an execution of nothing but whole numbers under plain names. Also returns what follows it.
pub(super) fn scan(mut text: &[u8]) -> Option<(Probes<'_>, &[u8])> {
    // A probe is nearly always laid out as the one before.
    let (mut probes, mut gathered, mut leads) = (Vec::new(), Gathered::default(), Vec::<Lead>::new());
    while let Some(probe) = next_name(&mut text, probes.is_empty())? {
        for at in 0.. {
            if leads.get(at).and_then(|lead| text.strip_prefix(lead.text)).map(|rest| text = rest).is_none() {
                let start = text;
                let Some(name) = next_name(&mut text, at == 0)? else { break };
                let position = position_of(name).filter(|_| name != "_0");
                let lead = Lead { text: &start[..start.len() - text.len()], name, position };
                leads.resize(leads.len().max(at + 1), lead);
                leads[at] = lead;
            }
            match (leads[at].position, number(&mut text)?) {
                (Some(position), reading) => gathered.readings.push((position, reading)),
                (None, value) => gathered.take(leads[at].name, Some(value)),
            }
        }
        probes.push((probe.into(), gathered.finish()));
    }
    Some((probes, text))
}

/// Passes everything up to an object's next value, and returns its name; or else passes the object's end.
fn next_name<'a>(text: &mut &'a [u8], is_first: bool) -> Option<Option<&'a str>> {
    match (mark(text)?, is_first) {
        (b'{', true) | (b',', false) => (mark(text)? == b'"').then_some(())?,
        (b'}', false) => return Some(None),
        _ => return None,
    }
    let name = text.split_off(..text.iter().position(|&byte| matches!(byte, b'"' | b'\\' | ..b' '))?)?;
    (*text.split_off_first()? == b'"' && mark(text)? == b':').then_some(())?;
    _ = text.split_off(..text.iter().take_while(|byte| **byte == b' ').count());
    str::from_utf8(name).ok().map(Some)
}

/// The next byte that is no white space.
#[inline(always)]
fn mark(text: &mut &[u8]) -> Option<u8> {
    loop {
        match *text.split_off_first()? {
            b' ' | b'\n' | b'\r' | b'\t' => {}
            mark => return Some(mark),
        }
    }
}

#[inline(always)]
fn number(text: &mut &[u8]) -> Option<u32> {
    let (mut length, mut number) = text.first_chunk().map_or((0, 0), json::leading_digits);
    while let Some(digit @ b'0'..=b'9') = text.get(length).filter(|_| length < 11) {
        (length, number) = (length + 1, number * 10 + i64::from(digit - b'0'));
    }
    let has_needless_zero = (*text.split_off(..length)?.first()? == b'0') & (length > 1);
    number.try_into().ok().filter(|_| !has_needless_zero)
}

/// Takes any JSON object.
pub(super) fn parse(text: &[u8]) -> serde_json::Result<Probes<'_>> {
    serde_json::from_slice(text).map(|Fields(probes)| probes)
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

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        let mut gathered = Gathered::default();
        while let Some((Key(name), value)) = map.next_entry::<_, Value>()? {
            gathered.take(&name, json::integer(&value).and_then(|value| u32::try_from(value).ok()));
        }
        Ok(gathered.finish())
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

#[cfg(test)]
mod tests {
    #[test]
    fn the_short_cut_agrees_with_the_parser_on_sound_and_damaged_text() {
        let (mut random, mut taken) = (fastrand::Rng::with_seed(18), 0);
        for _ in 0..4000 {
            let names = ["ts_0", "ts_3", "_", "_0", "_1", "_7", "_10", "_99", "_05", "_100", "other", "é"];
            let space = random.choice(["", " ", "  "]).unwrap();
            let mut field = |at: usize| {
                format!(
                    "{space}\"{}\":{space}{}",
                    names[if random.bool() { at + 1 } else { random.usize(..names.len()) }],
                    random.u64(..9 << 29) >> random.u8(..33)
                )
            };
            let mut probe = |line| {
                format!("\"jprobe:line{line}\": {{{}{space}}}", Vec::from_iter((0..4).map(&mut field)).join(","))
            };
            let mut text = format!("{{{}}}", Vec::from_iter((0..3).map(&mut probe)).join(",")).into_bytes();
            if random.bool() {
                let at = random.usize(..text.len());
                text.splice(at..at + random.usize(..2), random.choice(*b"0-.e\"\\,:{}\x0c\xff \n"));
            }
            if let Some((scanned, [])) = super::scan(&text) {
                assert_eq!(Some(scanned), super::parse(&text).ok(), "{}", String::from_utf8_lossy(&text));
                taken += 1;
            }
        }
        assert!((2000..3500).contains(&taken), "{taken}");
    }
}
