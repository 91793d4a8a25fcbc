//! The model's nodes that each layer was fused from, and the edges between the layers.

use std::collections::HashSet;

use crate::error::Result;
use crate::formats::openvino::graph::Graph;
use crate::ingest::builder::RunBuilder;
use crate::ingest::timeline::Timeline;
use crate::schema::{LayerEdgeRow, LayerNodeRow};

pub(super) fn write(run: &mut RunBuilder, timeline: &Timeline, graph: Option<&Graph>) -> Result<()> {
    // The counters list a node that was fused away under its own name.
    let known: HashSet<&str> = timeline.layers.iter().map(|layer| layer.name.as_str()).collect();
    for layer in &timeline.layers {
        let nodes = match graph.and_then(|graph| graph.layers.get(&layer.name)) {
            Some(fused) => names_in(&fused.originals, &known),
            // The older VPU names a layer after all of its nodes.
            None if layer.device.as_deref() == Some("MYRIAD") && layer.name.contains(',') => {
                layer.name.split(',').collect()
            }
            None => Vec::new(),
        };
        for node in nodes {
            run.out.push(&LayerNodeRow { timeline: &timeline.name, layer: &layer.name, node, macs: None })?;
        }
    }
    let mut edges = graph.into_iter().flat_map(|graph| &graph.edges);
    edges.try_for_each(|[from_layer, to_layer, tensor]| run.out.push(&LayerEdgeRow { from_layer, to_layer, tensor }))
}

/// Splits at commas, except for those inside a name that is known.
fn names_in<'a>(mut joined: &'a str, known: &HashSet<&str>) -> Vec<&'a str> {
    const MOST_COMMAS_IN_A_NAME: usize = 16;
    let mut names = Vec::new();
    while !joined.is_empty() {
        let ends = || joined.match_indices(',').map(|(at, _)| at).chain([joined.len()]).take(MOST_COMMAS_IN_A_NAME);
        let end = ends().filter(|&end| known.contains(&joined[..end])).last().or(ends().next()).unwrap_or_default();
        names.extend((end > 0).then_some(&joined[..end]));
        joined = joined.get(end + 1..).unwrap_or_default();
    }
    names
}
