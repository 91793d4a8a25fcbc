//! ONNX Runtime profiles into timelines.
//!
//! No event names its inference or its parent. `nesting` and `calls` work them out from times and
//! threads, and `layers` decides which events are executions of the same node. `inputs` and `shapes` find
//! which inferences do the same work, and `work` how much that is.

mod calls;
mod inputs;
mod layers;
mod nesting;
mod outcomes;
mod shapes;
mod work;

use std::collections::BTreeSet;
use std::io::{self, BufRead, BufReader, BufWriter, Seek, Write};

use super::builder::RunBuilder;
use super::sources::Source;
use super::timeline::{self, Timeline};
use crate::capture::natural_order;
use crate::error::{Error, Result};
use crate::formats::ort::{self, Event, EventTable, Subject};
use crate::formats::{Damage, Format, Head};
use crate::note::Note;
use crate::schema::{ExecutionRow, OrtEventRow};
use crate::wording::count;
use calls::Calls;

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

/// A node's execution.
#[derive(Debug, Clone, Copy)]
struct Node {
    /// Its position among the events.
    event: u32,
    /// The event of the node that runs it.
    parent: Option<u32>,
    depth: u32,
    inference: u32,
}

pub(super) fn read(run: &mut RunBuilder) -> Result<()> {
    let (sources, mut timelines) = (run.sources(Format::OrtProfile), 0);
    let threads =
        BTreeSet::from_iter(sources.iter().filter_map(|source| ort::intra_op_threads(&Head::new(&source.head()))));
    let threads = Vec::from_iter(threads.iter().map(usize::to_string)).join(", ");
    run.add_properties(
        "header",
        Vec::from_iter((!threads.is_empty()).then(|| ("intra_op_threads".to_owned(), threads))),
    );
    for files in group_by_timeline(sources) {
        let logged = match files[0].is_in_a_log.then(|| files[0].file.bytes()) {
            Some(Ok(log)) => Vec::from_iter(ort::profiles_in(&log).into_iter().map(Some)),
            Some(Err(cause)) => {
                run.damaged(files[0], &cause.into());
                continue;
            }
            None => vec![None],
        };
        for text in logged {
            let name = timeline::numbered("host", timelines);
            timelines += usize::from(read_timeline(run, &files, text.as_deref(), name)?);
        }
    }
    Ok(())
}

/// Each session is a timeline, and so are the per-inference files of one model in one process together.
fn group_by_timeline(mut sources: Vec<&Source>) -> Vec<Vec<&Source>> {
    sources.sort_by_cached_key(|source| {
        let order_of_inferences = (!source.covers_a_session).then(|| natural_order(&source.path));
        (ort::started_at(source.file.name()), order_of_inferences)
    });
    let mut groups: Vec<(Vec<&Source>, BTreeSet<String>)> = Vec::new();
    for source in sources {
        let nodes = if source.covers_a_session { BTreeSet::new() } else { ort::node_names(&Head::new(&source.head())) };
        // A failed inference has only the first of its model's nodes.
        let is_sibling = |(files, known): &&mut (Vec<&Source>, BTreeSet<String>)| {
            [source, files[0]].iter().all(|it| !it.covers_a_session && !it.is_in_a_log)
                && files[0].process_id == source.process_id
                && known.intersection(&nodes).count() * 2 >= known.len().min(nodes.len())
        };
        match groups.iter_mut().find(is_sibling) {
            Some((files, known)) => {
                files.push(source);
                known.extend(nodes);
            }
            None => groups.push((vec![source], nodes)),
        }
    }
    groups.into_iter().map(|(files, _)| files).collect()
}

