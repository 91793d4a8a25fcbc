//! The first pass over a trace: which units it holds, and what time each covers.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rayon::prelude::*;

use super::groups::{self, Group};
use crate::error::{Error, Result};
use crate::note::Note;
use crate::readers::amd::parse::aie_events::Unit;
use crate::readers::amd::parse::aie_trace::{Frame, Mode, Pulses, Start};
use crate::readers::{Input, Source};
use crate::wording::{count, some_of, thousands};

/// About thirty times what 100 MB of dense trace holds. A small file can stand for far more.
const INTERVAL_LIMIT: i64 = 1_000_000_000;
/// Fewer are not worth a second core.
const MANY_INTERVALS: i64 = 200_000;

#[derive(Default)]
pub(super) struct Survey {
    /// Each unit's segments, in the order they were written.
    pub(super) segments: BTreeMap<Unit, Vec<Segment>>,
    /// The streams that each unit is in.
    streams: BTreeMap<Unit, Vec<usize>>,
    /// No more intervals than this will be decoded.
    most_intervals: i64,
}

/// Some units, and every stream that has one of them.
pub(super) struct Share {
    pub(super) units: Vec<Unit>,
    pub(super) streams: Vec<usize>,
}

pub(super) struct Segment {
    pub(super) start: Start,
    length: i64,
    is_stopped: bool,
}

/// The cycles that a segment covers, on its unit's timer. Its first event can fall on cycle 1.
pub(super) fn covered(start: Start, length: i64) -> Range<i64> {
    start.timer + 1..start.timer + 1 + length
}

impl Survey {
    pub(super) fn of(group: &Group, input: &mut Input) -> Result<Self> {
        let mut survey = Self::default();
        let parts: Vec<_> = group.streams.par_iter().map(|files| Self::of_stream(files)).collect();
        for (stream, (part, notes)) in parts.into_iter().enumerate() {
            for (unit, segments) in part.segments {
                survey.segments.entry(unit).or_default().extend(segments);
                survey.streams.entry(unit).or_default().push(stream);
            }
            survey.most_intervals += part.most_intervals;
            input.notes.extend(notes);
        }
        if survey.most_intervals > INTERVAL_LIMIT {
            return Err(Error::new(format!("the trace in {} is too large to decode", group.first().path))
                .found(format!(
                    "up to {} intervals; the limit is {}",
                    thousands(survey.most_intervals.into()),
                    thousands(INTERVAL_LIMIT.into())
                ))
                .help("trace fewer inferences, tiles or events"));
        }
        input.note_all(group.first(), survey.notes());
        Ok(survey)
    }

    fn of_stream(files: &[&Source]) -> (Self, Vec<Note>) {
        let mut survey = Self::default();
        let notes = groups::decode(files, None, &mut |unit, frame| match frame {
            Frame::Pulses(Pulses { mask, count, period, .. }) => {
                let slots = if mask & mask.wrapping_sub(1) == 0 { mask.min(1).into() } else { mask.count_ones() };
                survey.most_intervals += i64::from(slots) * if period == 1 { 1 } else { count };
            }
            other => survey.take_bound(unit, other),
        });
        (survey, notes)
    }

    #[cold]
    fn take_bound(&mut self, unit: Unit, frame: Frame) {
        match frame {
            Frame::Start(start) => {
                self.segments.entry(unit).or_default().push(Segment { start, length: 0, is_stopped: false })
            }
            Frame::End { length, is_stopped } => {
                if let Some(segment) = self.segments.get_mut(&unit).and_then(|segments| segments.last_mut()) {
                    (segment.length, segment.is_stopped) = (length, is_stopped);
                }
            }
            Frame::Pulses(_) | Frame::Pc { .. } => {}
        }
    }

    /// Units that lie in the same streams go together, so that each stream is read once. If that leaves cores idle, they are split.
    pub(super) fn shares(&self) -> Vec<Share> {
        if self.most_intervals < MANY_INTERVALS {
            let streams = BTreeSet::from_iter(self.streams.values().flatten().copied());
            return vec![Share {
                units: self.streams.keys().copied().collect(),
                streams: streams.into_iter().collect(),
            }];
        }
        let mut together = BTreeMap::<&[usize], Vec<Unit>>::new();
        self.streams.iter().for_each(|(unit, streams)| together.entry(streams).or_default().push(*unit));
        let pieces = (rayon::current_num_threads() / together.len().max(1)).max(1);
        let split = |(streams, units): (&&[usize], &Vec<Unit>)| {
            let share = |units: &[Unit]| Share { units: units.to_vec(), streams: streams.to_vec() };
            Vec::from_iter(units.chunks(units.len().div_ceil(pieces)).map(share))
        };
        together.iter().flat_map(split).collect()
    }

    /// What each unit covers, for the units that have a time.
    pub(super) fn coverage(&self) -> impl Iterator<Item = (Unit, Vec<Range<i64>>)> {
        let timed = |segments: &[Segment]| -> Vec<Range<i64>> {
            segments
                .iter()
                .filter(|it| it.start.mode == Mode::EventTime)
                .map(|it| covered(it.start, it.length))
                .collect()
        };
        self.segments
            .iter()
            .map(move |(unit, segments)| (*unit, timed(segments)))
            .filter(|(_, ranges)| !ranges.is_empty())
    }

    /// False if a unit's timer was reset, so that its segments do not share one time base.
    pub(super) fn is_in_order(&self) -> bool {
        // A Start can come on the very cycle of the Stop before it.
        self.coverage().all(|(_, ranges)| ranges.windows(2).all(|pair| pair[0].end <= pair[1].start + 1))
    }

    fn notes(&self) -> Vec<Note> {
        let units_with = |test: fn(&[Segment]) -> bool| -> Vec<&Unit> {
            self.segments.iter().filter(|(_, segments)| test(segments)).map(|(unit, _)| unit).collect()
        };
        let cut = units_with(|segments| segments.last().is_some_and(|last| !last.is_stopped));
        let overrun = units_with(|segments| segments.iter().any(|segment| segment.start.is_overrun));
        let mut notes = Vec::new();
        if !cut.is_empty() {
            notes.push(Note::warning(
                "trace_cut_off",
                format!(
                    "the trace of {} ends with no Stop frame, and nothing is known after that: {}",
                    count(cut.len(), "unit"),
                    some_of(&cut)
                ),
                "shares use only the covered time; for more, enlarge the trace buffer or trace fewer inferences",
            ));
        }
        if !overrun.is_empty() {
            let message = format!("the trace overran and restarted, losing events, in {}", some_of(&overrun));
            notes.push(Note::warning(
                "trace_overrun",
                message,
                "shares use only the covered time; trace fewer events or tiles per stream",
            ));
        }
        notes
    }
}
