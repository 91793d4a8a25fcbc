//! Finds the shapes of each inference's inputs, which no event states.
//!
//! A tensor that a node reads is an input of the model if it is no weight and no earlier node made
//! one like it. Shapes that depend on the data, as after non-maximum suppression, were made by a
//! node, so they do not split the inferences. An input that happens to look like an earlier output is
//! missed, which is harmless: that output already tells the inferences apart.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::courses::{Courses, hash_of};
use super::parse::{Descriptions, Detail};
use crate::model::Timeline;
use crate::model::tensor::Tensor;

/// The model's inputs in each inference, in one order. One that an inference did not read is `None`.
#[derive(Default)]
pub(super) struct Inputs {
    pub(super) variants: Vec<Vec<Option<Tensor>>>,
    /// By inference. One that is cut off has none.
    pub(super) variant_of: Vec<Option<usize>>,
}

/// A layer, and a position among its inputs.
type Slot = (u32, usize);

/// What one node read and wrote. The numbers are positions in a list of distinct tensors.
#[derive(Default)]
struct Layout {
    /// Each with whether it is known to be no weight.
    reads: Vec<(usize, bool)>,
    writes: Vec<usize>,
}

pub(super) fn find(known: &Descriptions, courses: &Courses, timeline: &Timeline) -> Inputs {
    let mut tensors = IndexSet::new();
    let (layouts, layout_of_detail) = layouts(known, &mut tensors);
    let is_visible = visible_layers(timeline);

    // Courses that differ only within a loop have the same inputs, and only the first is looked into.
    let (mut kinds, mut examples) = (HashMap::default(), Vec::new());
    let variant_of_course = Vec::from_iter(courses.distinct.iter().map(|steps| {
        let visible = steps.iter().filter(|step| is_visible[step.layer as usize]);
        let visible = visible.map(|step| (step.layer, layout_of_detail[step.detail as usize]));
        *kinds.entry(hash_of(visible.clone())).or_insert_with(|| {
            examples.push(Vec::from_iter(visible.map(|(layer, layout)| (layer, &layouts[layout]))));
            examples.len() - 1
        })
    }));
    let variant_of = courses.of.iter().map(|course| Some(variant_of_course[(*course)? as usize])).collect();

    let slots = input_slots(&examples, &tensors);
    let variant = |example: &Vec<(u32, &Layout)>| {
        let by_layer: HashMap<u32, &Layout> = example.iter().copied().collect();
        let read = |(layer, position): &Slot| Some(tensors[by_layer.get(layer)?.reads.get(*position)?.0].clone());
        slots.iter().map(read).collect()
    };
    Inputs { variants: examples.iter().map(variant).collect(), variant_of }
}

/// The distinct layouts, and each detail's. Details also differ in the allocator's figures.
fn layouts(table: &Descriptions, tensors: &mut IndexSet<Tensor>) -> (Vec<Layout>, Vec<usize>) {
    let (mut layouts, mut known) = (Vec::new(), HashMap::default());
    let mut layout_of = |detail: &Detail| {
        let Some((inputs, outputs)) = detail.tensors() else { return Layout::default() };
        let is_variable = variable_inputs(&inputs, detail.sizes()[0]);
        let mut number = |tensor| tensors.insert_full(tensor).0;
        let reads = inputs.into_iter().map(&mut number).zip(is_variable).collect();
        Layout { reads, writes: outputs.into_iter().map(number).collect() }
    };
    let mut of_detail = Vec::with_capacity(table.details.len());
    for detail in &table.details {
        let key = (&detail.input_type_shape, &detail.output_type_shape, detail.sizes()[0]);
        of_detail.push(*known.entry(key).or_insert_with(|| {
            layouts.push(layout_of(detail));
            layouts.len() - 1
        }));
    }
    (layouts, of_detail)
}

/// The inputs whose sizes add up to the node's variable bytes. If none do, the first.
fn variable_inputs(inputs: &[Tensor], variable_bytes: Option<i64>) -> Vec<bool> {
    const MOST_TO_SEARCH: usize = 12;
    let sizes = Vec::from_iter(inputs.iter().map(|it| it.bytes_as(it.element.as_deref()).unwrap_or(0)));
    if variable_bytes == Some(sizes.iter().copied().fold(0, i64::saturating_add)) {
        return vec![true; inputs.len()];
    }
    let is_in = |subset: usize, at: usize| at < MOST_TO_SEARCH && subset >> at & 1 == 1;
    let bytes_of = |subset: usize| {
        (0..sizes.len()).filter(|&at| is_in(subset, at)).map(|at| sizes[at]).fold(0, i64::saturating_add)
    };
    let subset = (0..1 << sizes.len().min(MOST_TO_SEARCH)).find(|&subset| Some(bytes_of(subset)) == variable_bytes);
    (0..sizes.len()).map(|at| is_in(subset.unwrap_or(1), at)).collect()
}

/// The layers that can read the model's inputs. The body of a loop also reads what the loop makes
/// for it, which no event shows.
fn visible_layers(timeline: &Timeline) -> Vec<bool> {
    let mut is_visible: Vec<bool> = Vec::new();
    for layer in &timeline.layers {
        let is_open = |parent: usize| is_visible[parent] && timeline.layers[parent].op_type.as_deref() == Some("If");
        is_visible.push(layer.parent.is_none_or(|parent| is_open(parent as usize)));
    }
    is_visible
}

/// Where the model's inputs are read. A tensor that differs between inferences is no weight either.
fn input_slots(examples: &[Vec<(u32, &Layout)>], tensors: &IndexSet<Tensor>) -> Vec<Slot> {
    let is_scalar = |tensor: &Tensor| matches!(tensor.shape.as_deref(), None | Some([] | [1]));
    let mut unexplained = BTreeMap::<Slot, (bool, BTreeSet<usize>)>::new();
    for example in examples {
        let mut made = HashSet::default();
        for (layer, layout) in example {
            for (position, &(tensor, is_variable)) in layout.reads.iter().enumerate() {
                if !made.contains(&tensor) && !is_scalar(&tensors[tensor]) {
                    let (was_variable, seen) = unexplained.entry((*layer, position)).or_default();
                    *was_variable |= is_variable;
                    seen.insert(tensor);
                }
            }
            made.extend(layout.writes.iter().copied());
        }
    }
    let inputs = unexplained.into_iter().filter(|(_, (is_variable, seen))| *is_variable || seen.len() > 1);
    inputs.map(|(slot, _)| slot).collect()
}
