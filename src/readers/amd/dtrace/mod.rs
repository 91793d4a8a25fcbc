//! dtrace dumps into `layer_counters`.
//!
//! A sample is taken by the instruction that writes a timer record, so samples and records pair up
//! by position, and dumps and inferences by order. `pairing` checks that they really do.

mod dumps;
mod pairing;

use super::counter_names::{self, RUNNING, STALL, STALL_KINDS};
use super::counter_totals::{Bookmark, CounterWriter};
use super::parse::aie_events::{Channel, Generation, Module};
use super::parse::dtrace::{Counter, Sample};
use super::timers::Stamps;
use crate::error::Result;
use crate::model::Timeline;
use crate::model::tables::CounterRow;
use crate::note::Note;
use crate::readers::Input;
use crate::wording::count;
use dumps::Loaded;
use pairing::{Pairing, Timed, Window};

/// `stamps` are the records of the first timelines.
pub(super) fn write(
    input: &mut Input,
    timelines: &[Timeline],
    stamps: &[Stamps],
    generation: Option<Generation>,
    out: &mut CounterWriter,
) -> Result<()> {
    let timed = Vec::from_iter(timelines.iter().zip(stamps).map(|(timeline, stamps)| Timed { timeline, stamps }));
    let port_bytes = generation.map(Generation::port_bytes);
    let mut number = 0;
    for context in dumps::by_context(input) {
        let pairing = Pairing::best(&context, &timed);
        let (has_shims, is_flat) = shim_readings(&context);
        if has_shims {
            let unknown_width = port_bytes.is_none().then(|| {
                let message =
                    "no file states the AI Engine generation, and so the width of a port; bytes are not known";
                Note::info("generation_assumed", message, "give --generation")
            });
            let message =
                "no DDR counter ever moves, so these channels were probably not watched, and they are left out";
            let flat =
                is_flat.then(|| Note::warning("counters_flat", message, "capture with a later XRT, or with a trace"));
            input.note_all(context[0].source, flat.or(unknown_width));
        }
        // The file of each probe that did not fire, and of each series that got no layers.
        let (mut unfired, mut unpaired) = (Vec::new(), Vec::new());
        for (position, loaded) in context.iter().enumerate() {
            for (group, samples) in &loaded.dump.groups {
                let Some(counters) = loaded.metadata.groups.get(group) else { continue };
                let is_usable = |sample: &Sample| sample.has_fired() && sample.readings.len() == counters.len();
                unfired.extend(samples.iter().filter(|sample| !is_usable(sample)).map(|_| loaded.source));
                let windows = pairing.windows(position, samples).unwrap_or_else(|| {
                    unpaired.push(loaded.source);
                    (1..samples.len()).map(|end| Window { samples: end - 1..=end, execution: None }).collect()
                });
                let mut columns = columns(counters);
                columns.retain(|column| !(is_flat && column.counter.is_of_a_shim()));
                for window in windows
                    .iter()
                    .filter(|it| is_usable(&samples[*it.samples.start()]) && is_usable(&samples[*it.samples.end()]))
                {
                    let inside: Vec<&Sample> =
                        samples[window.samples.clone()].iter().filter(|sample| is_usable(sample)).collect();
                    write_window(out, pairing.timed, window, &inside, &mut columns, number, port_bytes)?;
                    input.has_measurements = true;
                }
            }
            number += 1;
        }
        if let Some(first) = unpaired.first() {
            input.note_all(first, [pairing.note(&context, unpaired.len())]);
        }
        if let Some(first) = unfired.first() {
            let message = format!(
                "{} did not fire, or lacked readings; the layers on either side have no counters there",
                count(unfired.len(), "probe")
            );
            input.note_all(
                first,
                [Note::warning(
                    "probes_unfired",
                    message,
                    "the other inferences still count; capture more if a layer is left with none",
                )],
            );
        }
    }

    Ok(())
}

/// Whether a context has counters on shims, and whether they all stay at zero. Every model reads its input.
fn shim_readings(context: &[Loaded]) -> (bool, bool) {
    let groups = context.iter().flat_map(|loaded| {
        loaded.dump.groups.iter().filter_map(|(group, samples)| Some((loaded.metadata.groups.get(group)?, samples)))
    });
    let mut readings = groups
        .flat_map(|(counters, samples)| {
            samples.iter().filter(|sample| sample.has_fired()).flat_map(|sample| counters.iter().zip(&sample.readings))
        })
        .filter(|(counter, _)| counter.is_of_a_shim())
        .peekable();
    (readings.peek().is_some(), readings.all(|(_, reading)| *reading == 0))
}

