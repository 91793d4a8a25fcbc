//! The model's graph, as far as a file or a profile shows it.

mod network;
mod sizes;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::operators::{is_dequantiser, is_quantiser};
use super::tensor::Tensor;
use super::timeline::Layer;
use super::unique::UniqueNames;
use super::work::Work;

#[derive(Default)]
pub(crate) struct Graph {
    /// The format that gave the nodes, and what they cover. `None` if only `totals` are known.
    pub(crate) source: Option<(&'static str, Extent)>,
    /// Its file names every tensor, so a layer that makes another is no part of it.
    pub(crate) has_all_tensors: bool,
    /// It comes from the model itself, where a size that is open is no batch.
    pub(crate) is_the_model: bool,
    pub(crate) nodes: Vec<Node>,
    /// By node.
    pub(crate) work: Vec<Work>,
    pub(crate) tensors: BTreeMap<String, Tensor>,
    /// The tensors whose content lies in the model.
    pub(crate) stored: HashSet<String>,
    pub(crate) totals: Totals,
    /// Nodes by their names, aliases and outputs.
    by_name: HashMap<String, usize>,
    names: UniqueNames,
    tensor_names: UniqueNames,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Extent {
    Whole,
    /// Every node, placed before any was compiled. Some may have fallen back since.
    Planned,
    /// The nodes of one device.
    OneDevice,
    /// The nodes that a profile timed, in order and with no edges. An offloaded subgraph is one node.
    Profile,
}

#[derive(Debug, Default, Clone)]
pub(crate) struct Node {
    pub(crate) name: String,
    /// What other files may call it: an EP report knows a node only by its first output.
    pub(crate) aliases: Vec<String>,
    pub(crate) op_type: Option<String>,
    /// `NPU` or `CPU`; else as `placement`.
    pub(crate) device: Option<String>,
    /// The device as the file names it.
    pub(crate) placement: Option<String>,
    pub(crate) subgraph: Option<String>,
    pub(crate) inputs: Vec<String>,
    pub(crate) outputs: Vec<String>,
    pub(crate) macs: Option<i64>,
    /// Why it is on the CPU.
    pub(crate) reason: Option<String>,
    /// The layers that implement it.
    pub(crate) layers: Vec<String>,
    pub(crate) block: Option<String>,
    /// As a JSON object.
    pub(crate) attributes: Option<String>,
    /// Whether it has MACs, known or not, if more than its type says so.
    pub(crate) multiplies: Option<bool>,
    /// It does no work when the model runs.
    pub(crate) is_removed: bool,
    /// It is, or lies in, a part of the model that a provider compiled as a whole.
    pub(crate) is_fused: bool,
}

/// Counts that a file states outright.
#[derive(Debug, Default, Clone, Copy, PartialEq)]
pub(crate) struct Totals {
    pub(crate) nodes: Option<i64>,
    pub(crate) npu_nodes: Option<i64>,
    /// Half the operations of all nodes, whether or not they multiply.
    pub(crate) macs: Option<i64>,
    pub(crate) npu_macs: Option<i64>,
    pub(crate) npu_subgraphs: Option<i64>,
    pub(crate) failed_subgraphs: Option<i64>,
    pub(crate) dropped_subgraphs: Option<i64>,
}

impl Totals {
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            nodes: self.nodes.or(other.nodes),
            npu_nodes: self.npu_nodes.or(other.npu_nodes),
            macs: self.macs.or(other.macs),
            npu_macs: self.npu_macs.or(other.npu_macs),
            npu_subgraphs: self.npu_subgraphs.or(other.npu_subgraphs),
            failed_subgraphs: self.failed_subgraphs.or(other.failed_subgraphs),
            dropped_subgraphs: self.dropped_subgraphs.or(other.dropped_subgraphs),
        }
    }
}

impl Extent {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Whole => "whole",
            Self::Planned => "planned",
            Self::OneDevice => "one device",
            Self::Profile => "profile",
        }
    }
}

impl Node {
    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        [&self.name].into_iter().chain(&self.aliases).chain(&self.outputs)
    }

    pub(crate) fn is_on_npu(&self) -> bool {
        self.device.as_deref() == Some("NPU")
    }

    pub(crate) fn is_offloaded(&self) -> bool {
        self.is_on_npu() || self.is_fused && self.device.as_deref() != Some("CPU")
    }

    pub(crate) fn is_quantiser(&self) -> bool {
        self.op_type.as_deref().is_some_and(|op| is_quantiser(op) || is_dequantiser(op))
    }
}

impl Graph {
    pub(crate) fn add(&mut self, mut node: Node) {
        node.name = self.names.take(&node.name);
        for other_name in node.aliases.iter().chain(&node.outputs) {
            self.by_name.entry(other_name.clone()).or_insert(self.nodes.len());
        }
        self.by_name.insert(node.name.clone(), self.nodes.len());
        self.nodes.push(node);
    }

    /// Exporters and quantisers name a node's output after the node, which bridges the files that
    /// know nodes by name and those that know them by output.
    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        ["", "_output_0", "_Output"].iter().find_map(|suffix| self.by_name.get(&format!("{name}{suffix}"))).copied()
    }

    pub(crate) fn add_alias(&mut self, name: &str, node: usize) {
        self.by_name.entry(name.to_owned()).or_insert(node);
    }

    /// For each layer that a compiler made, the node that it came from.
    pub(crate) fn origins_of(&self, layers: &[Layer]) -> Vec<Option<usize>> {
        let mut stated = HashMap::new();
        for (at, node) in self.nodes.iter().enumerate() {
            stated.extend(node.layers.iter().map(|layer| (layer, at)));
        }
        let origin = |layer: &Layer| {
            let mut names = layer.tensor.iter().chain(&layer.nodes).peekable();
            names.peek()?;
            stated.get(&layer.name).copied().or_else(|| names.find_map(|name| self.find(name)))
        };
        layers.iter().map(origin).collect()
    }

    /// Sets each node's work.
    pub(crate) fn size_nodes(&mut self) {
        let stated = |node: &Node| Work { macs: node.macs, ..Work::default() };
        let size = |node| if self.tensors.is_empty() { stated(node) } else { sizes::of_node(self, node) };
        self.work = self.nodes.iter().map(size).collect();
    }

    /// The node that makes a tensor. Graph inputs and constants have none.
    pub(crate) fn producer(&self, tensor: &str) -> Option<usize> {
        self.by_name.get(tensor).copied().filter(|&at| self.nodes[at].outputs.iter().any(|output| output == tensor))
    }
}
