//! The DynamicDispatch flow. Ids are a plain count over nested start and end events: subgraphs
//! hold partitions, which hold layers. A low profile level leaves out the inner kinds, and the
//! innermost that is present becomes the layers.

use std::collections::{HashMap, HashSet};

use super::{Reading, Slot, Span, cut_into_passes};
use crate::note::Note;
use crate::readers::amd::parse::id_map::{Level, MapEvent};
use crate::readers::amd::parse::timers::Record;

/// A start event and its end.
struct Scope<'a> {
    start: &'a MapEvent,
    end_id: i64,
    /// The position of the outermost scope around it, or its own.
    root: usize,
    has_children: bool,
}

/// `None` if the map does not hold the recorded ids.
pub(super) fn read(records: &[Record], map: &[MapEvent]) -> Option<Reading> {
    let scopes = pair_up(map)?;
    let by_id: HashMap<i64, usize> =
        scopes.iter().enumerate().flat_map(|(at, scope)| [(scope.start.id, at), (scope.end_id, at)]).collect();
    let recorded: Vec<usize> = records.iter().map(|record| by_id.get(&record.id).copied()).collect::<Option<_>>()?;

    // One map serves every context of the process, so only the subgraphs of this file count.
    let roots: HashSet<usize> = recorded.iter().map(|&at| scopes[at].root).collect();
    let mut reading = Reading { flow: "dynamic_dispatch", ..Reading::default() };
    let mut slots = HashMap::new();
    for (at, scope) in scopes.iter().enumerate().filter(|(_, scope)| !scope.has_children && roots.contains(&scope.root))
    {
        slots.insert(at, reading.slots.len());
        let (name, op_type) = (Some(scope.start.name.clone()), scope.start.op_type.clone());
        reading.slots.push(Slot {
            timer_id: Some(scope.start.id),
            name,
            op_type,
            shapes: scope.start.shapes(),
            joins_neighbours: false,
        });
    }
    if slots.keys().all(|&at| scopes[at].start.level != Level::Layer) {
        let message = "the id map has no layers, so whole partitions or subgraphs stand in for them";
        reading.notes.push(Note::info("layers_coarse", message, "capture with DynamicDispatch's profile level 3"));
    }

    let opener = scopes[*roots.iter().min()?].start.id;
    reading.passes = cut_into_passes(records.len(), (0..records.len()).filter(|&at| records[at].id == opener));
    for pass in &mut reading.passes {
        let mut open: Vec<(usize, usize)> = Vec::new();
        for at in pass.records.clone() {
            let scope = recorded[at];
            if records[at].id == scopes[scope].start.id {
                open.push((scope, at));
            } else if let Some((_, start)) = open.pop_if(|(innermost, _)| *innermost == scope) {
                reading.spans.extend(slots.get(&scope).map(|&slot| Span { slot, start, end: at }));
            } else {
                pass.is_whole = false;
            }
        }
        pass.is_whole &= open.is_empty();
    }
    Some(reading)
}

fn pair_up(map: &[MapEvent]) -> Option<Vec<Scope<'_>>> {
    let (mut scopes, mut open) = (Vec::<Scope>::new(), Vec::<usize>::new());
    for event in map {
        if event.is_start {
            if let Some(&parent) = open.last() {
                scopes[parent].has_children = true;
            }
            open.push(scopes.len());
            scopes.push(Scope { start: event, end_id: event.id, root: open[0], has_children: false });
        } else {
            scopes[open.pop()?].end_id = event.id;
        }
    }
    open.is_empty().then_some(scopes)
}
