//! `--json_summary`, the only output that names the device.

use serde_json::Value;

use super::{Summary, Timed, ns, short_name, whole};
use crate::parse::{Damage, Head, json};

pub(crate) fn recognise(head: &Head) -> bool {
    head.has_key("subg_name") || head.has_key("vaitrace_environment")
}

pub(crate) fn parse(text: &str) -> Result<Summary, Damage> {
    let file: Value = serde_json::from_str(text)?;
    let cores = file["dpu"]["profiling"].as_object().ok_or_else(|| Damage::new("has no dpu.profiling"))?;
    let rows = cores.iter().flat_map(|(core, rows)| json::items(rows).iter().map(move |row| timed(core, row)));
    let rows = rows.collect::<Option<_>>().ok_or_else(|| Damage::new("has a subgraph with no name or no avg_time"))?;
    let core = &file["dpu"]["ip"]["cores"][0];
    let of_core = ["arch", "pl_freq", "aie_freq"].map(|key| (format!("dpu.{key}"), &core[key]));
    let of_board = ["idle", "average", "peak"].map(|key| (format!("power.{key}"), &file["board"]["power"][key]));
    let known = of_core.into_iter().chain(of_board).filter(|(_, value)| !value.is_null());
    Ok(Summary {
        is_cut: false,
        rows,
        properties: known.map(|(key, value)| (key, json::text(value))).collect(),
        // For a part that it does not know, the tool takes a peak of 1.
        peak_gmacs: json::number(&core["peak_ops"]).map(|ops| ops / 2e9).filter(|gmacs| *gmacs > 1.0),
    })
}

fn timed(core: &str, row: &Value) -> Option<Timed> {
    let count = |key: &str| json::number(&row[key]).and_then(whole);
    Some(Timed {
        name: short_name(row["subg_name"].as_str()?),
        core: Some(core.to_owned()),
        batch: count("batch"),
        calls: count("runs"),
        software_ns: ns(json::number(&row["avg_time"])?)?,
        hardware_ns: json::number(&row["hardware_time"]).and_then(ns).filter(|ns| *ns > 0),
        macs: count("workload").map(|operations| operations / 2),
        bytes: ["read_weight_bias_size", "read_feature_map_size", "write_feature_map_size"].map(count),
        efficiency_pct: json::number(&row["efficiency"]).map(|fraction| 100.0 * fraction),
        ..Timed::default()
    })
}
