//! The model's nodes that each layer was fused from.

use std::collections::HashSet;

use crate::model::Layer;
use crate::readers::intel::parse::openvino::graph::Graph;

pub(super) fn link(layers: &mut [Layer], graph: Option<&Graph>) {
    // The counters list a node that was fused away under its own name.
    let known: HashSet<String> = layers.iter().map(|layer| layer.name.clone()).collect();
    for layer in layers {
        let nodes = match graph.and_then(|graph| graph.layers.get(&layer.name)) {
            Some(fused) => names_in(&fused.originals, &known),
            // The older VPU names a layer after all of its nodes.
            None if layer.device.as_deref() == Some("MYRIAD") && layer.name.contains(',') => {
                layer.name.split(',').collect()
            }
            None => Vec::new(),
        };
        layer.nodes = nodes.into_iter().map(str::to_owned).collect();
        layer.origins.clone_from(&layer.nodes);
    }
}

/// Splits at commas, except for those inside a name that is known.
fn names_in<'a>(mut joined: &'a str, known: &HashSet<String>) -> Vec<&'a str> {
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
