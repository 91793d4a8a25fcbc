//! What a thread pool did for one node, rewritten with sorted keys and no spaces, as all arguments are stored.
//! It is half of a record, and on a real model it differs from one to the next.

use serde_json::{Map, Value};

use super::cursor::Cursor;
use super::keys::THREAD_STATS;
use crate::parse::json;

#[derive(Default)]
pub(super) struct ThreadStats {
    /// The last that were read. Small nodes in a row have the same.
    written: Vec<u8>,
    pub(super) stored: Vec<u8>,
}

impl ThreadStats {
    /// Takes them if they are laid out as usual, and returns what follows.
    pub(super) fn read<'a>(&mut self, text: &'a [u8]) -> Option<&'a [u8]> {
        if let Some(rest) = text.strip_prefix(&self.written[..]).filter(|_| !self.written.is_empty()) {
            return Some(rest);
        }
        let mut at = Cursor(text);
        self.written.clear();
        self.stored.clear();
        rewrite(&mut at, &mut self.stored)?;
        self.written.extend(at.since(Cursor(text)));
        Some(at.0)
    }

    /// The same for any object.
    pub(super) fn parse<'a>(&mut self, text: &'a [u8]) -> Option<&'a [u8]> {
        let mut objects = serde_json::Deserializer::from_slice(text).into_iter::<Map<String, Value>>();
        let stats = Value::Object(objects.next()?.ok()?);
        let (written, rest) = text.split_at(objects.byte_offset());
        self.stored = json::rest(Map::from_iter([(THREAD_STATS.to_owned(), stats)]))?.into_bytes();
        self.written = written.to_vec();
        Some(rest)
    }
}

fn rewrite(at: &mut Cursor, out: &mut Vec<u8>) -> Option<()> {
    let pool = at.after(r#"{"main_thread": {"thread_pool_name": ""#)?.text()?;
    let thread = at.after(r#", "thread_id": ""#)?.id()?;
    let blocks = *at.after(r#", "block_size": ["#)?;
    if !at.0.starts_with(b"]") {
        while at.number().map(|_| at.after(", ").is_some())? {}
    }
    let blocks = at.since(blocks);
    let core = at.after(r#"], "core": "#)?.digits()?;

    out.extend(br#"{"thread_scheduling_stats":{"main_thread":{"#);
    for phase in ["Distribution", "DistributionEnqueue", "Run", "Wait", "WaitRevoke"] {
        let time = at.after(", \"")?.after(phase)?.after("\": ")?.digits()?;
        write(out, [b"\"", phase.as_bytes(), b"\":", time, b","]);
    }
    out.extend(br#""block_size":["#);
    out.extend(blocks.iter().filter(|byte| **byte != b' '));
    write(out, [br#"],"core":"#, core, br#","thread_id":""#, thread]);
    write(out, [br#"","thread_pool_name":""#, pool.as_bytes(), br#""},"sub_threads":{"#]);

    let mut workers = Vec::with_capacity(16);
    at.after(r#"}, "sub_threads": {"#)?;
    while workers.is_empty() || at.after(",").is_some() {
        let id = at.after("\"")?.id()?;
        workers.push((id, at.after(r#": {"num_run": "#)?.digits()?, at.after(r#", "core": "#)?.digits()?));
        at.after("}")?;
    }
    // Of those that share a key, the last counts.
    workers.reverse();
    workers.sort_by_key(|(id, ..)| *id);
    workers.dedup_by_key(|(id, ..)| *id);
    for (id, runs, core) in workers {
        write(out, [b"\"", id, br#"":{"core":"#, core, br#","num_run":"#, runs, b"},"]);
    }
    out.pop();
    out.extend(b"}}}");
    at.after("}}").map(drop)
}

#[inline(always)]
fn write<const N: usize>(out: &mut Vec<u8>, pieces: [&[u8]; N]) {
    for piece in pieces {
        out.extend_from_slice(piece);
    }
}
