//! A short cut for a record that is exactly as the runtime writes it.
//!
//! It knows the fixed spacing and the usual keys, and declines everything else: an escape, a
//! fraction, another key, a key given twice. `record` then reads the record in full. So the scanner
//! never has to say what is wrong, and must only be right about what it takes.

use memchr::memchr;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::table::TIME_LIMIT_US;
use super::table::{Detail, Event, EventTable, NUMBER_KEYS, Subject};
use crate::parse::json;

const THREAD_STATS: &str = "thread_scheduling_stats";

#[derive(Clone, Copy)]
enum Key {
    /// Its place in `Detail::numbers`.
    Number(u8),
    Index,
    Operator,
    Provider,
    Inputs,
    Outputs,
    ThreadStats,
}

/// The keys by `slot_of`. They come in no order, so a search would mislead the processor at every step.
static KEYS: [Option<(&str, Key)>; 256] = {
    const OTHERS: [(&str, Key); 7] = [
        ("node_index", Key::Index),
        ("graph_index", Key::Index),
        ("op_name", Key::Operator),
        ("provider", Key::Provider),
        ("input_type_shape", Key::Inputs),
        ("output_type_shape", Key::Outputs),
        (THREAD_STATS, Key::ThreadStats),
    ];
    let (mut keys, mut at) = ([None; 256], 0);
    while at < NUMBER_KEYS.len() + OTHERS.len() {
        let (name, key) = if at < NUMBER_KEYS.len() {
            (NUMBER_KEYS[at], Key::Number(at as u8))
        } else {
            OTHERS[at - NUMBER_KEYS.len()]
        };
        let mut written = [b'"'; 32];
        written.split_at_mut(name.len()).0.copy_from_slice(name.as_bytes());
        assert!(keys[slot_of(&written)].is_none(), "two keys have one slot");
        (keys[slot_of(&written)], at) = (Some((name, key)), at + 1);
    }
    keys
};

/// Tells keys apart by a few bytes at fixed places, so that their end need not be found first.
/// Only the keys that start with `m` are long enough, and alike enough, for the later ones.
const fn slot_of(from_key: &[u8]) -> usize {
    let Some(&[first, _, _, _, fifth, _, _, eighth, _, _, _, twelfth, _, _, fifteenth]) = from_key.first_chunk() else {
        return 0;
    };
    let later = (twelfth as usize * 7 + fifteenth as usize) * (first == b'm') as usize;
    (first as usize + fifth as usize * 2 + eighth as usize * 4 + later) % 256
}

#[derive(Default)]
pub(super) struct Scanner {
    /// The last thread statistics as written and as stored. Small nodes in a row have the same.
    thread_stats: (String, String),
    #[cfg(test)]
    pub(super) is_off: bool,
}

/// What is left of a record. It holds no escape and no control character.
struct Cursor<'a>(&'a str);

impl Scanner {
    /// Adds the record's event and its line of other arguments, or else nothing.
    pub(super) fn scan(&mut self, record: &str, table: &mut EventTable, other_args: &mut Vec<u8>) -> Option<()> {
        #[cfg(test)]
        (!self.is_off).then_some(())?;
        // With no early exit, the compiler checks a whole vector of bytes at a time.
        let is_plain = record.bytes().fold(true, |is_plain, byte| is_plain & (byte >= b' ') & (byte != b'\\'));
        let mut at = Cursor(is_plain.then_some(record)?);

        let cat = at.after("{\"cat\" : \"")?.text()?;
        let pid = at.after(",\"pid\" :")?.number()?;
        let tid = at.after(",\"tid\" :")?.number()?;
        let dur = at.after(",\"dur\" :")?.number().filter(|dur| (0..TIME_LIMIT_US as i64).contains(dur))?;
        let ts = at.after(",\"ts\" :")?.number().filter(|ts| ts.unsigned_abs() < TIME_LIMIT_US)?;
        let name = at.after(",\"ph\" : \"X\",\"name\" :\"")?.text()?;
        at.after(",\"args\" : {")?;

        let mut subject =
            Subject { cat, name, written_name: None, pid, op_name: None, provider: None, node_index: None };
        let (mut detail, mut has_thread_stats) = (Detail::default(), None);
        let mut has_more = at.0 != "}}";
        while has_more {
            match at.key()? {
                Key::Number(place) => once(&mut detail.numbers[usize::from(place)], at.quoted_number()?),
                Key::Index => once(&mut subject.node_index, at.quoted_number()?),
                Key::Operator => once(&mut subject.op_name, at.after("\"")?.text()?),
                Key::Provider => once(&mut subject.provider, at.after("\"")?.text()?),
                Key::Inputs => once(&mut detail.input_type_shape, at.shapes()?),
                Key::Outputs => once(&mut detail.output_type_shape, at.shapes()?),
                Key::ThreadStats => once(&mut has_thread_stats, self.read_thread_stats(&mut at)?),
            }?;
            has_more = at.after(",").is_some();
        }
        (at.0 == "}}").then_some(())?;

        // Shapes that are known have been checked.
        let is_json = |shapes: &Option<&str>| shapes.is_none_or(|it| serde_json::from_str::<IgnoredAny>(it).is_ok());
        let is_sound = || is_json(&detail.input_type_shape) && is_json(&detail.output_type_shape);
        let detail = table.known_detail(&detail).or_else(|| is_sound().then(|| table.intern_detail(&detail)))?;
        let subject = table.intern_subject(&subject);
        table.events.push(Event { ts, dur, tid, subject, detail });
        if has_thread_stats == Some(true) {
            other_args.extend_from_slice(self.thread_stats.1.as_bytes());
        }
        other_args.push(b'\n');
        Some(())
    }

