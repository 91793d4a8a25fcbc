//! Sorts inferences into kinds of work, by their inputs.
//!
//! A language model reads a prompt, and then one token at a time. Each such step has a cache or a mask
//! that is one longer than the last one's, so by its exact shapes no step would have a peer. The axes
//! that grow are written `*`, which makes the steps one kind.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::inputs::Inputs;
use crate::model::tensor::Tensor;
use crate::model::{InputShapes, Phase};

type Variant = [Option<Tensor>];

/// An input's place in a variant, and one of its axes.
type Axis = (usize, usize);

/// The kinds, and each inference's.
pub(super) fn sort(inputs: &Inputs) -> (Vec<InputShapes>, Vec<Option<u32>>) {
    let in_order: Vec<&Variant> = inputs.variant_of.iter().flatten().map(|&at| &inputs.variants[at][..]).collect();
    let steps: Vec<(&Variant, Vec<Axis>)> =
        in_order.windows(2).filter_map(|pair| Some((pair[1], grown_axes(pair[0], pair[1])?))).collect();
    let cache_axes: BTreeSet<Axis> = steps.iter().flat_map(|(_, axes)| axes).copied().collect();
    let token_input = token_input(&in_order, steps.first().map(|(step, _)| *step));

    let mut kinds = IndexSet::new();
    let kind_of = |variant: &Vec<Option<Tensor>>| {
        let tokens = token_input.and_then(|input| tokens(variant, input));
        let phase = tokens.map(|tokens| if tokens == 1 { Phase::LaterToken } else { Phase::FirstToken });
        let text = describe(variant, |axis| phase == Some(Phase::LaterToken) && cache_axes.contains(&axis));
        (!text.is_empty()).then(|| kinds.insert_full(InputShapes { text, phase }).0 as u32)
    };
    let kind_of_variant: Vec<Option<u32>> = inputs.variants.iter().map(kind_of).collect();
    let kind_of_inference = inputs.variant_of.iter().map(|variant| kind_of_variant[(*variant)?]).collect();
    (kinds.into_iter().collect(), kind_of_inference)
}

fn sizes(variant: &Variant, input: usize) -> &[i64] {
    variant[input].as_ref().and_then(|tensor| tensor.shape.as_deref()).unwrap_or_default()
}

/// The axis after the batch.
fn tokens(variant: &Variant, input: usize) -> Option<i64> {
    sizes(variant, input).get(1).copied()
}

/// The axes that are one longer, if both take one token and nothing else differs.
fn grown_axes(earlier: &Variant, later: &Variant) -> Option<Vec<Axis>> {
    let is_one_token = |input| tokens(later, input) == Some(1) && earlier[input] == later[input];
    (0..later.len()).find(|&input| is_one_token(input))?;
    let mut grown = Vec::new();
    for input in 0..later.len() {
        let (before, after) = (sizes(earlier, input), sizes(later, input));
        if before.len() != after.len() {
            return None;
        }
        for axis in (0..after.len()).filter(|&axis| before[axis] != after[axis]) {
            if axis == 0 || after[axis].checked_sub(before[axis]) != Some(1) {
                return None;
            }
            grown.push((input, axis));
        }
    }
    (!grown.is_empty()).then_some(grown)
}

/// The input that holds a language model's new tokens, if this is one. `step` is an inference whose
/// cache grew. Where the cache has a fixed size, the rhythm tells: each prompt is followed by steps.
fn token_input(in_order: &[&Variant], step: Option<&Variant>) -> Option<usize> {
    let inputs = 0..in_order.first()?.len();
    let prompts = |input: usize| in_order.iter().filter(|variant| tokens(variant, input) > Some(1)).count();
    if let Some(step) = step {
        return inputs.rev().filter(|&input| tokens(step, input) == Some(1)).max_by_key(|&input| prompts(input));
    }
    let has_the_rhythm = |&input: &usize| {
        let is_prompt = |variant: &Variant| tokens(variant, input) > Some(1);
        let is_step = |variant: &&Variant| tokens(variant, input) == Some(1);
        let is_followed = |at: usize| in_order.get(at + 1..at + 3).is_some_and(|next| next.iter().all(is_step));
        is_prompt(in_order[0]) && (0..in_order.len()).filter(|&at| is_prompt(in_order[at])).all(is_followed)
    };
    inputs.into_iter().find(has_the_rhythm)
}

/// Each distinct tensor once and in order of text, so that it does not matter which node reads it
/// first. The empty cache that comes with a prompt is left out.
fn describe(variant: &Variant, is_cache_axis: impl Fn(Axis) -> bool) -> String {
    let text = |input: usize| {
        let element = variant[input].as_ref()?.element.as_deref().unwrap_or_default();
        let size = |(axis, size): (usize, &i64)| match is_cache_axis((input, axis)) {
            true => Some("*".to_owned()),
            false => (*size != 0).then(|| size.to_string()),
        };
        let sizes: Vec<String> = sizes(variant, input).iter().enumerate().map(size).collect::<Option<_>>()?;
        Some(format!("{element}[{}]", sizes.join(",")))
    };
    Vec::from_iter(BTreeSet::from_iter((0..variant.len()).filter_map(text))).join(", ")
}
