//! The scratch files in which events wait between the passes over them, so that memory does not grow with a profile.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::parse::{Batch, Event};
use crate::error::{Error, Result};
use crate::readers::Input;

const EVENT_BYTES: usize = 36;
const EVENTS_IN_A_READ: u64 = 2048;

/// It serves all sessions of a run, and any thread can read it.
pub(super) struct Spool {
    events: Mutex<File>,
    args: Mutex<File>,
    /// How many events it holds, and how many bytes of their other arguments.
    pub(super) end: (u64, u64),
}

impl Spool {
    pub(super) fn new(input: &Input) -> Result<Self> {
        Ok(Self { events: input.scratch_file()?.into(), args: input.scratch_file()?.into(), end: (0, 0) })
    }

    pub(super) fn append(&mut self, batch: &Batch) -> io::Result<()> {
        let encoded = Vec::from_iter(batch.events.iter().map(encode));
        at(&self.events, self.end.0 * EVENT_BYTES as u64, |file| file.write_all(encoded.as_flattened()))?;
        at(&self.args, self.end.1, |file| file.write_all(&batch.args))?;
        self.end = (self.end.0 + batch.events.len() as u64, self.end.1 + batch.args.len() as u64);
        Ok(())
    }

    pub(super) fn events(&self, range: Range<u64>) -> io::Result<Vec<Event>> {
        let (mut events, mut block) = (Vec::with_capacity((range.end - range.start) as usize), Vec::new());
        for first in range.clone().step_by(EVENTS_IN_A_READ as usize) {
            block.resize(EVENTS_IN_A_READ.min(range.end - first) as usize, [0; EVENT_BYTES]);
            at(&self.events, first * EVENT_BYTES as u64, |file| file.read_exact(block.as_flattened_mut()))?;
            events.extend(block.iter().map(decode));
        }
        Ok(events)
    }

    pub(super) fn args(&self, range: Range<u64>) -> io::Result<String> {
        let mut bytes = vec![0; (range.end - range.start) as usize];
        at(&self.args, range.start, |file| file.read_exact(&mut bytes))?;
        String::from_utf8(bytes).map_err(io::Error::other)
    }
}

pub(super) fn no_room(cause: io::Error) -> Error {
    Error::new("cannot write a scratch file in the store")
        .found(cause.to_string())
        .help("free some disk space and try again")
}

fn at(file: &Mutex<File>, offset: u64, work: impl FnOnce(&mut File) -> io::Result<()>) -> io::Result<()> {
    let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
    file.seek(SeekFrom::Start(offset)).and_then(|_| work(&mut file))
}

fn encode(&Event { ts, dur, tid, subject, detail, args }: &Event) -> [u8; EVENT_BYTES] {
    let mut bytes = [0; EVENT_BYTES];
    bytes[..24].copy_from_slice([ts, dur, tid].map(i64::to_ne_bytes).as_flattened());
    bytes[24..].copy_from_slice([subject, detail, args].map(u32::to_ne_bytes).as_flattened());
    bytes
}

fn decode(bytes: &[u8; EVENT_BYTES]) -> Event {
    let long = |at: usize| i64::from_ne_bytes(bytes.as_chunks().0[at]);
    let short = |at: usize| u32::from_ne_bytes(bytes[24..].as_chunks().0[at]);
    Event { ts: long(0), dur: long(1), tid: long(2), subject: short(0), detail: short(1), args: short(2) }
}
