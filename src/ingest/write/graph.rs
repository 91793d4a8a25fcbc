//! The graph's tables, and which CPU nodes split the offloaded part.

use std::collections::{BTreeSet, HashMap};

use super::regions;
use crate::error::Result;
use crate::ingest::link::Used;
use crate::model::tables::{EdgeRow, GraphRow, ModelRow, NodeRow, TensorRow};
use crate::model::{Extent, Graph, Totals};
use crate::table::Tables;

pub(super) fn write(graph: &Graph, out: &mut Tables) -> Result<()> {
    if graph.source.is_none() && graph.totals == Totals::default() {
        return Ok(());
    }
    let (source, extent) = graph.source.unzip();
    let is_profile = extent == Some(Extent::Profile);
    let Totals { nodes, npu_nodes, macs, npu_macs, failed_subgraphs, dropped_subgraphs, .. } = graph.totals;
    let npu_subgraphs = graph.npu_subgraphs();
    out.push(&GraphRow {
        source,
        extent: extent.map(Extent::as_str),
        nodes,
        npu_nodes,
        macs,
        npu_macs,
        npu_subgraphs,
        failed_subgraphs,
        dropped_subgraphs,
    })?;

    let edges = graph.edges();
    let splits = if is_profile { graph.splits_by_order() } else { graph.splits_by_edges(&edges, npu_subgraphs) };
    let regions = graph.regions(&edges, is_profile);
    for (at, (node, work)) in graph.nodes.iter().zip(&graph.work).enumerate() {
        out.push(&NodeRow {
            node: &node.name,
            ordinal: at as i32,
            op_type: node.op_type.as_deref(),
            device: node.device.as_deref(),
            placement: node.placement.as_deref(),
            subgraph: node.subgraph.as_deref().filter(|_| !is_profile),
            shapes: work.shapes.as_deref(),
            macs: work.macs,
            input_bytes: work.input_bytes,
            weight_bytes: work.weight_bytes,
            output_bytes: work.output_bytes,
            reason: node.reason.as_deref(),
            splits_npu: splits[at].filter(|_| !graph.nodes[at].is_offloaded()),
            region: regions[at],
            block: node.block.as_deref(),
            attributes: node.attributes.as_deref(),
            multiplies: node.multiplies,
            is_removed: node.is_removed,
        })?;
    }
    for &(from, to, tensor) in &edges {
        out.push(&EdgeRow { from_node: &graph.nodes[from].name, to_node: &graph.nodes[to].name, tensor })?;
    }
    for (name, tensor) in &graph.tensors {
        let (element_type, shape) =
            (tensor.element.as_deref(), tensor.shape.as_ref().map(|shape| serde_json::json!(shape).to_string()));
        out.push(&TensorRow {
            tensor: name,
            element_type,
            shape: shape.as_deref(),
            size_bytes: tensor.bytes_as(element_type).filter(|_| !(graph.is_the_model && tensor.has_dynamic_batch())),
            is_weight: graph.is_the_model.then(|| graph.stored.contains(name)),
        })?;
    }
    Ok(())
}

pub(super) fn write_model(Used { network, known }: &Used, out: &mut Tables) -> Result<()> {
    let inputs =
        network.inputs.iter().map(|&input| format!("{} {}", network.values[input].name, known[input].tensor()));
    out.push(&ModelRow {
        file: &network.file,
        producer: network.producer.as_deref(),
        opset: network.opset,
        inputs: &Vec::from_iter(inputs).join(", "),
        nodes: network.steps.len() as i64,
        parameters: network.parameters(known),
        weight_bytes: network.weight_bytes(known),
        activation_bytes: network.activation_bytes(known),
        macs: network.macs(known),
        has_external_data: network.has_external_data,
    })
}

type Edges<'a> = BTreeSet<(usize, usize, &'a str)>;

