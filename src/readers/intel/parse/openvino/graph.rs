//! The execution graph of `-exec_graph_path`: the layers after fusion, with what each was made from.

use std::collections::HashMap;

use super::{Counter, Counters};
use crate::model::tensor::{self, Tensor};
use crate::parse::time::{MICROSECOND, nanoseconds};
use crate::parse::{Damage, Head, xml};

#[derive(Debug, Default)]
pub(crate) struct Graph {
    /// One block, in execution order.
    pub(crate) counters: Counters,
    /// By layer name.
    pub(crate) layers: HashMap<String, Fused>,
    /// From, to, and the port that the tensor leaves by.
    pub(crate) edges: Vec<[String; 3]>,
}

#[derive(Debug)]
pub(crate) struct Fused {
    /// Joined by commas, which a name may hold too.
    pub(crate) originals: String,
    pub(crate) shapes: String,
}

/// A model file has the same outline, and no times.
pub(crate) fn recognise(head: &Head) -> bool {
    xml::has(head, "<net") && xml::has(head, "execTimeMcs")
}

pub(crate) fn parse(text: &str) -> Result<Graph, Damage> {
    let elements = xml::elements(text)?;
    let (mut graph, mut names, mut block) = (Graph::default(), HashMap::new(), Vec::new());
    for layer in elements.chunk_by(|_, next| next.name != "layer").filter(|group| group[0].name == "layer") {
        let name = layer[0].get("name").unwrap_or_default().to_owned();
        let data = |key| {
            layer.iter().find(|element| element.name == "data").and_then(|data| data.get(key)).unwrap_or_default()
        };
        let time = data("execTimeMcs").parse().ok().and_then(|us| nanoseconds(us, MICROSECOND));
        let counter = Counter {
            name: name.clone(),
            status: if time.is_some() { "EXECUTED" } else { "NOT_RUN" }.to_owned(),
            layer_type: layer[0].get("type").unwrap_or_default().to_owned(),
            exec_type: data("primitiveType").to_owned(),
            real_ns: time.unwrap_or(0),
            cpu_ns: None,
        };
        block.push((data("execOrder").parse::<u32>().ok(), counter));
        names.insert(layer[0].get("id"), name.clone());
        graph.layers.insert(name, Fused { originals: data("originalLayersNames").to_owned(), shapes: shapes(layer) });
    }
    if block.is_empty() {
        return Err(Damage::new("has no layers"));
    }
    block.sort_by_key(|(order, _)| *order);
    graph.counters.blocks.push(block.into_iter().map(|(_, counter)| counter).collect());
    for edge in elements.iter().filter(|element| element.name == "edge") {
        if let [Some(from), Some(to)] = ["from-layer", "to-layer"].map(|end| names.get(&edge.get(end))) {
            graph.edges.push([
                from.clone(),
                to.clone(),
                format!("{from}:{}", edge.get("from-port").unwrap_or_default()),
            ]);
        }
    }
    Ok(graph)
}

fn shapes(layer: &[xml::Element]) -> String {
    let (mut sides, mut side) = ([Vec::<Tensor>::new(), Vec::new()], 0);
    for element in layer {
        match (element.name.as_str(), sides[side].last_mut().and_then(|tensor| tensor.shape.as_mut())) {
            ("input", _) => side = 0,
            ("output", _) => side = 1,
            ("dim", Some(shape)) => shape.push(element.text.parse().unwrap_or(-1)),
            ("port", _) => sides[side]
                .push(Tensor { element: element.get("precision").map(str::to_lowercase), shape: Some(Vec::new()) }),
            _ => {}
        }
    }
    tensor::signature(&sides[0], &sides[1])
}
