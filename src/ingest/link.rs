//! Makes one run of the readers' timelines: names them, and ties each layer to its node in the graph.

use std::collections::{BTreeMap, HashMap};

use crate::model::{Extent, Graph, Layer, Node, Relation, Timeline, Work, multiplies};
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
    let notes = compiled.filter_map(|timeline| link_compiled(timeline, graph)).collect();
    let has_nodes = graph.source.is_some();
    for timeline in timelines.iter_mut().filter(|timeline| timeline.relation == Relation::Same) {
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

fn link_compiled(timeline: &mut Timeline, graph: &Graph) -> Option<Note> {
    let origins = graph.origins_of(&timeline.layers);
    for (layer, origin) in timeline.layers.iter_mut().zip(&origins) {
        // With no graph the tensor still tells that two builds' layers do the same work.
        let tensor = layer.tensor.clone().filter(|_| !graph.has_all_tensors);
        layer.nodes = Vec::from_iter(origin.map(|at| graph.nodes[at].name.clone()).or(tensor));
    }
    share_out(graph, &origins, &timeline.timed_layers(), &mut timeline.layers);
    (!graph.nodes.is_empty() && !origins.is_empty() && origins.iter().all(Option::is_none)).then(|| {
        let message = "no layer leads to a node of the graph, so none has MACs or bytes";
        let remedy = "name the layers after their ONNX nodes, and check that the compiler's files come from this model";
        Note::warning("layers_unlinked", message, remedy).about(&timeline.file)
    })
}

/// A node split over several timed layers shares out its work equally, since no file gives the
/// split. A helper layer beside a convolution, such as a rescaling, takes none of it.
fn share_out(graph: &Graph, nodes: &[Option<usize>], is_timed: &[bool], layers: &mut [Layer]) {
    let mut by_node = BTreeMap::<usize, Vec<usize>>::new();
    for (layer, node) in nodes.iter().enumerate().filter(|(layer, _)| is_timed[*layer]) {
        // A layer named after a quantiser's tensor does other work, which the graph does not show.
        if let Some(node) = node.filter(|&node| !graph.nodes[node].is_quantiser()) {
            by_node.entry(node).or_default().push(layer);
        }
    }
    for (node, mut sharing) in by_node {
        let is_product = |layer: &usize| layers[*layer].op_type.as_deref().is_some_and(multiplies);
        if sharing.iter().any(is_product) {
            sharing.retain(is_product);
        }
        let (whole, parts) = (&graph.work[node], sharing.len() as i64);
        for (part, layer) in (0..).zip(sharing) {
            let share = |total: Option<i64>| total.map(|total| total / parts + i64::from(part < total % parts));
            layers[layer].work = Work {
                shapes: layers[layer].work.shapes.take().or_else(|| whole.shapes.clone()),
                macs: share(whole.macs),
                input_bytes: share(whole.input_bytes),
                weight_bytes: share(whole.weight_bytes),
                output_bytes: share(whole.output_bytes),
            };
        }
    }
}
