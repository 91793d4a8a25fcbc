//! Timer files into timelines.
//!
//! `order` puts a file's records in time order. One of three flows then says what they mean, as a
//! `Reading`: `dpu`, `dispatch`, or `segments` for VAIML and for ids that nothing explains.
//! `names` adds the user's names, and `assemble` makes the timeline.

mod assemble;
mod contexts;
mod dispatch;
mod dpu;
mod dpu_map;
mod dpu_stream;
mod names;
mod order;
mod segments;

use std::collections::BTreeSet;
use std::ops::Range;

use super::parse::id_map::{self, MapEvent};
use super::parse::timers::{self, Record};
use super::{DISPATCH_MAP, DPU_MAP, TIMERS, TRACE};
use crate::model::{Clock, Relation, Tick, Timeline, TimelineKind};
use crate::note::{COPY_AGAIN, Note};
use crate::readers::{Input, Outline, Source};
use crate::wording::count;
use names::Names;
use order::Ordered;

const ASSUMED_MHZ: f64 = 1000.0;

/// What a flow makes of the records of the first segment. Positions count in time order.
#[derive(Default)]
struct Reading {
    flow: &'static str,
    /// In execution order.
    slots: Vec<Slot>,
    /// In time order.
    spans: Vec<Span>,
    /// In time order; together they hold every record.
    passes: Vec<Pass>,
    notes: Vec<Note>,
}

/// A place in the model that is timed, or could be. Neighbours with one name form one layer.
#[derive(Debug, Default, Clone)]
struct Slot {
    timer_id: Option<i64>,
    name: Option<String>,
    op_type: Option<String>,
    shapes: Option<String>,
    /// The user's table or the design folder gave the name, so equal neighbours are one layer.
    joins_neighbours: bool,
}

/// One execution of a slot, from one record to another.
#[derive(Debug, Clone, Copy)]
struct Span {
    slot: usize,
    start: usize,
    end: usize,
}

/// The records of one inference.
#[derive(Debug, Clone)]
struct Pass {
    records: Range<usize>,
    is_whole: bool,
}

/// The records behind a timer file's timeline.
pub(super) struct Stamps {
    /// The records' cycles, for the first segment and each other that has the same ids.
    pub(super) cycles: Vec<Vec<i64>>,
    /// Which of those records each inference has.
    pub(super) passes: Vec<Range<usize>>,
}

type Maps<'a> = Vec<(&'a Source, Vec<MapEvent>)>;

/// Adds the outline's first timelines, and returns the records of each.
pub(super) fn read<'a>(input: &mut Input<'a>, outline: &mut Outline<'a>) -> Vec<Stamps> {
    let dpu_maps = input.parse_all(DPU_MAP, id_map::parse);
    let dispatch_maps = input.parse_all(DISPATCH_MAP, id_map::parse);
    let names = Names::load(input);

    let mut files = Vec::new();
    for source in input.sources(TIMERS) {
        let Some(file) = input.parse(source, timers::parse) else { continue };
        if file.is_cut_off {
            let message = format!("it is cut off; the {} before the cut are kept", count(file.records.len(), "record"));
            input.note_all(source, [Note::error("file_cut_off", message, COPY_AGAIN)]);
        }
        if file.records.is_empty() {
            let remedy =
                "compile and run with ai_analyzer_profiling set, and check that some of the model runs on the NPU";
            input.note_all(source, [Note::warning("timers_empty", "it holds no records", remedy)]);
            continue;
        }
        outline.facts.device = outline.facts.device.take().or_else(|| file.header.device());
        outline.facts.captured_at = outline.facts.captured_at.max(file.header.written_at());
        outline.facts.add_properties("header", file.header.properties());
        files.push((source, file.header.clock_mhz(), order::in_time_order(&file)));
    }
    // A trace lines up with one context's own counter.
    if files.len() > 1 && input.sources(TRACE).is_empty() {
        let all = Vec::from_iter(files.iter().map(|(.., ordered)| ordered));
        if let Some(joined) = dpu_maps.iter().find_map(|(_, map)| contexts::join(&all, map)) {
            files = vec![(files[0].0, files[0].1, joined)];
        }
    }
    // The PDIs of one map may lie in the files of several contexts.
    let several = files.iter().filter(|_| files.len() > 1);
    let pdis = BTreeSet::from_iter(several.flat_map(|(.., ordered)| dpu::recorded_pdis(&ordered.timed)));
    let mut stamps = Vec::new();
    for (source, clock_mhz, mut ordered) in files {
        let mut reading = interpret(source, &ordered, &dpu_maps, &dispatch_maps, &pdis);
        names.apply(source, &mut reading);
        input.note_all(source, ordered.notes.drain(..).chain(reading.notes.drain(..)));
        let timeline = npu_timeline(input, source, reading.flow, clock_mhz);
        stamps.push(assemble::add(timeline, ordered, &reading, input, outline));
    }
    stamps
}

