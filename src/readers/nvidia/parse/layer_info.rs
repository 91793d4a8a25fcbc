//! `--exportLayerInfo`. Unless the engine was built with `--profilingVerbosity=detailed`, it has only names.

use serde::Deserialize;
use serde_json::Value;

use crate::model::Work;
use crate::model::tensor::{self, Tensor};
use crate::parse::{Damage, Head};

#[derive(Default, Clone)]
pub(crate) struct Described {
    pub(crate) name: String,
    pub(crate) layer_type: Option<String>,
    pub(crate) tactic: Option<String>,
    /// The ONNX nodes, where the release lists them.
    pub(crate) nodes: Option<Vec<String>>,
    pub(crate) work: Work,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct File {
    layers: Vec<Value>,
}

pub(crate) fn recognise(head: &Head) -> bool {
    let has_layers = head.values_of("Layers").any(|value| value.starts_with('['));
    let starts_with_them = head.text.trim_start().trim_start_matches('{').trim_start().starts_with("\"Layers\"");
    has_layers && (starts_with_them || head.has_key("Bindings"))
}

pub(crate) fn parse(text: &str) -> Result<Vec<Described>, Damage> {
    let File { layers } = serde_json::from_str(text)?;
    layers.iter().map(describe).collect::<Option<_>>().ok_or_else(|| Damage::new("has a layer with no name"))
}

fn describe(layer: &Value) -> Option<Described> {
    let text = |key: &str| layer[key].as_str().map(str::to_owned);
    let nodes = |metadata: &str| {
        let items = metadata.split(['\u{1e}', '\u{1f}']);
        items.filter_map(|it| Some(it.trim().strip_prefix("[ONNX Layer: ")?.strip_suffix(']')?.to_owned())).collect()
    };
    Some(Described {
        name: layer.as_str().map(str::to_owned).or(text("Name"))?,
        layer_type: text("LayerType"),
        tactic: text("TacticName").filter(|it| !it.is_empty()),
        nodes: layer["Metadata"].as_str().map(nodes),
        work: work(layer).unwrap_or_default(),
    })
}

fn work(layer: &Value) -> Option<Work> {
    let tensor = |it: &Value| Tensor {
        element: element(&it["Format/Datatype"]),
        shape: it["Dimensions"].as_array().and_then(|sizes| sizes.iter().map(Value::as_i64).collect()),
    };
    let side = |key: &str| Some(Vec::from_iter(layer[key].as_array()?.iter().map(tensor)));
    let (inputs, outputs) = (side("Inputs")?, side("Outputs")?);
    let is_sized = |it: &Tensor| !it.has_dynamic_batch();
    let bytes =
        |all: &[Tensor]| tensor::sum(all.iter().map(|it| it.bytes_as(it.element.as_deref()).filter(|_| is_sized(it))));
    let stored = |key: &str| {
        Some(Tensor { element: element(&layer[key]["Type"]), shape: Some(vec![layer[key]["Count"].as_i64()?]) })
    };
    // Each weight of a convolution is used once for each place in a map of its result.
    let macs = || {
        let places = outputs.first().filter(|it| is_sized(it))?.elements()?.checked_div(layer["OutMaps"].as_i64()?)?;
        places.checked_mul(layer["Weights"]["Count"].as_i64()?).filter(|macs| *macs > 0)
    };
    Some(Work {
        shapes: Some(tensor::signature(&inputs, &outputs)),
        macs: macs().filter(|_| layer["ParameterType"] == "Convolution"),
        input_bytes: bytes(&inputs),
        weight_bytes: bytes(&Vec::from_iter(["Weights", "Bias"].into_iter().filter_map(stored))),
        output_bytes: bytes(&outputs),
    })
}

/// From a bare name such as `Half`, or prose such as `Row major linear FP32`.
fn element(format: &Value) -> Option<String> {
    let named = |word: &str| match word {
        "fp32" | "float" => Some("float"),
        "fp16" | "half" => Some("float16"),
        "bf16" => Some("bfloat16"),
        "fp8" => Some("float8e4m3fn"),
        other => tensor::element_called(other),
    };
    format.as_str()?.to_lowercase().split(' ').find_map(named).map(str::to_owned)
}
