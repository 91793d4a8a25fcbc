//! Cuts a profile into chunks of whole records, without parsing it.
//!
//! The runtime starts each record on a new line with the same ten bytes, and that holds even when
//! a name is not valid JSON. A file that another tool saved is valid JSON in any layout, so there
//! the records are found by counting brackets.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem;

use crate::parse::{Damage, json};

const CHUNK_BYTES: usize = 512 << 10;
/// The longest real record is a few kilobytes.
const RECORD_LIMIT: usize = 16 << 20;
pub(super) const RECORD_START: &[u8] = b"\n{\"cat\" : \"";

pub(super) struct Chunk {
    /// The text, and after it whatever the buffer held before.
    buffer: Vec<u8>,
    length: usize,
    /// Where the records lie, or `None` in the runtime's layout, where finding them can wait for
    /// a worker thread.
    ranges: Option<Vec<Range<usize>>>,
    /// The file's last record, which is cut off, lies at the end of this chunk.
    pub(super) ends_in_a_cut: bool,
}

impl Chunk {
    /// For `Chunks::next_in`. Reusing a buffer saves clearing a new one.
    pub(super) fn into_buffer(self) -> Vec<u8> {
        self.buffer
    }

    pub(super) fn is_empty(&self) -> bool {
        self.ranges.as_ref().map_or_else(|| self.lines().is_empty(), Vec::is_empty)
    }

    /// The records of a file that another tool has saved.
    pub(super) fn resaved(&self) -> Option<impl Iterator<Item = &[u8]>> {
        self.ranges.as_ref().map(|ranges| ranges.iter().map(|range| &self.buffer[range.clone()]))
    }

    /// In the runtime's layout, the text from the line break before the first record.
    pub(super) fn lines(&self) -> &[u8] {
        let text = &self.buffer[..self.length];
        &text[memmem::find(text, RECORD_START).unwrap_or(text.len())..]
    }
}

/// The first record of some `lines`, and the rest of them.
pub(super) fn split_record(lines: &[u8]) -> (&[u8], &[u8]) {
    static FINDER: LazyLock<memmem::Finder> = LazyLock::new(|| memmem::Finder::new(RECORD_START));
    let (record, rest) = lines.split_at(FINDER.find(&lines[1..]).map_or(lines.len(), |at| at + 1));
    let record = record.trim_ascii();
    (record.strip_suffix(b",").unwrap_or(record), rest)
}

pub(super) struct Chunks<'a> {
    reader: &'a mut dyn Read,
    /// Read, but not yet part of a chunk.
    pending: Vec<u8>,
    is_as_written: Option<bool>,
    is_finished: bool,
    /// The array's closing bracket was seen.
    pub(super) is_closed: bool,
    /// Why reading stopped early.
    pub(super) fault: Option<Damage>,
}

impl<'a> Chunks<'a> {
    pub(super) fn new(reader: &'a mut dyn Read) -> Self {
        Self { reader, pending: Vec::new(), is_as_written: None, is_finished: false, is_closed: false, fault: None }
    }

    /// The next chunk, in a buffer whose content does not matter.
    pub(super) fn next_in(&mut self, mut buffer: Vec<u8>) -> Option<Chunk> {
        if self.pending.len() > RECORD_LIMIT && !self.is_finished {
            self.stop(Damage::over_limit(RECORD_LIMIT >> 20, "MiB in one record"));
        }
        if self.is_finished {
            return None;
        }
        let filled = self.fill(&mut buffer);
        let text = &buffer[..filled];
        let (is_as_written, start) = self.is_as_written.map_or_else(|| open(text), |is_as_written| (is_as_written, 0));
        self.is_as_written = Some(is_as_written);
        let ranges = (!is_as_written).then(|| self.cut_at_brackets(text, start));
        let length = ranges
            .as_ref()
            .map_or_else(|| self.cut_at_lines(text), |ranges| ranges.last().map_or(start, |last| last.end));
        self.pending = text[length..].to_vec();
        Some(Chunk { buffer, length, ranges, ends_in_a_cut: is_as_written && self.is_finished && !self.is_closed })
    }

    /// Puts what is pending in the buffer, and reads until it is full. Returns the length of both.
    fn fill(&mut self, buffer: &mut Vec<u8>) -> usize {
        let mut filled = self.pending.len();
        // Sizes go in steps, so that the buffer seldom has to grow.
        buffer.resize((filled / CHUNK_BYTES * 2).max(1) * CHUNK_BYTES, 0);
        buffer[..filled].copy_from_slice(&self.pending);
        while filled < buffer.len() && !self.is_finished {
            match self.reader.read(&mut buffer[filled..]) {
                Ok(length) => (filled, self.is_finished) = (filled + length, length == 0),
                Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
                Err(cause) => self.stop(cause.into()),
            }
        }
        filled
    }

    fn stop(&mut self, fault: Damage) {
        (self.is_finished, self.fault) = (true, Some(fault));
    }

    /// The length of the whole records.
    fn cut_at_lines(&mut self, text: &[u8]) -> usize {
        if !self.is_finished {
            return memmem::rfind(text, RECORD_START).unwrap_or(0);
        }
        // A cut can fall just after a shape's bracket, but no whole record ends that way.
        let body = text.trim_ascii_end().strip_suffix(b"]").map(<[u8]>::trim_ascii_end);
        let body = body
            .map(|body| body.strip_suffix(b",").unwrap_or(body))
            .filter(|body| body.ends_with(b"}}") || body.ends_with(b"\"}"));
        self.is_closed = body.is_some();
        body.unwrap_or(text).len()
    }

    fn cut_at_brackets(&mut self, text: &[u8], mut at: usize) -> Vec<Range<usize>> {
        let (mut ranges, mut depth, mut start) = (Vec::new(), 0_usize, 0);
        while let Some(&byte) = text.get(at) {
            match byte {
                b'"' => match json::string_length(&text[at..]) {
                    Some(length) => at += length - 1,
                    None => break,
                },
                b'{' | b'[' => (start, depth) = (if depth == 0 { at } else { start }, depth + 1),
                b'}' | b']' if depth == 0 => {
                    (self.is_closed, self.is_finished) = (true, true);
                    break;
                }
                b'}' | b']' => {
                    depth -= 1;
                    ranges.extend((depth == 0).then_some(start..at + 1));
                }
                _ => {}
            }
            at += 1;
        }
        ranges
    }
}

/// Tells whether the layout is the runtime's, and where the records of a re-saved file begin.
fn open(text: &[u8]) -> (bool, usize) {
    let first_record = memchr::memchr(b'{', text).unwrap_or(0);
    if text[first_record.saturating_sub(1)..].starts_with(RECORD_START) {
        return (true, 0);
    }
    let wrapper = memmem::find(text, b"\"traceEvents\"").filter(|_| text.trim_ascii_start().starts_with(b"{"));
    let from = wrapper.unwrap_or(0);
    (false, memchr::memchr(b'[', &text[from..]).map_or(0, |at| from + at + 1))
}
