//! The sizes of a model's inputs, from what a profile shows of them.

use std::collections::{BTreeMap, BTreeSet};

use super::cover::Cover;
use crate::model::network::{Dimension, Known, Network, Sizes};
use crate::model::tensor::{self, Tensor, element_bits};
use crate::model::{Fed, Layer, Timeline, Work};

/// What a profile shows of one kind of inference.
pub(super) struct Sight<'a> {
    pub(super) layers: &'a [Layer],
    pub(super) cover: &'a Cover,
    /// By layer, its inputs and its outputs.
    pub(super) tensors: Vec<[Vec<Tensor>; 2]>,
    /// The model's inputs, in no order.
    pub(super) inputs: Vec<Tensor>,
    /// What the benchmark was told to feed it, which overrules the model.
    pub(super) fed: &'a Fed,
}

/// A model's tensors for some sizes of its inputs.
pub(super) struct Shaped {
    pub(super) known: Vec<Known>,
    /// The dimensions that were taken for a batch of 1.
    pub(super) assumed: BTreeSet<String>,
    /// Those that have no size.
    pub(super) open: BTreeSet<String>,
}

impl<'a> Sight<'a> {
    /// `works` has those of the layers that ran in it.
    pub(super) fn new<'w>(
        Timeline { layers, fed, .. }: &'a Timeline,
        cover: &'a Cover,
        works: impl Iterator<Item = (usize, &'w Work)>,
        inputs: Option<&str>,
    ) -> Self {
        let mut tensors = vec![Default::default(); layers.len()];
        works.for_each(|(at, work)| tensors[at] = tensor::of_signature(work.shapes.as_deref().unwrap_or_default()));
        let [inputs, _] = tensor::of_signature(inputs.unwrap_or_default());
        Self { layers, cover, tensors, inputs, fed }
    }

    /// A layer's tensors on one side beside its node's, if they are the same ones.
    fn aligned(&self, network: &Network, layer: usize, side: usize) -> Vec<(usize, &Tensor)> {
        let part = &self.cover.parts[layer];
        let Some(step) = part.steps.first().map(|&it| &network.steps[it]).filter(|_| part.is_plain) else {
            return Vec::new();
        };
        let values = Vec::from_iter([&step.inputs, &step.outputs][side].iter().flatten().copied());
        let tensors = &self.tensors[layer][side];
        // Repacked weights are left out, and never come first.
        let sure = if values.len() == tensors.len() { values.len() } else { usize::from(side == 0) };
        values.into_iter().zip(tensors).take(sure).collect()
    }

    /// What may be this input, from the surest evidence to the weakest.
    fn candidates(&self, network: &Network, input: usize) -> [Vec<&Tensor>; 4] {
        let readers = || network.values[input].readers.iter().filter_map(|&step| self.cover.owners[step]);
        let placed = readers().flat_map(|at| self.aligned(network, at, 0)).filter(|(value, _)| *value == input);
        let namesakes = self.layers.iter().zip(&self.tensors).filter(|(it, _)| it.name == network.values[input].name);
        [
            placed.map(|(_, tensor)| tensor).collect(),
            namesakes.flat_map(|(_, [_, outputs])| outputs).collect(),
            readers().flat_map(|at| &self.tensors[at][0]).collect(),
            self.inputs.iter().collect(),
        ]
    }

    /// Whether each of the model's inputs is like something that was seen.
    pub(super) fn shows_the_inputs(&self, network: &Network) -> bool {
        let is_seen = |&input: &usize| {
            let candidates = self.candidates(network, input).concat();
            candidates.is_empty() || candidates.iter().any(|it| is_like(network, input, it, &Sizes::default()))
        };
        network.inputs.iter().all(is_seen)
    }

