//! A model's own nodes as a graph, and what that and a compiler's graph can learn from each other.

use super::{Graph, Node};
use crate::model::network::{Known, Nature, Network};

impl Graph {
    pub(crate) fn add_network(&mut self, network: &Network, known: &[Known]) {
        (self.is_the_model, self.has_all_tensors) = (true, true);
        let names = Vec::from_iter(network.values.iter().map(|value| self.tensor_names.take(&value.name)));
        for (at, step) in network.steps.iter().enumerate() {
            let attributes = Some(&step.attributes).filter(|it| !it.is_empty());
            self.add(Node {
                name: step.name.clone(),
                op_type: Some(step.op_type.clone()),
                inputs: step.reads().map(|value| names[value].clone()).collect(),
                outputs: step.makes().map(|value| names[value].clone()).collect(),
                block: step.block.clone(),
                attributes: attributes.map(|it| serde_json::json!(it).to_string()),
                multiplies: Some(step.multiplies()),
                is_removed: step.nature == Nature::Constant,
                ..Node::default()
            });
            self.work.push(network.work_of(&[at], known));
        }
        for ((name, value), known) in names.into_iter().zip(&network.values).zip(known) {
            self.stored.extend(value.is_stored.then(|| name.clone()));
            self.tensors.insert(name, known.tensor());
        }
    }

    pub(crate) fn learn_from_model(&mut self, at: usize, model: &Self, its: usize) {
        let (own, other) = (&mut self.nodes[at], &model.nodes[its]);
        (own.block, own.attributes) = (other.block.clone(), other.attributes.clone());
        own.op_type = own.op_type.take().or_else(|| other.op_type.clone());
        self.work[at] = std::mem::take(&mut self.work[at]).or(model.work[its].clone());
    }

    pub(crate) fn learn_placement(&mut self, at: usize, placed: &Node) {
        placed.names().for_each(|name| self.add_alias(name, at));
        let Node { device, placement, subgraph, reason, layers, macs, .. } = placed.clone();
        let own = std::mem::take(&mut self.nodes[at]);
        self.nodes[at] = Node { device, placement, subgraph, reason, layers, is_removed: false, ..own };
        self.work[at].macs = self.work[at].macs.or(macs);
    }
}
