//! Joins a model's nodes by their tensors, checks that they make a graph, and puts them in order.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use super::parse::{Graph, Model, Node};
use super::scopes;
use crate::model::block;
use crate::model::network::{Dimension, Nature, Network, Step, Value};
use crate::model::operators::{is_dequantiser, is_quantiser, unquantised};
use crate::parse::Damage;
use crate::wording::some_of;

const KNOWN_DOMAINS: [&str; 4] = ["", "ai.onnx", "ai.onnx.ml", "com.microsoft"];

struct Builder {
    network: Network,
    functions: HashSet<[String; 2]>,
    /// The tensors of each graph from the outermost to the one at hand, by name.
    scopes: Vec<HashMap<String, usize>>,
}

pub(crate) fn assemble(model: Model) -> Result<Network, Damage> {
    let network = Network {
        producer: Some(model.producer.join(" ").trim().to_owned()).filter(|it| !it.is_empty()),
        opset: model.opset,
        has_external_data: model.has_external_data,
        ..Network::default()
    };
    let mut builder = Builder { network, functions: HashSet::from_iter(model.functions), scopes: Vec::new() };
    let outputs = builder.add_graph(model.graph)?;
    outputs.iter().for_each(|&value| builder.network.values[value].is_an_output = true);
    if builder.network.steps.is_empty() {
        return Err(Damage::new("has no nodes"));
    }
    in_order(builder.network)
}

impl Builder {
    /// Returns its outputs.
    fn add_graph(&mut self, graph: Graph) -> Result<Vec<usize>, Damage> {
        let Graph { mut nodes, stored, inputs, outputs, described } = graph;
        self.scopes.push(HashMap::new());
        // Runtimes store constants with the weights, and number the nodes without them.
        let constants = nodes.extract_if(.., |node| node.op_type == "Constant").map(constant);
        for value in stored.into_iter().chain(constants) {
            self.define(Value { nature: Nature::Constant, ..value });
        }
        for mut input in inputs {
            // Old models list their weights as inputs too.
            if !self.is_own(&input.name) {
                name_open_sizes(&mut input);
                let at = self.define(input);
                self.network.inputs.extend((self.scopes.len() == 1).then_some(at));
            }
        }
        for name in nodes.iter().flat_map(|node| &node.outputs).filter(|name| !name.is_empty()) {
            if self.is_own(name) {
                return Err(Damage::new(format!("makes the tensor `{name}` twice")));
            }
            self.define(Value { name: name.clone(), ..Value::default() });
        }
        nodes.into_iter().enumerate().try_for_each(|(number, node)| self.add_node(number, node))?;
        let made = outputs.iter().map(|output| self.find(&output.name)).collect();
        for Value { name, element, stated, .. } in outputs.into_iter().chain(described) {
            let made = self.find(&name).ok().map(|at| &mut self.network.values[at]).filter(|it| it.producer.is_some());
            made.into_iter()
                .for_each(|it| (it.element, it.stated) = (it.element.or(element), it.stated.take().or(stated.clone())));
        }
        self.scopes.pop();
        made
    }

    fn add_node(&mut self, number: usize, node: Node) -> Result<(), Damage> {
        let Node { name, op_type, domain, inputs, outputs, attributes, bodies, scopes, .. } = node;
        let find_all = |names: &[String]| -> Result<Vec<_>, Damage> {
            names.iter().map(|name| (!name.is_empty()).then(|| self.find(name)).transpose()).collect()
        };
        let (mut read, made) = (find_all(&inputs)?, find_all(&outputs)?);
        for body in bodies {
            read.extend(self.add_graph(body)?.into_iter().map(Some));
        }
        made.iter().flatten().for_each(|&value| self.network.values[value].producer = Some(self.network.steps.len()));
        let alias = name.is_empty().then(|| format!("{op_type}_{number}"));
        let name = [name].into_iter().chain(outputs).chain(alias.clone()).find(|it| !it.is_empty()).unwrap_or_default();
        let is_custom =
            !KNOWN_DOMAINS.contains(&domain.as_str()) && !is_quantiser(&op_type) && !is_dequantiser(&op_type);
        self.network.steps.push(Step {
            origin: unquantised(&name, &op_type).map(str::to_owned),
            block: scopes.as_deref().map_or_else(|| block::scope_of(&name), scopes::of_modules),
            is_opaque: is_custom || op_type == "EPContext" || self.functions.contains(&[domain, op_type.clone()]),
            is_in_a_body: self.scopes.len() > 1,
            name,
            alias,
            op_type,
            inputs: read,
            outputs: made,
            attributes,
            nature: Nature::Data,
        });
        Ok(())
    }

