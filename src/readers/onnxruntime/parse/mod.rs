//! ONNX Runtime profiles: a JSON array of Chrome trace events, up to gigabytes long.
//!
//! `chunks` cuts the text into pieces that hold whole records, `record` reads and repairs one
//! record, `scanner` is a short cut for the usual ones, and `table` keeps the result small: a
//! million events repeat a few hundred nodes, so an event is five numbers, two of which point at
//! shared descriptions.

mod args;
mod chunks;
mod log;
mod record;
mod scanner;
mod table;
#[cfg(test)]
mod tests;

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::io::{self, Read, Write};

use chrono::{NaiveDateTime, TimeDelta};

pub(crate) use log::profiles_in;
pub(crate) use table::{Detail, Event, EventTable, Subject};

use crate::note::{COPY_AGAIN, Note};
use crate::parallel;
use crate::parse::Head;
use crate::wording::count;
use chunks::Chunks;
use record::Parser;

/// The runtime drops host events past this many. Up to release 1.30 the count is the only sign.
const EVENT_CAP: usize = 1_000_000;

/// They are held in memory, at 32 bytes each.
pub(crate) const MOST_EVENTS: usize = 16_000_000;

pub(crate) fn recognise(head: &Head) -> bool {
    profiles_in(head.bytes).first().map_or_else(|| is_profile(head), |logged| is_profile(&Head::new(logged)))
}

fn is_profile(head: &Head) -> bool {
    (head.has_pair("cat", "Session") || head.has_pair("cat", "Node")) && head.has_key("dur") && head.has_key("ts")
}

/// The process that wrote the profile.
pub(crate) fn process_id(head: &Head) -> Option<i64> {
    head.values_of("pid")
        .find_map(|value| value.trim_start_matches('"').split(|c: char| !c.is_ascii_digit()).next()?.parse().ok())
}

/// Whether the profile covers a whole session. Per-run profiling writes one file per inference.
pub(crate) fn covers_a_session(head: &Head) -> bool {
    head.has_pair("name", "session_initialization") || head.text.contains("\"model_loading_")
}

/// The threads that share one node's work: the caller, and each of the pool's.
pub(crate) fn intra_op_threads(head: &Head) -> Option<usize> {
    let stats = head.values_of("thread_scheduling_stats").next()?;
    if stats.starts_with("\"\"") {
        return Some(1);
    }
    let mut values = serde_json::Deserializer::from_str(stats).into_iter::<&serde_json::value::RawValue>();
    // The pool's threads can share a key, so they are counted in the text.
    Some(1 + values.next()?.ok()?.get().matches("\"num_run\"").count())
}

/// Those of the first nodes.
pub(crate) fn node_names(head: &Head) -> BTreeSet<String> {
    let names = head.values_of("name").filter_map(|rest| rest.strip_prefix('"')?.split_once('"'));
    names.filter_map(|(name, _)| Some(name.strip_suffix("_kernel_time")?.to_owned())).collect()
}

/// When profiling began, on the capturing machine's wall clock, from `<prefix>_<time>[_<ms>].json`.
pub(crate) fn started_at(file_name: &str) -> Option<NaiveDateTime> {
    let (time, rest) = crate::parse::time::time_in(file_name)?;
    let milliseconds = rest.strip_prefix('_').and_then(|rest| rest.split('.').next()?.parse::<u16>().ok());
    time.checked_add_signed(TimeDelta::milliseconds(milliseconds.unwrap_or(0).into()))
}

/// How long the profile lasts, which only its last events tell.
pub(crate) fn length(reader: &mut dyn Read) -> Option<TimeDelta> {
    let mut chunks = Chunks::new(reader);
    let chunk = std::iter::from_fn(|| chunks.next_in(Vec::new())).filter(|chunk| !chunk.is_empty()).last()?;
    let end_us = Parser::default().parse(&chunk).table.events.iter().map(Event::end).max()?;
    Some(TimeDelta::microseconds(end_us))
}

/// Reads a profile on all cores. Each event's remaining arguments go to `other_args` as one line,
/// since they differ from event to event and would not fit in memory.
///
/// Damage ends up in `notes`, with the whole records kept; only a failing `other_args` is an error.
/// It stops soon after `MOST_EVENTS`, which the caller must check.
pub(crate) fn read(
    reader: &mut dyn Read,
    file_bytes: u64,
    other_args: &mut dyn Write,
    notes: &mut Vec<Note>,
) -> io::Result<EventTable> {
    // A list that grows leaves its earlier copies behind. Room that stays unused costs nothing.
    let events = Vec::with_capacity((file_bytes / 150).min(16 << 20) as usize);
    read_with(Parser::default, EventTable { events, ..EventTable::default() }, reader, other_args, notes)
}

