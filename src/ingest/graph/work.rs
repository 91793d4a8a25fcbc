//! The arithmetic and the traffic of one node.

use super::Graph;
use crate::formats::compiler::Node;
use crate::formats::tensor::{self, Tensor, product};

/// What an EP report lists in place of an optional input that is absent.
pub(super) const ABSENT: &str = "VAIP_NOT_EXISTS";

#[derive(Debug, Default, Clone, PartialEq)]
pub(in crate::ingest) struct Work {
    pub(in crate::ingest) shapes: Option<String>,
    pub(in crate::ingest) macs: Option<i64>,
    pub(in crate::ingest) input_bytes: Option<i64>,
    pub(in crate::ingest) weight_bytes: Option<i64>,
    pub(in crate::ingest) output_bytes: Option<i64>,
}

/// A profile leaves out weights that a kernel has repacked, so the products are sized from their
/// first input alone, and a convolution's second input counts only if its rank is a filter's.
pub(in crate::ingest) fn macs_of(op_type: &str, inputs: &[Tensor], output: &Tensor) -> Option<i64> {
    let input = inputs.first()?;
    let filter = |at: usize| {
        product(
            inputs
                .get(at)?
                .sizes()
                .filter(|filter| Some(filter.len()) == input.shape.as_ref().map(Vec::len))?
                .get(1..)?,
        )
    };
    match op_type {
        "Conv" | "FusedConv" | "ConvInteger" => output.elements()?.checked_mul(filter(1)?),
        "QLinearConv" => output.elements()?.checked_mul(filter(3)?),
        "ConvTranspose" => input.elements()?.checked_mul(filter(1)?),
        // However the inputs are transposed, each element of the first meets each output column.
        "Gemm" | "FusedGemm" | "QGemm" => input.elements()?.checked_mul(*output.sizes()?.last()?),
        "MatMul" | "MatMulInteger" | "QLinearMatMul" => output.elements()?.checked_mul(*input.sizes()?.last()?),
        _ => None,
    }
}

/// Whether the operator is a convolution or a matrix product, in any of their forms.
pub(in crate::ingest) fn multiplies(op_type: &str) -> bool {
    let op = op_type.to_lowercase().replace("convert", "");
    ["conv", "gemm", "matmul"].iter().any(|word| op.contains(word))
}

pub(super) fn is_quantiser(node: &Node) -> bool {
    node.op_type.as_deref().is_some_and(|op| op.ends_with("QuantizeLinear") || op.ends_with("DequantizeLinear"))
}

pub(super) fn of_nodes(graph: &Graph) -> Vec<Work> {
    graph
        .nodes
        .iter()
        .map(
            |node| {
                if graph.tensors.is_empty() {
                    Work { macs: node.macs, ..Work::default() }
                } else {
                    of_node(graph, node)
                }
            },
        )
        .collect()
}

/// In a quantised graph every operator works on floats between a DequantizeLinear and a
/// QuantizeLinear, but the hardware moves the integers on their far sides.
fn of_node(graph: &Graph, node: &Node) -> Work {
    let tensor_of = |name: &String| graph.tensors.get(name).cloned().unwrap_or_default();
    let names: Vec<&String> = node.inputs.iter().filter(|name| *name != ABSENT && !name.is_empty()).collect();
    let (inputs, outputs): (Vec<Tensor>, Vec<Tensor>) =
        (names.iter().copied().map(tensor_of).collect(), node.outputs.iter().map(tensor_of).collect());
    let quantiser_of =
        |name: &str| graph.producer(name).map(|at| &graph.nodes[at]).filter(|producer| is_quantiser(producer));
    let stored_as = |name: &String| {
        let dequantiser = quantiser_of(name).filter(|it| {
            !is_quantiser(node) && it.op_type.as_deref().is_some_and(|op| op.ends_with("DequantizeLinear"))
        });
        tensor_of(dequantiser.and_then(|it| it.inputs.first()).unwrap_or(name)).element
    };
    // The report does not mark constants. One comes from no node, and is never the first input.
    let is_weight = |at: usize| {
        let sources = std::iter::successors(Some(names[at]), |name| quantiser_of(name)?.inputs.first());
        at > 0 && sources.take(4).any(|name| graph.producer(name).is_none())
    };
    let total = |sizes: Vec<Option<i64>>| sizes.into_iter().try_fold(0_i64, |total, size| total.checked_add(size?));
    let bytes = |of_weights: bool| {
        total(
            (0..names.len())
                .filter(|&at| is_weight(at) == of_weights)
                .map(|at| inputs[at].bytes_as(stored_as(names[at]).as_deref()))
                .collect(),
        )
    };
    let quantised_as =
        names.first().and_then(|name| stored_as(name)).filter(|element| Some(element) != inputs[0].element.as_ref());
    Work {
        shapes: Some(tensor::signature(&inputs, &outputs)),
        macs: node
            .op_type
            .as_deref()
            .zip(outputs.first())
            .and_then(|(op, output)| macs_of(op, &inputs, output))
            .or(node.macs),
        input_bytes: bytes(false),
        weight_bytes: bytes(true),
        output_bytes: total(
            outputs
                .iter()
                .map(|output| output.bytes_as(quantised_as.as_deref().or(output.element.as_deref())))
                .collect(),
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macs_follow_each_operator_s_definition() {
        let macs = |op, inputs: &[&[i64]], output: &[i64]| {
            let tensor = |shape: &[i64]| Tensor { element: None, shape: Some(shape.to_vec()) };
            macs_of(op, &inputs.iter().map(|shape| tensor(shape)).collect::<Vec<_>>(), &tensor(output))
        };
        // Two groups: each of the 6 x 5 x 5 outputs sums 2 channels of 3 x 3.
        assert_eq!(macs("Conv", &[&[-1, 4, 5, 5], &[6, 2, 3, 3]], &[-1, 6, 5, 5]), Some(2700));
        // Each of the 4 x 5 x 5 inputs spreads to 6 channels of 2 x 2.
        assert_eq!(macs("ConvTranspose", &[&[1, 4, 5, 5], &[4, 6, 2, 2]], &[1, 6, 10, 10]), Some(2400));
        assert_eq!(macs("Gemm", &[&[7, 2]], &[2, 3]), Some(42));
        assert_eq!(macs("MatMul", &[&[2, 7], &[5, 7, 3]], &[5, 2, 3]), Some(210));
        assert_eq!(macs("Conv", &[&[1, 4, 5, 5], &[6]], &[1, 6, 5, 5]), None);
        assert_eq!(macs("MatMul", &[&[1, -1, 7]], &[1, -1, 3]), None);
    }
}
