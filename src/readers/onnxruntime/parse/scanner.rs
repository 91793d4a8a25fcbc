//! A short cut for a record that is exactly as the runtime writes it.
//!
//! It knows the fixed spacing and the usual keys, and declines everything else: an escape, a
//! fraction, another key, a key given twice. `record` then reads the record in full. So the scanner
//! never has to say what is wrong, and must only be right about what it takes.

use serde::de::IgnoredAny;

use super::cursor::Cursor;
use super::keys::{self, Key};
use super::table::{Batch, Descriptions, Detail, Event, Subject, TIME_LIMIT_US};
use super::template::{Pieces, Templates};
use super::thread_stats::ThreadStats;

#[derive(Default)]
pub(super) struct Scanner {
    thread_stats: ThreadStats,
    pub(super) templates: Templates,
    #[cfg(test)]
    pub(super) is_off: bool,
}

impl Scanner {
    /// Adds the record's event, or else nothing.
    pub(super) fn scan(&mut self, record: &[u8], known: &mut Descriptions, out: &mut Batch) -> Option<()> {
        #[cfg(test)]
        (!self.is_off).then_some(())?;
        let (mut at, mut pieces) = (Cursor(record), Pieces::default());
        let cat = at.after("{\"cat\" : \"")?.text()?;
        let pid = at.after(",\"pid\" :")?.number()?;
        pieces.head = at.after(",\"tid\" :")?.since(Cursor(record));
        let (times, middle) = (times(&mut at)?, at);
        let name = at.after(",\"ph\" : \"X\",\"name\" :\"")?.text()?;
        pieces.middle = at.after(",\"args\" : {")?.since(middle);

        let mut subject =
            Subject { cat, name, written_name: None, pid, op_name: None, provider: None, node_index: None };
        let mut detail = Detail::default();
        let mut has_more = at.0 != b"}}";
        while has_more {
            let (start, place) = (at, keys::place_of(at.0));
            let (name, key) = *keys::ALL.get(place).filter(|_| pieces.fields[place].is_empty())?;
            at.after("\"")?.after(name)?.after("\" : ")?;
            match key {
                Key::Number(place) => detail.numbers[usize::from(place)] = Some(at.quoted_number()?),
                // It has two names.
                Key::Index => subject.node_index.replace(at.quoted_number()?).is_none().then_some(())?,
                Key::Operator => subject.op_name = Some(at.after("\"")?.text()?),
                Key::Provider => subject.provider = Some(at.after("\"")?.text()?),
                Key::Inputs => detail.input_type_shape = Some(at.shapes()?),
                Key::Outputs => detail.output_type_shape = Some(at.shapes()?),
                // With no thread pool they are an empty string.
                Key::ThreadStats => pieces.has_thread_stats = at.after("\"\"").is_none(),
            }
            pieces.fields[place] = at.since(start);
            if key == Key::ThreadStats && pieces.has_thread_stats {
                at.0 = self.thread_stats.read(at.0).or_else(|| self.thread_stats.parse(at.0))?;
            }
            has_more = at.after(",").is_some();
        }
        (at.0 == b"}}").then_some(())?;

        // Shapes that are known have been checked.
        let is_json = |shapes: &Option<&str>| shapes.is_none_or(|it| serde_json::from_str::<IgnoredAny>(it).is_ok());
        let is_sound = || is_json(&detail.input_type_shape) && is_json(&detail.output_type_shape);
        let detail = known.known_detail(&detail).or_else(|| is_sound().then(|| known.intern_detail(&detail)))?;
        let event = Event { subject: known.intern_subject(&subject), detail, ..times };
        self.templates.learn(&event, &pieces);
        out.push(event, if pieces.has_thread_stats { &self.thread_stats.stored } else { &[] });
        Some(())
    }

    /// Adds the event of the record that the text starts with, if that is the one which came after the last
    /// one before. Returns the text from the next record on.
    #[inline]
    pub(super) fn foresee<'a>(&mut self, text: &'a [u8], out: &mut Batch) -> Option<&'a [u8]> {
        let ((template, windows), mut at) = (self.templates.expected()?, Cursor(text));
        let times = times(at.after("\n")?.after(&template.head)?)?;
        template.pass_the_rest(&mut at, windows, &mut self.thread_stats)?;
        _ = at.after(",")?.after("\r");
        at.0.starts_with(super::chunks::RECORD_START).then_some(())?;
        let event = Event { subject: template.subject, detail: template.detail, ..times };
        out.push(event, if template.has_thread_stats { &self.thread_stats.stored } else { &[] });
        self.templates.go_on();
        Some(at.0)
    }
}

/// The thread, the length and the start.
#[inline(always)]
fn times(at: &mut Cursor) -> Option<Event> {
    let tid = at.number()?;
    let dur = at.after(",\"dur\" :")?.number().filter(|dur| (0..TIME_LIMIT_US as i64).contains(dur))?;
    let ts = at.after(",\"ts\" :")?.number().filter(|ts| ts.unsigned_abs() < TIME_LIMIT_US)?;
    Some(Event { ts, dur, tid, ..Event::default() })
}
