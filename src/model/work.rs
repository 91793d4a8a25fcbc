//! The arithmetic and the traffic of one node or layer.

use super::tensor::{Tensor, product};

#[derive(Debug, Default, Clone, PartialEq)]
pub(crate) struct Work {
    pub(crate) shapes: Option<String>,
    pub(crate) macs: Option<i64>,
    pub(crate) input_bytes: Option<i64>,
    pub(crate) weight_bytes: Option<i64>,
    pub(crate) output_bytes: Option<i64>,
}

impl Work {
    /// Takes from `other` what is not known yet.
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            shapes: self.shapes.or(other.shapes),
            macs: self.macs.or(other.macs),
            input_bytes: self.input_bytes.or(other.input_bytes),
            weight_bytes: self.weight_bytes.or(other.weight_bytes),
            output_bytes: self.output_bytes.or(other.output_bytes),
        }
    }
}

/// A profile leaves out weights that a kernel has repacked, and has no attributes. So products are sized from
/// their first input and their output, and any other input counts only if it has the right rank.
pub(crate) fn macs_of(op_type: &str, inputs: &[Tensor], outputs: &[Tensor]) -> Option<i64> {
    let sizes = |at: usize| inputs.get(at)?.sizes();
    let (input, output) = (sizes(0)?, outputs.iter().find_map(Tensor::sizes)?);
    let like_input = |at: usize| sizes(at).filter(|other| other.len() == input.len());
    let per = |tensor: &[i64], factors: &[i64]| product(tensor)?.checked_mul(product(factors)?);
    match op_type {
        "Conv" | "FusedConv" | "NhwcConv" | "NhwcFusedConv" | "ConvInteger" => per(&output, like_input(1)?.get(1..)?),
        "QLinearConv" => per(&output, like_input(3)?.get(1..)?),
        "ConvTranspose" => per(&input, like_input(1)?.get(1..)?),
        // However the inputs are transposed, each element of the first meets each output column.
        "Gemm" | "FusedGemm" | "QGemm" => per(&input, &[*output.last()?]),
        "FusedMatMul" | "TransposeMatMul" => match (&input[..], &output[..]) {
            ([.., a, b], [.., rows, _]) if a == rows || b == rows => per(&output, &[if a == rows { *b } else { *a }]),
            _ => per(&input, &[*output.last()?]),
        },
        "MatMul"
        | "MatMulInteger"
        | "MatMulInteger16"
        | "QLinearMatMul"
        | "MatMulIntegerToFloat"
        | "DynamicQuantizeMatMul"
        | "MatMulNBits"
        | "MatMulBnb4"
        | "GemmFastGelu" => per(&output, &[*input.last()?]),
        "LSTM" | "GRU" | "RNN" => {
            let gates = [("LSTM", 4), ("GRU", 3)].into_iter().find(|it| it.0 == op_type).map_or(1, |it| it.1);
            let ([directions, rows, width], [_, same, units]) =
                (sizes(1)?.try_into().ok()?, sizes(2)?.try_into().ok()?);
            let are_weights = input.get(2) == Some(&width) && same == rows && rows / gates == units;
            per(input.get(..2).filter(|_| are_weights)?, &[directions, rows, width.checked_add(units)?])
        }
        "Attention" | "QAttention" | "MultiHeadAttention" | "GroupQueryAttention" => {
            attention_macs(op_type, inputs, outputs)
        }
        _ => None,
    }
}