/// Returns whether the files held anything to make a timeline of. `logged` is one of the profiles in a log.
fn read_timeline(run: &mut RunBuilder, files: &[&Source], logged: Option<&[u8]>, name: String) -> Result<bool> {
    let no_room = |cause: io::Error| {
        Error::new("cannot write a scratch file in the store")
            .found(cause.to_string())
            .help("free some disk space and try again")
    };
    let mut other_args = BufWriter::new(run.out.scratch_file()?);
    let Some(table) = read_files(run, files, logged, &mut other_args).map_err(no_room)? else { return Ok(false) };
    let first = files[0];

    let roles: Vec<Role> = table.subjects.iter().map(role).collect();
    let with_role = |wanted: Role| -> Vec<u32> {
        (0..)
            .zip(&table.events)
            .filter(|(_, event)| roles[event.subject as usize] == wanted)
            .map(|(at, _)| at)
            .collect()
    };
    let mut nodes = nesting::nest(&table.events, with_role(Role::Node), &with_role(Role::Executor));
    let mut calls = Calls::new(&table.events, with_role(Role::Call));
    let mut timeline = Timeline {
        name,
        flow: "onnxruntime",
        file: first.path.clone(),
        tick: timeline::Tick::Microsecond,
        ..Timeline::default()
    };
    let mut notes = Vec::new();
    timeline.inferences = calls.assign(&mut nodes, &mut notes);
    if timeline.inferences.is_empty() {
        let message = format!("it holds {} but no inference", count(table.events.len(), "event"));
        run.note_all(
            first,
            [Note::warning("no_inferences", message, "run the session at least once before profiling ends")],
        );
        return Ok(false);
    }
    let execution_of_event = layers::add(&table, &mut nodes, &mut timeline);
    (timeline.shapes.kinds, timeline.shapes.kind_of) = shapes::sort(&inputs::find(&table, &nodes, &timeline));
    timeline.failed = outcomes::failed(&table, &nodes, &timeline);
    notes.extend(outcomes::mark_replays(&mut timeline));
    timeline.shapes.work = work::per_shapes(&table, &nodes, &timeline);
    notes.extend(work::notes(&table, &nodes, &timeline));
    drop(nodes);
    run.note_all(first, notes);
    // The name has no time zone. Taking it for UTC gives the same time wherever it is ingested.
    run.captured_at = run.captured_at.or(ort::started_at(first.file.name()).map(|time| time.and_utc()));
    timeline.write_outline(run)?;

    other_args.flush().and_then(|()| other_args.rewind()).map_err(no_room)?;
    let [executions, events] = run.out.files_of::<ExecutionRow, OrtEventRow>();
    let write_events = || {
        let (mut other_args, mut line) = (BufReader::new(other_args.get_ref()), String::new());
        for ((at, event), execution) in (0..).zip(&table.events).zip(execution_of_event) {
            line.clear();
            other_args.read_line(&mut line).map_err(no_room)?;
            let mut row = event_row(&table, event, &timeline.name, line.trim_ascii_end());
            if let Some(position) = execution {
                let execution = &timeline.executions[position as usize];
                (row.inference, row.layer) = (Some(execution.inference as i32), Some(timeline.layer_name(execution)));
                row.execution_id = Some(timeline.execution_id(position));
            } else {
                row.inference = calls.inference_around(at).map(|inference| inference as i32);
            }
            events.push(&row)?;
        }
        Ok(true)
    };
    let (events, executions) = rayon::join(write_events, || timeline.write_executions(executions));
    executions.and(events)
}

/// Every file counts from its own zero, so several are laid end to end. `None` if they hold too much.
fn read_files(
    run: &mut RunBuilder,
    files: &[&Source],
    logged: Option<&[u8]>,
    other_args: &mut dyn Write,
) -> io::Result<Option<EventTable>> {
    let (mut table, mut end) = (EventTable::default(), 0);
    for source in files {
        let mut notes = Vec::new();
        let mut read = |reader: &mut dyn io::Read| Ok(ort::read(reader, source.file.size, other_args, &mut notes));
        let events = match logged {
            Some(mut text) => read(&mut text),
            None => source.file.stream(read),
        };
        let events = match events {
            Ok(events) => events?,
            Err(cause) => {
                run.damaged(source, &cause.into());
                continue;
            }
        };
        if table.events.len() + events.events.len() > ort::MOST_EVENTS {
            run.damaged(source, &Damage::over_limit(ort::MOST_EVENTS, "events"));
            return Ok(None);
        }
        run.note_all(source, notes);
        // Two microseconds clear the slack that rounding needs.
        let shift = end;
        end += events.events.iter().map(|event| event.end() + 2).max().unwrap_or(0);
        if table.events.is_empty() { table = events } else { table.append(events, shift) }
    }
    if files.len() > 1 {
        let message =
            format!("{} of one process form one timeline, laid end to end", count(files.len(), "per-inference file"));
        run.note_all(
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