/// How many inferences the program ran, unless the file has lost some or cannot be read.
pub(super) fn count_inferences(source: &Source) -> Option<usize> {
    let file = timers::parse(&source.text().ok()?).ok().filter(|file| !file.records.is_empty() && !file.is_cut_off)?;
    let ordered = order::in_time_order(&file);
    (!ordered.has_lost_start)
        .then(|| interpret(source, &ordered, &Vec::new(), &Vec::new(), &BTreeSet::new()).passes.len())
}

/// The ids say which flow wrote them. A map of another flow was left behind by another model.
fn interpret(
    source: &Source,
    ordered: &Ordered,
    dpu_maps: &Maps,
    dispatch_maps: &Maps,
    pdis: &BTreeSet<i64>,
) -> Reading {
    let records: &[Record] = &ordered.timed;
    let (dpu_maps, dispatch_maps) = (nearest_first(source, dpu_maps), nearest_first(source, dispatch_maps));
    if dpu_stream::recognise(records) {
        return dpu::read(records, ordered.has_lost_start, &dpu_maps, pdis);
    }
    dispatch_maps.iter().find_map(|(_, map)| dispatch::read(records, map)).unwrap_or_else(|| {
        let mut reading = segments::read(records);
        reading.notes.extend(dispatch_maps.iter().chain(&dpu_maps).next().map(|(path, _)| foreign_map_note(path)));
        reading
    })
}

fn nearest_first<'a>(timer_file: &Source, maps: &'a Maps) -> Vec<(&'a str, &'a [MapEvent])> {
    let mut maps: Vec<_> = maps.iter().collect();
    maps.sort_by_key(|(map, _)| timer_file.distance_to(map));
    maps.into_iter().map(|(map, events)| (map.path.as_str(), events.as_slice())).collect()
}

fn foreign_map_note(path: &str) -> Note {
    Note::warning(
        "map_mismatch",
        format!("{path} does not hold the recorded ids, so it belongs to another model and was not used"),
        "each session overwrites the map; capture one model at a time, in an empty directory",
    )
}

pub(super) fn npu_timeline(
    input: &mut Input,
    source: &Source,
    flow: &'static str,
    header_mhz: Option<f64>,
) -> Timeline {
    Timeline {
        kind: TimelineKind::Npu,
        flow,
        file: source.path.clone(),
        tick: Tick::Cycle,
        clock: Some(choose_clock(input, source, header_mhz)),
        relation: Relation::Compiled,
        ..Timeline::default()
    }
}

/// Cycles are the measurement and time is an estimate, so the clock's source is kept.
fn choose_clock(input: &mut Input, source: &Source, header_mhz: Option<f64>) -> Clock {
    match (input.hints.frequency_mhz, header_mhz) {
        (Some(mhz), _) => Clock { mhz, source: "option" },
        (None, Some(mhz)) => Clock { mhz, source: "header" },
        (None, None) => {
            let message = format!("it gives no clock, so times assume {ASSUMED_MHZ} MHz; cycles and shares are exact");
            input.note_all(source, [Note::warning("clock_assumed", message, "ingest again with --frequency MHZ")]);
            Clock { mhz: ASSUMED_MHZ, source: "assumed" }
        }
    }
}

/// Cuts `0..length` into passes, with a new one at each of `starts`.
fn cut_into_passes(length: usize, starts: impl Iterator<Item = usize>) -> Vec<Pass> {
    let mut bounds: Vec<usize> = starts.chain([length]).collect();
    let has_cut_head = bounds[0] != 0;
    bounds.splice(..0, has_cut_head.then_some(0));
    bounds
        .windows(2)
        .map(|pair| Pass { records: pair[0]..pair[1], is_whole: !(has_cut_head && pair[0] == 0) })
        .collect()
}