/// Every query meets every key. A causal kernel may skip up to half of that.
fn attention_macs(op_type: &str, inputs: &[Tensor], outputs: &[Tensor]) -> Option<i64> {
    let (query, result) = (inputs.first()?.sizes()?, outputs.first()?.sizes()?);
    let second = inputs.get(1).and_then(Tensor::sizes).unwrap_or_default();
    let cache = outputs.get(1).and_then(Tensor::sizes);
    let length = |shape: &[i64]| shape.iter().rev().nth(1).copied();
    let has_weights = op_type == "QAttention" || op_type == "Attention" && second.len() < 3;
    let (keys, projections) = match (&cache, &second[..]) {
        (_, &[width, columns]) if has_weights && query.last() == Some(&width) && columns / 3 == *result.last()? => {
            (length(cache.as_ref().unwrap_or(&query))?, product(&query)?.checked_mul(columns)?)
        }
        _ if has_weights => return None,
        // One buffer serves as the old cache and the new, and no shape says how full it is.
        (Some(cache), _) if inputs.iter().skip(3).any(|it| it.shape.as_ref() == Some(cache)) => return None,
        (Some(cache), _) => (length(cache)?, 0),
        (None, [_, _, _] | [_, _, _, _]) if outputs.len() == 1 => (length(&second)?, 0),
        (None, _) => return None,
    };
    // Queries that come packed with keys and values are as wide as the result.
    let is_packed = has_weights || op_type == "GroupQueryAttention" || query.len() > 4;
    let widths = product(if is_packed { &result } else { &query })?.checked_add(product(&result)?)?;
    widths.checked_mul(keys)?.checked_add(projections)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn macs_follow_each_operator_s_definition() {
        let macs = |op, inputs: &[&[i64]], output: &[i64]| {
            let tensor = |shape: &[i64]| Tensor { element: None, shape: Some(shape.to_vec()) };
            macs_of(op, &inputs.iter().map(|shape| tensor(shape)).collect::<Vec<_>>(), &[tensor(output)])
        };
        // Two groups: each of the 6 x 5 x 5 outputs sums 2 channels of 3 x 3.
        assert_eq!(macs("Conv", &[&[-1, 4, 5, 5], &[6, 2, 3, 3]], &[-1, 6, 5, 5]), Some(2700));
        // Each of the 4 x 5 x 5 inputs spreads to 6 channels of 2 x 2.
        assert_eq!(macs("ConvTranspose", &[&[1, 4, 5, 5], &[4, 6, 2, 2]], &[1, 6, 10, 10]), Some(2400));
        assert_eq!(macs("Gemm", &[&[7, 2]], &[2, 3]), Some(42));
        assert_eq!(macs("MatMul", &[&[2, 7], &[5, 7, 3]], &[5, 2, 3]), Some(210));
        // The first is transposed: 3 rows of 7 times 7 of 5.
        assert_eq!(macs("FusedMatMul", &[&[2, 7, 3]], &[2, 3, 5]), Some(2 * 3 * 7 * 5));
        assert_eq!(macs("MatMulNBits", &[&[1, 4, 64], &[32, 2, 16]], &[1, 4, 32]), Some(4 * 64 * 32));
        // Three projections of 5 tokens, then the scores and the weighted values.
        assert_eq!(macs("Attention", &[&[1, 5, 8], &[8, 24]], &[1, 5, 8]), Some(3 * 5 * 8 * 8 + 2 * 5 * 5 * 8));
        assert_eq!(macs("Attention", &[&[1, 5, 8], &[24]], &[1, 5, 8]), None);
        assert_eq!(macs("MultiHeadAttention", &[&[1, 5, 8], &[1, 9, 8], &[1, 9, 8]], &[1, 5, 8]), Some(2 * 5 * 9 * 8));
        // Four gates of 3 units, over 6 steps, each reading 5 inputs and 3 states.
        assert_eq!(macs("LSTM", &[&[6, 1, 5], &[1, 12, 5], &[1, 12, 3]], &[6, 1, 1, 3]), Some(6 * 12 * (5 + 3)));
        assert_eq!(macs("Conv", &[&[1, 4, 5, 5], &[6]], &[1, 6, 5, 5]), None);
        assert_eq!(macs("MatMul", &[&[1, -1, 7]], &[1, -1, 3]), None);
    }
}
