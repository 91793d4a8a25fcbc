//! The second pass over a session's stretches, which writes `layer_executions` and `ort_events`.

use std::ops::Range;

use super::parse::{Descriptions, Event};
use super::session::{Placed, Session};
use super::spool::{Spool, no_room};
use super::stretch::Stretch;
use super::tables::OrtEventRow;
use crate::error::Result;
use crate::model::Timeline;
use crate::table::{Likeness, Row, Tables};

/// So many events are written at a time, or fewer if their other arguments take this much.
const MOST_EVENTS: usize = 8192;
const MOST_ARGS_BYTES: u64 = 512 << 10;

/// An event, with what is known of it now.
struct Stamped<'a> {
    event: &'a Event,
    inference: Option<u32>,
    /// Its layer, and its place among the timeline's executions.
    execution: Option<(u32, u32)>,
    /// In the spool.
    args: Range<u64>,
}

pub(super) fn write(session: &Session, timeline: &Timeline, spool: &Spool, out: &mut Tables) -> Result<()> {
    out.share_out(&session.stretches, |placed, out| write_stretch(session, placed, timeline, spool, out), drop)
}

fn write_stretch(
    session: &Session,
    placed: &Placed,
    timeline: &Timeline,
    spool: &Spool,
    out: &mut Tables,
) -> Result<()> {
    let (recording, start) = (&session.recording, placed.bounds[0]);
    let mut stretch = Stretch::read(recording, placed.bounds, spool).map_err(no_room)?;
    session.layers.recognise(&mut stretch);
    stretch.executions.iter_mut().for_each(|execution| execution.inference += placed.inferences);
    timeline.write_executions(&stretch.executions, placed.executions, out)?;

    let mut last_args = start.args_bytes - u64::from(start.last_args)..start.args_bytes;
    let (mut waiting, mut first_args) = (Vec::with_capacity(MOST_EVENTS), last_args.start);
    for (at, (event, position)) in stretch.events.iter().zip(&stretch.execution_of).enumerate() {
        if !matches!(event.args, 0 | Event::SAME_ARGS) {
            last_args = last_args.end..last_args.end + u64::from(event.args);
        }
        let execution = position.map(|position| (&stretch.executions[position as usize], placed.executions + position));
        let around =
            || recording.calls.around(event, start.events + at as u64).map(|call| session.inference_of_call[call]);
        waiting.push(Stamped {
            event,
            inference: execution.map(|(it, _)| it.inference).or_else(around),
            execution: execution.map(|(it, position)| (it.layer, position)),
            args: if event.args == 0 { 0..0 } else { last_args.clone() },
        });
        if waiting.len() == MOST_EVENTS
            || last_args.end - first_args > MOST_ARGS_BYTES
            || at + 1 == stretch.events.len()
        {
            let args = spool.args(first_args..last_args.end).map_err(no_room)?;
            write_events(&waiting, &recording.descriptions, timeline, (first_args, &args), out)?;
            waiting.clear();
            first_args = last_args.start;
        }
    }
    Ok(())
}

/// `args` is the spool's from some place on.
fn write_events(
    events: &[Stamped],
    known: &Descriptions,
    timeline: &Timeline,
    args: (u64, &str),
    out: &mut Tables,
) -> Result<()> {
    let args_of = |it: &Stamped| {
        let within = |place: u64| place.saturating_sub(args.0) as usize;
        args.1.get(within(it.args.start)..within(it.args.end)).unwrap_or_default()
    };
    let likeness = Likeness {
        kind: |it: &Stamped| {
            (it.event.subject, it.event.detail, it.execution.map_or(u32::MAX, |(layer, _)| layer), it.args.end)
        },
        row: |it: &Stamped| OrtEventRow {
            layer: it.execution.map(|(layer, _)| timeline.layers[layer as usize].name.as_str()),
            ..event_row(known, it.event, &timeline.name, args_of(it))
        },
        own_columns: ["inference", "execution_id", "tid", "ts_us", "dur_us"],
        numbers: |it: &Stamped| {
            let id = it.execution.map(|(_, position)| timeline.execution_id(position));
            [it.inference.map(i64::from), id, Some(it.event.tid), Some(it.event.ts), Some(it.event.dur)]
        },
    };
    out.file(OrtEventRow::TABLE)?.push_alike(events, likeness)
}

fn event_row<'a>(table: &'a Descriptions, event: &Event, timeline: &'a str, other_args: &'a str) -> OrtEventRow<'a> {
    let (subject, detail) = (table.subject(event), table.detail(event));
    let [
        exec_plan_index,
        activation_size,
        parameter_size,
        output_size,
        mem_bytes_in_use,
        mem_bytes_requested_in_use,
        mem_arena_held,
        mem_in_use_peak,
        mem_in_use_delta,
        mem_requested_in_use_delta,
        mem_arena_held_delta,
    ] = detail.numbers;
    OrtEventRow {
        timeline,
        inference: None,
        layer: None,
        execution_id: None,
        cat: &subject.cat,
        name: &subject.name,
        pid: subject.pid,
        tid: event.tid,
        ts_us: event.ts,
        dur_us: event.dur,
        op_name: subject.op_name.as_deref(),
        provider: subject.provider.as_deref(),
        node_index: subject.node_index,
        input_type_shape: detail.input_type_shape.as_deref(),
        output_type_shape: detail.output_type_shape.as_deref(),
        exec_plan_index,
        activation_size,
        parameter_size,
        output_size,
        mem_bytes_in_use,
        mem_bytes_requested_in_use,
        mem_arena_held,
        mem_in_use_peak,
        mem_in_use_delta,
        mem_requested_in_use_delta,
        mem_arena_held_delta,
        args: Some(other_args).filter(|args| !args.is_empty()),
    }
}
