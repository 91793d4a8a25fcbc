//! The inferences that are not what their lists of nodes suggest.

use foldhash::HashSet;

use super::courses::{Courses, Step};
use super::parse::Descriptions;
use crate::model::Timeline;
use crate::note::Note;
use crate::wording::count;

/// A node that fails still gets its event, with no outputs. If it is the last, no node is missing.
pub(super) fn failed(known: &Descriptions, courses: &Courses, timeline: &Timeline) -> Vec<usize> {
    let gave_nothing = |step: &Step| {
        let detail = &known.details[step.detail as usize];
        detail.output_type_shape.as_deref() == Some("[]") && detail.sizes()[2] == Some(0)
    };
    let ends = courses.ends.iter().enumerate().filter_map(|(inference, step)| Some((inference, step.as_ref()?)));
    // A node that makes a sequence or a map never lists its outputs.
    let telling = HashSet::from_iter(ends.clone().filter(|(_, step)| !gave_nothing(step)).map(|(_, step)| step.layer));
    let owes_a_tensor = |layer: u32| {
        let op = timeline.layers[layer as usize].op_type.as_deref();
        telling.contains(&layer) || op.is_some_and(makes_only_tensors)
    };
    let failed =
        ends.filter(|(_, step)| gave_nothing(step) && owes_a_tensor(step.layer)).map(|(inference, _)| inference);
    failed.filter(|&at| timeline.inferences[at].is_complete).collect()
}

fn makes_only_tensors(op: &str) -> bool {
    !["Sequence", "Optional", "ZipMap", "Memcpy"].iter().any(|word| op.contains(word))
        && !["Identity", "If", "Loop", "Scan"].contains(&op)
}

/// Once a GPU has recorded a graph, every later inference replays it, past the executor and its events.
pub(super) fn mark_replays(courses: &Courses, timeline: &mut Timeline) -> Option<Note> {
    let recorded = courses.ends.iter().rposition(Option::is_some)?;
    let replays = timeline.inferences.len() - recorded - 1;
    if replays < 2 || !timeline.layers.iter().any(|layer| layer.device.as_deref() == Some("GPU")) {
        return None;
    }
    timeline.replays = replays;
    let kind = timeline.shapes.kind_of[recorded];
    timeline.shapes.kind_of[recorded..].fill(kind);
    let message = format!(
        "{} ran no node, as when a GPU graph is replayed; they time the whole alone",
        count(replays, "inference")
    );
    Some(Note::info("graph_replayed", message, "to time the nodes, profile with graph capture off"))
}
