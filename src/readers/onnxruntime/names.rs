//! What ONNX Runtime's optimisers do to the name of a node.

use std::sync::LazyLock;

use regex::Regex;

use crate::model::operators::unquantised;

/// One thing that an optimiser appends. `_nchwc` follows the name of a tensor.
static ADDITION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(_token_\d+|/\w*(Fusion|Transformer)/?|/duplicated|(_bn|_mul)?_nchwc|_nhwc|_new_reshape)$")
        .expect("the pattern is valid")
});

/// The name, and what it was before each addition. Any of them may be a node's or a tensor's in the model.
pub(super) fn earlier(name: &str) -> Vec<String> {
    let names = std::iter::successors(Some(name), |&name| {
        let prefixes = ["fused ", "InsertedPrecisionFreeCast_"];
        prefixes
            .iter()
            .find_map(|prefix| name.strip_prefix(prefix))
            .or_else(|| Some(&name[..ADDITION.find(name)?.start()]))
    });
    names.take(8).map(str::to_owned).collect()
}

/// The node of the float model that it is named after, if that is another name than its own.
pub(super) fn origin(earlier: &[String], op_type: &str) -> Option<String> {
    let (own, first) = (earlier.first()?, earlier.last()?);
    // `Gelu_token_3` is named after no node.
    let is_made_up = own.contains("_token_") && !first.contains('/') && !first.ends_with(|c: char| c.is_ascii_digit());
    let node = unquantised(first.strip_suffix("_output_0").filter(|_| first != own).unwrap_or(first), op_type)?;
    (node != own && !node.is_empty() && !is_made_up).then(|| node.to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_layer_leads_back_to_the_float_model_s_node() {
        for (name, origin) in [
            ("/attn/MatMul/MatMulScaleFusion//MatmulTransposeFusion/", Some("/attn/MatMul")),
            ("/features.0/Conv_quant_token_1", Some("/features.0/Conv")),
            ("/relu/Relu_output_0_nchwc", Some("/relu/Relu")),
            ("InsertedPrecisionFreeCast_/relu/Relu_output_0_nchwc", Some("/relu/Relu")),
            ("fused Conv_3", Some("Conv_3")),
            ("GPT2Gelu_token_1", None),
            ("/ffn/Relu", None),
        ] {
            assert_eq!(super::origin(&super::earlier(name), "Conv").as_deref(), origin, "{name}");
        }
    }
}
