//! One session's events, as a timeline and as the rows of `ort_events`.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, SeekFrom, Write};

use super::calls::Calls;
use super::parse::{self, Event, EventTable, Subject};
use super::tables::OrtEventRow;
use super::{inputs, layers, nesting, outcomes, shapes, work};
use crate::error::{Error, Result};
use crate::model::{Relation, Tick, Timeline, TimelineKind};
use crate::note::Note;
use crate::parse::Damage;
use crate::readers::{Input, Source};
use crate::table::Tables;
use crate::wording::count;

pub(super) const FLOW: &str = "onnxruntime";

pub(super) struct Session {
    table: EventTable,
    /// By event.
    places: Vec<Place>,
    /// Where its lines start in the scratch file, which has a line of other arguments per event.
    args_at: u64,
}

#[derive(Clone, Copy)]
enum Place {
    Execution(u32),
    Inference(u32),
    Outside,
}

/// What an event is, as far as the analysis cares.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    /// One inference.
    Call,
    /// One pass over a graph or a subgraph.
    Executor,
    /// One execution of a node.
    Node,
    Other,
}

impl Session {
    /// `None` if the files hold nothing to make a timeline of. `logged` is one of the profiles in a log.
    pub(super) fn read(
        input: &mut Input,
        files: &[&Source],
        logged: Option<&[u8]>,
        other_args: &mut BufWriter<File>,
    ) -> io::Result<Option<(Timeline, Self)>> {
        let args_at = other_args.stream_position()?;
        let Some(table) = read_files(input, files, logged, other_args)? else { return Ok(None) };
        let roles: Vec<Role> = table.subjects.iter().map(role).collect();
        let with_role = |wanted: Role| -> Vec<u32> {
            (0..)
                .zip(&table.events)
                .filter(|(_, event)| roles[event.subject as usize] == wanted)
                .map(|(at, _)| at)
                .collect()
        };
        let mut nodes = nesting::nest(&table.events, with_role(Role::Node), &with_role(Role::Executor));
        let (mut calls, mut notes) = (Calls::new(&table.events, with_role(Role::Call)), Vec::new());
        let mut timeline = Timeline {
            kind: TimelineKind::Host,
            spans_inference: true,
            flow: FLOW,
            file: files[0].path.clone(),
            tick: Tick::Microsecond,
            has_threads: true,
            relation: Relation::Same,
            inferences: calls.assign(&mut nodes, &mut notes),
            ..Timeline::default()
        };
        if timeline.inferences.is_empty() {
            let message = format!("it holds {} but no inference", count(table.events.len(), "event"));
            input.note_all(
                files[0],
                [Note::warning("no_inferences", message, "run the session at least once before profiling ends")],
            );
            return Ok(None);
        }

        let execution_of_event = layers::add(&table, &mut nodes, &mut timeline);
        (timeline.shapes.kinds, timeline.shapes.kind_of) = shapes::sort(&inputs::find(&table, &nodes, &timeline));
        timeline.failed = outcomes::failed(&table, &nodes, &timeline);
        notes.extend(outcomes::mark_replays(&mut timeline));
        timeline.shapes.work = work::per_shapes(&table, &nodes, &timeline);
        notes.extend(work::notes(&table, &nodes, &timeline));
        input.note_all(files[0], notes);
        drop(nodes);

        let place = |(at, execution): (usize, Option<u32>)| {
            let around = || calls.inference_around(at as u32).map_or(Place::Outside, Place::Inference);
            execution.map_or_else(around, Place::Execution)
        };
        let places = execution_of_event.into_iter().enumerate().map(place).collect();
        Ok(Some((timeline, Self { table, places, args_at })))
    }

    pub(super) fn write(self, timeline: &Timeline, other_args: &File, out: &mut Tables) -> Result<()> {
        let (mut other_args, mut line) = (BufReader::new(other_args), String::new());
        other_args.seek(SeekFrom::Start(self.args_at)).map_err(no_room)?;
        for (event, place) in self.table.events.iter().zip(self.places) {
            line.clear();
            other_args.read_line(&mut line).map_err(no_room)?;
            let mut row = event_row(&self.table, event, &timeline.name, line.trim_ascii_end());
            match place {
                Place::Execution(position) => {
                    let execution = &timeline.executions[position as usize];
                    (row.inference, row.layer) =
                        (Some(execution.inference as i32), Some(timeline.layer_name(execution)));
                    row.execution_id = Some(timeline.execution_id(position));
                }
                Place::Inference(inference) => row.inference = Some(inference as i32),
                Place::Outside => {}
            }
            out.push(&row)?;
        }
        Ok(())
    }
}

pub(super) fn no_room(cause: io::Error) -> Error {
    Error::new("cannot write a scratch file in the store")
        .found(cause.to_string())
        .help("free some disk space and try again")
}

/// Every file counts from its own zero, so several are laid end to end. `None` if they hold too much.
fn read_files(
    input: &mut Input,
    files: &[&Source],
    logged: Option<&[u8]>,
    other_args: &mut dyn Write,
) -> io::Result<Option<EventTable>> {
    let (mut table, mut end) = (EventTable::default(), 0);
    for source in files {
        let mut notes = Vec::new();
        let mut read = |reader: &mut dyn io::Read| Ok(parse::read(reader, source.file.size, other_args, &mut notes));
        let events = match logged {
            Some(mut text) => read(&mut text),
            None => source.file.stream(read),
        };
        let events = match events {
            Ok(events) => events?,
            Err(cause) => {
                input.damaged(source, &cause.into());
                continue;
            }
        };
        if table.events.len() + events.events.len() > parse::MOST_EVENTS {
            input.damaged(source, &Damage::over_limit(parse::MOST_EVENTS, "events"));
            return Ok(None);
        }
        input.note_all(source, notes);
        // Two microseconds clear the slack that rounding needs.
        let shift = end;
        end += events.events.iter().map(|event| event.end() + 2).max().unwrap_or(0);
        if table.events.is_empty() { table = events } else { table.append(events, shift) }
    }
    if files.len() > 1 {
        let message =
            format!("{} of one process form one timeline, laid end to end", count(files.len(), "per-inference file"));
        input.note_all(
            files[0],
            [Note::info("files_joined", message, "durations are exact; the gaps between inferences are not known")],
        );
    }
    Ok(Some(table))
}

fn role(subject: &Subject) -> Role {
    match (subject.cat.as_str(), subject.name.as_str()) {
        ("Session", "model_run") => Role::Call,
        ("Session", name) if name.ends_with("Executor::Execute") => Role::Executor,
        ("Node", name) if name.ends_with(layers::SUFFIX) => Role::Node,
        _ => Role::Other,
    }
}

fn event_row<'a>(table: &'a EventTable, event: &Event, timeline: &'a str, other_args: &'a str) -> OrtEventRow<'a> {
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
