//! Fits a DPU id map to what the device recorded.
//!
//! A plain join on id is wrong in two ways that leave no unmatched record behind. Ids repeat,
//! since all untimed layers share one index and two PDIs can share a hash. And where a PDI begins
//! with an upload that the map indexes but the device does not time, every layer would get its
//! neighbour's time. So each PDI is checked by its set of indexes before any name is used.

use std::collections::BTreeSet;

use super::dpu_stream::{Block, index_of, pdi_of};
use crate::readers::amd::parse::id_map::{Level, MapEvent};

/// The index of every layer that has no instructions of its own.
const UNTIMED: i64 = 1023;

/// One PDI of the map.
pub(super) struct Pdi<'a> {
    pub(super) hash: i64,
    pub(super) layers: Vec<&'a MapEvent>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Fit {
    /// Recorded index `i` is map index `i + shift`.
    Shifted(i64),
    /// The map indexes one number of layers and the device recorded another.
    Mismatch {
        indexed: usize,
        recorded: usize,
    },
    NotRecorded,
}

pub(super) fn pdis(map: &[MapEvent]) -> Vec<Pdi<'_>> {
    let mut pdis: Vec<Pdi> = Vec::new();
    for event in map.iter().filter(|event| event.is_start) {
        match (event.level, pdis.last_mut()) {
            (Level::PdiGraph, _) => pdis.push(Pdi { hash: pdi_of(event.id), layers: Vec::new() }),
            (Level::Layer, Some(pdi)) if pdi.hash == pdi_of(event.id) => pdi.layers.push(event),
            (Level::Layer, _) => pdis.push(Pdi { hash: pdi_of(event.id), layers: vec![event] }),
            _ => {}
        }
    }
    pdis
}

/// For each recorded block, its PDI's position in the map.
///
/// PDIs run in the map's order, which tells apart two with one hash. Only the first block is in
/// doubt, so each choice for it is tried and the one that fits best is kept.
pub(super) fn place(blocks: &[&Block], pdis: &[Pdi], has_lost_start: bool) -> Vec<Option<usize>> {
    let follow = |mut next: usize| {
        let mut misfit = 0;
        let places: Vec<Option<usize>> = blocks
            .iter()
            .map(|block| {
                let skipped = (0..pdis.len()).find(|skipped| pdis[(next + skipped) % pdis.len()].hash == block.pdi)?;
                let place = (next + skipped) % pdis.len();
                misfit += skipped
                    + usize::from(block.is_whole() && matches!(pdis[place].fit(&[block]), Fit::Mismatch { .. }));
                next = (place + 1) % pdis.len();
                Some(place)
            })
            .collect();
        // A program that ends normally ends on the last PDI.
        (misfit, next != 0, places)
    };
    let is_candidate = |at: &usize| has_lost_start && blocks.first().is_some_and(|first| pdis[*at].hash == first.pdi);
    let tried = (0..pdis.len()).filter(is_candidate).take(8).chain([0]).map(follow);
    tried
        .min_by_key(|(misfit, ends_midway, _)| (*misfit, *ends_midway))
        .map(|(_, _, places)| places)
        .unwrap_or_default()
}

impl Pdi<'_> {
    pub(super) fn fit(&self, blocks: &[&Block]) -> Fit {
        let indexed: Vec<&&MapEvent> = self.layers.iter().filter(|layer| index_of(layer.id) != UNTIMED).collect();
        let in_map: BTreeSet<i64> = indexed.iter().map(|layer| index_of(layer.id)).collect();
        let recorded: BTreeSet<i64> =
            blocks.iter().flat_map(|block| &block.layers).map(|layer| index_of(layer.start_id)).collect();
        let starts_with_upload = indexed.first().is_some_and(|first| first.op_type.as_deref() == Some("upload"));
        let has_whole_block = blocks.iter().any(|block| block.is_whole());

        if blocks.is_empty() || (recorded.is_empty() && !has_whole_block) {
            Fit::NotRecorded
        } else if in_map.len() == indexed.len()
            && (recorded == in_map || (!has_whole_block && !starts_with_upload && recorded.is_subset(&in_map)))
        {
            Fit::Shifted(0)
        } else if starts_with_upload
            && has_whole_block
            && recorded.iter().map(|index| index + 1).eq(indexed[1..].iter().map(|layer| index_of(layer.id)))
        {
            Fit::Shifted(1)
        } else {
            Fit::Mismatch { indexed: indexed.len(), recorded: recorded.len() }
        }
    }

    /// The id under which the device records a layer of this PDI, if it times the layer at all.
    pub(super) fn recorded_id(&self, layer: &MapEvent, shift: i64) -> Option<i64> {
        let first_index = self.layers.iter().map(|layer| index_of(layer.id)).find(|index| *index != UNTIMED)?;
        (index_of(layer.id) != UNTIMED && (shift == 0 || index_of(layer.id) != first_index)).then(|| layer.id - shift)
    }
}
