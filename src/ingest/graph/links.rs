//! Ties each layer to the node that it implements, and gives it that node's work.

use std::collections::{BTreeMap, HashMap};

use super::Graph;
use super::work::{self, Work};
use crate::error::Result;
use crate::formats::Format;
use crate::formats::compiler::Node;
use crate::ingest::builder::RunBuilder;
use crate::ingest::timeline::{Layer, Tick, Timeline};
use crate::note::Note;
use crate::schema::LayerNodeRow;

/// Fills `layer_nodes` for one timeline. `is_timed` is by layer.
pub(in crate::ingest) fn link(timeline: &mut Timeline, is_timed: &[bool], run: &mut RunBuilder) -> Result<()> {
    let graph = &mut run.graph;
    let nodes: Vec<Option<String>> = match timeline.tick {
        // The graph is from AMD's compiler or ONNX Runtime, and says nothing of Intel's layers.
        Tick::Nanosecond => return Ok(()),
        Tick::Microsecond if graph.source.is_none_or(|source| source == Format::OrtProfile) => adopt(graph, timeline),
        Tick::Microsecond => timeline
            .layers
            .iter()
            .map(|layer| Some(graph.nodes[host_node(graph, timeline, layer)?].name.clone()))
            .collect(),
        Tick::Cycle => {
            let nodes = npu_nodes(graph, timeline);
            let misfit = check_fit(graph, &nodes);
            let names_tensors = timeline.layers.iter().any(|layer| dpu_tensor(&layer.name).is_some());
            if names_tensors && matches!(graph.source, Some(Format::EpReport | Format::Context)) {
                graph.fits.push(misfit.is_none());
            }
            run.notes.extend(misfit.map(|note| note.about(&timeline.file)));
            share_out(graph, &nodes, is_timed, &mut timeline.layers);
            nodes
        }
    };
    for (layer, node) in timeline.layers.iter().zip(&nodes).filter_map(|(layer, node)| Some((layer, node.as_ref()?))) {
        run.out.push(&LayerNodeRow { timeline: &timeline.name, layer: &layer.name, node, macs: layer.work.macs })?;
    }
    Ok(())
}

/// With no compiler file, a profile's nodes are the graph. It has an order, but no edges.
fn adopt(graph: &mut Graph, timeline: &Timeline) -> Vec<Option<String>> {
    graph.source = Some(Format::OrtProfile);
    let adopt = |layer: &Layer| {
        graph.add(Node {
            name: layer.name.clone(),
            op_type: layer.op_type.clone(),
            placement: layer.device.clone(),
            // The session stands in for a subgraph, so that order is judged within it.
            subgraph: Some(timeline.name.clone()),
            ..Node::default()
        });
        graph.work.push(layer.work.clone());
        graph.nodes.last().map(|node| node.name.clone())
    };
    timeline.layers.iter().map(adopt).collect()
}

/// By name, or else as the only CPU node of its type in both the profile and the graph.
fn host_node(graph: &Graph, timeline: &Timeline, layer: &Layer) -> Option<usize> {
    let by_type = || {
        let mut same_type =
            (0..graph.nodes.len()).filter(|&at| graph.nodes[at].op_type == layer.op_type && !graph.is_on_npu(at));
        let is_alone = || timeline.layers.iter().filter(|other| other.op_type == layer.op_type).count() == 1;
        same_type.next().filter(|_| layer.op_type.is_some() && same_type.next().is_none() && is_alone())
    };
    graph.find(&layer.name).or_else(by_type)
}

fn npu_nodes(graph: &Graph, timeline: &Timeline) -> Vec<Option<String>> {
    let stated: HashMap<&str, usize> = graph
        .nodes
        .iter()
        .enumerate()
        .flat_map(|(at, node)| node.layers.iter().map(move |layer| (layer.as_str(), at)))
        .collect();
    let node_of = |layer: &Layer| {
        // A copy is named after the tensor it moves, and implements no node.
        if !layer.is_named || matches!(layer.op_type.as_deref(), Some("upload" | "download")) {
            return None;
        }
        let tensor = dpu_tensor(&layer.name);
        let original = || layer.name.split('#').next().map(|name| name.trim_end_matches("_Duplicated"));
        let found = stated.get(layer.name.as_str()).copied().or_else(|| graph.find(tensor.or_else(original)?));
        // With no graph the tensor still tells that two builds' layers do the same work.
        found
            .map(|at| graph.nodes[at].name.clone())
            .or(tensor.filter(|_| graph.source != Some(Format::EpReport)).map(str::to_owned))
    };
    timeline.layers.iter().map(node_of).collect()
}

/// A DPU layer is `subgraph_(<tensor>_vaip_<n>)<suffix>`, after the tensor that it makes.
fn dpu_tensor(layer: &str) -> Option<&str> {
    let (tensor, _) = layer.strip_prefix("subgraph_(")?.split_once(')')?;
    let numbered =
        tensor.rsplit_once("_vaip_").filter(|(_, number)| number.bytes().all(|digit| digit.is_ascii_digit()));
    Some(numbered.map_or(tensor, |(tensor, _)| tensor))
}

fn check_fit(graph: &Graph, nodes: &[Option<String>]) -> Option<Note> {
    (!graph.nodes.is_empty() && !nodes.is_empty() && nodes.iter().flatten().all(|node| graph.find(node).is_none()))
        .then(|| {
            let remedy =
                "name the layers after their ONNX nodes, and check that the compiler's files come from this model";
            Note::warning("layers_unlinked", "no layer leads to a node of the graph, so none has MACs or bytes", remedy)
        })
}

/// A node split over several timed layers shares out its work equally, since no file gives the
/// split. A helper layer beside a convolution, such as a rescaling, takes none of it.
fn share_out(graph: &Graph, nodes: &[Option<String>], is_timed: &[bool], layers: &mut [Layer]) {
    let mut by_node = BTreeMap::<usize, Vec<usize>>::new();
    for (layer, node) in nodes.iter().enumerate().filter(|(layer, _)| is_timed[*layer]) {
        // A layer named after a quantiser's tensor does other work, which the graph does not show.
        if let Some(node) =
            node.as_ref().and_then(|node| graph.find(node)).filter(|&node| !work::is_quantiser(&graph.nodes[node]))
        {
            by_node.entry(node).or_default().push(layer);
        }
    }
    for (node, mut sharing) in by_node {
        let multiplies = |layer: &usize| layers[*layer].op_type.as_deref().is_some_and(work::multiplies);
        if sharing.iter().any(multiplies) {
            sharing.retain(multiplies);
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