    fn is_own(&self, name: &str) -> bool {
        self.scopes.last().is_some_and(|scope| scope.contains_key(name))
    }

    fn define(&mut self, value: Value) -> usize {
        let at = self.network.values.len();
        self.scopes.last_mut().into_iter().for_each(|scope| _ = scope.insert(value.name.clone(), at));
        self.network.values.push(value);
        at
    }

    fn find(&self, name: &str) -> Result<usize, Damage> {
        let found = self.scopes.iter().rev().find_map(|scope| scope.get(name).copied());
        found.ok_or_else(|| Damage::new(format!("needs the tensor `{name}`, which nothing in it makes")))
    }
}

/// As `vaisql run` calls them, so that a user can give their sizes.
fn name_open_sizes(input: &mut Value) {
    for (axis, size) in input.stated.iter_mut().flatten().enumerate().filter(|(_, size)| **size == Dimension::Open) {
        *size = Dimension::Named(format!("{}:{axis}", input.name));
    }
}

fn constant(node: Node) -> Value {
    let listed = |(key, value): (&String, &serde_json::Value)| {
        let list = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let numbers: Vec<f64> = list.iter().map(serde_json::Value::as_f64).collect::<Option<_>>()?;
        Some(Value {
            element: Some(if key.contains("int") { "int64" } else { "float" }),
            stated: Some(Vec::from_iter(value.is_array().then_some(Dimension::Fixed(numbers.len() as i64)))),
            numbers: Some(numbers),
            ..Value::default()
        })
    };
    let value = node.tensor.map(|it| *it).or_else(|| node.attributes.iter().find_map(listed)).unwrap_or_default();
    Value { name: node.outputs.into_iter().next().unwrap_or_default(), is_stored: true, ..value }
}

/// The file's order, as far as each node then comes after those that it reads from.
fn in_order(mut network: Network) -> Result<Network, Damage> {
    let (mut waits_for, mut waiting) = (vec![0_usize; network.steps.len()], vec![Vec::new(); network.steps.len()]);
    for (at, step) in network.steps.iter().enumerate() {
        for producer in step.reads().filter_map(|value| network.values[value].producer) {
            waits_for[at] += 1;
            waiting[producer].push(at);
        }
    }
    let mut ready = BinaryHeap::from_iter((0..waits_for.len()).filter(|&at| waits_for[at] == 0).map(Reverse));
    let mut unplaced = Vec::from_iter(std::mem::take(&mut network.steps).into_iter().map(Some));
    while let Some(Reverse(at)) = ready.pop() {
        unplaced[at].take().into_iter().for_each(|step| append(&mut network, step));
        for &next in &waiting[at] {
            waits_for[next] -= 1;
            ready.extend((waits_for[next] == 0).then_some(Reverse(next)));
        }
    }
    match some_of(unplaced.iter().flatten().map(|step| &step.name)).as_str() {
        "" => Ok(network),
        stuck => Err(Damage::new(format!("has a cycle, so these nodes can never run: {stuck}"))),
    }
}

fn append(network: &mut Network, mut step: Step) {
    let (at, values) = (network.steps.len(), &mut network.values);
    let read = step.reads().map(|value| values[value].nature).max().unwrap_or(Nature::Constant);
    step.nature = match step.op_type.as_str() {
        "Shape" | "Size" => read.min(Nature::Shape),
        op if op.starts_with("Random") => Nature::Data,
        _ => read,
    };
    for value in step.reads() {
        let is_new = values[value].readers.last() != Some(&at);
        values[value].readers.extend(is_new.then_some(at));
    }
    step.makes().for_each(|value| (values[value].producer, values[value].nature) = (Some(at), step.nature));
    network.steps.push(step);
}
