//! Reads one record, and repairs the two faults of old releases: unescaped names, and a trailing
//! comma in a list of shapes.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::args::{self, Args};
use super::chunks::{Chunk, split_record};
use super::scanner::Scanner;
use super::table::{Batch, Descriptions, Event, Numbering, Subject, TIME_LIMIT_US};
use crate::parse::json;

/// With more descriptions than this, they are not repeating, and keeping them only costs memory.
const MOST_DESCRIPTIONS: usize = 1 << 15;

/// Reads one chunk after another. Its batch and its repairs are there to be taken.
#[derive(Default)]
pub(super) struct Parser {
    pub(super) known: Descriptions,
    pub(super) known_as: Numbering,
    pub(super) batch: Batch,
    pub(super) repairs: Repairs,
    pub(super) scanner: Scanner,
}

#[derive(Default)]
pub(super) struct Repairs {
    pub(super) names: usize,
    pub(super) commas: usize,
    pub(super) unreadable: usize,
    pub(super) first_unreadable: Option<String>,
}

impl Repairs {
    pub(super) fn add(&mut self, other: &Self) {
        self.names += other.names;
        self.commas += other.commas;
        self.unreadable += other.unreadable;
        self.first_unreadable = self.first_unreadable.take().or_else(|| other.first_unreadable.clone());
    }
}

#[derive(Deserialize)]
struct Record<'a> {
    #[serde(borrow, default)]
    cat: Cow<'a, str>,
    #[serde(default)]
    pid: Number,
    #[serde(default)]
    tid: Number,
    dur: Option<Number>,
    ts: Option<Number>,
    #[serde(borrow, default)]
    ph: Cow<'a, str>,
    #[serde(borrow)]
    name: &'a RawValue,
    #[serde(borrow, default)]
    args: Args<'a>,
}

/// A whole number, though a tool that saves the file again may add a fraction or quotes.
#[derive(Default, Clone, Copy)]
struct Number(i64);

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        let number = value.as_i64().or_else(|| json::number(&value).map(|number| number.round() as i64));
        number.map(Self).ok_or_else(|| serde::de::Error::custom(format!("{value} is no number")))
    }
}

impl Parser {
    pub(super) fn parse(mut self, chunk: &Chunk) -> Self {
        self.scanner.templates.break_off();
        if let Some(records) = chunk.resaved() {
            records.for_each(|record| self.read(record, false, false));
            return self;
        }
        let mut lines = chunk.lines();
        while !lines.is_empty() {
            lines = self.scanner.foresee(lines, &mut self.batch).unwrap_or_else(|| {
                let (record, rest) = split_record(lines);
                self.read(record, true, chunk.ends_in_a_cut && rest.is_empty());
                rest
            });
        }
        self
    }

    fn read(&mut self, record: &[u8], is_as_written: bool, is_the_cut: bool) {
        if self.scanner.scan(record, &mut self.known, &mut self.batch).is_some() {
            return;
        }
        self.scanner.templates.break_off();
        let text = str::from_utf8(record).map_or_else(|_| String::from_utf8_lossy(record), Cow::Borrowed);
        let outcome = self.push(&text, is_as_written).or_else(|cause| self.push_repaired(&text).ok_or(cause));
        if let (Err(cause), false) = (outcome, is_the_cut) {
            let start: String = text.chars().take(60).collect();
            self.repairs.unreadable += 1;
            self.repairs.first_unreadable.get_or_insert_with(|| format!("begins `{start}` ({cause})"));
        }
    }

    #[cfg(test)]
    pub(super) fn with_short_cuts(mut self, is_on: bool) -> Self {
        self.scanner.is_off = !is_on;
        self
    }

    pub(super) fn is_worth_keeping(&self) -> bool {
        self.known.subjects.len() + self.known.details.len() < MOST_DESCRIPTIONS
    }

    fn push(&mut self, text: &str, may_be_unescaped: bool) -> Result<(), serde_json::Error> {
        let record: Record = serde_json::from_str(text)?;
        // Trace viewers add events that name threads and take no time.
        if record.ph == "M" {
            return Ok(());
        }
        let time = |time: Option<Number>| time.map(|time| time.0).filter(|time| time.unsigned_abs() < TIME_LIMIT_US);
        let (Some(ts), Some(dur @ 0..)) = (time(record.ts), time(record.dur)) else {
            return Err(serde::de::Error::custom("`ts` or `dur` is missing or out of range"));
        };
        let name = args::text(record.name)?;
        let is_decoded = matches!(name, Cow::Owned(_)) && may_be_unescaped;
        let written_name =
            record.name.get().strip_prefix('"').and_then(|name| name.strip_suffix('"')).filter(|_| is_decoded);
        let subject = Subject {
            cat: &*record.cat,
            name: &*name,
            written_name,
            pid: record.pid.0,
            op_name: record.args.op_name.as_deref(),
            provider: record.args.provider.as_deref(),
            node_index: record.args.node_index,
        };
        let (subject, detail) = (self.known.intern_subject(&subject), self.known.intern_detail(&record.args.detail));
        let event = Event { ts, dur, tid: record.tid.0, subject, detail, args: 0 };
        self.batch.push(event, json::rest(record.args.others).unwrap_or_default().as_bytes());
        Ok(())
    }

    /// The fixed layout says where the name is, whatever it holds.
    fn push_repaired(&mut self, text: &str) -> Option<()> {
        let (before, rest) = text.split_once("\"name\" :\"")?;
        let (name, args) = rest.rsplit_once("\",\"args\" : {")?;
        // Two records run together when the line break between them is damaged.
        if name.contains("\",\"args\" : {") && name.contains("\"ph\" : \"X\"") {
            return None;
        }
        let is_name_valid = serde_json::from_str::<String>(&format!("\"{name}\"")).is_ok();
        // A text-mode stream on Windows turns a newline in a name into CRLF as well.
        let escaped = serde_json::Value::from(name.replace("\r\n", "\n"));
        let tidied = json::tidy(args);
        self.push(&format!("{before}\"name\" :{escaped},\"args\" : {{{tidied}"), false).ok()?;
        self.repairs.names += usize::from(!is_name_valid);
        self.repairs.commas += usize::from(tidied != args);
        Some(())
    }
}
