//! The VAIML flow's lists of nodes: their work, their placement, and why some were refused.
//!
//! The CSV writers do not quote, so a comma in a name shifts the columns. Each row is therefore
//! read from the field that cannot hold one.

use serde_json::Value;

use super::{Build, Node, passed_over};
use crate::formats::{Damage, Head, json};

const WORK_HEADER: [&str; 2] = ["node", "ops"];
const PLACEMENT_HEADER: [&str; 3] = ["node", "type", "subgraph/customop"];

pub(in crate::formats) fn recognise_work(head: &Head) -> bool {
    rows(&head.text, &WORK_HEADER).is_ok()
}

pub(in crate::formats) fn recognise_placement(head: &Head) -> bool {
    rows(&head.text, &PLACEMENT_HEADER).is_ok()
}

pub(in crate::formats) fn recognise_reasons(head: &Head) -> bool {
    head.text.trim_start().starts_with('[') && head.has_key("reason") && head.has_key("node_name")
}

/// `gops.csv`: `Node,OPs,Note`, where an operation is half a MAC.
pub(crate) fn parse_work(text: &str) -> Result<Build, Damage> {
    let rows = rows(text, &WORK_HEADER)?;
    let node = |cells: &Vec<String>| {
        let at = cells.iter().rposition(|cell| cell.parse::<f64>().is_ok_and(f64::is_finite)).filter(|at| *at > 0)?;
        let is_known = !cells[at..].iter().any(|note| note.contains("unknown shapes"));
        let macs = cells[at]
            .parse::<f64>()
            .ok()
            .filter(|operations| is_known && *operations >= 0.0)
            .map(|operations| (operations / 2.0).round() as i64);
        Some(Node { name: cells[..at].join(","), macs, ..Node::default() })
    };
    let facts: Vec<Node> = rows.iter().filter_map(node).collect();
    Ok(Build {
        notes: passed_over(rows.len() - facts.len(), "count of operations").into_iter().collect(),
        facts,
        ..Build::default()
    })
}

/// `graph_partition_trace.csv`: `Node, Type, Subgraph/CustomOp, Status`. No subgraph means the CPU.
pub(crate) fn parse_placement(text: &str) -> Result<Build, Damage> {
    let rows = rows(text, &PLACEMENT_HEADER)?;
    let node = |cells: &Vec<String>| {
        let is_op_type = |cell: &str| {
            cell.starts_with(|c: char| c.is_ascii_uppercase())
                && cell.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        };
        let is_subgraph = |cell: &str| cell.is_empty() || cell.starts_with("vaiml");
        let found =
            (1..cells.len().saturating_sub(1)).find(|&at| is_op_type(&cells[at]) && is_subgraph(&cells[at + 1]));
        let at = found.or((cells.len() >= 2).then_some(1))?;
        let subgraph = cells.get(at + 1).filter(|subgraph| !subgraph.is_empty());
        let is_on_cpu = subgraph.is_none_or(|subgraph| subgraph.to_lowercase().contains("cpu"));
        let status = cells.get(at + 2..).map(|status| status.join(", ").trim_end_matches([',', ' ']).to_owned());
        Some(Node {
            name: cells[..at].join(","),
            op_type: Some(cells[at].clone()),
            placement: Some(if is_on_cpu { "CPU" } else { "VAIML" }.to_owned()),
            subgraph: subgraph.cloned(),
            reason: status.filter(|status| is_on_cpu && !status.is_empty()),
            ..Node::default()
        })
    };
    let nodes: Vec<Node> = rows.iter().filter_map(node).collect();
    Ok(Build {
        notes: passed_over(rows.len() - nodes.len(), "operator type").into_iter().collect(),
        nodes,
        ..Build::default()
    })
}

/// `aie_unsupported_original_ops_with_reasons.json`: a list of objects.
pub(crate) fn parse_reasons(text: &str) -> Result<Build, Damage> {
    let entries: Vec<Value> = serde_json::from_str(text)?;
    let node = |entry: &Value| {
        let name = entry["node_name"].as_str().or(entry["name"].as_str())?.to_owned();
        let reason = entry.get("reason").filter(|reason| !reason.is_null())?;
        let reason = reason
            .as_array()
            .map_or_else(|| json::text(reason), |all| all.iter().map(json::text).collect::<Vec<_>>().join("; "));
        Some(Node { name, placement: Some("CPU".to_owned()), reason: Some(reason), ..Node::default() })
    };
    let facts: Vec<Node> = entries.iter().filter_map(node).collect();
    Ok(Build {
        notes: passed_over(entries.len() - facts.len(), "name or reason").into_iter().collect(),
        facts,
        ..Build::default()
    })
}

/// The cells of each row after the header. A spreadsheet may have changed the delimiter, added
/// quotes, or put a title above.
fn rows(text: &str, header: &[&str]) -> Result<Vec<Vec<String>>, Damage> {
    let cells = |line: &str, delimiter: char| -> Vec<String> {
        line.split(delimiter).map(|cell| cell.trim().trim_matches('"').trim().to_owned()).collect()
    };
    let is_header = |line: &str, delimiter| {
        line.len() < 200 && cells(&line.to_lowercase(), delimiter).iter().take(header.len()).eq(header)
    };
    let lines = || text.split(['\n', '\r']).filter(|line| !line.trim_matches([',', ';', '\t', ' ']).is_empty());
    let found = lines()
        .take(10)
        .enumerate()
        .find_map(|(at, line)| Some((at, [',', ';', '\t', '|'].into_iter().find(|&it| is_header(line, it))?)));
    let (at, delimiter) =
        found.ok_or_else(|| Damage::new(format!("has no header row that begins `{}`", header.join(","))))?;
    Ok(lines().skip(at + 1).filter(|line| !is_header(line, delimiter)).map(|line| cells(line, delimiter)).collect())
}
