//! Puts a timer file's records in time order.
//!
//! The file is the device's buffer in address order. The buffer has one equal segment per
//! microcontroller, with no separator, and each segment is a ring. So a fall in `cycle` is one of:
//!
//! - a 32-bit counter overflowing, in the oldest files;
//! - the point where a full ring's newest record meets its oldest;
//! - the boundary between two segments.

use std::collections::HashSet;

use crate::note::Note;
use crate::readers::amd::parse::timers::{Record, TimerFile};
use crate::wording::count;

const OVERFLOW: i64 = 1 << 32;

pub(super) struct Ordered {
    pub(super) segments: Vec<Vec<Placed>>,
    /// The first segment, with cycles that never fall.
    pub(super) timed: Vec<Record>,
    /// Positions in `timed` that do not follow on from the record before.
    pub(super) breaks: Vec<usize>,
    pub(super) has_lost_start: bool,
    pub(super) notes: Vec<Note>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Placed {
    pub(super) record: Record,
    /// Its place in the file.
    pub(super) position: usize,
}

/// The file must hold at least one record.
pub(super) fn in_time_order(file: &TimerFile) -> Ordered {
    let mut notes = Vec::new();
    let mut records: Vec<Placed> =
        (0..).zip(&file.records).map(|(position, &record)| Placed { record, position }).collect();
    if file.header.may_count_in_32_bits() {
        notes.extend(undo_overflow(&mut records));
    }
    let mut segments = if file.header.segments() > 1 {
        notes.extend(drop_repeats(&mut records));
        split(&records, file.header.segment_capacity(), file.is_cut_off)
    } else {
        vec![records]
    };

    let wraps: Vec<Option<usize>> =
        segments.iter_mut().map(|segment| wrap_point(segment).inspect(|&at| segment.rotate_left(at))).collect();
    let (first, wrap) = (&segments[0], wraps[0]);
    if wrap.is_some() {
        notes.push(Note::warning(
            "ring_wrapped",
            format!(
                "the buffer wrapped, so the earliest inferences are lost; the last {} were put in time order",
                count(first.len(), "record")
            ),
            "the complete inferences are sound; to keep the first ones too, profile fewer, or raise buffer_size under [ML_timeline_settings] in xrt.ini",
        ));
    }
    if segments.len() > 1 {
        let message = format!(
            "it holds {}, one per microcontroller; layers are timed from the first",
            count(segments.len(), "segment")
        );
        notes.push(Note::info("timer_segments", message, "the table timer_records has them all, by `segment`"));
    }

    let (timed, mut breaks) = without_falls(first);
    if !breaks.is_empty() {
        notes.push(Note::warning(
            "timer_order",
            format!(
                "the counter goes back at {} that no wrap explains; an inference that spans one is incomplete",
                count(breaks.len(), "place")
            ),
            "the device may have been reset; capture again if you need start times across those places",
        ));
    }
    // What the cut took from a wrapped file lies between its two parts.
    breaks.extend(wrap.filter(|_| file.is_cut_off && segments.len() == 1).map(|at| first.len() - at));
    Ordered { has_lost_start: wrap.is_some(), segments, timed, breaks, notes }
}

fn falls(records: &[Placed]) -> impl Iterator<Item = usize> {
    (1..records.len()).filter(|&at| records[at].record.cycle < records[at - 1].record.cycle)
}

/// Where the oldest record is, if the records are a ring that has wrapped.
fn wrap_point(records: &[Placed]) -> Option<usize> {
    let mut falls = falls(records);
    let fall = falls.next()?;
    (falls.next().is_none() && records.last()?.record.cycle <= records[0].record.cycle).then_some(fall)
}

fn undo_overflow(records: &mut [Placed]) -> Option<Note> {
    if records.iter().any(|placed| placed.record.cycle >= OVERFLOW) {
        return None;
    }
    // A lone fall that looks like a ring is one, unless it goes from near the top to near zero.
    let is_steep = |at: usize| records[at - 1].record.cycle - records[at].record.cycle > OVERFLOW / 8 * 7;
    let wrap = wrap_point(records);
    let overflows: Vec<usize> = falls(records).filter(|&at| is_steep(at) || Some(at) != wrap).collect();
    let mut passed = 0;
    for (at, placed) in records.iter_mut().enumerate() {
        passed += usize::from(overflows.get(passed) == Some(&at));
        placed.record.cycle += passed as i64 * OVERFLOW;
    }
    (!overflows.is_empty()).then(|| {
        let message = format!("its 32-bit counter overflowed {}, which was undone", count(overflows.len(), "time"));
        Note::info("counter_overflow", message, "nothing is lost, unless two records lie over 2^32 cycles apart")
    })
}

/// After a full segment the writer runs on into the next one, and then writes that one again.
fn drop_repeats(records: &mut Vec<Placed>) -> Option<Note> {
    let (mut seen, before) = (HashSet::new(), records.len());
    records.retain(|placed| seen.insert(placed.record));
    (records.len() < before).then(|| {
        let message = format!(
            "{} repeated an earlier id and cycle exactly, and were dropped",
            count(before - records.len(), "record")
        );
        Note::info("records_repeated", message, "nothing is lost; the writer can output a segment twice")
    })
}

/// A segment ends at its capacity or at a fall, except that a full one may hold one wrap.
fn split(mut records: &[Placed], capacity: Option<usize>, is_cut_off: bool) -> Vec<Vec<Placed>> {
    let mut segments = Vec::new();
    while !records.is_empty() {
        let most = &records[..capacity.map_or(records.len(), |capacity| capacity.min(records.len()))];
        let is_wrapped = (Some(most.len()) == capacity || is_cut_off) && wrap_point(most).is_some();
        let length = falls(most).next().filter(|_| !is_wrapped).unwrap_or(most.len());
        segments.push(records[..length].to_vec());
        records = &records[length..];
    }
    segments
}

/// Lets time stand still at each remaining fall, and says where those are.
fn without_falls(segment: &[Placed]) -> (Vec<Record>, Vec<usize>) {
    let (mut lift, mut last) = (0_i64, 0);
    let records = segment.iter().map(|placed| {
        lift = lift.max(last - placed.record.cycle);
        last = (placed.record.cycle + lift).min(1 << 61);
        Record { cycle: last, ..placed.record }
    });
    (records.collect(), falls(segment).collect())
}
