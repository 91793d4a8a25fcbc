//! Decides which node events are executions of one layer, and what device ran it.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;

use super::parse::{Descriptions, Subject};
use super::recording::SUFFIX;
use super::stretch::Stretch;
use super::{names, work};
use crate::model::Layer;

/// A name or an index is unique only inside its own graph, so the parent is part of the identity.
/// The oldest releases give some nodes neither, and then their order among such siblings is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Identity {
    parent: Option<u32>,
    subject: u32,
    order: u32,
}

/// A layer's first execution in the fullest whole inference that has it. That gives it its place and its shapes.
struct Example {
    identity: Identity,
    fullness: (bool, usize),
    position: usize,
    detail: u32,
}

/// They are numbered as they are found, until `finish` puts them in order.
pub(super) struct Layers {
    /// By subject.
    is_anonymous: Vec<bool>,
    numbers: HashMap<Identity, u32>,
    examples: Vec<Example>,
}

impl Layers {
    pub(super) fn new(known: &Descriptions) -> Self {
        let is_anonymous = known.subjects.iter().map(|it| it.name == SUFFIX && it.node_index.is_none()).collect();
        Self { is_anonymous, numbers: HashMap::default(), examples: Vec::new() }
    }

    /// Sets the layers of one inference's executions. The stretch comes after `earlier` others.
    pub(super) fn find(&mut self, stretch: &mut Stretch, own: Range<usize>, earlier: usize, is_complete: bool) {
        let fullness = (is_complete, stretch.nodes[own.clone()].iter().filter(|node| node.depth == 0).count());
        identify(&self.is_anonymous, stretch, own, |identity, position, detail| {
            let example = Example { identity, fullness, position: earlier + position, detail };
            let known = self.numbers.get(&identity).copied();
            let number = known.unwrap_or_else(|| *self.numbers.entry(identity).or_insert(self.examples.len() as u32));
            match self.examples.get_mut(number as usize) {
                Some(best) if best.fullness < fullness => *best = example,
                Some(_) => {}
                None => self.examples.push(example),
            }
            number
        });
    }

    /// The layers in order, and the number that each has now.
    pub(super) fn finish(&mut self, known: &Descriptions) -> (Vec<Layer>, Vec<u32>) {
        self.examples.sort_by_key(|example| (Reverse(example.fullness), example.position));
        let mut renumbered = vec![0; self.examples.len()];
        (0..).zip(&self.examples).for_each(|(number, it)| renumbered[self.numbers[&it.identity] as usize] = number);
        for Example { identity, .. } in &mut self.examples {
            identity.parent = identity.parent.map(|parent| renumbered[parent as usize]);
        }
        self.numbers = self.examples.iter().map(|example| example.identity).zip(0..).collect();
        let layer = |&Example { identity: Identity { parent, subject, order }, detail, .. }: &Example| {
            let subject = &known.subjects[subject as usize];
            Layer { parent, work: work::of(subject, &known.details[detail as usize]), ..describe(subject, order) }
        };
        (self.examples.iter().map(layer).collect(), renumbered)
    }

    /// Sets the layers of a stretch that `find` has seen.
    pub(super) fn recognise(&self, stretch: &mut Stretch) {
        for own in stretch.by_inference() {
            identify(&self.is_anonymous, stretch, own, |identity, _, _| self.numbers[&identity]);
        }
    }

    pub(super) fn subject(&self, layer: u32) -> u32 {
        self.examples[layer as usize].identity.subject
    }
}

/// `layer_of` is also given the execution's position and its detail.
fn identify(
    is_anonymous: &[bool],
    stretch: &mut Stretch,
    own: Range<usize>,
    mut layer_of: impl FnMut(Identity, usize, u32) -> u32,
) {
    let mut nameless_seen = HashMap::<Option<u32>, u32>::default();
    for position in own {
        let (event, parent) = (*stretch.event_of(position), stretch.executions[position].parent);
        let order = match is_anonymous[event.subject as usize] {
            true => *nameless_seen.entry(parent).and_modify(|seen| *seen += 1).or_default(),
            false => 0,
        };
        let parent = parent.map(|parent| stretch.executions[parent as usize].layer);
        stretch.executions[position].layer =
            layer_of(Identity { parent, subject: event.subject, order }, position, event.detail);
    }
}

fn describe(subject: &Subject, order: u32) -> Layer {
    let name = subject.name.strip_suffix(SUFFIX).unwrap_or(&subject.name);
    // Later releases call a nameless node `<op>_<index>` themselves.
    let made_up =
        || format!("{}_{}", subject.op_name.as_deref().unwrap_or("node"), subject.node_index.unwrap_or(order.into()));
    let nodes = names::earlier(name);
    Layer {
        origins: Vec::from_iter(names::origin(&nodes, subject.op_name.as_deref().unwrap_or_default())),
        nodes,
        is_subgraph: is_subgraph(subject, name),
        name: if name.is_empty() { made_up() } else { name.to_owned() },
        is_named: !name.is_empty(),
        op_type: subject.op_name.clone(),
        is_queued: device(subject, name).as_deref() == Some("GPU"),
        device: device(subject, name),
        provider: subject.provider.clone(),
        ..Layer::default()
    }
}

/// Whether a provider compiled it from many nodes. DirectML's have a name of their own.
fn is_subgraph(subject: &Subject, name: &str) -> bool {
    let op = subject.op_name.as_deref().unwrap_or_default();
    let is_named_so = |provider: &String| name.starts_with(&format!("{provider}_{op}_"));
    is_numbered(op, &["vitis_ai_ep_", "vitisai_", "DmlFusedNode_"])
        || subject.provider.as_ref().is_some_and(is_named_so)
}

fn is_numbered(op: &str, prefixes: &[&str]) -> bool {
    prefixes
        .iter()
        .filter_map(|prefix| op.strip_prefix(prefix))
        .any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// The Vitis AI provider also runs leftover nodes on the CPU, so only its fused nodes are NPU
/// time. An application may register it under any name, which leaves the generated operator name.
fn device(subject: &Subject, name: &str) -> Option<String> {
    let provider = subject.provider.as_deref()?;
    let op = subject.op_name.as_deref().unwrap_or_default();
    let short = provider.strip_suffix("ExecutionProvider").unwrap_or(provider);
    let is_vitis = short.to_lowercase().contains("vitisai");
    let is_fused = is_numbered(op, &["vitis_ai_ep_", "vitisai_"]) || is_vitis && is_subgraph(subject, name);
    let device = match short.to_lowercase().as_str() {
        _ if is_fused => "NPU",
        _ if is_vitis => "CPU",
        // Its kernels for the CPU say so in their names.
        "ryzenailight" => {
            if op.contains("Avx") {
                "CPU"
            } else {
                "NPU"
            }
        }
        "cpu" | "mkldnn" | "dnnl" | "xnnpack" | "acl" | "armnn" => "CPU",
        "cuda" | "rocm" | "tensorrt" | "nvtensorrtrtx" | "migraphx" | "dml" | "webgpu" => "GPU",
        // These providers can target several kinds of hardware, and the profile does not say which.
        _ => short,
    };
    Some(device.to_owned())
}
