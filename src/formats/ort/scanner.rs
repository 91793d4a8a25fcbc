//! A short cut for a record that is exactly as the runtime writes it.
//!
//! It knows the fixed spacing and the usual keys, and declines everything else: an escape, a
//! fraction, another key, a key given twice. `record` then reads the record in full. So the scanner
//! never has to say what is wrong, and must only be right about what it takes.

use memchr::memchr;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use super::record::TIME_LIMIT_US;
use super::table::{Detail, Event, EventTable, Subject};
use crate::formats::json;

const THREAD_STATS: &str = "thread_scheduling_stats";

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
            let key = at.after("\"")?.text()?;
            at.after(" : ")?;
            match detail.number_mut(key) {
                Some(field) => once(field, at.quoted_number()?),
                None => match key {
                    "op_name" => once(&mut subject.op_name, at.after("\"")?.text()?),
                    "provider" => once(&mut subject.provider, at.after("\"")?.text()?),
                    "node_index" | "graph_index" => once(&mut subject.node_index, at.quoted_number()?),
                    "input_type_shape" => once(&mut detail.input_type_shape, at.shapes()?),
                    "output_type_shape" => once(&mut detail.output_type_shape, at.shapes()?),
                    THREAD_STATS => once(&mut has_thread_stats, self.read_thread_stats(&mut at)?),
                    _ => None,
                },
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

/// Tests sixteen bytes at once. For text as short as a key, that beats the call to `memchr`.
#[inline(always)]
fn first_quote(bytes: &[u8; 32]) -> Option<usize> {
    const ONES: u128 = u128::MAX / 0xFF;
    let before_a_quote = |bytes: &[u8; 16]| {
        // A quote becomes zero, and the first zero is the first byte that borrows into its top bit.
        let word = u128::from_le_bytes(*bytes) ^ (ONES * u128::from(b'"'));
        (word.wrapping_sub(ONES) & !word & (ONES << 7)).trailing_zeros() as usize / 8
    };
    let (low, high) = (before_a_quote(bytes.first_chunk()?), before_a_quote(bytes.last_chunk()?));
    Some(low + high * (low / 16)).filter(|at| *at < 32)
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

    /// The rest of a string, and past its closing quote.
    #[inline(always)]
    fn text(&mut self) -> Option<&'a str> {
        let bytes = self.0.as_bytes();
        let text = self.take(bytes.first_chunk().and_then(first_quote).or_else(|| memchr(b'"', bytes))?)?;
        self.after("\"").map(|_| text)
    }

    /// A whole number of up to 18 digits, which cannot overflow, with no leading zero.
    #[inline(always)]
    fn number(&mut self) -> Option<i64> {
        let sign = if self.after("-").is_some() { -1 } else { 1 };
        let digits = self.0.bytes().take_while(u8::is_ascii_digit).take(18);
        let (length, number) =
            digits.fold((0, 0), |(length, number), digit| (length + 1, number * 10 + i64::from(digit - b'0')));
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
