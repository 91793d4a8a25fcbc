//! The model that every source is turned into, and its rows.

mod averages;
mod completeness;
mod shapes;

pub(super) use averages::{Averages, Basis};
pub(super) use shapes::{InputShapes, Phase, Shapes};

use super::builder::RunBuilder;
use super::graph::{self, Work};
use super::unique::UniqueNames;
use crate::error::Result;
use crate::schema::{ExecutionRow, InferenceRow, LayerRow, TimelineRow};
use crate::store::TableFile;

/// Layers, inferences and executions on one clock. Times are ticks.
#[derive(Default)]
pub(super) struct Timeline {
    pub(super) name: String,
    pub(super) flow: &'static str,
    pub(super) file: String,
    pub(super) tick: Tick,
    pub(super) clock: Option<Clock>,
    /// The tick that the tables count from.
    pub(super) origin: i64,
    /// Earlier inferences may have been lost, so the first one here is no warm-up.
    pub(super) has_lost_start: bool,
    /// In execution order.
    pub(super) layers: Vec<Layer>,
    /// In order of start.
    pub(super) inferences: Vec<Inference>,
    /// In order of inference, and then of start.
    pub(super) executions: Vec<Execution>,
    pub(super) shapes: Shapes,
    /// The inferences that the source shows to have failed.
    pub(super) failed: Vec<usize>,
    /// This many of the last inferences replay a recording of an earlier one, and have no layers.
    pub(super) replays: usize,
    /// By inference. Set by `write`.
    pub(super) is_warmup: Vec<bool>,
    /// The `execution_id` of the first execution. Set by `write`.
    pub(super) first_execution_id: i64,
}

#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(super) enum Tick {
    /// Of the timeline's `clock`, on AMD's NPUs.
    #[default]
    Cycle,
    /// In an ONNX Runtime profile.
    Microsecond,
    /// From Intel's tools.
    Nanosecond,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Clock {
    pub(super) mhz: f64,
    pub(super) source: &'static str,
}

#[derive(Debug, Default, Clone)]
pub(super) struct Layer {
    pub(super) name: String,
    pub(super) is_named: bool,
    pub(super) op_type: Option<String>,
    pub(super) device: Option<String>,
    pub(super) work: Work,
    pub(super) provider: Option<String>,
    pub(super) kernel: Option<String>,
    pub(super) timer_id: Option<i64>,
    pub(super) parent: Option<u32>,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Inference {
    pub(super) start: i64,
    pub(super) end: i64,
    /// False if the source shows that records are missing. `write` also checks the layers.
    pub(super) is_complete: bool,
}

/// The numbers are positions in the timeline's lists.
#[derive(Debug, Clone, Copy)]
pub(super) struct Execution {
    pub(super) inference: u32,
    pub(super) layer: u32,
    pub(super) parent: Option<u32>,
    /// It does not count on a timeline of cycles.
    pub(super) thread: i64,
    pub(super) start: i64,
    pub(super) end: i64,
}

/// `npu`, then `npu:1`, `npu:2` and so on.
pub(super) fn numbered(kind: &str, ordinal: usize) -> String {
    if ordinal == 0 { kind.to_owned() } else { format!("{kind}:{ordinal}") }
}

impl Timeline {
    /// Settles the layers' names and the inferences' standing, and writes the common tables.
    pub(super) fn write(&mut self, run: &mut RunBuilder) -> Result<()> {
        self.write_outline(run)?;
        self.write_executions(run.out.file_of::<ExecutionRow>())
    }

    /// All of `write` but the executions, which are many.
    pub(super) fn write_outline(&mut self, run: &mut RunBuilder) -> Result<()> {
        let notes = completeness::check(self);
        run.notes.extend(notes.into_iter().map(|note| note.about(&self.file)));
        self.is_warmup = self.warmups();
        self.first_execution_id = run.executions;
        run.executions += self.executions.len() as i64;
        let mut is_timed = vec![false; self.layers.len()];
        self.executions.iter().for_each(|execution| is_timed[execution.layer as usize] = true);
        self.write_layers(&is_timed, run)?;
        self.write_layer_shapes(run)?;
        self.write_inferences(run)
    }

    pub(super) fn layer_name(&self, execution: &Execution) -> &str {
        &self.layers[execution.layer as usize].name
    }

    pub(super) fn execution_id(&self, position: u32) -> i64 {
        self.first_execution_id + i64::from(position)
    }

    /// Whether statistics count the inference. Call `write` first.
    pub(super) fn is_steady(&self, inference: u32) -> bool {
        self.inferences[inference as usize].is_complete && !self.is_warmup[inference as usize]
    }

    /// The executions of each inference, by inference.
    fn by_inference(&self) -> Vec<&[Execution]> {
        let mut groups = vec![&[][..]; self.inferences.len()];
        for group in self.executions.chunk_by(|a, b| a.inference == b.inference) {
            groups[group[0].inference as usize] = group;
        }
        groups
    }

