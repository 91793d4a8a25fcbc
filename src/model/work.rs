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

/// A profile leaves out weights that a kernel has repacked, so the products are sized from their
/// first input alone, and a convolution's second input counts only if its rank is a filter's.
pub(crate) fn macs_of(op_type: &str, inputs: &[Tensor], output: &Tensor) -> Option<i64> {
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
pub(crate) fn multiplies(op_type: &str) -> bool {
    let op = op_type.to_lowercase().replace("convert", "");
    ["conv", "gemm", "matmul"].iter().any(|word| op.contains(word))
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