    /// Returns whether there are any. With no thread pool they are an empty string.
    fn read_thread_stats(&mut self, at: &mut Cursor) -> Option<bool> {
        if at.after("\"\"").is_some() {
            return Some(false);
        }
        if self.thread_stats.0.is_empty() || !at.0.starts_with(&self.thread_stats.0) {
            let mut objects = serde_json::Deserializer::from_str(at.0).into_iter::<Map<String, Value>>();
            let stats = Value::Object(objects.next()?.ok()?);
            let stored = json::rest(Map::from_iter([(THREAD_STATS.to_owned(), stats)]))?;
            self.thread_stats = (at.0[..objects.byte_offset()].to_owned(), stored);
        }
        at.after(&self.thread_stats.0).map(|_| true)
    }
}

fn once<T>(field: &mut Option<T>, value: T) -> Option<()> {
    field.replace(value).is_none().then_some(())
}

/// The length and the value of up to seven digits with no leading zero. It tests and adds them all
/// at once, since a loop would end at an unforeseeable place each time.
#[inline(always)]
fn short_number(bytes: &[u8; 8]) -> Option<(usize, i64)> {
    const ONES: u64 = u64::MAX / 0xFF;
    let values = u64::from_le_bytes(*bytes) ^ (ONES * u64::from(b'0'));
    // A byte over 9 has its top bit set, or gets it from the addition.
    let length = ((values.wrapping_add(ONES * 0x76) | values) & (ONES << 7)).trailing_zeros() / 8;
    if !(1..8).contains(&length) | ((length > 1) & (bytes[0] == b'0')) {
        return None;
    }
    let digits = values << (64 - 8 * length);
    let pairs = (digits * 10 + (digits >> 8)) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_FFFF_0000_FFFF;
    Some((length as usize, ((fours & 0xFFFF) * 10_000 + (fours >> 32)) as i64))
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    fn after(&mut self, expected: &str) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(expected)?;
        Some(self)
    }

    fn take(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.0.split_at_checked(length)?;
        self.0 = rest;
        Some(taken)
    }

    /// A known key, and past its colon.
    #[inline(always)]
    fn key(&mut self) -> Option<Key> {
        let (name, key) = KEYS[slot_of(self.after("\"")?.0.as_bytes())]?;
        self.after(name)?.after("\" : ").map(|_| key)
    }

    /// The rest of a string, and past its closing quote.
    #[inline(always)]
    fn text(&mut self) -> Option<&'a str> {
        let text = self.take(memchr(b'"', self.0.as_bytes())?)?;
        self.after("\"").map(|_| text)
    }

    /// A whole number of up to 18 digits, which cannot overflow, with no leading zero.
    #[inline(always)]
    fn number(&mut self) -> Option<i64> {
        if let Some((length, number)) = self.0.as_bytes().first_chunk().and_then(short_number) {
            return self.take(length).map(|_| number);
        }
        let sign = if self.after("-").is_some() { -1 } else { 1 };
        let (mut length, mut number) = (0, 0);
        while let Some(digit @ b'0'..=b'9') = self.0.as_bytes().get(length).filter(|_| length < 18) {
            (length, number) = (length + 1, number * 10 + i64::from(digit - b'0'));
        }
        let digits = self.take(length)?;
        (length == 1 || (length > 1 && !digits.starts_with('0'))).then_some(sign * number)
    }

    #[inline(always)]
    fn quoted_number(&mut self) -> Option<i64> {
        let number = self.after("\"")?.number()?;
        self.after("\"").map(|_| number)
    }

    /// `[]`, or a list up to the first `}]`.
    fn shapes(&mut self) -> Option<&'a str> {
        if self.0.starts_with("[]") {
            return self.take(2);
        }
        let bytes = self.0.starts_with('[').then_some(self.0.as_bytes())?;
        self.take(memchr::memchr_iter(b'}', bytes).find(|&at| bytes.get(at + 1) == Some(&b']'))? + 2)
    }
}
