//! Reads the files of one session on all cores, and says what was wrong with them.

use std::cell::{Cell, RefCell};
use std::io::{self, Read};

use super::chunks::Chunks;
use super::record::{Parser, Repairs};
use super::table::{Batch, Descriptions, Subject};
use crate::note::{COPY_AGAIN, Note};
use crate::parallel;
use crate::wording::count;

/// The runtime drops host events past this many. Up to release 1.30 the count is the only sign.
const EVENT_CAP: usize = 1_000_000;

/// If its inferences all overlap, a session is held in memory, at about 100 bytes an event.
pub(crate) const MOST_EVENTS: usize = 16_000_000;

#[derive(Default)]
pub(crate) struct Reading {
    pub(crate) descriptions: Descriptions,
    pub(crate) events: usize,
    has_repaired_names: bool,
    #[cfg(test)]
    pub(super) takes_no_short_cut: bool,
}

impl Reading {
    /// Hands over a file's events in order. Damage ends up in the notes, with the whole records kept, and only
    /// `take` can fail. It stops soon after `MOST_EVENTS`, which the caller must check.
    pub(crate) fn read(
        &mut self,
        file: &mut dyn Read,
        mut take: impl FnMut(&mut Batch, &Descriptions) -> io::Result<()>,
    ) -> io::Result<Vec<Note>> {
        let (mut chunks, mut repairs, mut by_subject) = (Chunks::new(file), Repairs::default(), Vec::new());
        // A parser that comes back is used again, since it knows the nodes by then.
        let (idle, events) = (RefCell::new(Vec::new()), Cell::new(self.events));
        let next = || {
            (events.get() <= MOST_EVENTS).then_some(())?;
            let (parser, buffer): (Parser, _) = idle.borrow_mut().pop().unwrap_or_default();
            #[cfg(test)]
            let parser = parser.with_short_cuts(!self.takes_no_short_cut);
            Some((parser, chunks.next_in(buffer)?))
        };
        parallel::map_in_order(
            std::iter::from_fn(next),
            |(parser, chunk)| (parser.parse(&chunk), chunk.into_buffer()),
            |(mut parser, buffer)| {
                self.descriptions.adopt(&mut parser.batch.events, &parser.known, &mut parser.known_as);
                by_subject.resize(self.descriptions.subjects.len(), 0);
                parser.batch.events.iter().for_each(|event| by_subject[event.subject as usize] += 1);
                events.set(events.get() + parser.batch.events.len());
                repairs.add(&std::mem::take(&mut parser.repairs));
                take(&mut parser.batch, &self.descriptions)?;
                parser.batch.clear();
                idle.borrow_mut().extend(parser.is_worth_keeping().then_some((parser, buffer)));
                io::Result::Ok(())
            },
        )?;
        let own_events = events.get() - std::mem::replace(&mut self.events, events.get());
        self.has_repaired_names |= repairs.names > 0;
        let cap = cap_note(self.descriptions.subjects.iter().zip(by_subject));
        Ok(repair_notes(&repairs).into_iter().chain(end_note(&chunks, own_events)).chain(cap).collect())
    }

    /// Releases up to 1.30 write names unescaped, so `C:\temp` is valid JSON and decodes to a tab. One
    /// event cannot say which was meant, but the session often can. Returns each subject's new number.
    pub(crate) fn settle_names(&mut self) -> (Vec<u32>, Option<Note>) {
        let subjects = &self.descriptions.subjects;
        let is_before_1_21 = subjects.iter().any(|subject| subject.name.ends_with("_fence_before"));
        if self.has_repaired_names || is_before_1_21 {
            return (self.descriptions.take_names_as_written(), None);
        }
        let is_doubtful =
            |subject: &&Subject| subject.written_name.is_some() && subject.name.contains(char::is_control);
        let doubtful = subjects.iter().find(is_doubtful).and_then(|subject| subject.written_name.as_ref());
        // A writer that doubles a backslash or guards a quote does escape.
        let mut written = subjects.iter().filter_map(|subject| subject.written_name.as_ref());
        let note =
            doubtful.filter(|_| !written.any(|name| name.contains("\\\\") || name.contains("\\\""))).map(|name| {
                Note::info(
                    "name_ambiguous",
                    format!(
                        "the backslash in `{name}` was read as an escape, but releases up to 1.30 mean a backslash"
                    ),
                    "times are not affected; ONNX Runtime 1.31 or later writes names unambiguously",
                )
            });
        ((0..subjects.len() as u32).collect(), note)
    }
}

fn repair_notes(repairs: &Repairs) -> Vec<Note> {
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

fn end_note(chunks: &Chunks, events: usize) -> Option<Note> {
    match &chunks.fault {
        Some(damage) if damage.is_over_limit => Some(damage.over_limit_note()),
        Some(cause) => Some(Note::error("file_damaged", format!("past event {events}, it {cause}"), COPY_AGAIN)),
        None => (!chunks.is_closed).then(|| {
            Note::error(
                "file_cut_off",
                format!("the profile ends early; the {} before the cut are kept", count(events, "whole event")),
                "let the program end profiling before it exits, and check the copy and the free disk space",
            )
        }),
    }
}

/// Each subject comes with its events in the file.
fn cap_note<'a>(subjects: impl Iterator<Item = (&'a Subject, usize)>) -> Option<Note> {
    let (mut host_events, mut is_marked) = (0, false);
    for (subject, events) in
        subjects.filter(|(it, events)| *events > 0 && matches!(it.cat.as_str(), "Session" | "Node"))
    {
        host_events += events;
        is_marked |= subject.cat == "Session" && subject.name == "profile_truncated";
    }
    (is_marked || host_events == EVENT_CAP).then(|| {
        Note::error(
            "event_cap",
            "the profile reached ONNX Runtime's cap on events, so its later inferences are missing",
            "profile fewer inferences; the complete ones before the cap are sound",
        )
    })
}
