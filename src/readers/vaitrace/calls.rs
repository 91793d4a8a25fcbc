//! A trace's calls as timelines. Nothing marks an inference, so one begins when a thread returns to its first subgraph.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use super::parse::trace::Call;
use crate::model::{Execution, Inference, Layer, Measure, Timeline, Work};

const MEASURE: Measure =
    Measure { includes: "from the first DPU call to the last", layer_unit: "µs of the runtime's call" };

/// Threads that start with different subgraphs do different work. `described` are a summary's layers, whose work is finer.
pub(super) fn timelines(calls: &[Call], described: &[Layer]) -> Vec<Timeline> {
    let mut by_first = IndexMap::<&str, Vec<Vec<&Call>>>::new();
    let mut open = HashMap::new();
    let mut firsts = HashMap::new();
    let others = calls.iter().filter(|call| *firsts.entry(call.thread).or_insert(&call.subgraph) != &call.subgraph);
    let mixed = HashSet::<_>::from_iter(others.map(|call| call.thread));
    for call in calls {
        let is_new = !open.contains_key(&call.thread);
        let (first, at) = open.entry(call.thread).or_insert((call.subgraph.as_str(), 0));
        let inferences = by_first.entry(*first).or_default();
        // Beside other subgraphs, the first can run several times in a row.
        let is_a_repeat =
            || mixed.contains(&call.thread) && inferences[*at].last().is_some_and(|it: &&Call| it.subgraph == *first);
        if is_new || call.subgraph == *first && !is_a_repeat() {
            *at = inferences.len();
            inferences.push(Vec::new());
        }
        inferences[*at].push(call);
    }
    let described = HashMap::from_iter(described.iter().map(|layer| (layer.name.as_str(), layer)));
    by_first.values().map(|inferences| timeline(inferences, &described)).collect()
}

fn timeline(inferences: &[Vec<&Call>], described: &HashMap<&str, &Layer>) -> Timeline {
    let mut timeline = Timeline {
        measure: Some(MEASURE),
        has_threads: true,
        origin: inferences[0][0].start_ns,
        ..super::on_the_dpu()
    };
    let mut layers = IndexMap::new();
    for (inference, calls) in (0..).zip(inferences) {
        let end = calls.iter().map(|call| call.end_ns).max().unwrap_or_default();
        timeline.inferences.push(Inference { start: calls[0].start_ns, end, is_complete: true });
        for &&Call { ref subgraph, thread, start_ns: start, end_ns: end, macs } in calls {
            let layer = layers.insert_full(subgraph, macs).0 as u32;
            timeline.executions.push(Execution { inference, layer, parent: None, thread, start, end });
        }
    }
    let layer = |(name, macs): (&String, _)| match described.get(name.as_str()) {
        Some(&layer) => layer.clone(),
        None => Layer {
            name: name.clone(),
            is_named: true,
            device: Some("NPU".to_owned()),
            work: Work { macs, ..Work::default() },
            ..Layer::default()
        },
    };
    Timeline { layers: layers.into_iter().map(layer).collect(), ..timeline }
}
