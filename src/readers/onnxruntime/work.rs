//! A node's arithmetic and traffic, which depend on the shapes of the inference's inputs.

use std::collections::{BTreeMap, BTreeSet};

use super::Node;
use super::parse::{Event, EventTable};
use crate::model::tensor::{self, Tensor};
use crate::model::{Phase, Timeline, Work, macs_of, multiplies};
use crate::note::Note;
use crate::wording::{count, some_of};

pub(super) fn of(table: &EventTable, event: &Event) -> Work {
    let (subject, detail) = (table.subject(event), table.detail(event));
    let [input_bytes, weight_bytes, output_bytes] = detail.sizes();
    let mut work = Work { input_bytes, weight_bytes, output_bytes, ..Work::default() };
    if let Some((inputs, outputs)) = detail.tensors() {
        work.shapes = Some(tensor::signature(&inputs, &outputs));
        let op = subject.op_name.as_deref().unwrap_or_default();
        // The CPU's blocked layout pads the channels, and no event says from how many.
        let is_padded = subject.name.contains("_nchwc");
        work.macs = outputs.first().filter(|_| !is_padded).and_then(|output| macs_of(op, &inputs, output));
        // Weights that a kernel has repacked are left out, of the shapes and of the sizes.
        let is_matrix = |input: &Tensor| input.shape.as_ref().is_some_and(|shape| shape.len() >= 2);
        // A recurrent node's bias and state stay. Its weights have a row per gate and unit, and a column per unit.
        let has_gates = |gates: i64| {
            inputs
                .iter()
                .skip(2)
                .any(|it| matches!(it.sizes().as_deref(), Some(&[_, rows, units]) if rows / gates == units))
        };
        let lacks_them = match op {
            "GRU" => !has_gates(3),
            _ if op.contains("LSTM") => !has_gates(4),
            _ => (multiplies(op) || op.ends_with("Attention")) && !inputs.iter().skip(1).any(is_matrix),
        };
        work.weight_bytes = weight_bytes.filter(|_| !lacks_them);
    }
    work
}

/// Each layer's work in each kind of inference, if there are several. It is that of the layer's middle
/// execution, whose time is the median where a cache grows. `nodes` is in the order of the executions.
pub(super) fn per_shapes(table: &EventTable, nodes: &[Node], timeline: &Timeline) -> Vec<(u32, u32, Work)> {
    if timeline.shapes.kinds.len() < 2 {
        return Vec::new();
    }
    let mut events = BTreeMap::<(u32, u32), Vec<u32>>::new();
    for (node, execution) in nodes.iter().zip(&timeline.executions) {
        if let Some(kind) = timeline.shapes.kind_of[node.inference as usize] {
            events.entry((kind, execution.layer)).or_default().push(node.event);
        }
    }
    let middle = |events: &[u32]| &table.events[events[events.len() / 2] as usize];
    events.iter().map(|(&(kind, layer), events)| (kind, layer, of(table, middle(events)))).collect()
}

pub(super) fn notes(table: &EventTable, nodes: &[Node], timeline: &Timeline) -> Vec<Note> {
    let mut notes = Vec::new();
    if timeline.shapes.kinds.len() > 1 {
        let message = format!(
            "the inferences have {}, and a figure for the whole run describes that mix",
            count(timeline.shapes.kinds.len(), "input shape")
        );
        notes.push(Note::info("shapes_vary", message, "`vaisql report shapes` has the latency of each"));
    }
    let reshaped = reshaped_layers(table, nodes, timeline);
    if !reshaped.is_empty() {
        let message = format!(
            "the shapes of {} change while the model's inputs do not, so their statistics mix shapes: {}",
            count(reshaped.len(), "layer"),
            some_of(reshaped.iter().map(|&layer| &timeline.layers[layer as usize].name))
        );
        notes.push(Note::warning("shapes_vary", message, "give the model the same data in the runs that you compare"));
    }
    notes
}

/// The layers whose inputs change shape within one kind of inference, other than with a cache.
fn reshaped_layers(table: &EventTable, nodes: &[Node], timeline: &Timeline) -> BTreeSet<u32> {
    let (mut reshaped, mut first_details) = (BTreeSet::new(), foldhash::HashMap::default());
    let inputs = |detail: u32| &table.details[detail as usize].input_type_shape;
    for (node, execution) in nodes.iter().zip(&timeline.executions) {
        let inference = node.inference as usize;
        let is_a_step = timeline.shapes.of(inference).is_some_and(|shapes| shapes.phase == Some(Phase::LaterToken));
        if is_a_step || !timeline.inferences[inference].is_complete {
            continue;
        }
        let detail = table.events[node.event as usize].detail;
        let first = *first_details.entry((timeline.shapes.kind_of[inference], execution.layer)).or_insert(detail);
        if detail != first && inputs(detail) != inputs(first) {
            reshaped.insert(execution.layer);
        }
    }
    reshaped
}
