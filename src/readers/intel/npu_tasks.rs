//! An Intel NPU's task trace: one inference, whose layers overlap, and the tasks behind them.

use std::collections::HashMap;

use super::parse::npu_tasks::{Task, Trace, json_form, text_form};
use super::tables::NpuTaskRow;
use super::{NPU_TASKS_JSON, NPU_TASKS_TEXT};
use crate::error::Result;
use crate::model::{Clock, Execution, Inference, Layer, Timeline, TimelineKind};
use crate::readers::{Input, Outline, Source};
use crate::table::Tables;

/// What the text form's rounding can move a time by.
const ROUNDING_NS: u64 = 20;

pub(super) fn read<'a>(input: &mut Input<'a>, outline: &mut Outline<'a>) {
    let mut traces = input.parse_all(NPU_TASKS_JSON, json_form::parse);
    let exact: Vec<_> = traces.iter().map(|(_, trace)| extent(trace)).collect();
    for (source, trace) in input.parse_all(NPU_TASKS_TEXT, text_form::parse) {
        let (tasks, end) = extent(&trace);
        if exact.iter().any(|other| other.0 == tasks && other.1.abs_diff(end) <= ROUNDING_NS) {
            input.pass_over_copy(source);
        } else {
            traces.push((source, trace));
        }
    }
    traces.into_iter().for_each(|(source, trace)| add(input, outline, source, trace));
}

/// The number of tasks, and when the last thing ends.
fn extent(trace: &Trace) -> (usize, i64) {
    let ends = trace.tasks.iter().map(Task::end_ns).chain(trace.layers.iter().map(|layer| layer.end_ns));
    (trace.tasks.iter().filter(|task| !task.is_variant()).count(), ends.max().unwrap_or(0))
}

fn add<'a>(input: &mut Input<'a>, outline: &mut Outline<'a>, source: &Source, trace: Trace) {
    let mut timeline = Timeline {
        kind: TimelineKind::Npu,
        flow: "npu_tasks",
        file: source.path.clone(),
        has_threads: true,
        clock: trace.clock_mhz.map(|mhz| Clock { mhz, source: "header" }),
        inferences: vec![Inference { start: 0, end: extent(&trace).1, is_complete: true }],
        ..Timeline::default()
    };
    let mut lanes = Lanes::default();
    for (layer, span) in (0..).zip(trace.layers) {
        let (start, end) = (span.start_ns, span.end_ns);
        timeline.executions.push(Execution {
            inference: 0,
            layer,
            parent: None,
            thread: lanes.place(start, end).into(),
            start,
            end,
        });
        let device = Some("NPU".to_owned());
        timeline.layers.push(Layer {
            name: span.name,
            is_named: true,
            op_type: span.op_type,
            device,
            ..Layer::default()
        });
    }
    let at = outline.add(timeline, input);
    outline.facts.device.get_or_insert_with(|| "NPU".to_owned());
    outline.facts.add_properties("result", trace.statistics);
    input.note_all(source, trace.notes);
    outline.write_later(move |timelines, _, out| write_tasks(&timelines[at], trace.tasks, out));
}

fn write_tasks(timeline: &Timeline, mut tasks: Vec<Task>, out: &mut Tables) -> Result<()> {
    tasks.sort_by_key(|task| task.start_ns);
    let mut lanes = HashMap::<_, Lanes>::new();
    for task in &tasks {
        let (cluster, is_variant) = (task.cluster(), task.is_variant());
        out.push(&NpuTaskRow {
            timeline: &timeline.name,
            layer: task.layer(),
            task: &task.name,
            engine: task.engine,
            cluster,
            lane: lanes.entry((task.engine, cluster, is_variant)).or_default().place(task.start_ns, task.end_ns()),
            is_variant,
            start_ns: task.start_ns,
            duration_ns: task.duration_ns,
            active_cycles: task.active_cycles,
            stall_cycles: task.stall_cycles,
        })?;
    }
    Ok(())
}

/// When each lane becomes free. The text form has no lanes, so both forms get theirs here.
#[derive(Default)]
struct Lanes(Vec<i64>);

impl Lanes {
    /// Past this many, intervals share the last lane.
    const MOST: usize = 256;

    /// The first lane that is free. Intervals come in order of start.
    fn place(&mut self, start: i64, end: i64) -> i32 {
        let lane = self.0.iter().position(|free| *free <= start).unwrap_or(self.0.len()).min(Self::MOST - 1);
        self.0.resize(self.0.len().max(lane + 1), 0);
        self.0[lane] = end;
        lane as i32
    }
}
