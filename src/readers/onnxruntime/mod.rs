//! ONNX Runtime profiles into timelines.
//!
//! No event names its inference or its parent. `nesting` and `calls` work them out from times and
//! threads, and `layers` decides which events are executions of the same node. `inputs` and `shapes` find
//! which inferences do the same work, and `work` how much that is. `device` has a GPU's own times.
//!
//! The events wait in a `spool`. `recording` cuts them into stretches, which `session` goes through for the
//! timeline and `rows` for the tables.

mod calls;
mod courses;
mod device;
mod files;
mod inputs;
mod layers;
mod names;
mod nesting;
mod outcomes;
pub(crate) mod parse;
mod recording;
mod rows;
mod session;
mod shapes;
mod spool;
mod stretch;
pub(crate) mod tables;
mod work;

use std::collections::BTreeSet;

use super::{Format, Habits, Input, Outline, Rank, Reader, Sitting, Source, formats};
use crate::error::Result;
use crate::model::Timeline;
use crate::note::Note;
use crate::table::{Row, Table};
use crate::wording::some_of;
use files::Profile;
use recording::Recording;
use session::Session;
use spool::{Spool, no_room};

formats! {
    ORT_PROFILE "onnxruntime_profile" 4 Measurement, parse::recognise, "onnxruntime_*profile*.json";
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

#[derive(Debug)]
pub(super) struct OnnxRuntime;

impl Reader for OnnxRuntime {
    fn rank(&self) -> Rank {
        Rank::Framework
    }

    fn formats(&self) -> &'static [Format] {
        FORMATS
    }

    fn tables(&self) -> &'static [&'static Table] {
        &[tables::OrtEventRow::TABLE]
    }

    fn habits(&self) -> Habits {
        Habits {
            workload: &["intra_op_threads"],
            session_flows: &[session::FLOW],
            generated_marks: &["_token_"],
            tool: Some(super::Tool { is_a_framework: true, ..super::Tool::new("ONNX Runtime", "notes") }),
            wrappers: &["_output_0", "_nchwc$", r"^(?:[A-Za-z]+ExecutionProvider_)+"],
            ..Habits::default()
        }
    }

    fn sittings<'a>(&self, sources: &[&'a Source]) -> Vec<Sitting<'a>> {
        files::sittings(sources.iter().map(|source| Profile::of(source)).collect())
    }

    fn session_name(&self, source: &Source) -> Option<String> {
        (source.format == Some(ORT_PROFILE)).then(|| Profile::of(source).prefix())?
    }

    fn outline<'a>(&self, input: &mut Input<'a>) -> Result<Outline<'a>> {
        let (mut outline, mut sessions) = (Outline::default(), Vec::new());
        let profiles = Vec::from_iter(input.sources(ORT_PROFILE).into_iter().map(Profile::of));
        if profiles.is_empty() {
            return Ok(outline);
        }
        let threads = BTreeSet::from_iter(profiles.iter().filter_map(|profile| profile.intra_op_threads));
        let threads = Vec::from_iter(threads.iter().map(usize::to_string)).join(", ");
        outline.facts.add_properties(
            "header",
            Vec::from_iter((!threads.is_empty()).then(|| ("intra_op_threads".to_owned(), threads))),
        );

        let mut spool = Spool::new(input)?;
        for files in files::group_by_timeline(profiles) {
            let logged = match files[0].is_in_a_log.then(|| files[0].source.file.bytes()) {
                Some(Ok(log)) => Vec::from_iter(parse::profiles_in(&log).into_iter().map(Some)),
                Some(Err(cause)) => {
                    input.damaged(files[0].source, &cause.into());
                    continue;
                }
                None => vec![None],
            };
            let sources = Vec::from_iter(files.iter().map(|profile| profile.source));
            for text in logged {
                let recording = Recording::read(input, &sources, text.as_deref(), &mut spool).map_err(no_room)?;
                let (Some(recording), mut notes) = (recording, Vec::new()) else { continue };
                let read = Session::of(recording, &spool, &mut notes).map_err(no_room)?;
                input.note_all(sources[0], notes);
                let Some((timeline, on_gpu, session)) = read else { continue };
                let session_name = files[0].prefix().filter(|it| !it.is_empty());
                let mut add = |timeline| {
                    outline.add(
                        Timeline { file: sources[0].path.clone(), session: session_name.clone(), ..timeline },
                        input,
                    )
                };
                sessions.push((add(timeline), session));
                on_gpu.map(add);
                // The name has no time zone. Taking it for UTC gives the same time wherever it is ingested.
                outline.facts.captured_at =
                    outline.facts.captured_at.or(files[0].started_at.map(|time| time.and_utc()));
            }
        }
        input.notes.extend(sweep_note(&outline.timelines));
        outline.write_later(move |timelines, _, out| {
            sessions.iter().try_for_each(|(at, session)| rows::write(session, &timelines[*at], &spool, out))
        });
        Ok(outline)
    }
}

/// Named sessions that take the same inputs are likely one model under several settings.
fn sweep_note(timelines: &[Timeline]) -> Option<Note> {
    let sessions = Vec::from_iter(timelines.iter().filter(|it| it.spans_inference));
    let names = BTreeSet::from_iter(sessions.iter().filter_map(|it| it.session.as_ref()));
    let inputs = &sessions.first()?.shapes.kinds;
    (names.len() > 1 && !inputs.is_empty() && sessions.iter().all(|it| it.shapes.kinds == *inputs)).then(|| {
        let message =
            format!("the sessions {} take the same inputs, as one model under several settings would", some_of(names));
        Note::info(
            "sessions_alike",
            message,
            "to compare them, ingest the folder with --split, which makes a run of each",
        )
    })
}