    fn nanoseconds(&self, ticks: i64) -> i64 {
        match (self.tick, self.clock) {
            (Tick::Cycle, Some(clock)) => (ticks as f64 * 1000.0 / clock.mhz).round() as i64,
            (Tick::Microsecond, _) => ticks.saturating_mul(1000),
            _ => ticks,
        }
    }

    fn cycles(&self, ticks: i64) -> Option<i64> {
        (self.tick == Tick::Cycle).then_some(ticks)
    }

    /// Makes the layers' names unique, and writes them with the timeline's own row.
    fn write_layers(&mut self, is_timed: &[bool], run: &mut RunBuilder) -> Result<()> {
        make_names_unique(&mut self.layers);
        run.clock = run.clock.or(self.clock);
        run.has_measurements = true;
        run.timelines.insert(self.name.clone());
        run.out.push(&TimelineRow {
            timeline: &self.name,
            flow: self.flow,
            file: &self.file,
            clock_mhz: self.clock.map(|clock| clock.mhz),
            clock_source: self.clock.map(|clock| clock.source),
            origin_cycle: self.cycles(self.origin),
        })?;
        graph::link(self, is_timed, run)?;
        for ((ordinal, layer), &is_timed) in (0..).zip(&self.layers).zip(is_timed) {
            run.out.push(&LayerRow {
                timeline: &self.name,
                layer: &layer.name,
                ordinal,
                op_type: layer.op_type.as_deref(),
                device: layer.device.as_deref(),
                shapes: layer.work.shapes.as_deref(),
                macs: layer.work.macs,
                input_bytes: layer.work.input_bytes,
                weight_bytes: layer.work.weight_bytes,
                output_bytes: layer.work.output_bytes,
                parent_layer: layer.parent.map(|parent| self.layers[parent as usize].name.as_str()),
                provider: layer.provider.as_deref(),
                kernel: layer.kernel.as_deref(),
                timer_id: layer.timer_id,
                is_named: layer.is_named,
                is_timed,
            })?;
        }
        Ok(())
    }

    fn write_inferences(&self, run: &mut RunBuilder) -> Result<()> {
        for ((number, inference), executions) in (0..).zip(&self.inferences).zip(self.by_inference()) {
            let (length, shapes) = (inference.end - inference.start, self.shapes.of(number as usize));
            run.out.push(&InferenceRow {
                timeline: &self.name,
                inference: number,
                start_ns: self.nanoseconds(inference.start - self.origin),
                duration_ns: self.nanoseconds(length),
                cycles: self.cycles(length),
                is_complete: inference.is_complete,
                is_warmup: self.is_warmup[number as usize],
                unattributed_ns: self.nanoseconds(length - covered(inference, executions)),
                trailing_ns: executions
                    .iter()
                    .map(|it| it.end)
                    .max()
                    .map(|end| self.nanoseconds((inference.end - end).max(0))),
                leading_ns: executions
                    .iter()
                    .map(|it| it.start)
                    .min()
                    .map(|start| self.nanoseconds((start - inference.start).max(0))),
                shapes: shapes.map(|shapes| shapes.text.as_str()),
                phase: shapes.and_then(|shapes| shapes.phase).map(Phase::as_str),
            })?;
        }
        Ok(())
    }

    pub(super) fn write_executions(&self, out: &mut TableFile) -> Result<()> {
        let mut own: Vec<i64> = self.executions.iter().map(|execution| execution.end - execution.start).collect();
        for child in &self.executions {
            if let Some(parent) = child.parent {
                // Start and length are rounded separately, so children can seem to outlast a parent.
                own[parent as usize] = (own[parent as usize] - (child.end - child.start)).max(0);
            }
        }
        for ((position, execution), own) in (0..).zip(&self.executions).zip(own) {
            let layer = &self.layers[execution.layer as usize];
            out.push(&ExecutionRow {
                timeline: &self.name,
                inference: Some(execution.inference as i32),
                layer: &layer.name,
                op_type: layer.op_type.as_deref(),
                execution_id: self.execution_id(position),
                parent_id: execution.parent.map(|parent| self.execution_id(parent)),
                thread: (self.tick != Tick::Cycle).then_some(execution.thread),
                basis: "sample",
                start_ns: Some(self.nanoseconds(execution.start - self.origin)),
                duration_ns: self.nanoseconds(execution.end - execution.start),
                self_ns: self.nanoseconds(own),
                cycles: self.cycles(execution.end - execution.start),
                start_cycle: self.cycles(execution.start - self.origin),
            })?;
        }
        Ok(())
    }
}

/// The length of the union of the outermost executions, which overlap in parallel mode.
fn covered(inference: &Inference, executions: &[Execution]) -> i64 {
    let (mut covered, mut reached) = (0, inference.start);
    for execution in executions.iter().filter(|execution| execution.parent.is_none()) {
        let end = execution.end.min(inference.end);
        covered += (end - execution.start.max(reached)).max(0);
        reached = reached.max(end);
    }
    covered
}

fn make_names_unique(layers: &mut [Layer]) {
    let mut names = UniqueNames::reserving(layers.iter().map(|layer| layer.name.clone()));
    layers.iter_mut().for_each(|layer| layer.name = names.take(&layer.name));
}
