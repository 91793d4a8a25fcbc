//! Which layers of two runs are the same layer.
//!
//! Each step gives the layers that are still unmatched a key, and keeps the keys that both runs have.
//! Position comes first, because generated names move between nodes. But where shapes are not known,
//! it yields to a name that both runs have at different positions. A name that ONNX Runtime numbered never counts.
//! Layers that were fused differently are paired as `groups`.

mod groups;

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

pub(crate) struct Layer<'a> {
    pub(crate) is_candidate: bool,
    pub(crate) name: &'a str,
    /// The name without a number that a runtime gave it.
    pub(crate) stem: &'a str,
    pub(crate) is_named: bool,
    pub(crate) op_family: Option<&'a str>,
    pub(crate) shapes: Option<&'a str>,
    pub(crate) timer_id: Option<i64>,
    pub(crate) node: Option<&'a str>,
    /// As in `layers.origins`.
    pub(crate) origins: Option<&'a str>,
    /// A model shows all of its nodes.
    pub(crate) is_linked: bool,
    pub(crate) multiplies: bool,
    pub(crate) block: Option<&'a str>,
    pub(crate) device: Option<&'a str>,
}

/// Takes the base's layers and then the candidate's, each in order. A layer and its counterpart get one
/// key, whose first word says what matched.
pub(crate) fn keys(layers: &[Layer]) -> Vec<Option<String>> {
    let (base, candidate) = layers.split_at(layers.partition_point(|layer| !layer.is_candidate));
    let numbered = HashSet::from_iter(layers.iter().filter(|it| it.stem != it.name).map(|it| it.stem));
    let have_moved = were_renumbered(base, candidate);
    let is_generated = |layer: &Layer| numbered.contains(layer.stem) || have_moved && counted(layer).is_some();
    if are_in_place(base, candidate, is_generated) {
        return (0..layers.len()).map(|at| Some(format!("position {}", at % base.len() + 1))).collect();
    }

    let mut keys = vec![None; layers.len()];
    for (pair @ [first, _], _) in unmatched_pairs(layers, &keys, |it| Some((it.name, it.is_named))) {
        for at in pair
            .into_iter()
            .filter(|&at| (layers[at].is_named || layers[at].timer_id.is_none()) && !is_generated(&layers[at]))
        {
            keys[at] = Some(format!("name {}", layers[first].name));
        }
    }
    let same_ids = unmatched_pairs(layers, &vec![None; layers.len()], |it| it.timer_id);
    if 2 * same_ids.len() == layers.len()
        && HashSet::from_iter(layers.iter().map(|it| it.timer_id)).len() == same_ids.len()
    {
        for (pair, _) in same_ids {
            if pair.iter().all(|&at| keys[at].is_none()) && !pair.iter().all(|&at| layers[at].is_named) {
                pair.into_iter().for_each(|at| keys[at] = layers[at].timer_id.map(|id| format!("timer_id {id}")));
            }
        }
    }
    for (pair, Place { number, .. }) in unmatched_pairs(layers, &keys, |it| Some((it.node?, it.op_family))) {
        for at in pair.into_iter().filter(|&at| !is_generated(&layers[at])) {
            keys[at] = Some(key("node", number, [layers[at].op_family, layers[at].node]));
        }
    }
    for (pair, Place { number, .. }) in unmatched_pairs(layers, &keys, |it| Some((it.origins?, it.op_family))) {
        let Layer { op_family, origins, .. } = layers[pair[0]];
        pair.into_iter().for_each(|at| keys[at] = Some(key("node", number, [op_family, origins])));
    }
    groups::join(layers, &mut keys, is_generated);
    for (pair, Place { number, is_even }) in unmatched_pairs(layers, &keys, |it| Some((it.op_family?, it.shapes))) {
        for at in pair.into_iter().filter(|&at| is_even || layers[at].shapes.is_some()) {
            keys[at] = Some(key("order", number, [layers[at].op_family, layers[at].shapes]));
        }
    }
    keys
}

/// The two parts of a name such as `MatMul_2`, which a runtime or an exporter makes by counting nodes.
fn counted<'a>(layer: &Layer<'a>) -> Option<(u32, &'a str)> {
    let (op, number) = layer.name.split_once('_')?;
    Some((number.parse().ok()?, op)).filter(|_| op.chars().all(|c| c.is_ascii_alphabetic()))
}

/// Whether such a number went to another operator, or to other shapes while its own are still there.
fn were_renumbered(base: &[Layer], candidate: &[Layer]) -> bool {
    let [ours, theirs] = [base, candidate]
        .map(|own| Vec::from_iter(own.iter().filter_map(|layer| Some((counted(layer)?, layer.shapes)))));
    let by_number = HashMap::from_iter(theirs.iter().map(|&((number, op), shapes)| (number, (op, shapes))));
    let kinds = HashSet::from_iter(by_number.values());
    let has_moved = |&((number, op), shapes): &((u32, &str), Option<&str>)| {
        by_number.get(&number).is_some_and(|it| it.0 != op || it.1 != shapes && kinds.contains(&(op, shapes)))
    };
    // TensorFlow counts each operator by itself, so its numbers repeat.
    by_number.len() == theirs.len() && ours.iter().any(has_moved)
}

fn are_in_place(base: &[Layer], candidate: &[Layer], is_generated: impl Fn(&Layer) -> bool) -> bool {
    let is_twin =
        |(a, b): (&Layer, &Layer)| a.op_family.is_some() && (a.op_family, a.shapes) == (b.op_family, b.shapes);
    let has_moved = |own: &[Layer], other: &[Layer]| {
        let places = HashMap::from_iter(other.iter().map(|layer| layer.name).zip(0..));
        let is_elsewhere = |(layer, at): (&Layer, usize)| places.get(layer.name).is_some_and(|there| *there != at);
        own.iter().zip(0..).filter(|(layer, _)| layer.shapes.is_none() && !is_generated(layer)).any(is_elsewhere)
    };
    base.len() == candidate.len()
        && base.iter().zip(candidate).all(is_twin)
        && !has_moved(base, candidate)
        && !has_moved(candidate, base)
}

/// Of a pair among the layers of its kind.
struct Place {
    /// From 1.
    number: usize,
    /// Both runs have equally many of them.
    is_even: bool,
}

/// Among the layers with no key, the first of each kind in one run with the first in the other, and so on.
fn unmatched_pairs<'a, K: Hash + Eq>(
    layers: &[Layer<'a>],
    keys: &[Option<String>],
    kind: impl Fn(&Layer<'a>) -> Option<K>,
) -> Vec<([usize; 2], Place)> {
    let mut kinds = HashMap::<K, [Vec<usize>; 2]>::default();
    for (at, kind) in (0..layers.len()).filter(|&at| keys[at].is_none()).filter_map(|at| Some((at, kind(&layers[at])?)))
    {
        kinds.entry(kind).or_default()[usize::from(layers[at].is_candidate)].push(at);
    }
    let pairs = |[base, candidate]: [Vec<usize>; 2]| {
        let is_even = base.len() == candidate.len();
        base.into_iter().zip(candidate).zip(1..).map(move |(pair, number)| (pair.into(), Place { number, is_even }))
    };
    kinds.into_values().flat_map(pairs).collect()
}

fn key(step: &str, number: usize, words: [Option<&str>; 2]) -> String {
    words.into_iter().flatten().fold(format!("{step} {number}"), |key, word| key + " " + word)
}
