//! The graph's tables, and which CPU nodes split the NPU's part.

use std::collections::{BTreeSet, HashMap};

use super::{Graph, regions};
use crate::error::Result;
use crate::formats::Format;
use crate::formats::compiler::{Totals, device_of};
use crate::ingest::builder::RunBuilder;
use crate::schema::{EdgeRow, GraphRow, NodeRow, TensorRow};

/// Runs last, since a profile may have supplied the nodes.
pub(in crate::ingest) fn write(run: &mut RunBuilder) -> Result<()> {
    if let Some(note) = run.graph.foreign_note() {
        run.notes.push(note);
        run.forget_build();
    }
    let graph = &run.graph;
    if graph.source.is_none() && graph.totals == Totals::default() {
        return Ok(());
    }
    let is_profile = graph.source == Some(Format::OrtProfile);
    let Totals { nodes, npu_nodes, macs, npu_macs, failed_subgraphs, dropped_subgraphs, .. } = graph.totals;
    let npu_subgraphs = graph.npu_subgraphs();
    run.out.push(&GraphRow {
        source: graph.source.map(Format::name),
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
        run.out.push(&NodeRow {
            node: &node.name,
            ordinal: at as i32,
            op_type: node.op_type.as_deref(),
            device: node.placement.as_deref().map(device_of),
            placement: node.placement.as_deref(),
            subgraph: node.subgraph.as_deref().filter(|_| !is_profile),
            shapes: work.shapes.as_deref(),
            macs: work.macs,
            input_bytes: work.input_bytes,
            weight_bytes: work.weight_bytes,
            output_bytes: work.output_bytes,
            reason: node.reason.as_deref(),
            splits_npu: splits[at].filter(|_| !graph.is_on_npu(at)),
            region: regions[at],
        })?;
    }
    for &(from, to, tensor) in &edges {
        run.out.push(&EdgeRow { from_node: &graph.nodes[from].name, to_node: &graph.nodes[to].name, tensor })?;
    }
    for (name, tensor) in &graph.tensors {
        let (element_type, shape) =
            (tensor.element.as_deref(), tensor.shape.as_ref().map(|shape| serde_json::json!(shape).to_string()));
        run.out.push(&TensorRow {
            tensor: name,
            element_type,
            shape: shape.as_deref(),
            size_bytes: tensor.bytes_as(element_type),
        })?;
    }
    Ok(())
}

type Edges<'a> = BTreeSet<(usize, usize, &'a str)>;

impl Graph {
    fn edges(&self) -> Edges<'_> {
        let inputs = self
            .nodes
            .iter()
            .enumerate()
            .flat_map(|(to, node)| node.inputs.iter().map(move |tensor| (to, tensor.as_str())));
        inputs
            .filter(|(_, tensor)| *tensor != super::work::ABSENT)
            .filter_map(|(to, tensor)| Some((self.producer(tensor)?, to, tensor)))
            .collect()
    }

    fn regions(&self, edges: &Edges, is_profile: bool) -> Vec<i32> {
        let devices: Vec<_> = self.nodes.iter().map(|node| node.placement.as_deref().map(device_of)).collect();
        // In a profile, a node's subgraph is its session.
        let places = devices.iter().zip(&self.nodes).map(|(device, node)| (device, &node.subgraph));
        if is_profile {
            regions::by_order(&Vec::from_iter(places))
        } else if edges.is_empty() {
            regions::numbered(places)
        } else {
            regions::by_edges(
                &devices,
                |at| self.is_on_npu(at),
                &Vec::from_iter(edges.iter().map(|&(from, to, _)| (from, to))),
            )
        }
    }

    fn npu_subgraphs(&self) -> Option<i64> {
        let on_npu = || (0..self.nodes.len()).filter(|&at| self.is_on_npu(at)).map(|at| &self.nodes[at]);
        let named = || {
            on_npu().map(|node| node.subgraph.as_ref()).collect::<Option<BTreeSet<_>>>().map(|named| named.len() as i64)
        };
        match self.source {
            Some(Format::OrtProfile) => Some(on_npu().count() as i64),
            None | Some(Format::UnsupportedOps) => self.totals.npu_subgraphs,
            Some(_) => self.totals.npu_subgraphs.or_else(named),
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
        let mut is_reached: Vec<bool> = (0..self.nodes.len()).map(|at| self.is_on_npu(at)).collect();
        let mut pending: Vec<usize> = (0..self.nodes.len()).filter(|&at| is_reached[at]).collect();
        while let Some(at) = pending.pop() {
            pending.extend(next[at].iter().filter(|&&to| !std::mem::replace(&mut is_reached[to], true)));
        }
        is_reached
    }

    /// In a profile, a node splits the NPU's part if it runs between two NPU calls of its session.
    fn splits_by_order(&self) -> Vec<Option<bool>> {
        let mut spans = HashMap::new();
        for at in (0..self.nodes.len()).filter(|&at| self.is_on_npu(at)) {
            spans.entry(&self.nodes[at].subgraph).or_insert(at..at).end = at;
        }
        (0..self.nodes.len())
            .map(|at| Some(spans.get(&self.nodes[at].subgraph).is_some_and(|span| span.contains(&at))))
            .collect()
    }
}
