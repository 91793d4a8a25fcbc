//! The blocks of layers that no model accounts for, from the scopes in their names.

use crate::model::operators::converts;
use crate::model::{Basis, Layer, Timeline, block, multiplies};

pub(super) fn from_names(timeline: &mut Timeline) {
    // Totals are of functions and kernels, whose slashes are no scopes.
    if timeline.reported.as_ref().is_some_and(|it| matches!(it.basis, Basis::Total)) {
        return;
    }
    let layers = &mut timeline.layers;
    let is_open = |layer: &Layer| layer.block.is_none() && layer.model_nodes.is_none() && !layer.is_subgraph;
    for layer in layers.iter_mut().filter(|layer| is_open(layer)) {
        let names = layer.origins.iter().chain([&layer.name]).chain(&layer.nodes);
        layer.block = names
            .into_iter()
            .find(|name| name.contains('/') && !name.contains([' ', '{']))
            .and_then(|name| block::scope_of(name));
    }
    // What a runtime made and named itself lies with the layers around it.
    let is_nameless = Vec::from_iter(layers.iter().map(|layer| is_open(layer) && !layer.name.contains('/')));
    for (at, sides) in neighbours(&is_nameless).into_iter().enumerate().filter(|(at, _)| is_nameless[*at]) {
        layers[at].block = match sides.map(|side| layers[side?].block.as_deref()) {
            _ if layers[at].op_type.as_deref().is_some_and(converts) => {
                served(layers, at, sides).and_then(|other| layers[other].block.clone())
            }
            [Some(before), Some(after)] => block::around(before, after),
            _ => None,
        };
    }
}

/// By layer, the nearest before it and after it that is not passed over.
pub(super) fn neighbours(is_passed_over: &[bool]) -> Vec<[Option<usize>; 2]> {
    let (mut all, mut last) = (vec![[None; 2]; is_passed_over.len()], [None; 2]);
    for forwards in 0..all.len() {
        for (side, at) in [forwards, all.len() - 1 - forwards].into_iter().enumerate() {
            all[at][side] = last[side];
            last[side] = (!is_passed_over[at]).then_some(at).or(last[side]);
        }
    }
    all
}

/// The neighbour for whose sake a runtime added a layer. Products are the particular ones.
pub(super) fn served(layers: &[Layer], at: usize, sides: [Option<usize>; 2]) -> Option<usize> {
    let is_a_product = |other: usize| layers[other].op_type.as_deref().is_some_and(multiplies);
    sides.into_iter().flatten().min_by_key(|&other| (!is_a_product(other), at.abs_diff(other)))
}
