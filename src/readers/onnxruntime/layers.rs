//! Decides which node events are executions of one layer, and what device ran it.

use foldhash::HashMap;

use super::parse::{EventTable, Subject};
use super::{Node, work};
use crate::model::{Execution, Layer, Timeline};

pub(super) const SUFFIX: &str = "_kernel_time";

/// A name or an index is unique only inside its own graph, so the parent is part of the identity.
/// The oldest releases give some nodes neither, and then their order among such siblings is.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    parent: Option<u32>,
    subject: u32,
    order: u32,
}

/// Fills the timeline's layers and executions, and puts the nodes in the order of those. Returns each
/// event's execution, if it is one.
pub(super) fn add(table: &EventTable, nodes: &mut [Node], timeline: &mut Timeline) -> Vec<Option<u32>> {
    let event = |node: &Node| &table.events[node.event as usize];
    nodes.sort_unstable_by_key(|node| (node.inference, event(node).ts, node.depth, node.event));
    let mut execution_of_event = vec![None; table.events.len()];
    timeline.executions.reserve_exact(nodes.len());
    for (position, node) in (0..).zip(&*nodes) {
        execution_of_event[node.event as usize] = Some(position);
        let (event, parent) = (event(node), node.parent.and_then(|parent| execution_of_event[parent as usize]));
        timeline.executions.push(Execution {
            inference: node.inference,
            layer: 0,
            parent,
            thread: event.tid,
            start: event.ts,
            end: event.end(),
        });
    }

    // The fullest whole inference goes first, so that it gives the layers their order and shapes.
    let mut groups: Vec<&[Node]> = nodes.chunk_by(|a, b| a.inference == b.inference).collect();
    let outermost = |group: &[Node]| group.iter().filter(|node| node.depth == 0).count();
    groups.sort_by_cached_key(|group| {
        std::cmp::Reverse((timeline.inferences[group[0].inference as usize].is_complete, outermost(group)))
    });

    let mut layers = HashMap::<Identity, u32>::default();
    for group in groups {
        let mut nameless_seen = HashMap::<Option<u32>, u32>::default();
        for node in group {
            let (event, position) = (event(node), execution_of_event[node.event as usize].unwrap_or_default() as usize);
            let (subject, parent) = (table.subject(event), timeline.executions[position].parent);
            let is_anonymous = subject.name == SUFFIX && subject.node_index.is_none();
            let order =
                if is_anonymous { *nameless_seen.entry(parent).and_modify(|seen| *seen += 1).or_default() } else { 0 };
            let parent = parent.map(|parent| timeline.executions[parent as usize].layer);
            let identity = Identity { parent, subject: event.subject, order };
            timeline.executions[position].layer = *layers.entry(identity).or_insert_with(|| {
                timeline.layers.push(Layer { parent, work: work::of(table, event), ..describe(subject, order) });
                timeline.layers.len() as u32 - 1
            });
        }
    }
    execution_of_event
}

fn describe(subject: &Subject, order: u32) -> Layer {
    let name = subject.name.strip_suffix(SUFFIX).unwrap_or(&subject.name);
    // Later releases call a nameless node `<op>_<index>` themselves.
    let made_up =
        || format!("{}_{}", subject.op_name.as_deref().unwrap_or("node"), subject.node_index.unwrap_or(order.into()));
    Layer {
        name: if name.is_empty() { made_up() } else { name.to_owned() },
        is_named: !name.is_empty(),
        op_type: subject.op_name.clone(),
        device: device(subject, name),
        provider: subject.provider.clone(),
        ..Layer::default()
    }
}

/// The Vitis AI provider also runs leftover nodes on the CPU, so only its fused nodes are NPU
/// time. An application may register it under any name, which leaves the generated operator name.
fn device(subject: &Subject, name: &str) -> Option<String> {
    let provider = subject.provider.as_deref()?;
    let op = subject.op_name.as_deref().unwrap_or_default();
    let is_generated =
        |prefix: &str| op.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let short = provider.strip_suffix("ExecutionProvider").unwrap_or(provider);
    let is_vitis = short.to_lowercase().contains("vitisai");
    let is_fused = is_generated("vitis_ai_ep_")
        || is_generated("vitisai_")
        || (is_vitis && name.starts_with(&format!("{provider}_{op}_")));
    let device = match short.to_lowercase().as_str() {
        _ if is_fused => "NPU",
        _ if is_vitis => "CPU",
        // Its kernels for the CPU say so in their names.
        "ryzenailight" => {
            if op.contains("Avx") {
                "CPU"
            } else {
                "NPU"
            }
        }
        "cpu" | "mkldnn" | "dnnl" | "xnnpack" | "acl" | "armnn" => "CPU",
        "cuda" | "rocm" | "tensorrt" | "nvtensorrtrtx" | "migraphx" | "dml" | "webgpu" => "GPU",
        // These providers can target several kinds of hardware, and the profile does not say which.
        _ => short,
    };
    Some(device.to_owned())
}
