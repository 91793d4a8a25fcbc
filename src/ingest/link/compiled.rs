//! Gives the layers that a compiler made the work of the nodes that they came from.

use std::collections::BTreeMap;

use crate::model::{Graph, Layer, Timeline, Work, multiplies};
use crate::note::Note;

pub(super) fn link(timeline: &mut Timeline, graph: &Graph) -> Option<Note> {
    let origins = graph.origins_of(&timeline.layers);
    for (layer, origin) in timeline.layers.iter_mut().zip(&origins) {
        // With no graph the tensor still tells that two builds' layers do the same work.
        let tensor = layer.tensor.clone().filter(|_| !graph.has_all_tensors);
        layer.nodes = Vec::from_iter(origin.map(|at| graph.nodes[at].name.clone()).or(tensor));
        layer.block = origin.and_then(|at| graph.nodes[at].block.clone());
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
