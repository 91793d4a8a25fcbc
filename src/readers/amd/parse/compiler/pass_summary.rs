//! The VAIML pass summaries: `label: value` lines. The final one is known only from AMD's tutorials.

use super::{Build, model_name};
use crate::parse::{self, Damage, Head};

/// The labels that describe the build, and not how long it took or where it ran.
const KEPT: [&str; 8] = [
    "overlay",
    "model signature",
    "vaip commit",
    "model data type",
    "device data type",
    "device",
    "target device",
    "npu frequency",
];

pub(crate) fn recognise_final(head: &Head) -> bool {
    has_title(head, "Final Summary of")
}

pub(crate) fn recognise_preliminary(head: &Head) -> bool {
    has_title(head, "Summary of")
}

fn has_title(head: &Head, words: &str) -> bool {
    parse::lines(&head.text).take(5).any(|line| ["--", words, "VAIML Pass"].iter().all(|part| line.contains(part)))
}

pub(crate) fn parse(text: &str) -> Result<Build, Damage> {
    let (mut build, mut is_in_settings) = (Build::default(), false);
    let (mut left_out, mut dropped) = (None, 0);
    for line in parse::lines(text).filter(|line| !line.trim().is_empty()) {
        let (label, value) = line.split_once(':').unwrap_or((line, ""));
        let (label, value) = (label.trim().to_lowercase(), value.trim());
        let is_indented = line.starts_with([' ', '\t']);
        is_in_settings = label == "compiler information" || (is_in_settings && is_indented);
        // A count may be followed by its share in brackets.
        let number = value.split(['(', ' ']).next().and_then(|number| number.replace(',', "").parse::<f64>().ok());
        let (count, macs) = (number.map(|count| count as i64), number.map(|gops| (gops * 5e8).round() as i64));
        match label.as_str() {
            "model" => build.model = model_name(value),
            "number of operators in the model" => build.totals.nodes = count,
            "gops of the model" => build.totals.macs = macs,
            // Supported does not mean offloaded.
            "number of operators offloaded by vaiml" => build.totals.npu_nodes = count,
            "gops offloaded by vaiml" => build.totals.npu_macs = macs,
            "number of subgraphs offloaded by vaiml" | "number of partitions offloaded to npu" => {
                build.totals.npu_subgraphs = count
            }
            "number of subgraphs supported by vaiml" if count == Some(0) => {
                (build.totals.npu_nodes, build.totals.npu_subgraphs) = (count, count);
            }
            _ if label.starts_with("number of subgraphs with compilation errors") => {
                build.totals.failed_subgraphs = count
            }
            _ if label.starts_with("number of subgraphs below") || label.starts_with("number of subgraphs above") => {
                left_out = count.map(|count| count.saturating_add(left_out.unwrap_or(0))).or(left_out);
            }
            _ if label.contains("(dropped)") => dropped += 1,
            _ if label.starts_with("subgraph vaiml_par_") => {
                build.kept_subgraphs.extend(label.split(' ').nth(1).map(str::to_owned))
            }
            "type" if is_indented && value.eq_ignore_ascii_case("cpu") => drop(build.kept_subgraphs.pop()),
            _ if !value.is_empty() && (is_in_settings || KEPT.contains(&label.as_str())) => {
                build.properties.push((format!("vaiml.{}", label.replace(' ', "_")), value.to_owned()));
            }
            _ => {}
        }
    }
    build.totals.dropped_subgraphs = left_out.or((dropped > 0).then_some(dropped));
    if build.model.is_none() && build.properties.is_empty() && build.totals == super::Totals::default() {
        return Err(Damage::new("has none of the lines of a pass summary"));
    }
    Ok(build)
}
