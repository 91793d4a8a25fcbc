//! Cuts a profile into chunks of whole records, without parsing it.
//!
//! The runtime starts each record on a new line with the same ten bytes, and that holds even when
//! a name is not valid JSON. A file that another tool saved is valid JSON in any layout, so there
//! the records are found by counting brackets.

use std::io::Read;
use std::ops::Range;

use memchr::memmem;

use crate::formats::json;

const CHUNK_BYTES: usize = 1 << 20;
/// The longest real record is a few kilobytes.
const RECORD_LIMIT: usize = 16 << 20;
const RECORD_START: &[u8] = b"\n{\"cat\" : \"";

pub(super) struct Chunk {
    bytes: Vec<u8>,
    /// Where the records lie, or `None` in the runtime's layout, where finding them can wait for
    /// a worker thread.
    ranges: Option<Vec<Range<usize>>>,
    /// The file's last record, which is cut off, lies at the end of this chunk.
    pub(super) ends_in_a_cut: bool,
}

impl Chunk {
    pub(super) fn is_empty(&self) -> bool {
        self.records().is_empty()
    }

    pub(super) fn is_as_written(&self) -> bool {
        self.ranges.is_none()
    }

    pub(super) fn records(&self) -> Vec<&[u8]> {
        if let Some(ranges) = &self.ranges {
            return ranges.iter().map(|range| &self.bytes[range.clone()]).collect();
        }
        let mut starts: Vec<usize> = memmem::find_iter(&self.bytes, RECORD_START).collect();
        starts.push(self.bytes.len());
        let records = starts.windows(2).map(|pair| self.bytes[pair[0]..pair[1]].trim_ascii());
        records.map(|record| record.strip_suffix(b",").unwrap_or(record)).collect()
    }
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
    pub(super) fault: Option<String>,
}

impl<'a> Chunks<'a> {
    pub(super) fn new(reader: &'a mut dyn Read) -> Self {
        Self { reader, pending: Vec::new(), is_as_written: None, is_finished: false, is_closed: false, fault: None }
    }

    fn fill(&mut self) {
        self.pending.reserve(CHUNK_BYTES);
        match self.reader.take(CHUNK_BYTES as u64).read_to_end(&mut self.pending) {
            Ok(length) => self.is_finished = length < CHUNK_BYTES,
            Err(cause) => self.stop(cause.to_string()),
        }
    }

    fn stop(&mut self, fault: String) {
        (self.is_finished, self.fault) = (true, Some(fault));
    }

    /// Tells the layout, and drops what stands before the first record of a re-saved file.
    fn open(&mut self) -> bool {
        let first_record = memchr::memchr(b'{', &self.pending).unwrap_or(0);
        if self.pending[first_record.saturating_sub(1)..].starts_with(RECORD_START) {
            return true;
        }
        let wrapper = memmem::find(&self.pending, b"\"traceEvents\"")
            .filter(|_| self.pending.trim_ascii_start().starts_with(b"{"));
        let from = wrapper.unwrap_or(0);
        let array = memchr::memchr(b'[', &self.pending[from..]).map_or(0, |at| from + at + 1);
        self.pending.drain(..array);
        false
    }

    fn cut_at_lines(&mut self) -> Chunk {
        let end =
            if self.is_finished { self.pending.len() } else { memmem::rfind(&self.pending, RECORD_START).unwrap_or(0) };
        let mut bytes = self.take(end);
        if self.is_finished {
            // A cut can fall just after a shape's bracket, but no whole record ends that way.
            let body = bytes.trim_ascii_end().strip_suffix(b"]").map(<[u8]>::trim_ascii_end);
            let body = body.map(|body| body.strip_suffix(b",").unwrap_or(body)).filter(|body| body.ends_with(b"}}"));
            self.is_closed = body.is_some();
            bytes.truncate(body.map_or(bytes.len(), <[u8]>::len));
        }
        Chunk { bytes, ranges: None, ends_in_a_cut: self.is_finished && !self.is_closed }
    }

    fn cut_at_brackets(&mut self) -> Chunk {
        let (mut ranges, mut depth, mut start, mut at) = (Vec::new(), 0_usize, 0, 0);
        while let Some(&byte) = self.pending.get(at) {
            match byte {
                b'"' => match json::string_length(&self.pending[at..]) {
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
        Chunk { bytes: self.take(ranges.last().map_or(0, |last| last.end)), ranges: Some(ranges), ends_in_a_cut: false }
    }

    fn take(&mut self, length: usize) -> Vec<u8> {
        let rest = self.pending.split_off(length);
        std::mem::replace(&mut self.pending, rest)
    }
}

impl Iterator for Chunks<'_> {
    type Item = Chunk;

    fn next(&mut self) -> Option<Chunk> {
        if self.pending.len() > RECORD_LIMIT && !self.is_finished {
            self.stop(format!("a record is longer than {} MiB", RECORD_LIMIT >> 20));
        }
        if self.is_finished {
            return None;
        }
        self.fill();
        let is_as_written = self.is_as_written.unwrap_or_else(|| self.open());
        self.is_as_written = Some(is_as_written);
        Some(if is_as_written { self.cut_at_lines() } else { self.cut_at_brackets() })
    }
}