    fn sizes(&self, network: &Network) -> Sizes {
        let mut sizes = Sizes::default();
        for &input in &network.inputs {
            let stated = network.stated_shape(input, &sizes);
            let fed = self.fed.shape(&network.values[input].name, stated);
            fed.into_iter().for_each(|shape| learn(network, input, &shape, &mut sizes));
        }
        let candidates = Vec::from_iter(network.inputs.iter().map(|&input| self.candidates(network, input)));
        // What one input shows can tell another's candidates apart.
        for (evidence, at) in (0..4).flat_map(|evidence| (0..candidates.len()).map(move |at| (evidence, at))) {
            let input = network.inputs[at];
            let alike = candidates[at][evidence].iter().filter(|it| is_like(network, input, it, &sizes));
            let shapes = BTreeSet::from_iter(alike.filter_map(|it| it.shape.as_ref()));
            let Some(shape) = shapes.first().filter(|_| shapes.len() == 1) else { continue };
            learn(network, input, shape, &mut sizes);
        }
        let made = (0..self.layers.len()).flat_map(|layer| self.aligned(network, layer, 1));
        sizes.seen.extend(made.filter_map(|(value, tensor)| Some((value, tensor.shape.clone()?))));
        sizes
    }

    /// The layers whose result can be set beside their node's, and those of them in which it has another size.
    pub(super) fn contradictions(&self, network: &Network, known: &[Known]) -> (usize, Vec<usize>) {
        let differs = |at: usize| {
            let part = &self.cover.parts[at];
            let step = &network.steps[*part.steps.first()?];
            let is_comparable = part.is_plain || step.multiplies() && step.op_type.contains("Conv");
            let (own, seen) = (&known[step.makes().next().filter(|_| is_comparable)?], self.tensors[at][1].first()?);
            // A blocked layout pads the channels.
            let is_padded = |(axis, (own, seen)): (usize, (&i64, &i64))| {
                own == seen || axis == 1 && (*own..own + 16).contains(seen)
            };
            let (shape, seen_shape) = (own.shape.as_ref()?, seen.shape.as_ref()?);
            Some(own.elements()? != seen.elements()? && !shape.iter().zip(seen_shape).enumerate().all(is_padded))
        };
        let compared = Vec::from_iter((0..self.layers.len()).filter_map(|at| Some((at, differs(at)?))));
        (compared.len(), compared.into_iter().filter(|(_, differs)| *differs).map(|(at, _)| at).collect())
    }
}

fn learn(network: &Network, input: usize, shape: &[i64], sizes: &mut Sizes) {
    for (dimension, &size) in network.values[input].stated.iter().flatten().zip(shape) {
        if let (Dimension::Named(name), 0..) = (dimension, size) {
            sizes.named.entry(name.clone()).or_insert(size);
        }
    }
    sizes.seen.entry(input).or_insert_with(|| shape.to_vec());
}

fn is_like(network: &Network, input: usize, seen: &Tensor, sizes: &Sizes) -> bool {
    let element = seen.element.as_deref().filter(|it| element_bits(it).is_some());
    let agree = |(own, seen): (&i64, &i64)| own == seen || *own < 0 || *seen < 0;
    let shapes = network.stated_shape(input, sizes).zip(seen.shape.as_ref());
    element.zip(network.values[input].element).is_none_or(|(seen, own)| seen == own)
        && shapes.is_none_or(|(own, seen)| own.len() == seen.len() && own.iter().zip(seen).all(agree))
}

/// A profile's sizes go before those that the user gave.
pub(super) fn settle(network: &Network, sight: Option<&Sight>, given: &BTreeMap<String, i64>) -> Shaped {
    let mut sizes = sight.map(|sight| sight.sizes(network)).unwrap_or_default();
    given.iter().for_each(|(name, size)| _ = sizes.named.entry(name.clone()).or_insert(*size));
    let (mut assumed, mut open) = (BTreeSet::new(), BTreeSet::new());
    for stated in network.inputs.iter().filter_map(|&input| network.values[input].stated.as_ref()) {
        for (axis, dimension) in stated.iter().enumerate() {
            if let Dimension::Named(name) = dimension
                && !sizes.named.contains_key(name)
            {
                if axis == 0 && stated.len() > 1 { &mut assumed } else { &mut open }.insert(name.clone());
            }
        }
    }
    open.retain(|name| !assumed.contains(name));
    sizes.named.extend(assumed.iter().map(|name| (name.clone(), 1)));
    Shaped { known: network.infer(&sizes), assumed, open }
}
