//! The DPU flow: groups NPU runs into inferences, and names their layers from the id map.

use std::collections::{BTreeSet, HashMap};

use super::dpu_map::{self, Fit, Pdi};
use super::dpu_stream::{self, Block, NpuRun};
use super::{Reading, Slot, Span, cut_into_passes, foreign_map_note};
use crate::note::Note;
use crate::readers::amd::parse::id_map::MapEvent;
use crate::readers::amd::parse::timers::Record;
use crate::wording::{count, some_of};

/// Slots by the PDI's position in the map, and the recorded start id.
type SlotIndex = HashMap<(Option<usize>, i64), usize>;

/// `maps` are the candidates with their paths, the likeliest first. `in_any_file` are the capture's PDIs.
pub(super) fn read(
    records: &[Record],
    has_lost_start: bool,
    maps: &[(&str, &[MapEvent])],
    in_any_file: &BTreeSet<i64>,
) -> Reading {
    let runs = dpu_stream::parse(records);
    let blocks: Vec<&Block> = runs.iter().flat_map(|run| &run.blocks).collect();
    let mut reading = Reading { flow: "dpu", ..Reading::default() };

    let recorded: BTreeSet<i64> = blocks.iter().map(|block| block.pdi).collect();
    let shared = |pdis: &[Pdi]| recorded.iter().filter(|hash| pdis.iter().any(|pdi| pdi.hash == **hash)).count();
    let best = maps.iter().map(|(_, map)| dpu_map::pdis(map)).min_by_key(|pdis| std::cmp::Reverse(shared(pdis)));
    let pdis = best.filter(|pdis| shared(pdis) > 0).unwrap_or_default();
    if pdis.is_empty() {
        reading.notes.extend(maps.first().map(|(path, _)| foreign_map_note(path)));
    }
    let places = dpu_map::place(&blocks, &pdis, has_lost_start);

    let starts = if places.iter().all(Option::is_some) && places.contains(&Some(0)) {
        starts_by_map(&runs, &places)
    } else {
        starts_by_repetition(&runs, has_lost_start, &mut reading.notes)
    };
    reading.passes = cut_into_passes(records.len(), starts.into_iter());
    for run in runs.iter().filter(|run| !run.is_whole()) {
        let pass = reading.passes.partition_point(|pass| pass.records.end <= run.start);
        reading.passes[pass].is_whole = false;
    }

    let mut slots = add_mapped_slots(&pdis, &blocks, &places, in_any_file, &mut reading);
    add_spans(&blocks, &places, &mut slots, &mut reading);
    reading
}

pub(super) fn recorded_pdis(records: &[Record]) -> Vec<i64> {
    let runs = if dpu_stream::recognise(records) { dpu_stream::parse(records) } else { Vec::new() };
    runs.iter().flat_map(|run| &run.blocks).map(|block| block.pdi).collect()
}

/// An inference starts with each run whose first PDI is the map's first.
fn starts_by_map(runs: &[NpuRun], mut places: &[Option<usize>]) -> Vec<usize> {
    let starts_an_inference = |run: &&NpuRun| {
        let own = places.split_off(..run.blocks.len()).unwrap_or_default();
        run.has_start && own.first() == Some(&Some(0))
    };
    runs.iter().filter(starts_an_inference).map(|run| run.start).collect()
}

/// Without a map, the first run starts an inference. If that run is lost, the last one ends one.
fn starts_by_repetition(runs: &[NpuRun], has_lost_start: bool, notes: &mut Vec<Note>) -> Vec<usize> {
    let first_pdi = |run: &NpuRun| run.blocks.first().map(|block| block.pdi);
    let after_the_last = || {
        let last = first_pdi(runs.last()?);
        runs.windows(2).rfind(|pair| pair[0].blocks.iter().any(|block| Some(block.pdi) == last)).map(|pair| &pair[1])
    };
    let opener = has_lost_start
        .then(after_the_last)
        .flatten()
        .or_else(|| runs.iter().find(|run| run.has_start))
        .and_then(first_pdi);
    let starts: Vec<usize> =
        runs.iter().filter(|run| run.has_start && first_pdi(run) == opener).map(|run| run.start).collect();
    if starts.len() < runs.iter().filter(|run| run.is_whole()).count() {
        notes.push(Note::info(
            "inferences_inferred",
            "an inference is several NPU runs; with no fitting id map, they were grouped by how they repeat",
            "ingest the folder with its dpu_timestamp_info.json to be sure",
        ));
    }
    starts
}

