//! AI Engine traces into `aie_events`, `aie_pc_events`, `aie_segments` and `layer_counters`.
//!
//! A trace is read twice. The first pass only finds its units and segments, which decide the
//! column shift and whether it lines up with the timers. The second streams rows out.

mod align;
mod counters;
mod groups;
mod rows;
mod slots;
mod survey;
mod windows;

use std::collections::BTreeMap;

use super::builder::RunBuilder;
use super::timeline::Timeline;
use crate::error::Result;
use crate::formats::aie_events::{Generation, Module, Unit};
use crate::formats::aie_trace;
use crate::note::Note;
use groups::Group;
use survey::Survey;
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
    pub(super) fn as_flags(&self) -> Vec<String> {
        let set = [
            self.generation.map(|generation| format!("--generation={}", generation.as_str())),
            self.column_shift.map(|shift| format!("--column-shift={shift}")),
            (self.offset != 0).then(|| format!("--trace-offset={}", self.offset)),
        ];
        let events = self.events.iter().map(|(module, events)| format!("--{}={}", module.as_str(), events.join(",")));
        set.into_iter().flatten().chain(events).collect()
    }
}

pub(super) fn read(run: &mut RunBuilder) -> Result<()> {
    let configs = groups::configs(run);
    // Several traces can share a timeline, and a unit's segments are numbered across them.
    let mut segments_so_far = BTreeMap::<String, BTreeMap<Unit, i32>>::new();
    let timed = std::mem::take(&mut run.timed);
    let mut timelines = timed.len();
    for group in groups::find(run, &configs) {
        let survey = Survey::of(&group, run)?;
        if survey.segments.is_empty() {
            let message = match group.streams.iter().flatten().all(|file| aie_trace::is_all_zeros(&file.head())) {
                true => "the trace buffer holds only zeros, so no packet arrived",
                false => "the trace holds no segment that can be decoded",
            };
            let remedy = "check the trace settings and its route out of the array, and that the model ran on the NPU";
            run.note_all(group.first(), [Note::warning("trace_empty", message, remedy)]);
            continue;
        }
        let plans = slots::plan(&group, &survey, run);
        let own: Timeline;
        let windows = if timed.is_empty() {
            own = align::own_timeline(&group, &survey, timelines, run)?;
            timelines += 1;
            Windows::of(&own, 0)
        } else {
            align::with_timers(&group, &survey, &timed, run)
        };
        let segments = segments_so_far.entry(windows.timeline.name.clone()).or_default();
        write(&group, &mut rows::Writer::new(&windows, plans, survey.is_in_order(), segments, run))?;
    }
    run.timed = timed;
    Ok(())
}

fn write(group: &Group, writer: &mut rows::Writer) -> Result<()> {
    for files in &group.streams {
        // The first pass has reported what is wrong with the files.
        groups::decode(files, &mut |unit, frame| writer.take(unit, frame));
    }
    writer.finish()
}
