//! Two runs whose layers different tools timed: what each side's figures are, and their blocks side by side.

use super::Pair;
use crate::engine::Value;
use crate::error::Result;
use crate::render::{Block, Document, Look};
use crate::wording::duration;

const ROWS: usize = 30;

pub(super) fn describe(pair: &Pair, document: &mut Document) -> Result<()> {
    let tools = pair.panel("tools")?;
    document.blank_line();
    for (row, side) in tools.rows.iter().zip(["base", "candidate"]) {
        let [run, tool, device, includes, unit] =
            ["run", "tool", "device", "includes", "layers_in"].map(|column| tools.get(row, column).to_text());
        let latency = tools.get(row, "latency_us").as_f64();
        let latency =
            latency.map_or("no latency was measured".to_owned(), |us| format!("{} ({includes})", duration(us)));
        let layers = if device.is_empty() {
            "It has no layers".to_owned()
        } else {
            format!("Its layers, on {device}, are in {unit}")
        };
        document.push(Block::Paragraph(format!("The {side}, {run}, by {tool}: {latency}. {layers}.")));
    }
    let blocks = pair.panel("blocks_side_by_side")?;
    let is_shared = |row: &Vec<Value>| {
        blocks.get(row, "block").to_text() != "/(rest)"
            && ["base_us", "candidate_us"].iter().all(|it| *blocks.get(row, it) != Value::Null)
    };
    let advice = match blocks.rows.iter().any(is_shared) {
        true => "No block is judged. Their shares carry over better than their times.",
        false => {
            "The runs share no block. Blocks come from the layers' names, so run one ONNX file on both, and give it to `ingest --onnx`."
        }
    };
    let look = Look { is_report: true, rows: (!pair.options.all).then_some(ROWS), ..Look::default() };
    document.section("Blocks side by side", blocks, &look);
    document.blank_line();
    document.push(Block::Paragraph(advice.to_owned()));
    Ok(())
}
