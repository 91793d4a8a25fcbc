//! A node's arithmetic and traffic, which depend on the shapes of the inference's inputs.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::repeat;

use super::courses::Courses;
use super::parse::{Descriptions, Detail, Subject};
use crate::model::tensor::{self, Tensor};
use crate::model::{Phase, Timeline, Work, macs_of, multiplies};
use crate::note::Note;
use crate::wording::{count, some_of};

pub(super) fn of(subject: &Subject, detail: &Detail) -> Work {
    let [input_bytes, weight_bytes, output_bytes] = detail.sizes();
    let mut work = Work { input_bytes, weight_bytes, output_bytes, ..Work::default() };
    if let Some((inputs, outputs)) = detail.tensors() {
        work.shapes = Some(tensor::signature(&inputs, &outputs));
        let op = subject.op_name.as_deref().unwrap_or_default();
        // The CPU's blocked layout pads the channels, and no event says from how many.
        let is_padded = subject.name.contains("_nchwc");
        work.macs = macs_of(op, &inputs, &outputs).filter(|_| !is_padded);
        // Weights that a kernel has repacked are left out, of the shapes and of the sizes.
        let is_matrix = |input: &Tensor| input.shape.as_ref().is_some_and(|shape| shape.len() >= 2);
        // A recurrent node's bias and state stay. Its weights have a row per gate and unit, and a column per unit.
        let has_gates = |gates: i64| {
            inputs
                .iter()
                .skip(2)
                .any(|it| matches!(it.sizes().as_deref(), Some(&[_, rows, units]) if rows / gates == units))
        };
        let lacks_them = match op {
            "GRU" => !has_gates(3),
            _ if op.contains("LSTM") => !has_gates(4),
            _ => multiplies(op) && !inputs.iter().skip(1).any(is_matrix),
        };
        work.weight_bytes = weight_bytes.filter(|_| !lacks_them);
    }
    work
}

/// Each layer's work in each kind of inference, if there are several. It is that of the layer's middle
/// execution, whose time is the median where a cache grows.
pub(super) fn per_shapes(
    courses: &Courses,
    timeline: &Timeline,
    work: impl Fn(u32, u32) -> Work,
) -> Vec<(u32, u32, Work)> {
    if timeline.shapes.kinds.len() < 2 {
        return Vec::new();
    }
    let mut by_kind = vec![Vec::new(); timeline.shapes.kinds.len()];
    for (kind, course) in timeline.shapes.kind_of.iter().zip(&courses.of).filter_map(|(kind, course)| kind.zip(*course))
    {
        by_kind[kind as usize].push(&courses.distinct[course as usize]);
    }
    let mut found = Vec::new();
    for (kind, own) in (0..).zip(by_kind) {
        let (steps, mut counts) = (own.iter().copied().flatten(), foldhash::HashMap::<u32, [usize; 2]>::default());
        steps.clone().for_each(|step| counts.entry(step.layer).or_default()[0] += 1);
        for step in steps {
            let [all, before] = counts.entry(step.layer).or_default();
            found.extend((*before == *all / 2).then(|| (kind, step.layer, work(step.layer, step.detail))));
            *before += 1;
        }
    }
    found.sort_by_key(|(kind, layer, _)| (*kind, *layer));
    found
}

/// Where a layer's shapes depend on the data, its median time goes with its median work, and not with its first.
pub(super) fn settle(
    known: &Descriptions,
    courses: &Courses,
    timeline: &mut Timeline,
    work: impl Fn(u32, u32) -> Work,
) {
    let mut details =
        BTreeMap::from_iter(reshaped_layers(known, courses, timeline).into_iter().zip(repeat(Vec::new())));
    if details.is_empty() || timeline.shapes.kinds.len() > 1 {
        return;
    }
    for step in courses.of.iter().flatten().flat_map(|&course| &courses.distinct[course as usize]) {
        details.entry(step.layer).and_modify(|own| own.push(step.detail));
    }
    for (layer, mut own) in details {
        own.sort_by_key(|&detail| known.details[detail as usize].sizes());
        timeline.layers[layer as usize].work = work(layer, own[(own.len() - 1) / 2]);
    }
}

pub(super) fn notes(known: &Descriptions, courses: &Courses, timeline: &Timeline) -> Vec<Note> {
    let mut notes = Vec::new();
    if timeline.shapes.kinds.len() > 1 {
        let message = format!(
            "the inferences have {}, and a figure for the whole run describes that mix",
            count(timeline.shapes.kinds.len(), "input shape")
        );
        notes.push(Note::info("shapes_vary", message, "`vaisql report shapes` has the latency of each"));
    }
    let reshaped = reshaped_layers(known, courses, timeline);
    if !reshaped.is_empty() {
        let message = format!(
            "the shapes of {} change while the model's inputs do not, so their statistics mix shapes: {}",
            count(reshaped.len(), "layer"),
            some_of(reshaped.iter().map(|&layer| &timeline.layers[layer as usize].name))
        );
        notes.push(Note::warning("shapes_vary", message, "give the model the same data in the runs that you compare"));
    }
    notes
}

/// The layers whose inputs change shape within one kind of inference, other than with a cache.
fn reshaped_layers(known: &Descriptions, courses: &Courses, timeline: &Timeline) -> BTreeSet<u32> {
    let (mut reshaped, mut first_details) = (BTreeSet::new(), foldhash::HashMap::default());
    let inputs = |detail: u32| &known.details[detail as usize].input_type_shape;
    let is_a_step = |inference| timeline.shapes.of(inference).is_some_and(|it| it.phase == Some(Phase::LaterToken));
    let others = courses.of.iter().enumerate().filter(|(inference, _)| !is_a_step(*inference));
    let kinds = BTreeSet::from_iter(others.filter_map(|(at, course)| Some((timeline.shapes.kind_of[at], (*course)?))));
    for (kind, course) in kinds {
        for step in &courses.distinct[course as usize] {
            let first = *first_details.entry((kind, step.layer)).or_insert(step.detail);
            if step.detail != first && inputs(step.detail) != inputs(first) {
                reshaped.insert(step.layer);
            }
        }
    }
    reshaped
}
