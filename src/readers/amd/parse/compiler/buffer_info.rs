//! `buffer_info.json`: where the compiler put each layer's buffers. It is known only from the code
//! of AMD's debugger.

use serde_json::Value;

use super::passed_over;
use crate::model::tensor;
use crate::note::Note;
use crate::parse::{Damage, Head, json};

pub(crate) struct Buffer {
    pub(crate) layer_order: i64,
    pub(crate) layer: Option<String>,
    pub(crate) kernel: Option<String>,
    /// `ifm`, `ifm2` and so on, `wts` or `ofm`.
    pub(crate) name: String,
    pub(crate) element: Option<String>,
    /// In L1, L2 and L3. Ping and pong halves are added up.
    pub(crate) bytes: [Option<i64>; 3],
    /// Between L3 and L2.
    pub(crate) transfers: Option<i64>,
}

pub(crate) fn recognise(head: &Head) -> bool {
    head.has_key("layer_order") && (head.has_key(".meta") || head.has_key("layer_object_name"))
}

pub(crate) fn parse(text: &str) -> Result<(Vec<Buffer>, Option<Note>), Damage> {
    let content: Value = serde_json::from_str(text)?;
    let counts_bytes = content[".meta"]["flow"] == "x2";
    let layers =
        content.get("layers").unwrap_or(&content).as_object().ok_or_else(|| Damage::new("has no object of layers"))?;
    let (mut buffers, mut skipped) = (Vec::new(), 0);
    for (_, layer) in layers.iter().filter(|(key, _)| !matches!(key.as_str(), ".meta" | "buffer_map")) {
        let Some(layer_order) = json::integer(&layer["layer_order"]) else {
            skipped += 1;
            continue;
        };
        let first = |key: &str| layer[key].as_str().or(layer[key][0].as_str()).map(str::to_owned);
        let inputs = json::items(&layer["ifm"]).iter().chain(layer.get("ifm2")).zip(1..);
        let inputs = inputs.map(|(input, number)| {
            (if number == 1 { "ifm".to_owned() } else { format!("ifm{number}") }, input, "buffer_iter")
        });
        let others = [("wts", "wts_iter"), ("ofm", "super_iter")]
            .map(|(name, transfers)| (name.to_owned(), &layer[name], transfers));
        for (name, buffer, transfers) in inputs.chain(others).filter(|(_, buffer, _)| buffer.is_object()) {
            let element = buffer["dtype"].as_str().map(str::to_owned);
            let bits = if counts_bytes {
                Some(8)
            } else {
                element.as_deref().and_then(|name| tensor::element_bits(name.trim_end_matches("_t")))
            };
            let bytes = sizes(buffer).map(|size| Some(size?.checked_mul(bits?)? / 8));
            let (layer_name, kernel, transfers) =
                (first("layer_object_name"), first("kernel_name"), json::integer(&layer[transfers]));
            buffers.push(Buffer { layer_order, layer: layer_name, kernel, name, element, bytes, transfers });
        }
    }
    buffers.sort_by_key(|buffer| buffer.layer_order);
    Ok((buffers, passed_over(skipped, "layer_order")))
}

/// L1 has `[address, size]`, L2 lists of `[column, row, address, size]`, and L3 named objects.
fn sizes(buffer: &Value) -> [Option<i64>; 3] {
    let sum = |sizes: Vec<&Value>| sizes.into_iter().filter_map(json::integer).reduce(i64::saturating_add);
    let in_l2 = ["l2", "l2_ping", "l2_pong"].iter().filter_map(|key| buffer[key].as_array()).flatten();
    [
        sum(vec![&buffer["l1_ping"][1], &buffer["l1_pong"][1]]),
        sum(in_l2.map(|place| &place[3]).collect()),
        sum(buffer["l3"].as_object().into_iter().flatten().map(|(_, place)| &place["size"]).collect()),
    ]
}
