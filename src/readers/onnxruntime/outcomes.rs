//! The inferences that are not what their lists of nodes suggest.

use foldhash::HashSet;

use super::Node;
use super::parse::EventTable;
use crate::model::Timeline;
use crate::note::Note;
use crate::wording::count;

/// A node that fails still gets its event, with no outputs. If it is the last, no node is missing.
/// `nodes` is in the order of the timeline's executions.
pub(super) fn failed(table: &EventTable, nodes: &[Node], timeline: &Timeline) -> Vec<usize> {
    let gave_nothing = |node: &Node| {
        let detail = table.detail(&table.events[node.event as usize]);
        detail.output_type_shape.as_deref() == Some("[]") && detail.sizes()[2] == Some(0)
    };
    let outermost = || nodes.iter().zip(&timeline.executions).filter(|(node, _)| node.depth == 0);
    let mut last_nodes = vec![None; timeline.inferences.len()];
    outermost().for_each(|(node, execution)| last_nodes[node.inference as usize] = Some((node, execution.layer)));
    // A node that makes a sequence or a map never lists its outputs.
    let (silent, telling): (Vec<_>, Vec<_>) =
        last_nodes.into_iter().flatten().partition(|(node, _)| gave_nothing(node));
    let telling = HashSet::from_iter(telling.into_iter().map(|(_, layer)| layer));
    let owes_a_tensor = |layer: u32| {
        let op = timeline.layers[layer as usize].op_type.as_deref();
        telling.contains(&layer) || op.is_some_and(makes_only_tensors)
    };
    let failed = silent.into_iter().filter(|(_, layer)| owes_a_tensor(*layer)).map(|(node, _)| node.inference as usize);
    failed.filter(|&at| timeline.inferences[at].is_complete).collect()
}

fn makes_only_tensors(op: &str) -> bool {
    !["Sequence", "Optional", "ZipMap", "Memcpy"].iter().any(|word| op.contains(word))
        && !["Identity", "If", "Loop", "Scan"].contains(&op)
}

/// Once a GPU has recorded a graph, every later inference replays it, past the executor and its events.
pub(super) fn mark_replays(timeline: &mut Timeline) -> Option<Note> {
    let recorded = timeline.executions.last()?.inference as usize;
    let replays = timeline.inferences.len() - recorded - 1;
    if replays < 2 || !timeline.layers.iter().any(|layer| layer.device.as_deref() == Some("GPU")) {
        return None;
    }
    timeline.replays = replays;
    let kind = timeline.shapes.kind_of[recorded];
    timeline.shapes.kind_of[recorded..].fill(kind);
    let message = format!(
        "{} ran no node, as when a GPU graph is replayed; they time the whole alone",
        count(replays, "inference")
    );
    Some(Note::info("graph_replayed", message, "to time the nodes, profile with graph capture off"))
}
