//! The first pass over a session's stretches, which makes its timeline. The executions are too many to keep.

use std::io;

use super::courses::Courses;
use super::device::{self, Kernels};
use super::layers::Layers;
use super::recording::{Bound, Recording};
use super::spool::Spool;
use super::stretch::Stretch;
use super::{inputs, outcomes, shapes, work};
use crate::model::{Relation, Tick, Timeline, TimelineKind};
use crate::note::Note;
use crate::parallel;
use crate::wording::count;

pub(super) const FLOW: &str = "onnxruntime";

/// What the second pass needs.
pub(super) struct Session {
    pub(super) recording: Recording,
    pub(super) layers: Layers,
    pub(super) stretches: Vec<Placed>,
    pub(super) inference_of_call: Vec<u32>,
}

/// A stretch, with what comes before it.
pub(super) struct Placed {
    pub(super) bounds: [Bound; 2],
    pub(super) inferences: u32,
    pub(super) executions: u32,
}

impl Session {
    /// With the host's timeline, and the GPU's if it has one. There is none if it holds no inference.
    pub(super) fn of(
        recording: Recording,
        spool: &Spool,
        notes: &mut Vec<Note>,
    ) -> io::Result<Option<(Timeline, Option<Timeline>, Self)>> {
        let mut timeline = Timeline {
            kind: TimelineKind::Host,
            spans_inference: true,
            flow: FLOW,
            tick: Tick::Microsecond,
            has_threads: true,
            relation: Relation::Same,
            ..Timeline::default()
        };
        let known = &recording.descriptions;
        let (mut layers, mut courses) = (Layers::new(known), Courses::new(known));
        let (mut stretches, mut inference_of_call, mut undecided) = (Vec::new(), Vec::new(), 0);
        let mut kernels = Kernels::of(&recording);
        let read = |bounds| (bounds, Stretch::read(&recording, bounds, spool));
        parallel::map_in_order(recording.stretches().into_iter(), read, |(bounds, stretch)| {
            let mut stretch = stretch?;
            let (inferences, executions) = (timeline.inferences.len() as u32, timeline.contents.executions);
            for (at, own) in stretch.by_inference().into_iter().enumerate() {
                let inference = stretch.assigned.inferences[at];
                layers.find(&mut stretch, own.clone(), executions, inference.is_complete);
                courses.add(&stretch, own.clone(), inference.is_complete);
                timeline.contents.add(&inference, &stretch.executions[own]);
                timeline.inferences.push(inference);
            }
            kernels.iter_mut().for_each(|it| it.add(&stretch, &recording, inferences));
            inference_of_call.extend(stretch.assigned.inference_of_call.iter().map(|own| inferences + own));
            undecided += stretch.assigned.undecided;
            stretches.push(Placed { bounds, inferences, executions: executions as u32 });
            io::Result::Ok(())
        })?;
        if timeline.inferences.is_empty() {
            let message = format!("it holds {} but no inference", count(recording.events(), "event"));
            notes.push(Note::warning("no_inferences", message, "run the session at least once before profiling ends"));
            return Ok(None);
        }
        notes.extend((undecided > 0).then(|| undecided_note(undecided)));

        let numbers;
        (timeline.layers, numbers) = layers.finish(known);
        timeline.contents.renumber_layers(&numbers);
        courses.renumber_layers(&numbers);
        (timeline.shapes.kinds, timeline.shapes.kind_of) = shapes::sort(&inputs::find(known, &courses, &timeline));
        timeline.failed = outcomes::failed(known, &courses, &timeline);
        notes.extend(outcomes::mark_replays(&courses, &mut timeline));
        let work_of =
            |layer, detail| work::of(&known.subjects[layers.subject(layer) as usize], &known.details[detail as usize]);
        timeline.shapes.work = work::per_shapes(&courses, &timeline, work_of);
        work::settle(known, &courses, &mut timeline, work_of);
        notes.extend(work::notes(known, &courses, &timeline));
        let on_gpu = kernels.and_then(|it| it.timeline(&timeline, &numbers, known, notes));
        notes.extend(device::launch_note(&timeline).filter(|_| on_gpu.is_none()));
        Ok(Some((timeline, on_gpu, Self { recording, layers, stretches, inference_of_call })))
    }
}

fn undecided_note(nodes: usize) -> Note {
    let nodes = count(nodes, "node");
    Note::warning(
        "inferences_undecided",
        format!(
            "{nodes} ran on worker threads during several inferences at once, so those inferences count as incomplete"
        ),
        "profile with one caller, or in sequential execution mode",
    )
}
