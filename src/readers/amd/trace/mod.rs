//! AI Engine traces into `aie_events`, `aie_pc_events`, `aie_segments` and `layer_counters`.
//!
//! A trace is read twice. The first pass only finds its units and segments, which decide the
//! column shift and whether it lines up with the timers. The second streams rows out, for
//! a share of the units on each core.

mod align;
mod counters;
mod groups;
mod rows;
mod slots;
mod survey;
mod windows;

use std::collections::BTreeMap;

use super::counter_totals::CounterWriter;
use super::parse::aie_events::{Generation, Module, Unit};
use super::parse::aie_trace;
use crate::error::Result;
use crate::model::Timeline;
use crate::note::Note;
use crate::readers::{Input, Outline, Source};
use crate::table::Tables;
use align::Alignment;
use slots::Plan;
use survey::{Share, Survey};
use windows::Windows;

#[derive(Debug, Default, Clone)]
pub(crate) struct TraceOptions {
    pub(crate) generation: Option<Generation>,
    /// A packet's column minus the config's.
    pub(crate) column_shift: Option<i32>,
    /// The events of a module's slots, in order, as names or numbers. An empty one is unused.
    pub(crate) events: BTreeMap<Module, Vec<String>>,
    /// Cycles to add to a trace's times to put them on the timers' clock.
    pub(crate) offset: i64,
}

impl TraceOptions {
    /// Those that are set. They are part of a run's fingerprint, so their spelling stays.
    pub(crate) fn as_flags(&self) -> Vec<String> {
        let set = [
            self.generation.map(|generation| format!("--generation={}", generation.as_str())),
            self.column_shift.map(|shift| format!("--column-shift={shift}")),
            (self.offset != 0).then(|| format!("--trace-offset={}", self.offset)),
        ];
        let events = self.events.iter().map(|(module, events)| format!("--{}={}", module.as_str(), events.join(",")));
        set.into_iter().flatten().chain(events).collect()
    }
}

/// What the first pass has settled.
pub(super) struct Trace<'a> {
    streams: Vec<Vec<&'a Source>>,
    plans: BTreeMap<Unit, Plan>,
    shares: Vec<Share>,
    is_in_order: bool,
    alignment: Alignment,
}

/// The outline has the timer files' timelines, if there are any.
pub(super) fn read<'a>(
    input: &mut Input<'a>,
    outline: &mut Outline<'a>,
    generation: Option<Generation>,
) -> Result<Vec<Trace<'a>>> {
    let configs = groups::configs(input);
    let (has_timers, mut traces) = (!outline.timelines.is_empty(), Vec::new());
    for group in groups::find(input, &configs) {
        let survey = Survey::of(&group, input)?;
        if survey.segments.is_empty() {
            let message = match group.streams.iter().flatten().all(|file| aie_trace::is_all_zeros(&file.head())) {
                true => "the trace buffer holds only zeros, so no packet arrived",
                false => "the trace holds no segment that can be decoded",
            };
            let remedy = "check the trace settings and its route out of the array, and that the model ran on the NPU";
            input.note_all(group.first(), [Note::warning("trace_empty", message, remedy)]);
            continue;
        }
        let plans = slots::plan(&group, &survey, generation, input);
        let alignment = if has_timers {
            align::with_timers(&group, &survey, &outline.timelines, input)
        } else {
            let timeline = align::own_timeline(&group, &survey, input);
            Alignment { timeline: outline.add(timeline, input), offset: 0, is_aligned: true }
        };
        traces.push(Trace {
            streams: group.streams,
            plans,
            shares: survey.shares(),
            is_in_order: survey.is_in_order(),
            alignment,
        });
    }
    Ok(traces)
}

pub(super) fn write(traces: Vec<Trace>, timelines: &[Timeline], out: &mut CounterWriter) -> Result<()> {
    // Several traces can share a timeline, and a unit's segments are numbered across them.
    let mut segments_so_far = vec![BTreeMap::new(); timelines.len()];
    for Trace { streams, plans, shares, is_in_order, alignment } in traces {
        let Alignment { timeline, offset, is_aligned } = alignment;
        let earlier = segments_so_far[timeline].clone();
        let write = |Share { units, streams: own }: &Share, tables: &mut Tables| {
            let windows = if is_aligned { Windows::of } else { Windows::unaligned }(&timelines[timeline], offset);
            let plans = units.iter().map(|unit| (*unit, &plans[unit], earlier.get(unit).copied().unwrap_or(0)));
            let mut counters = CounterWriter::new(tables);
            let mut writer = rows::Writer::new(&windows, plans, is_in_order, &mut counters);
            for &stream in own {
                // The first pass has reported what is wrong with the files.
                groups::decode(&streams[stream], Some(units), &mut |unit, frame| writer.take(unit, frame));
            }
            Ok((writer.finish()?, counters.totals))
        };
        out.tables.share_out(&shares, write, |(segments, totals)| {
            segments_so_far[timeline].extend(segments);
            out.totals.add(totals);
        })?;
    }
    Ok(())
}
