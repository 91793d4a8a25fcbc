//! The compiler's files. Each says something different about one build, so each parses into a
//! `Build` with only its own part filled in.

pub(crate) mod buffer_info;
pub(crate) mod config;
pub(crate) mod context;
pub(crate) mod ep_report;
pub(crate) mod fused_graph;
pub(crate) mod node_lists;
pub(crate) mod pass_summary;

use crate::model::tensor::Tensor;
use crate::model::{Node, Totals};
use crate::note::Note;
use crate::parse::Properties;

#[derive(Default)]
pub(crate) struct Build {
    pub(crate) model: Option<String>,
    pub(crate) properties: Properties,
    /// The nodes of the model's graph, if the file lists them.
    pub(crate) nodes: Vec<Node>,
    /// What the file says about nodes that another file lists.
    pub(crate) facts: Vec<Node>,
    pub(crate) tensors: Vec<(String, Tensor)>,
    pub(crate) totals: Totals,
    /// The subgraphs that a summary describes, other than as left on the CPU.
    pub(crate) kept_subgraphs: Vec<String>,
    pub(crate) notes: Vec<Note>,
}

/// `NPU` or `CPU`. Custom operators pass their own names through. One that is not known is kept.
pub(crate) fn device_of(placement: &str) -> &str {
    match placement.to_uppercase().as_str() {
        "CPU" | "VITIS_EP_CPU" | "CONCAT" | "QDQ_OP" | "QDQUNSQUEEZE" => "CPU",
        "NPU" | "DPU" | "IPU" | "VAIML" | "AIE" | "DOD" | "GQA" => "NPU",
        other if other.contains("MATMULNBITS") || other.contains("MATMUL_NBITS") => "NPU",
        _ => placement,
    }
}

/// The file's stem. The rest of the path belongs to the compiling machine and holds user names.
fn model_name(path: &str) -> Option<String> {
    let file = path.rsplit(['/', '\\']).next()?;
    let name = file.strip_suffix(".onnx").unwrap_or(file);
    (path != "N/A" && !name.is_empty()).then(|| name.to_owned())
}

/// For a format that is known only by inference.
fn passed_over(entries: usize, lacking: &str) -> Option<Note> {
    (entries > 0).then(|| {
        let message = format!("passed over {} with no {lacking}", crate::wording::count(entries, "item"));
        Note::warning("entries_skipped", message, "this file's layout is not public; the rest of it was used")
    })
}