fn read_with(
    new_parser: fn() -> Parser,
    mut table: EventTable,
    reader: &mut dyn Read,
    other_args: &mut dyn Write,
    notes: &mut Vec<Note>,
) -> io::Result<EventTable> {
    let mut repairs = record::Repairs::default();
    let mut chunks = Chunks::new(reader);
    // A parser that comes back is used again, since it knows the nodes by then.
    let idle = RefCell::new(Vec::new());
    let is_full = Cell::new(false);
    let next = || {
        (!is_full.get()).then_some(())?;
        let (parser, buffer) = idle.borrow_mut().pop().unwrap_or_else(|| (new_parser(), Vec::new()));
        Some((parser, chunks.next_in(buffer)?))
    };
    parallel::map_in_order(
        std::iter::from_fn(next),
        |(parser, chunk): (Parser, _)| (parser.parse(&chunk), chunk.into_buffer()),
        |(mut parser, buffer)| {
            table.take_events(&mut parser.table, &mut parser.known_as, 0);
            is_full.set(table.events.len() > MOST_EVENTS);
            repairs.add(&std::mem::take(&mut parser.repairs));
            other_args.write_all(&std::mem::take(&mut parser.other_args))?;
            idle.borrow_mut().extend(parser.is_worth_keeping().then_some((parser, buffer)));
            io::Result::Ok(())
        },
    )?;

    if is_full.get() {
        return Ok(table);
    }
    notes.extend(settle_names(&mut table, &repairs));
    notes.extend(repair_notes(&repairs));
    if let Some(damage) = chunks.fault.as_ref().filter(|damage| damage.is_over_limit) {
        notes.push(damage.over_limit_note());
    } else if let Some(cause) = &chunks.fault {
        let message = format!("past event {}, it {cause}", table.events.len());
        notes.push(Note::error("file_damaged", message, COPY_AGAIN));
    } else if !chunks.is_closed {
        notes.push(Note::error(
            "file_cut_off",
            format!("the profile ends early; the {} before the cut are kept", count(table.events.len(), "whole event")),
            "let the program end profiling before it exits, and check the copy and the free disk space",
        ));
    }
    notes.extend(cap_note(&table));
    Ok(table)
}

/// Releases up to 1.30 write names unescaped, so `C:\temp` is valid JSON and decodes to a tab. One
/// event cannot say which was meant, but the file often can.
fn settle_names(table: &mut EventTable, repairs: &record::Repairs) -> Option<Note> {
    let is_before_1_21 = table.subjects.iter().any(|subject| subject.name.ends_with("_fence_before"));
    if repairs.names > 0 || is_before_1_21 {
        table.take_names_as_written();
        return None;
    }
    let is_doubtful = |subject: &&Subject| subject.written_name.is_some() && subject.name.contains(char::is_control);
    let doubtful = table.subjects.iter().find(is_doubtful)?.written_name.as_ref()?;
    // A writer that doubles a backslash or guards a quote does escape.
    let mut written = table.subjects.iter().filter_map(|subject| subject.written_name.as_ref());
    (!written.any(|name| name.contains("\\\\") || name.contains("\\\""))).then(|| {
        Note::info(
            "name_ambiguous",
            format!("the backslash in `{doubtful}` was read as an escape, but releases up to 1.30 mean a backslash"),
            "times are not affected; ONNX Runtime 1.31 or later writes names unambiguously",
        )
    })
}

fn repair_notes(repairs: &record::Repairs) -> Vec<Note> {
    let mut notes = Vec::new();
    if repairs.names > 0 {
        let message = format!("{} had unescaped names, which were taken as written", count(repairs.names, "event"));
        notes.push(Note::warning(
            "names_repaired",
            message,
            "nothing is lost; ONNX Runtime 1.31 or later writes valid JSON",
        ));
    }
    if repairs.commas > 0 {
        let message = format!("{} had a trailing comma in a list, which was dropped", count(repairs.commas, "event"));
        notes.push(Note::warning(
            "json_repaired",
            message,
            "nothing is lost; ONNX Runtime 1.11.1 or later writes valid JSON",
        ));
    }
    if let Some(first) = &repairs.first_unreadable {
        let message =
            format!("{} could not be read and left out; the first {first}", count(repairs.unreadable, "record"));
        notes.push(Note::error("records_unreadable", message, COPY_AGAIN));
    }
    notes
}

fn cap_note(table: &EventTable) -> Option<Note> {
    let is_host = |event: &&Event| matches!(table.subject(event).cat.as_str(), "Session" | "Node");
    let is_marked =
        table.subjects.iter().any(|subject| subject.cat == "Session" && subject.name == "profile_truncated");
    (is_marked || table.events.iter().filter(is_host).count() == EVENT_CAP).then(|| {
        Note::error(
            "event_cap",
            "the profile reached ONNX Runtime's cap on events, so its later inferences are missing",
            "profile fewer inferences; the complete ones before the cap are sound",
        )
    })
}
