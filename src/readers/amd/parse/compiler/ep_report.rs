//! `vitisai_ep_report.json`: every node of the graph and its device.
//!
//! This is protobuf's JSON, so empty fields are left out and 64-bit numbers are strings. Nodes have
//! no names, and go by their first output.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::{Build, device_of};
use crate::model::tensor::{self, Tensor};
use crate::model::{Node, Totals};
use crate::parse::{Damage, Head, json};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Report {
    node_stat: Vec<NodeStat>,
    shape_info: Vec<Value>,
    subgraph_stat: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeStat {
    input: Vec<String>,
    output: Vec<String>,
    op_type: Option<String>,
    comment: String,
    device: Option<String>,
}

pub(crate) fn recognise(head: &Head) -> bool {
    head.has_key("deviceStat") || head.has_key("nodeStat")
}

pub(crate) fn parse(text: &str) -> Result<Build, Damage> {
    let build = serde_json::from_str::<Report>(text)?.into_build();
    if build.nodes.is_empty() { Err(Damage::new("lists no nodes")) } else { Ok(build) }
}

impl Report {
    pub(super) fn into_build(self) -> Build {
        let mut tensors = HashMap::<String, Tensor>::new();
        for info in &self.shape_info {
            let sizes = info["shape"].as_array().and_then(|sizes| sizes.iter().map(json::integer).collect());
            let shape = sizes.or((info["isScalar"] == true).then(Vec::new));
            tensors.extend(info["name"].as_str().map(|name| (name.to_owned(), Tensor { element: None, shape })));
        }
        // The comment is the only place with types, and with the shapes of inputs and weights.
        for (node, name) in
            self.node_stat.iter().flat_map(|node| node.output.iter().chain(&node.input).map(move |name| (node, name)))
        {
            if let Some(described) = described_in(&node.comment, name) {
                let known = tensors.entry(name.clone()).or_insert_with(|| described.clone());
                known.element = described.element;
            }
        }
        let nodes = self.node_stat.into_iter().filter(|node| !node.output.is_empty()).map(|node| Node {
            name: node.output[0].clone(),
            op_type: node.op_type,
            placement: node.device,
            inputs: node.input,
            outputs: node.output,
            ..Node::default()
        });

        // The list also has a row for what is "Actually running on NPU", so it cannot be summed.
        let count = |is_wanted: &dyn Fn(&str) -> bool| {
            let row = self.subgraph_stat.iter().find(|row| row["device"].as_str().is_some_and(is_wanted))?;
            Some(json::integer(&row["count"]).unwrap_or(0))
        };
        let npu_subgraphs = count(&|device| device_of(device) == "NPU")
            .or_else(|| count(&|device| device.starts_with("Actually running")));
        Build {
            nodes: nodes.collect(),
            tensors: tensors.into_iter().collect(),
            totals: Totals { npu_subgraphs, ..Totals::default() },
            ..Build::default()
        }
    }
}

/// Finds `name:(ty=1,shape=[1,3])` in `@7 [out:(…)] Conv [in:(…),weights:(…)]`.
fn described_in(comment: &str, name: &str) -> Option<Tensor> {
    let (_, rest) = ['[', ','].iter().find_map(|before| comment.split_once(&format!("{before}{name}:(ty=")))?;
    let (number, rest) = rest.split_once(',')?;
    let sizes = rest.strip_prefix("shape=[").and_then(|rest| rest.split_once(']')).map(|(sizes, _)| sizes);
    let shape = sizes.and_then(|sizes| sizes.split_terminator(',').map(|size| size.trim().parse().ok()).collect());
    Some(Tensor { element: number.parse().ok().and_then(tensor::element_named).map(str::to_owned), shape })
}
