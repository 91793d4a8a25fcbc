//! The counters with `-json_stats`. Times are numbers from the C++ app and strings from Python's.

use serde_json::Value;

use super::{Counter, Counters, status};
use crate::note::Note;
use crate::parse::time::{MILLISECOND, nanoseconds};
use crate::parse::{Damage, Head, json};

pub(crate) fn recognise(head: &Head) -> bool {
    head.has_key("detailed_performance") || head.has_key("avg_performance")
}

pub(crate) fn parse(text: &str) -> Result<Counters, Damage> {
    let file: Value = serde_json::from_str(text)?;
    let blocks = file.get("detailed_performance").or(file.get("avg_performance")).map(json::items).unwrap_or_default();
    let time = |value: &Value| nanoseconds(json::number(value)?, MILLISECOND);
    let mut counters = Counters::default();
    for (request, block) in blocks.iter().enumerate() {
        let nodes = block["nodes"].as_array().map(Vec::as_slice).unwrap_or_default();
        counters.is_sorted |= nodes.iter().any(|node| node.get("%").is_some());
        let counter = |node: &Value| {
            let [layer_type, exec_type] =
                ["node_type", "exec_type"].map(|key| node[key].as_str().unwrap_or_default().to_owned());
            let (name, status) = (node["name"].as_str()?.to_owned(), status(node["status"].as_str()?)?);
            Some(Counter {
                name,
                status,
                layer_type,
                exec_type,
                real_ns: time(&node["real_time"])?,
                cpu_ns: time(&node["cpu_time"]),
            })
        };
        let rows = nodes.iter().map(counter).collect::<Option<_>>();
        let rows =
            rows.ok_or_else(|| Damage::new(format!("has a node with no name, status or time in request {request}")))?;
        counters.end_block(rows, time(&block["total_real_time"]));
    }
    if counters.blocks.is_empty() {
        return Err(Damage::new("lists no nodes"));
    }
    counters.is_fragment =
        file["report_type"] == "average" && matches!(&counters.blocks[..], [only] if only.len() == 1);
    if counters.is_fragment {
        counters.notes.push(Note::warning(
            "counters_incomplete",
            "Python's benchmark_app writes only the model's first node to its average JSON report, so no layer is timed",
            "run it with -report_type detailed_counters, or without -json_stats",
        ));
    }
    Ok(counters)
}