/// A counter of the table, and the readings that add up to it.
struct Column<'a> {
    counter: &'a Counter,
    name: &'a str,
    channel: Option<String>,
    readings: Vec<usize>,
    is_partial: bool,
    bookmark: Bookmark,
}

fn columns(counters: &[Counter]) -> Vec<Column<'_>> {
    let mut columns: Vec<Column> = Vec::new();
    for (at, counter) in counters.iter().enumerate() {
        let channel = counter.channel.filter(|_| counter.is_of_a_shim());
        let known = match (counter.event.as_str(), channel) {
            (event, Some(channel)) => counter_names::of_shim(event, channel),
            ("group_stall", None) => Some(STALL),
            ("lock_starvation_ch0", None) => counter_names::operand_wait(Channel::S2mm(0)),
            ("lock_starvation_ch1", None) => counter_names::operand_wait(Channel::S2mm(1)),
            _ => None,
        };
        let module = if channel.is_some() { Module::Shim } else { Module::Memtile };
        let channel = counter.channel.map(|channel| channel.name_on(module));
        columns.push(Column {
            counter,
            name: known.unwrap_or(&counter.event),
            channel,
            readings: vec![at],
            is_partial: false,
            bookmark: Bookmark::default(),
        });
    }
    // With no group counter, AMD takes the stalls to be the sum of their kinds.
    let is_kind = |column: &&Column| STALL_KINDS.contains(&column.name);
    let tile = |column: &Column| (column.counter.col, column.counter.row);
    while let Some(first) = columns
        .iter()
        .filter(is_kind)
        .find(|kind| !columns.iter().any(|other| other.name == STALL && tile(other) == tile(kind)))
    {
        let readings: Vec<usize> = columns
            .iter()
            .filter(is_kind)
            .filter(|kind| tile(kind) == tile(first))
            .map(|kind| kind.readings[0])
            .collect();
        columns.push(Column {
            counter: first.counter,
            name: STALL,
            channel: None,
            is_partial: readings.len() < STALL_KINDS.len(),
            readings,
            bookmark: Bookmark::default(),
        });
    }
    columns
}

/// Step by step, so that a long layer may pass 2^32 more than once.
fn advance(samples: &[&Sample], value: impl Fn(&Sample) -> u32) -> i64 {
    samples.windows(2).map(|pair| i64::from(value(pair[1]).wrapping_sub(value(pair[0])))).sum()
}

fn write_window(
    out: &mut CounterWriter,
    timed: Option<&Timed>,
    window: &Window,
    samples: &[&Sample],
    columns: &mut [Column],
    dump: i32,
    port_bytes: Option<i64>,
) -> Result<()> {
    let timeline = timed.map(|timed| timed.timeline);
    let execution =
        timeline.zip(window.execution).map(|(timeline, at)| (timeline, at, &timeline.executions[at as usize]));
    let window_cycles = advance(samples, |sample| sample.time);
    for column in columns {
        let cycles = column.readings.iter().map(|&at| advance(samples, |sample| sample.readings[at])).sum();
        let row = CounterRow {
            timeline: timeline.map(|timeline| timeline.name.as_str()),
            inference: execution.map(|(.., execution)| execution.inference as i32),
            layer: execution.map(|(timeline, _, execution)| timeline.layer_name(execution)),
            execution_id: execution.map(|(timeline, at, _)| timeline.execution_id(at)),
            tile_col: column.counter.col,
            tile_row: column.counter.row,
            channel: column.channel.as_deref(),
            counter: column.name,
            cycles,
            window_cycles,
            bytes: port_bytes.filter(|_| column.name == RUNNING).map(|bytes| cycles * bytes),
            is_partial: column.is_partial,
            source: "dtrace",
            module: None,
            dump: Some(dump),
            sample: Some(*window.samples.end() as i32),
        };
        out.push(&mut column.bookmark, &row, execution.map(|(timeline, _, execution)| (timeline, execution)))?;
    }
    Ok(())
}
