//! Kinds of operator, by the names that ONNX and the runtimes give them.

/// Whether it is a convolution, a matrix product, attention or a recurrent node, in any of their forms.
pub(crate) fn multiplies(op_type: &str) -> bool {
    let op = op_type.to_lowercase().replace("conver", "");
    ["conv", "gemm", "matmul", "fullyconnected", "einsum", "lstm", "gru", "rnn"].iter().any(|word| op.contains(word))
        || attends(op_type)
}

/// Whether it holds several products.
pub(crate) fn attends(op_type: &str) -> bool {
    op_type.contains("Attention") || ["MHA", "SDPA"].contains(&op_type)
}

pub(crate) fn is_quantiser(op_type: &str) -> bool {
    op_type.ends_with("QuantizeLinear")
}

pub(crate) fn is_dequantiser(op_type: &str) -> bool {
    op_type.ends_with("DequantizeLinear")
}

/// Whether it changes only a tensor's type, layout or place.
pub(crate) fn converts(op_type: &str) -> bool {
    let starts = ["Reorder", "Reformat", "Memcpy", "Transpose", "Cast", "Convert", "Reshape", "Squeeze", "Unsqueeze"];
    is_quantiser(op_type)
        || is_dequantiser(op_type)
        || starts.iter().any(|it| op_type.starts_with(it)) && !multiplies(op_type)
}

/// The node of the float model that one of a quantised model stands for.
pub(crate) fn unquantised<'a>(name: &'a str, op_type: &str) -> Option<&'a str> {
    if is_quantiser(op_type) || is_dequantiser(op_type) || name.ends_with("_output_quantized_cast") {
        return None;
    }
    let suffixes = ["_quant_scales_mul", "_quant_output_scale_mul", "_quant", "_Q4", "_Q8"];
    let own = suffixes.iter().find_map(|suffix| name.strip_suffix(suffix));
    // A Gemm is first split into a MatMul and an Add.
    let whole = ["Gemm_MatMul", "Gemm_Add"].into_iter().find(|end| own.unwrap_or(name).ends_with(end));
    Some(own.unwrap_or(name)).map(|it| &it[..it.len() - whole.map_or(0, |end| end.len() - "Gemm".len())])
}
