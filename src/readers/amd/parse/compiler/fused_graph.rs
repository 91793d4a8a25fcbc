//! `fused_viz.json` (DPU flow) and `fused.viz.json` (VAIML flow): the graph after fusion, whose
//! operators are the layers. The writer repeats operators and connections.

use std::collections::{BTreeSet, HashMap};

use indexmap::IndexMap;
use serde_json::Value;

use super::{Build, device_of};
use crate::model::Node;
use crate::parse::{Damage, Head, json};

pub(crate) struct FusedGraph {
    /// Its `nodes` are the operators, and its `facts` what they say about the original nodes.
    pub(crate) build: Build,
    /// From one operator to another, and the tensor between them.
    pub(crate) connections: BTreeSet<[String; 3]>,
}

pub(crate) fn recognise(head: &Head) -> bool {
    head.has_key("flexml_graph_metadata")
}

pub(crate) fn parse(text: &str) -> Result<FusedGraph, Damage> {
    let content: Value = serde_json::from_str(text)?;
    let graph = content.get("flexml_graph_metadata").ok_or_else(|| Damage::new("has no flexml_graph_metadata"))?;
    let mut walk = Walk::default();
    walk.block(graph, &Node::default());

    let end = |connection: &Value, key: &str| walk.ports.get(connection[key].as_str()?);
    let connections = list(graph, "connections").filter_map(|connection| {
        let ((from, tensor), (to, _)) = (end(connection, "from_port_id")?, end(connection, "to_port_id")?);
        Some([from.clone(), to.clone(), tensor.clone()])
    });
    let connections: BTreeSet<[String; 3]> = connections.collect();
    for [from, to, _] in &connections {
        walk.operators.entry(to.clone()).and_modify(|operator| operator.inputs.push(from.clone()));
    }
    // Graph inputs and constants are drawn as operators too.
    let is_work = |operator: &Node| {
        !operator.op_type.as_ref().is_some_and(|op| op.starts_with("data") || op.starts_with("const"))
    };
    let nodes = walk.operators.into_values().filter(is_work).collect();
    Ok(FusedGraph { build: Build { nodes, facts: walk.facts, ..Build::default() }, connections })
}

#[derive(Default)]
struct Walk {
    operators: IndexMap<String, Node>,
    facts: Vec<Node>,
    /// The operator and the tensor of each port.
    ports: HashMap<String, (String, String)>,
}

impl Walk {
    /// Operators take their block's processor and reason unless they have their own.
    fn block(&mut self, block: &Value, outer: &Node) {
        let own = described(block, outer);
        self.facts.extend(origin(block).filter(|_| own.reason.is_some()).map(|name| Node { name, ..own.clone() }));
        list(block, "blocks").chain(list(block, "children")).for_each(|inner| self.block(inner, &own));
        for operator in list(block, "operators") {
            let Some(name) = operator["name"].as_str().or(operator["id"].as_str()) else { continue };
            let op_type = operator["operator_type"].as_str().map(str::to_owned);
            let mut node =
                Node { name: name.to_owned(), op_type, outputs: vec![name.to_owned()], ..described(operator, &own) };
            node.aliases.extend(origin(operator));
            node.layers.extend(
                node.placement.as_deref().filter(|placement| device_of(placement) == "NPU").map(|_| name.to_owned()),
            );
            let mut produced = Vec::new();
            for port in list(operator, "ports") {
                produced.extend((port["direction"] == "out").then(|| json::text(&port["name"])));
                self.ports.insert(json::text(&port["id"]), (name.to_owned(), json::text(&port["name"])));
            }
            self.facts.extend(origin(operator).map(|name| Node { name, aliases: produced, ..node.clone() }));
            self.operators.entry(name.to_owned()).or_insert(node);
        }
    }
}

fn list<'a>(value: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> {
    value[key].as_array().into_iter().flatten()
}

/// The ONNX node that it came from.
fn origin(value: &Value) -> Option<String> {
    value["location"][0].as_str().map(str::to_owned)
}

fn described(value: &Value, outer: &Node) -> Node {
    let is_reason =
        |property: &&Value| property["name"].as_str().is_some_and(|name| name.contains("Cpu_Because_Message"));
    let reason = list(value, "properties").find(is_reason).map(|property| json::text(&property["value"]));
    let placement = value["processor"].as_str().or(reason.as_ref().map(|_| "CPU")).map(str::to_owned);
    Node {
        placement: placement.or_else(|| outer.placement.clone()),
        reason: reason.or_else(|| outer.reason.clone()),
        ..Node::default()
    }
}
