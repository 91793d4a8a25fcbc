//! One graph's calls as a timeline.
//!
//! QNN counts a layer in cycles, which it adds over units that work in parallel, and it gives no clock and no starts.
//! So a layer's time is its share of the accelerator's, at one rate for all calls, and the layers lie end to end.

use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use super::parse::{Call, LEVELS, Step};
use crate::model::{Basis, Counted, Execution, Inference, Layer, Measure, Reported, Timeline, TimelineKind};
use crate::parse::time::{self, Latency};

const MEASURE: Measure = Measure {
    includes: "QNN's call, with the trip to the NPU",
    layer_unit: "cycles, from which their µs are apportioned",
};
pub(super) const CYCLES: &str = "Accelerator (execute) time (cycles)";
/// Far beyond any capture, and small enough to add up.
const LAST_NS: i64 = 1 << 60;

pub(super) fn timeline(calls: &[Call], op_types: &HashMap<&str, &str>) -> Timeline {
    let cycles =
        |call: &Call| call.value(CYCLES).unwrap_or_else(|| time::total(call.layers.iter().map(|it| it.cycles)));
    let rate =
        |call: &Call| Some(LEVELS.iter().rev().find_map(|it| call.value(it))? as f64 * 1e3 / cycles(call) as f64);
    let mut rates =
        Vec::from_iter(calls.iter().skip(usize::from(calls.len() > 1)).filter_map(rate).filter(|it| it.is_finite()));
    rates.sort_by(f64::total_cmp);
    let ns_per_cycle = rates.get(rates.len().saturating_sub(1) / 2).copied().unwrap_or_default();

    let mut timeline = Timeline { kind: TimelineKind::Npu, flow: "qnn", measure: Some(MEASURE), ..Timeline::default() };
    let (mut counted, mut start) = (Counted::default(), 0_i64);
    for (inference, call) in (0..).zip(calls) {
        let mut end = start;
        for (layer, step) in (0..).zip(&call.layers) {
            let start = end;
            end = start.saturating_add((step.cycles as f64 * ns_per_cycle).round() as i64).min(LAST_NS);
            timeline.executions.push(Execution { inference, layer, parent: None, thread: 0, start, end });
            counted.by_execution.push(step.cycles);
        }
        end = (start + call.value(LEVELS[0]).unwrap_or_default() * 1000).min(LAST_NS);
        timeline.inferences.push(Inference { start, end, is_complete: true });
        counted.by_inference.push(cycles(call));
        start = end;
    }
    let steps = calls.first().map_or(&[][..], |call| &call.layers);
    let are_numbered = steps.iter().any(|step| NUMBERED.is_match(&step.name));
    timeline.layers = steps.iter().map(|step| layer(step, are_numbered, op_types)).collect();
    Timeline { counted: Some(counted).filter(|_| !steps.is_empty()), ..timeline }
}

/// The same for a call that is the average of many.
pub(super) fn as_averages(timeline: Timeline) -> Timeline {
    let reported = Reported {
        basis: Basis::Average,
        times: timeline.executions.iter().map(|it| Some(it.end - it.start)).collect(),
        latency: Latency { mean_ns: timeline.inferences.first().map(|it| it.end - it.start), ..Latency::default() },
        device: None,
        error: None,
    };
    Timeline { reported: Some(reported), inferences: Vec::new(), executions: Vec::new(), ..timeline }
}

/// The provider numbers a name that it has used before in the process. Only after a token is that certain.
static NUMBERED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"_token_\d+_\d+$").expect("the pattern is valid"));

fn layer(step: &Step, are_numbered: bool, op_types: &HashMap<&str, &str>) -> Layer {
    let without_a_number = |name: &str, mark: &str| {
        let numbered = name.rsplit_once(mark).filter(|(_, number)| number.parse::<u32>().is_ok());
        numbered.map_or(name, |(stem, _)| stem).to_owned()
    };
    let own = if are_numbered { without_a_number(&step.name, "_") } else { step.name.clone() };
    let node = without_a_number(&own, "_token_");
    let is_a_border = ["Input", "Output"].contains(&step.name.as_str());
    let is_added = own.starts_with("Transpose_token_");
    let nodes = match &step.sources[..] {
        [] if is_a_border || is_added => Vec::new(),
        [] => vec![node],
        listed => listed.to_vec(),
    };
    let by_name = if is_added { Some("Transpose") } else { is_a_border.then_some(step.name.as_str()) };
    Layer {
        name: step.name.clone(),
        is_named: true,
        op_type: op_types.get(step.name.as_str()).copied().or(by_name).map(str::to_owned),
        device: Some("NPU".to_owned()),
        kernel: step.id.clone(),
        origins: nodes.clone(),
        nodes,
        ..Layer::default()
    }
}
