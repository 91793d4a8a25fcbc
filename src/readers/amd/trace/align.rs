//! Puts a trace on a timeline.
//!
//! Only some runtimes reset the array's timers together with the one that times layers, and no
//! file says whether that happened. So a trace gets layers only if it plainly overlaps them.

use super::groups::Group;
use super::survey::Survey;
use super::windows::Windows;
use crate::model::{Execution, Inference, Layer, Timeline};
use crate::note::Note;
use crate::readers::Input;
use crate::readers::amd::timers::npu_timeline;
use crate::wording::thousands;

pub(super) struct Alignment {
    pub(super) timeline: usize,
    /// Cycles to add to the trace's times.
    pub(super) offset: i64,
    /// If not, its events get no layers.
    pub(super) is_aligned: bool,
}

/// `timelines` must not be empty.
pub(super) fn with_timers(group: &Group, survey: &Survey, timelines: &[Timeline], input: &mut Input) -> Alignment {
    let offset = input.hints.trace.offset;
    let mut fits = Vec::from_iter(timelines.iter().map(|timeline| Fit::of(survey, timeline, offset)).enumerate());
    fits.sort_by(|a, b| b.1.likeness().total_cmp(&a.1.likeness()));
    let (fit, timeline) = (&fits[0].1, &timelines[fits[0].0]);
    let unaligned = Alignment { timeline: fits[0].0, offset, is_aligned: false };
    let Some(first) = survey.coverage().map(|(_, ranges)| ranges[0].start).min() else { return unaligned };

    let (cause, remedy) = if !survey.is_in_order() {
        (
            "the trace's timer starts again between its segments".to_owned(),
            "ingest the trace by itself for its overall stalls".to_owned(),
        )
    } else if fit.shared * 2.0 < fit.traced.min(fit.timed) || fit.shared == 0.0 {
        let start = timeline.inferences[0].start;
        let cause = format!(
            "the trace starts at cycle {} and the layers at {}, and they hardly overlap",
            thousands((first + offset).into()),
            thousands(start.into())
        );
        (
            cause,
            format!(
                "if you know how far apart the clocks are, give it; --trace-offset={} makes them start together",
                start - first
            ),
        )
    } else {
        return Alignment { is_aligned: true, ..unaligned };
    };
    input.note_all(
        group.first(),
        [Note::warning("counters_unaligned", format!("{cause}, so its events have no layers"), remedy)],
    );
    unaligned
}

/// Cycles, summed over the units.
#[derive(Default)]
struct Fit {
    traced: f64,
    timed: f64,
    shared: f64,
}

impl Fit {
    fn of(survey: &Survey, timeline: &Timeline, offset: i64) -> Self {
        let windows = Windows::of(timeline, offset);
        let timed: f64 = timeline.executions.iter().map(|execution| (execution.end - execution.start) as f64).sum();
        let mut fit = Self::default();
        for (_, ranges) in survey.coverage() {
            fit.timed += timed;
            for range in ranges {
                fit.traced += (range.end - range.start) as f64;
                fit.shared += windows
                    .clip(range.start + offset..range.end + offset)
                    .map(|(_, cycles)| cycles as f64)
                    .sum::<f64>();
            }
        }
        fit
    }

    fn likeness(&self) -> f64 {
        self.shared / (self.traced + self.timed - self.shared).max(1.0)
    }
}

/// With no timers, the trace is one inference with one layer, so its stall breakdown still works.
pub(super) fn own_timeline(group: &Group, survey: &Survey, input: &mut Input) -> Timeline {
    let ranges: Vec<_> = survey.coverage().flat_map(|(_, ranges)| ranges).collect();
    let extent = ranges.iter().map(|range| range.start).min().zip(ranges.iter().map(|range| range.end).max());
    let first_timer = survey.segments.values().map(|segments| segments[0].start.timer).min().unwrap_or(0);
    let mut timeline = Timeline {
        origin: extent.map_or(first_timer, |(start, _)| start - 1),
        ..npu_timeline(input, group.first(), "trace", None)
    };
    if let Some((start, end)) = extent {
        timeline.layers.push(Layer {
            name: "trace".to_owned(),
            is_named: true,
            device: Some("NPU".to_owned()),
            ..Layer::default()
        });
        timeline.inferences.push(Inference { start, end, is_complete: true });
        timeline.executions.push(Execution { inference: 0, layer: 0, parent: None, thread: 0, start, end });
        let remedy = "for a breakdown by layer, capture record_timer_ts.json with it";
        input.note_all(
            group.first(),
            [Note::info(
                "trace_without_timers",
                "with no timers, the whole trace is one layer, called `trace`",
                remedy,
            )],
        );
    }
    timeline
}
