//! Makes one run of the readers' timelines: names them, and ties each layer to its nodes.
//!
//! With a model among the files, `choice` finds which timeline ran it, `cover` which nodes each layer stands
//! for, and `sizes` its shapes. `model` then gives the layers their work, and the run its graph.

mod blocks;
mod choice;
mod compiled;
mod cover;
mod model;
mod sizes;

use std::collections::HashMap;

pub(super) use model::{Used, to_models};

use crate::model::{Extent, Graph, Layer, Node, Relation, Timeline};
use crate::note::Note;

/// The first of a kind is `npu`, then `npu:1`, `npu:2` and so on. Executions are numbered across them all.
pub(super) fn name(timelines: &mut [Timeline]) {
    let (mut of_kind, mut executions) = (HashMap::new(), 0);
    for timeline in timelines {
        timeline.name = match *of_kind.entry(timeline.kind).and_modify(|earlier| *earlier += 1).or_insert(0) {
            0 => timeline.kind.as_str().to_owned(),
            earlier => format!("{}:{earlier}", timeline.kind.as_str()),
        };
        timeline.first_execution_id = executions;
        let means = timeline.reported.iter().flat_map(|reported| &reported.times).flatten().count();
        executions += (timeline.contents.executions + means) as i64;
    }
}

/// Sets each layer's nodes. `format_of` says what a timeline was read from, in case it has to give the graph.
pub(super) fn to_graph(
    timelines: &mut [Timeline],
    graph: &mut Graph,
    format_of: impl Fn(&Timeline) -> &'static str,
) -> Vec<Note> {
    let compiled = timelines.iter_mut().filter(|timeline| timeline.relation == Relation::Compiled);
    let notes = compiled.filter_map(|timeline| compiled::link(timeline, graph)).collect();
    timelines.iter_mut().for_each(blocks::from_names);
    let has_nodes = graph.source.is_some();
    let is_the_model = graph.is_the_model;
    for timeline in timelines.iter_mut().filter(|timeline| timeline.relation == Relation::Same && !is_the_model) {
        if has_nodes {
            let nodes = Vec::from_iter(timeline.layers.iter().map(|layer| own_node(graph, timeline, layer)));
            for (layer, node) in timeline.layers.iter_mut().zip(nodes) {
                layer.nodes = Vec::from_iter(node.map(|at| graph.nodes[at].name.clone()));
            }
        } else {
            graph.source.get_or_insert((format_of(timeline), Extent::Profile));
            adopt(timeline, graph);
        }
    }
    notes
}

fn adopt(timeline: &mut Timeline, graph: &mut Graph) {
    for layer in &mut timeline.layers {
        graph.add(Node {
            name: layer.name.clone(),
            op_type: layer.op_type.clone(),
            device: layer.device.clone(),
            placement: layer.device.clone(),
            block: layer.block.clone(),
            is_fused: layer.is_subgraph,
            // The session stands in for a subgraph, so that order is judged within it.
            subgraph: Some(timeline.name.clone()),
            ..Node::default()
        });
        graph.work.push(layer.work.clone());
        layer.nodes = Vec::from_iter(graph.nodes.last().map(|node| node.name.clone()));
    }
}

/// By name, or else as the only CPU node of its type in both the profile and the graph.
fn own_node(graph: &Graph, timeline: &Timeline, layer: &Layer) -> Option<usize> {
    let by_type = || {
        let mut same_type = (0..graph.nodes.len())
            .filter(|&at| graph.nodes[at].op_type == layer.op_type && !graph.nodes[at].is_on_npu());
        let is_alone = || timeline.layers.iter().filter(|other| other.op_type == layer.op_type).count() == 1;
        same_type.next().filter(|_| layer.op_type.is_some() && same_type.next().is_none() && is_alone())
    };
    graph.find(&layer.name).or_else(by_type)
}
