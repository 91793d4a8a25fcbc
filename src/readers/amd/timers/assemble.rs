//! From a flow's reading of the records to a timeline, and to `timer_records`.

use super::order::{Ordered, Placed};
use super::{Reading, Slot, Stamps};
use crate::model::{Execution, Inference, Layer, Timeline, Work};
use crate::note::Note;
use crate::readers::amd::tables::TimerRecordRow;
use crate::readers::{Input, Outline};

pub(super) fn add<'a>(
    mut timeline: Timeline,
    ordered: Ordered,
    reading: &Reading,
    input: &mut Input,
    outline: &mut Outline<'a>,
) -> Stamps {
    let records = &ordered.timed;

    timeline.origin = records[0].cycle;
    timeline.has_lost_start = ordered.has_lost_start || !reading.passes[0].is_whole;
    let layer_of_slot = add_layers(&reading.slots, &mut timeline.layers);

    let mut layer_of_record: Vec<Option<u32>> = vec![None; records.len()];
    let mut span_start: Vec<Option<usize>> = vec![None; records.len()];
    let mut is_break = vec![false; records.len()];
    ordered.breaks.iter().for_each(|&at| is_break[at] = true);
    let mut spans = reading.spans.as_slice();
    for (inference, pass) in (0..).zip(&reading.passes) {
        let own = spans.split_off(..spans.partition_point(|span| span.start < pass.records.end)).unwrap_or_default();
        let mut previous = None;
        for span in own.iter().filter(|span| !is_break[span.start + 1..=span.end].contains(&true)) {
            let (layer, end) = (layer_of_slot[span.slot], records[span.end].cycle);
            let goes_on = previous.replace(span).is_some_and(|last| last.end == span.start && last.slot < span.slot);
            match timeline.executions.last_mut() {
                Some(last) if goes_on && last.layer == layer => last.end = end,
                _ => timeline.executions.push(Execution {
                    inference,
                    layer,
                    parent: None,
                    thread: 0,
                    start: records[span.start].cycle,
                    end,
                }),
            }
            layer_of_record[span.start].get_or_insert(layer);
            layer_of_record[span.end] = Some(layer);
            span_start[span.end] = Some(span.start);
        }
        // As in AMD's AI Analyzer: from the first layer's start to the last layer's end.
        let first = own.first().map_or(pass.records.start, |span| span.start);
        let last = own.last().map_or(pass.records.end - 1, |span| span.end);
        let is_complete = pass.is_whole && !is_break[pass.records.start + 1..pass.records.end].contains(&true);
        timeline.inferences.push(Inference { start: records[first].cycle, end: records[last].cycle, is_complete });
    }
    if timeline.executions.is_empty() {
        let remedy = "compile the model again with ai_analyzer_profiling set";
        input.notes.push(Note::warning("layers_untimed", "its records time no layer", remedy).about(&timeline.file));
    }
    let at = outline.add(timeline, input);

    // What ids mean across microcontrollers is not known, so only an exact twin is read alike.
    let is_twin =
        |own: &Vec<Placed>| own.iter().map(|placed| placed.record.id).eq(records.iter().map(|record| record.id));
    let twins = Vec::from_iter(ordered.segments.iter().map(is_twin));
    let mut cycles = vec![records.iter().map(|record| record.cycle).collect()];
    let later_twins = ordered.segments.iter().zip(&twins).skip(1).filter(|(_, is_twin)| **is_twin);
    cycles.extend(later_twins.map(|(own, _)| own.iter().map(|placed| placed.record.cycle).collect()));
    let passes = Vec::from_iter(reading.passes.iter().map(|pass| pass.records.clone()));
    let stamps = Stamps { cycles, passes: passes.clone() };

    outline.write_later(move |timelines, _, out| {
        let timeline = &timelines[at];
        for ((segment, own), is_twin) in (0..).zip(&ordered.segments).zip(twins) {
            for (sequence, placed) in own.iter().enumerate() {
                let twin = is_twin.then_some(sequence);
                out.push(&TimerRecordRow {
                    timeline: &timeline.name,
                    segment,
                    sequence: sequence as i32,
                    position: placed.position as i32,
                    id: placed.record.id,
                    cycle: placed.record.cycle,
                    inference: twin.map(|at| passes.partition_point(|pass| pass.end <= at) as i32),
                    layer: twin
                        .and_then(|at| layer_of_record[at])
                        .map(|layer| timeline.layers[layer as usize].name.as_str()),
                    span_cycles: twin
                        .and_then(|at| span_start[at])
                        .map(|start| placed.record.cycle - own[start].record.cycle),
                })?;
            }
        }
        Ok(())
    });
    stamps
}

/// Returns each slot's layer.
fn add_layers(slots: &[Slot], layers: &mut Vec<Layer>) -> Vec<u32> {
    let mut previous: Option<(&Slot, u32)> = None;
    let mut layer_of_slot = Vec::new();
    for slot in slots {
        let Slot { timer_id, name, op_type, shapes, joins_neighbours } = slot;
        let joined = previous.filter(|(last, _)| *joins_neighbours && last.joins_neighbours && last.name == *name);
        let layer = joined.map_or(layers.len() as u32, |(_, layer)| layer);
        if joined.is_none() {
            let (tensor, node) = name.as_deref().map_or((None, None), |name| origin(name, op_type.as_deref()));
            layers.push(Layer {
                name: name.clone().unwrap_or_else(|| format!("id_{}", timer_id.unwrap_or_default())),
                is_named: name.is_some(),
                op_type: op_type.clone(),
                device: Some("NPU".to_owned()),
                work: Work { shapes: shapes.clone(), ..Work::default() },
                timer_id: *timer_id,
                tensor: tensor.map(str::to_owned),
                nodes: Vec::from_iter(node.map(str::to_owned)),
                ..Layer::default()
            });
        }
        previous = timer_id.map(|_| (slot, layer)).or(previous);
        layer_of_slot.push(layer);
    }
    layer_of_slot
}

/// The tensor or else the node that a layer is named after.
fn origin<'a>(name: &'a str, op_type: Option<&str>) -> (Option<&'a str>, Option<&'a str>) {
    match (op_type, dpu_tensor(name)) {
        // A copy is named after the tensor it moves, and implements no node.
        (Some("upload" | "download"), _) => (None, None),
        (_, Some(tensor)) => (Some(tensor), None),
        (_, None) => (None, name.split('#').next().map(|name| name.trim_end_matches("_Duplicated"))),
    }
}

/// A DPU layer is `subgraph_(<tensor>_vaip_<n>)<suffix>`, after the tensor that it makes.
fn dpu_tensor(layer: &str) -> Option<&str> {
    let (tensor, _) = layer.strip_prefix("subgraph_(")?.split_once(')')?;
    let numbered =
        tensor.rsplit_once("_vaip_").filter(|(_, number)| number.bytes().all(|digit| digit.is_ascii_digit()));
    Some(numbered.map_or(tensor, |(tensor, _)| tensor))
}
