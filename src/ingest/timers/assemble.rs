//! From a flow's reading of the records to a timeline, and to `timer_records`.

use super::order::Ordered;
use super::{Reading, Slot, Timed};
use crate::error::Result;
use crate::ingest::builder::RunBuilder;
use crate::ingest::graph::Work;
use crate::ingest::timeline::{Execution, Inference, Layer, Timeline};
use crate::note::Note;
use crate::schema::TimerRecordRow;

pub(super) fn write(
    mut timeline: Timeline,
    ordered: &Ordered,
    reading: &Reading,
    run: &mut RunBuilder,
) -> Result<Timed> {
    let records = &ordered.timed;
    timeline.flow = reading.flow;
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
        run.notes.push(Note::warning("layers_untimed", "its records time no layer", remedy).about(&timeline.file));
    }
    timeline.write(run)?;

    let mut stamps = vec![records.iter().map(|record| record.cycle).collect()];
    for (segment, own) in (0..).zip(&ordered.segments) {
        // What ids mean across microcontrollers is not known, so only an exact twin is read alike.
        let is_twin = own.iter().map(|placed| placed.record.id).eq(records.iter().map(|record| record.id));
        stamps.extend((is_twin && segment > 0).then(|| own.iter().map(|placed| placed.record.cycle).collect()));
        for (sequence, placed) in own.iter().enumerate() {
            let twin = is_twin.then_some(sequence);
            run.out.push(&TimerRecordRow {
                timeline: &timeline.name,
                segment,
                sequence: sequence as i32,
                position: placed.position as i32,
                id: placed.record.id,
                cycle: placed.record.cycle,
                inference: twin.map(|at| reading.passes.partition_point(|pass| pass.records.end <= at) as i32),
                layer: twin
                    .and_then(|at| layer_of_record[at])
                    .map(|layer| timeline.layers[layer as usize].name.as_str()),
                span_cycles: twin
                    .and_then(|at| span_start[at])
                    .map(|start| placed.record.cycle - own[start].record.cycle),
            })?;
        }
    }
    Ok(Timed { timeline, stamps, passes: reading.passes.iter().map(|pass| pass.records.clone()).collect() })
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
            layers.push(Layer {
                name: name.clone().unwrap_or_else(|| format!("id_{}", timer_id.unwrap_or_default())),
                is_named: name.is_some(),
                op_type: op_type.clone(),
                device: Some("NPU".to_owned()),
                work: Work { shapes: shapes.clone(), ..Work::default() },
                timer_id: *timer_id,
                ..Layer::default()
            });
        }
        previous = timer_id.map(|_| (slot, layer)).or(previous);
        layer_of_slot.push(layer);
    }
    layer_of_slot
}
