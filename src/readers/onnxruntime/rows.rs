//! The second pass over a session's stretches, which writes `layer_executions` and `ort_events`.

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
    /// Which of the distinct arguments in hand it has.
    args: Option<u32>,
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

    // Where each of the distinct arguments starts in the spool, and where the last ends.
    let mut args = vec![start.args_bytes - u64::from(start.last_args), start.args_bytes];
    let mut waiting = Vec::with_capacity(MOST_EVENTS);
    for (at, (event, position)) in stretch.events.iter().zip(&stretch.execution_of).enumerate() {
        let mut end = args[args.len() - 1];
        if !matches!(event.args, 0 | Event::SAME_ARGS) {
            end += u64::from(event.args);
            args.push(end);
        }
        let execution = position.map(|position| (&stretch.executions[position as usize], placed.executions + position));
        let around =
            || recording.calls.around(event, start.events + at as u64).map(|call| session.inference_of_call[call]);
        waiting.push(Stamped {
            event,
            inference: execution.map(|(it, _)| it.inference).or_else(around),
            execution: execution.map(|(it, position)| (it.layer, position)),
            args: (event.args != 0).then_some(args.len() as u32 - 2),
        });
        if waiting.len() == MOST_EVENTS || end - args[0] > MOST_ARGS_BYTES || at + 1 == stretch.events.len() {
            let text = spool.args(args[0]..end).map_err(no_room)?;
            let texts = Vec::from_iter(
                args.array_windows().map(|[from, to]| &text[(from - args[0]) as usize..(to - args[0]) as usize]),
            );
            write_events(&waiting, &texts, &recording.descriptions, timeline, out)?;
            waiting.clear();
            args.drain(..args.len() - 2);
        }
    }
    Ok(())
}

fn write_events(
    events: &[Stamped],
    args: &[&str],
    known: &Descriptions,
    timeline: &Timeline,
    out: &mut Tables,
) -> Result<()> {
    let likeness = Likeness {
        kind: |it: &Stamped| (it.event.subject, it.event.detail, it.execution.map_or(u32::MAX, |(layer, _)| layer)),
        row: |it: &Stamped| OrtEventRow {
            layer: it.execution.map(|(layer, _)| timeline.layers[layer as usize].name.as_str()),
            ..event_row(known, it.event, &timeline.name)
        },
        own_columns: ["inference", "execution_id", "tid", "ts_us", "dur_us", "args"],
        numbers: |&Stamped { event, inference, execution, args }: &Stamped| {
            let id = execution.map(|(_, position)| timeline.execution_id(position));
            [inference.map(i64::from), id, Some(event.tid), Some(event.ts), Some(event.dur), args.map(i64::from)]
        },
        texts: args,
    };
    out.file(OrtEventRow::TABLE)?.push_alike(events, likeness)
}

fn event_row<'a>(table: &'a Descriptions, event: &Event, timeline: &'a str) -> OrtEventRow<'a> {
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
        args: None,
    }
}
