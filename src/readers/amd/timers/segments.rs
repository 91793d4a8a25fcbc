//! The VAIML flow. Records are not start and end pairs: id 0 opens an inference, and the time
//! between two neighbours belongs to the later one's id.
//!
//! This needs no map, so it also serves ids that no map explains, with the lowest as the opener.

use std::collections::HashMap;

use super::{Pass, Reading, Slot, Span, cut_into_passes};
use crate::note::Note;
use crate::readers::amd::parse::timers::Record;

pub(super) fn read(records: &[Record]) -> Reading {
    let opener = records.iter().map(|record| record.id).min().unwrap_or(0);
    let passes = cut_into_passes(records.len(), (0..records.len()).filter(|&at| records[at].id == opener));
    let mut reading = Reading { flow: "vaiml", passes, ..Reading::default() };
    if opener != 0 {
        reading.flow = "unknown";
        reading.notes.push(Note::warning(
            "flow_unknown",
            format!("no id map explains these ids, and none is 0; inferences were split at id {opener}, and each gap between records is shown as a layer"),
            "for DynamicDispatch, ingest the folder with its dd_timestamp_info.json",
        ));
    }
    reading.passes.iter_mut().for_each(|pass| pass.is_whole &= pass.records.len() > 1);
    mark_fused(records, &mut reading.passes);

    // The longest whole inference gives the order.
    let mut slots = HashMap::new();
    let longest = reading.passes.iter().rev().max_by_key(|pass| (pass.is_whole, pass.records.len()));
    for at in longest.into_iter().chain(&reading.passes).flat_map(|pass| pass.records.clone().skip(1)) {
        slots.entry(records[at].id).or_insert_with(|| {
            reading.slots.push(Slot { timer_id: Some(records[at].id), ..Slot::default() });
            reading.slots.len() - 1
        });
    }
    let ends = reading.passes.iter().flat_map(|pass| pass.records.clone().skip(1));
    reading.spans = ends.map(|end| Span { slot: slots[&records[end].id], start: end - 1, end }).collect();
    reading
}

/// Where an opener is lost, two inferences read as one, which has the usual ids twice over.
fn mark_fused(records: &[Record], passes: &mut [Pass]) {
    let ids = |pass: &Pass| records[pass.records.clone()].iter().skip(1).map(|record| record.id).collect::<Vec<_>>();
    let mut by_length: Vec<&Pass> = passes.iter().collect();
    by_length.sort_by_key(|pass| pass.records.len());
    let usual = by_length.get(passes.len().saturating_sub(1) / 2).map(|pass| ids(pass)).unwrap_or_default();
    if usual.is_empty() || passes.iter().filter(|pass| ids(pass) == usual).count() * 2 <= passes.len() {
        return;
    }
    for pass in passes.iter_mut().filter(|pass| pass.records.len() > usual.len() + 1) {
        pass.is_whole &= !ids(pass).chunks(usual.len()).all(|chunk| chunk == usual);
    }
}
