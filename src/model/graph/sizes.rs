//! A node's work, from the shapes of its tensors.

use super::{Graph, Node};
use crate::model::operators::is_dequantiser;
use crate::model::tensor::{self, Tensor, sum};
use crate::model::work::{Work, macs_of};

/// In a quantised graph every operator works on floats between a DequantizeLinear and a
/// QuantizeLinear, but the hardware moves the integers on their far sides.
pub(super) fn of_node(graph: &Graph, node: &Node) -> Work {
    let tensor_of = |name: &String| graph.tensors.get(name).cloned().unwrap_or_default();
    let names: Vec<&String> = node.inputs.iter().filter(|name| !name.is_empty()).collect();
    let (inputs, outputs): (Vec<Tensor>, Vec<Tensor>) =
        (names.iter().copied().map(tensor_of).collect(), node.outputs.iter().map(tensor_of).collect());
    let quantiser_of =
        |name: &str| graph.producer(name).map(|at| &graph.nodes[at]).filter(|producer| producer.is_quantiser());
    let stored_as = |name: &String| {
        let dequantiser =
            quantiser_of(name).filter(|it| !node.is_quantiser() && it.op_type.as_deref().is_some_and(is_dequantiser));
        tensor_of(dequantiser.and_then(|it| it.inputs.first()).unwrap_or(name)).element
    };
    // The report does not mark constants. One comes from no node, and is never the first input.
    let is_weight = |at: usize| {
        let sources = std::iter::successors(Some(names[at]), |name| quantiser_of(name)?.inputs.first());
        at > 0 && sources.take(4).any(|name| graph.producer(name).is_none())
    };
    let bytes = |of_weights: bool| {
        let own = (0..names.len()).filter(|&at| is_weight(at) == of_weights);
        sum(own.map(|at| inputs[at].bytes_as(stored_as(names[at]).as_deref())))
    };
    let quantised_as =
        names.first().and_then(|name| stored_as(name)).filter(|element| Some(element) != inputs[0].element.as_ref());
    Work {
        shapes: Some(tensor::signature(&inputs, &outputs)),
        macs: node.op_type.as_deref().and_then(|op| macs_of(op, &inputs, &outputs)).or(node.macs),
        input_bytes: bytes(false),
        weight_bytes: bytes(true),
        output_bytes: sum(outputs.iter().map(|it| it.bytes_as(quantised_as.as_deref().or(it.element.as_deref())))),
    }
}
