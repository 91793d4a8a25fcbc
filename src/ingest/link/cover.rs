//! Which of a model's nodes each layer stands for.
//!
//! A runtime names a fused layer after one of its nodes at best. So names anchor the layers, a layer with no such
//! name is placed by its operator and its turn, and the nodes in between go to the layers that could have absorbed
//! them. A layer cannot hold a node that needs a later layer's result, or whose result an earlier one needs.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, VecDeque};

use super::blocks::{neighbours, served};
use crate::model::network::Network;
use crate::model::operators::{attends, converts, is_dequantiser, is_quantiser, multiplies};
use crate::model::{Layer, Timeline};

/// No fusion spans more nodes, and with more to choose from, a guess would be worthless.
const MOST_TO_SEARCH: usize = 512;

pub(super) struct Cover {
    /// By layer.
    pub(super) parts: Vec<Part>,
    /// By step, its layer.
    pub(super) owners: Vec<Option<usize>>,
}

#[derive(Default, Clone)]
pub(super) struct Part {
    /// The main one comes first: its product, or else the one that it is named after.
    pub(super) steps: Vec<usize>,
    /// For a layer that the runtime added, and that has no steps: the one that it serves.
    pub(super) beside: Option<usize>,
    pub(super) is_named: bool,
    /// It has its node's name and operator, and so its tensors too.
    pub(super) is_plain: bool,
    /// A subgraph that may hold some of another's steps.
    pub(super) is_unsure: bool,
}

/// A model's steps by the names that a runtime may know them by.
pub(super) struct Names<'a>(HashMap<Cow<'a, str>, Vec<usize>>);

impl<'a> Names<'a> {
    pub(super) fn of(network: &'a Network) -> Self {
        let mut names = HashMap::<_, Vec<_>>::new();
        for (at, step) in network.steps.iter().enumerate() {
            [&step.name]
                .into_iter()
                .chain(&step.alias)
                .for_each(|name| names.entry(Cow::from(name.as_str())).or_default().push(at));
        }
        for value in &network.values {
            value
                .producer
                .into_iter()
                .for_each(|step| _ = names.entry(Cow::from(value.name.as_str())).or_insert_with(|| vec![step]));
        }
        // Some converters allow only letters, digits and underscores.
        for (at, step) in network.steps.iter().enumerate().filter(|(_, step)| step.name.contains('/')) {
            for plain in [step.name.replace('/', "_"), step.name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")] {
                names.entry(plain.into()).or_insert_with(|| vec![at]);
            }
        }
        Self(names)
    }

    pub(super) fn steps(&self, name: &str) -> &[usize] {
        self.0.get(name).map_or(&[], Vec::as_slice)
    }
}

struct Covering<'a> {
    network: &'a Network,
    layers: &'a [Layer],
    /// The layers that ran.
    timed: Vec<usize>,
    parts: Vec<Part>,
    owners: Vec<Option<usize>>,
    /// By step, the first and the last layer that could hold it.
    windows: Vec<[usize; 2]>,
}

pub(super) fn find(network: &Network, names: &Names, timeline: &Timeline) -> Cover {
    let timed = timeline.timed_layers();
    let mut it = Covering {
        network,
        layers: &timeline.layers,
        timed: (0..timed.len()).filter(|&layer| timed[layer]).collect(),
        parts: vec![Part::default(); timed.len()],
        owners: vec![None; network.steps.len()],
        windows: Vec::new(),
    };
    it.anchor(names);
    it.find_products();
    it.place_the_nameless();
    it.fill_subgraphs();
    it.absorb_epilogues();
    it.flood(false);
    it.flood(true);
    it.absorb_the_rest();
    it.finish()
}

