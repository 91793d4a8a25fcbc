//! The element type of each operator's outputs.

use super::Call;
use super::alike::{BROADCASTING, KEEPING};
use crate::model::operators::{is_dequantiser, is_quantiser};
use crate::model::tensor::element_named;

/// They change the shape of their first input, and keep its type.
const OTHERS: &str = "Attention Concat Conv ConvTranspose DepthToSpace Dropout DynamicQuantizeMatMul Einsum Expand Flatten \
    FusedConv FusedGemm FusedMatMul GRU Gather GatherElements GatherND Gemm GemmFastGelu GridSample GroupQueryAttention LSTM \
    MatMul MatMulBnb4 MatMulNBits MultiHeadAttention Pad QGemm RNN Range Reshape Resize SkipLayerNormalization \
    SkipSimplifiedLayerNormalization Slice SpaceToDepth Split Squeeze Tile TopK Transpose TransposeMatMul Unsqueeze Upsample";

pub(super) fn of(call: &Call, output: usize) -> Option<&'static str> {
    let input = |at: usize| call.input(at)?.element;
    let named = |attribute: &str| element_named(usize::try_from(call.int(attribute)?).ok()?);
    match (call.op(), output) {
        _ if call.step.is_opaque => None,
        ("Cast", _) => named("to"),
        ("CastLike" | "Where", _) => input(1),
        ("Shape" | "Size" | "NonZero" | "ArgMax" | "ArgMin" | "NonMaxSuppression", _) => Some("int64"),
        ("TopK" | "MaxPool" | "Unique", 1..) => Some("int64"),
        ("Equal" | "Less" | "LessOrEqual" | "Greater" | "GreaterOrEqual" | "IsNaN" | "IsInf", _) => Some("bool"),
        ("Dropout", 1) => Some("bool"),
        ("MatMulInteger" | "ConvInteger", _) | ("EmbedLayerNormalization", 1) => Some("int32"),
        ("EmbedLayerNormalization" | "GatherBlockQuantized" | "OneHot" | "MatMulIntegerToFloat" | "QAttention", _) => {
            input(2)
        }
        ("DynamicQuantizeLinear", _) => Some(if output == 1 { "float" } else { "uint8" }),
        ("QGemm", _) if call.input(7).is_none() => Some("float"),
        ("QLinearConv" | "QLinearMatMul", _) => input(7),
        ("QLinearConcat", _) => input(1),
        ("ConstantOfShape", _) => match call.step.attributes.get("value") {
            Some(value) => crate::model::tensor::element_called(value["type"].as_str()?),
            None => Some("float"),
        },
        ("If", _) => input(1 + output),
        (op, _) if is_quantiser(op) => {
            input(2).or(named("output_dtype")).or(call.input(2).is_none().then_some("uint8"))
        }
        (op, _) if is_dequantiser(op) => input(1),
        (op, _) if op.starts_with("Reduce") || op.starts_with("QLinear") || op.ends_with("Pool") => input(0),
        _ => named("dtype").or(input(0).filter(|_| [KEEPING, BROADCASTING, OTHERS].iter().any(|it| call.is_among(it)))),
    }
}