impl Graph {
    fn edges(&self) -> Edges<'_> {
        let inputs = self
            .nodes
            .iter()
            .enumerate()
            .flat_map(|(to, node)| node.inputs.iter().map(move |tensor| (to, tensor.as_str())));
        inputs.filter_map(|(to, tensor)| Some((self.producer(tensor)?, to, tensor))).collect()
    }

    fn regions(&self, edges: &Edges, is_profile: bool) -> Vec<i32> {
        let mut devices: Vec<_> = self.nodes.iter().map(|node| node.device.as_deref()).collect();
        // A node that was optimised away parts nothing.
        edges
            .iter()
            .filter(|(_, to, _)| self.nodes[*to].is_removed)
            .for_each(|&(from, to, _)| devices[to] = devices[to].or(devices[from]));
        // In a profile, a node's subgraph is its session.
        let places = devices.iter().zip(&self.nodes).map(|(device, node)| (device, &node.subgraph));
        if is_profile {
            regions::by_order(&Vec::from_iter(places))
        } else if edges.is_empty() {
            regions::numbered(places)
        } else {
            regions::by_edges(
                &devices,
                |at| devices[at] == Some("NPU") || self.nodes[at].is_offloaded(),
                &Vec::from_iter(edges.iter().map(|&(from, to, _)| (from, to))),
            )
        }
    }

    fn npu_subgraphs(&self) -> Option<i64> {
        let on_npu = || (0..self.nodes.len()).filter(|&at| self.nodes[at].is_on_npu()).map(|at| &self.nodes[at]);
        let named = || {
            on_npu().map(|node| node.subgraph.as_ref()).collect::<Option<BTreeSet<_>>>().map(|named| named.len() as i64)
        };
        match self.source.map(|(_, extent)| extent) {
            Some(Extent::Profile) => Some(on_npu().count() as i64),
            // A list of the CPU's nodes says nothing of the NPU's.
            Some(Extent::OneDevice) if on_npu().next().is_none() => self.totals.npu_subgraphs,
            Some(_) => self.totals.npu_subgraphs.or_else(named),
            None => self.totals.npu_subgraphs,
        }
    }

    /// A node splits the NPU's part if it lies on a path from one NPU node to another. With no
    /// edges that is known only when there is nothing to split.
    fn splits_by_edges(&self, edges: &Edges, npu_subgraphs: Option<i64>) -> Vec<Option<bool>> {
        if edges.is_empty() {
            return vec![npu_subgraphs.filter(|count| *count <= 1).map(|_| false); self.nodes.len()];
        }
        let after = self.reached(edges.iter().map(|&(from, to, _)| (from, to)));
        let before = self.reached(edges.iter().map(|&(from, to, _)| (to, from)));
        after.into_iter().zip(before).map(|(after, before)| Some(after && before)).collect()
    }

    /// For each node, whether these steps lead to it from an NPU node.
    fn reached(&self, steps: impl Iterator<Item = (usize, usize)>) -> Vec<bool> {
        let mut next = vec![Vec::new(); self.nodes.len()];
        steps.for_each(|(from, to)| next[from].push(to));
        let mut is_reached: Vec<bool> = (0..self.nodes.len()).map(|at| self.nodes[at].is_offloaded()).collect();
        let mut pending: Vec<usize> = (0..self.nodes.len()).filter(|&at| is_reached[at]).collect();
        while let Some(at) = pending.pop() {
            pending.extend(next[at].iter().filter(|&&to| !std::mem::replace(&mut is_reached[to], true)));
        }
        is_reached
    }

    /// In a profile, a node splits the NPU's part if it runs between two NPU calls of its session.
    fn splits_by_order(&self) -> Vec<Option<bool>> {
        let mut spans = HashMap::new();
        for at in (0..self.nodes.len()).filter(|&at| self.nodes[at].is_offloaded()) {
            spans.entry(&self.nodes[at].subgraph).or_insert(at..at).end = at;
        }
        (0..self.nodes.len())
            .map(|at| Some(spans.get(&self.nodes[at].subgraph).is_some_and(|span| span.contains(&at))))
            .collect()
    }
}