impl Covering<'_> {
    fn op(&self, layer: usize) -> &str {
        self.layers[layer].op_type.as_deref().unwrap_or_default()
    }

    fn give(&mut self, step: usize, layer: usize) {
        self.owners[step] = Some(layer);
        self.parts[layer].steps.push(step);
    }

    fn is_free(&self, step: usize) -> bool {
        self.owners[step].is_none() && self.network.moves_data(step)
    }

    fn may_hold(&self, layer: usize, step: usize) -> bool {
        self.is_free(step) && (self.windows[step][0]..=self.windows[step][1]).contains(&layer)
    }

    /// It is of another type than its node, so it does more than that node.
    fn is_fused(&self, layer: usize) -> bool {
        self.parts[layer].steps.first().is_some_and(|&step| self.network.steps[step].op_type != self.op(layer))
    }

    fn has_a_product(&self, layer: usize) -> bool {
        self.parts[layer].steps.iter().any(|&step| self.network.steps[step].multiplies())
    }

    /// Quantising ends a layer. These start one.
    fn opens_a_layer(&self, step: usize) -> bool {
        let op = &self.network.steps[step].op_type;
        is_dequantiser(op) || op == "DynamicQuantizeLinear"
    }

    fn settle_windows(&mut self) {
        self.windows = Vec::from_iter(self.owners.iter().map(|owner| owner.map_or([0, usize::MAX], |it| [it; 2])));
        let unowned = Vec::from_iter((0..self.owners.len()).filter(|&step| self.owners[step].is_none()));
        for (&early, &late) in unowned.iter().zip(unowned.iter().rev()) {
            self.windows[early][0] = self.network.before(early).map(|it| self.windows[it][0]).max().unwrap_or(0);
            self.windows[late][1] = self.network.after(late).map(|it| self.windows[it][1]).min().unwrap_or(usize::MAX);
        }
    }

    /// A layer's own name goes before the others that it lists, and those before a name with something appended.
    fn anchor(&mut self, names: &Names) {
        let (layers, network) = (self.layers, self.network);
        for round in 0..3 {
            for at in self.timed.clone().into_iter().filter(|&at| !layers[at].is_subgraph) {
                let own = [&layers[at].name].into_iter().chain(&layers[at].nodes).map(String::as_str);
                let wanted: Vec<&str> = match round {
                    0 => own.take(1).collect(),
                    1 => own.skip(1).collect(),
                    _ if self.parts[at].is_named => continue,
                    _ => own.filter_map(|name| Some(name.rsplit_once('/')?.0)).collect(),
                };
                for found in wanted.into_iter().map(|name| names.steps(name)).filter(|it| !it.is_empty()) {
                    let is_here = |step: &&usize| network.steps[**step].is_in_a_body == layers[at].parent.is_some();
                    let mut steps = found.iter().take(MOST_TO_SEARCH).filter(is_here).copied();
                    if steps.clone().any(|step| self.owners[step] == Some(at)) {
                        continue;
                    }
                    self.parts[at].beside = self.parts[at].beside.or(steps.clone().next());
                    if let Some(step) = steps.find(|&step| self.owners[step].is_none()) {
                        self.give(step, at);
                        self.parts[at].is_plain |= round == 0 && !self.is_fused(at);
                    }
                    self.parts[at].is_named |= self.parts[at].beside.is_some();
                }
            }
        }
    }

    /// For a product that is named after its bias or its activation.
    fn find_products(&mut self) {
        self.settle_windows();
        for at in self.timed.clone() {
            if multiplies(self.op(at)) && !self.has_a_product(at) {
                let nearest = [true, false].into_iter().find_map(|backwards| {
                    self.free_product_from(&self.parts[at].steps, backwards).filter(|&step| self.may_hold(at, step))
                });
                nearest.into_iter().for_each(|step| self.give(step, at));
            }
        }
    }

    fn free_product_from(&self, steps: &[usize], backwards: bool) -> Option<usize> {
        let mut pending = VecDeque::from_iter(steps.iter().copied());
        for _ in 0..MOST_TO_SEARCH {
            let step = pending.pop_front()?;
            let next =
                if backwards { Vec::from_iter(self.network.before(step)) } else { self.network.after(step).collect() };
            for step in next.into_iter().filter(|&step| self.is_free(step)) {
                if self.network.steps[step].multiplies() {
                    return Some(step);
                }
                pending.push_back(step);
            }
        }
        None
    }

    fn place_the_nameless(&mut self) {
        self.settle_windows();
        let mut coming = Vec::from_iter((0..self.owners.len()).filter(|&step| self.is_free(step)));
        coming.sort_by_key(|&step| std::cmp::Reverse(self.windows[step][0]));
        let mut due = BTreeSet::new();
        for at in self.timed.clone().into_iter().filter(|&at| !self.layers[at].is_subgraph) {
            if self.parts[at].is_named {
                continue;
            }
            due.extend(std::iter::from_fn(|| coming.pop_if(|step| self.windows[*step][0] <= at)));
            let looked_at = Vec::from_iter(due.iter().copied().take(MOST_TO_SEARCH));
            let (possible, past): (Vec<usize>, _) = looked_at.into_iter().partition(|&step| self.may_hold(at, step));
            past.iter().for_each(|step| _ = due.remove(step));
            let alike = possible.into_iter().filter(|&step| could_be(self.op(at), &self.network.steps[step].op_type));
            let chosen = if multiplies(self.op(at)) && !attends(self.op(at)) {
                // A wrong product would give wrong MACs, so there must be just one whose turn it is.
                let mut ready = alike.filter(|&step| self.free_product_from(&[step], true).is_none());
                ready.next().filter(|_| ready.next().is_none())
            } else {
                alike.min_by_key(|&step| std::cmp::Reverse(self.windows[step][0]))
            };
            chosen.into_iter().for_each(|step| self.give(step, at));
        }
    }

    fn fill_subgraphs(&mut self) {
        self.settle_windows();
        let subgraphs = Vec::from_iter(self.timed.iter().copied().filter(|&at| self.layers[at].is_subgraph));
        let mut doubts = BTreeSet::new();
        for step in 0..self.owners.len() {
            let [first, last] = self.windows[step];
            let possible = subgraphs.partition_point(|&at| at < first)..subgraphs.partition_point(|&at| at <= last);
            if self.is_free(step) && !possible.is_empty() {
                self.give(step, subgraphs[possible.start]);
                let is_doubtful = possible.len() > 1 && self.network.steps[step].multiplies();
                doubts.extend(is_doubtful.then_some((possible.start, possible.end)));
            }
        }
        doubts
            .into_iter()
            .flat_map(|(start, end)| start..end)
            .for_each(|at| self.parts[subgraphs[at]].is_unsure = true);
    }

    /// What follows a product in a chain: its scaling, bias, activation and quantiser.
    fn absorb_epilogues(&mut self) {
        self.settle_windows();
        for step in 0..self.owners.len() {
            let latest = self.network.before(step).max_by_key(|&it| self.windows[it][0]);
            let Some((previous, at)) = latest.and_then(|it| Some((it, self.owners[it]?))) else { continue };
            let takes_one = self.has_a_product(at) && (self.is_fused(at) || self.op(at).contains("Conv"));
            let is_a_link = self.network.after(previous).nth(1).is_none() && !self.network.steps[step].multiplies();
            if takes_one && is_a_link && self.may_hold(at, step) && !self.opens_a_layer(step) {
                self.give(step, at);
            }
        }
    }

    /// A fused normalisation, activation or attention takes all that is free around it. Only attention takes products.
    fn flood(&mut self, is_attention: bool) {
        self.settle_windows();
        let floods = |&at: &usize| {
            let has_a_softmax = || self.parts[at].steps.iter().any(|&it| self.network.steps[it].op_type == "Softmax");
            let is_of_the_kind = if is_attention {
                attends(self.op(at)) || self.has_a_product(at) && has_a_softmax()
            } else {
                !multiplies(self.op(at))
            };
            is_of_the_kind && self.is_fused(at) && !self.layers[at].is_subgraph
        };
        let sources = self.timed.iter().copied().filter(floods);
        let mut pending =
            VecDeque::from_iter(sources.flat_map(|at| self.parts[at].steps.iter().map(move |&step| (step, at))));
        while let Some((from, at)) = pending.pop_front() {
            for step in self.network.before(from).chain(self.network.after(from)) {
                let node = &self.network.steps[step];
                let is_a_border = node.multiplies() || is_quantiser(&node.op_type) || is_dequantiser(&node.op_type);
                if self.may_hold(at, step) && (is_attention || !is_a_border) {
                    self.give(step, at);
                    pending.push_back((step, at));
                }
            }
        }
    }

    /// First what leads into a fused layer; then the rest joins the layer that makes its input, or else one that reads it.
    fn absorb_the_rest(&mut self) {
        let network = self.network;
        let rest =
            Vec::from_iter((0..self.owners.len()).filter(|&it| self.is_free(it) && !network.steps[it].multiplies()));
        let reader = |it: &Self, step| network.after(step).filter_map(|next| it.owners[next]).min();
        for &step in rest.iter().rev() {
            let is_all_its_own = |at: usize| network.after(step).all(|next| self.owners[next] == Some(at));
            let closes_one = is_quantiser(&network.steps[step].op_type);
            let wants =
                |&at: &usize| self.opens_a_layer(step) || self.is_fused(at) && is_all_its_own(at) && !closes_one;
            reader(self, step).filter(wants).into_iter().for_each(|at| self.give(step, at));
        }
        for &step in &rest {
            let maker = network.before(step).filter_map(|previous| self.owners[previous]).max();
            maker.filter(|_| self.is_free(step)).into_iter().for_each(|at| self.give(step, at));
        }
        for &step in rest.iter().rev() {
            reader(self, step).filter(|_| self.is_free(step)).into_iter().for_each(|at| self.give(step, at));
        }
    }

    fn finish(mut self) -> Cover {
        for part in &mut self.parts {
            let main =
                part.steps.iter().find(|&&step| self.network.steps[step].multiplies()).or(part.steps.first()).copied();
            part.steps.sort_by_key(|&step| (Some(step) != main, step));
            part.beside = part.beside.filter(|_| part.steps.is_empty());
        }
        let sides = neighbours(&Vec::from_iter(self.parts.iter().map(|part| part.steps.is_empty())));
        let lacks_a_product = self.timed.iter().any(|&at| self.parts[at].steps.is_empty() && multiplies(self.op(at)));
        for at in self.timed.clone() {
            // A product with no node is no helper, nor is what has a scope of its own beside it. They stay unlinked.
            let is_no_helper = multiplies(self.op(at)) || lacks_a_product && self.layers[at].name.contains('/');
            if self.parts[at].steps.is_empty() && !is_no_helper && !self.layers[at].is_subgraph {
                let neighbour = served(self.layers, at, sides[at]).map(|other| self.parts[other].steps[0]);
                self.parts[at].beside = self.parts[at].beside.or(neighbour);
            }
        }
        Cover { parts: self.parts, owners: self.owners }
    }
}

/// Whether a layer of the first type could have been made around a node of the second.
fn could_be(layer: &str, node: &str) -> bool {
    let heart: &[&str] = match layer {
        _ if attends(layer) => &["Softmax"],
        _ if multiplies(layer) => return multiplies(node) && layer.contains("Conv") == node.contains("Conv"),
        _ if converts(layer) => return layer == node,
        _ if layer.contains("Gelu") => &["Erf", "Tanh", "Sigmoid"],
        _ if layer.contains("Norm") || ["MVN", "RMS"].contains(&layer) => &["ReduceMean"],
        "Max" => &["Relu"],
        "HardSigmoid" => &["HardSwish"],
        _ => &[],
    };
    heart.contains(&node) || layer.ends_with(node) && !node.is_empty()
}
