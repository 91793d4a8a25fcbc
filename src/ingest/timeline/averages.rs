//! A timeline from a source that gives each layer one time, and no inferences.

use super::{Layer, Tick, Timeline};
use crate::error::Result;
use crate::formats::time;
use crate::formats::time::Latency;
use crate::ingest::builder::RunBuilder;
use crate::schema::{ExecutionRow, ReportedRow};

#[derive(Debug, Clone, Copy)]
pub(in crate::ingest) enum Basis {
    /// A mean over inferences.
    Average,
    /// A sum over a whole collection.
    Total,
}

pub(in crate::ingest) struct Averages<'a> {
    /// The timeline's name, before any number.
    pub(in crate::ingest) kind: &'a str,
    pub(in crate::ingest) flow: &'static str,
    pub(in crate::ingest) file: &'a str,
    pub(in crate::ingest) basis: Basis,
    /// Each with its nanoseconds, if it ran.
    pub(in crate::ingest) layers: Vec<(Layer, Option<i64>)>,
    pub(in crate::ingest) latency: Latency,
    pub(in crate::ingest) device: Option<&'a str>,
    pub(in crate::ingest) error: Option<&'a str>,
}

impl Averages<'_> {
    /// Returns the timeline, whose name and whose layers' names are now settled.
    pub(in crate::ingest) fn write(self, run: &mut RunBuilder) -> Result<Timeline> {
        let (layers, times): (Vec<Layer>, Vec<Option<i64>>) = self.layers.into_iter().unzip();
        let (name, file) = (run.free_timeline(self.kind), self.file.to_owned());
        let mut timeline =
            Timeline { name, flow: self.flow, file, tick: Tick::Nanosecond, layers, ..Timeline::default() };
        timeline.write_layers(&Vec::from_iter(times.iter().map(Option::is_some)), run)?;

        let basis = match self.basis {
            Basis::Average => "average",
            Basis::Total => "total",
        };
        for (layer, ns) in timeline.layers.iter().zip(&times).filter_map(|(layer, ns)| Some((layer, (*ns)?))) {
            run.out.push(&ExecutionRow {
                timeline: &timeline.name,
                inference: None,
                layer: &layer.name,
                op_type: layer.op_type.as_deref(),
                execution_id: run.executions,
                parent_id: None,
                thread: None,
                basis,
                start_ns: None,
                duration_ns: ns,
                self_ns: ns,
                cycles: None,
                start_cycle: None,
            })?;
            run.executions += 1;
        }
        let Latency { inferences, median_ns, p95_ns, mean_ns, min_ns, max_ns, first_ns, elapsed_ns, frames_per_s } =
            self.latency;
        run.out.push(&ReportedRow {
            timeline: &timeline.name,
            basis,
            device: self.device,
            inferences,
            median_ns,
            p95_ns,
            mean_ns,
            min_ns,
            max_ns,
            first_ns,
            elapsed_ns,
            frames_per_s,
            layer_sum_ns: times.iter().any(Option::is_some).then(|| time::total(times.iter().flatten().copied())),
            error: self.error,
        })?;
        Ok(timeline)
    }
}