/// One slot per layer of each PDI that fits, in the map's order, whether it is timed or not.
fn add_mapped_slots(
    pdis: &[Pdi],
    blocks: &[&Block],
    places: &[Option<usize>],
    in_any_file: &BTreeSet<i64>,
    reading: &mut Reading,
) -> SlotIndex {
    let mut slots = SlotIndex::new();
    let (mut shifted, mut problems) = (Vec::new(), Vec::new());
    let mut unrecorded = Vec::new();
    for (place, pdi) in pdis.iter().enumerate() {
        let own: Vec<&Block> =
            blocks.iter().zip(places).filter(|(_, at)| **at == Some(place)).map(|(block, _)| *block).collect();
        let mut add = |slot: Slot| {
            slots.extend(slot.timer_id.map(|id| ((Some(place), id), reading.slots.len())));
            reading.slots.push(slot);
        };
        match pdi.fit(&own) {
            Fit::Shifted(shift) => {
                shifted.extend((shift != 0).then_some(pdi.hash));
                for layer in &pdi.layers {
                    let (name, op_type) = (Some(layer.name.clone()), layer.op_type.clone());
                    add(Slot { timer_id: pdi.recorded_id(layer, shift), name, op_type, ..Slot::default() });
                }
            }
            Fit::Mismatch { indexed, recorded } => {
                problems.push(format!(
                    "PDI {} has {} in the map and {recorded} recorded",
                    pdi.hash,
                    count(indexed, "timed layer")
                ));
                let ids: BTreeSet<i64> =
                    own.iter().flat_map(|block| &block.layers).map(|layer| layer.start_id).collect();
                ids.into_iter().for_each(|id| add(Slot { timer_id: Some(id), ..Slot::default() }));
            }
            Fit::NotRecorded if own.is_empty() && in_any_file.contains(&pdi.hash) => {}
            Fit::NotRecorded => unrecorded.push(pdi.hash),
        }
    }
    let unmapped: BTreeSet<i64> = blocks
        .iter()
        .zip(places)
        .filter(|(_, at)| at.is_none() && !pdis.is_empty())
        .map(|(block, _)| block.pdi)
        .collect();
    problems.extend(unmapped.iter().map(|hash| format!("PDI {hash} is not in the map")));

    if !shifted.is_empty() {
        reading.notes.push(Note::warning(
            "map_shifted",
            format!("the id map is off by one in PDI {}: it counts an upload that the device did not time, so the names were moved by one", some_of(&shifted)),
            "nothing to do; a tool that joins on id alone shows each of these times under the previous layer's name",
        ));
    }
    if !unrecorded.is_empty() {
        reading.notes.push(Note::warning(
            "pdi_unrecorded",
            format!("PDI {} of the id map was never recorded, so its time is missing", some_of(&unrecorded)),
            "look for errors in the program's own output, and capture again in an empty directory",
        ));
    }
    if !problems.is_empty() {
        reading.notes.push(Note::warning(
            "map_mismatch",
            format!("the id map does not fit in full, and no name was guessed: {}", some_of(&problems)),
            "capture again in an empty directory, so that the map and the timers come from one session",
        ));
    }
    slots
}

/// Gives each layer that the map lacks a slot too, in the order of a whole inference.
fn add_spans(blocks: &[&Block], places: &[Option<usize>], slots: &mut SlotIndex, reading: &mut Reading) {
    let layers =
        || blocks.iter().zip(places).flat_map(|(block, place)| block.layers.iter().map(move |layer| (*place, layer)));
    let first_whole = reading.passes.iter().find(|pass| pass.is_whole).map_or(0, |pass| pass.records.start);
    for (place, layer) in layers().filter(|(_, layer)| layer.start >= first_whole).chain(layers()) {
        slots.entry((place, layer.start_id)).or_insert_with(|| {
            reading.slots.push(Slot { timer_id: Some(layer.start_id), ..Slot::default() });
            reading.slots.len() - 1
        });
    }
    let spans = layers().map(|(place, layer)| Span {
        slot: slots[&(place, layer.start_id)],
        start: layer.start,
        end: layer.end,
    });
    reading.spans = spans.collect();
}
