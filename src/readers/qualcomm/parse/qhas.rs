//! The summary that the viewer makes of an optrace run. It describes the first inference only.

use serde::Deserialize;

use crate::parse::json::unsigned;
use crate::parse::{Damage, Head};

pub(crate) struct Analysis {
    pub(crate) whole: Whole,
    pub(crate) ops: Vec<Op>,
}

#[derive(Deserialize)]
pub(crate) struct Rows<T> {
    pub(crate) data: Vec<T>,
}

#[derive(Deserialize)]
struct File {
    data: Tables,
}

#[derive(Deserialize)]
struct Tables {
    htp_overall_summary: Rows<Whole>,
    qnn_op_instances_nodes: Rows<Op>,
}

#[derive(Deserialize)]
pub(crate) struct Whole {
    pub(crate) time_us: f64,
    pub(crate) htp_resources: Rows<Unit>,
}

#[derive(Deserialize)]
pub(crate) struct Unit {
    #[serde(rename = "type")]
    kind: String,
    pub(crate) tid: i64,
    #[serde(deserialize_with = "unsigned")]
    pub(crate) cycles_used: i64,
    pub(crate) utilization: Option<f64>,
    pub(crate) dram_read: Option<i64>,
    pub(crate) dram_write: Option<i64>,
}

#[derive(Deserialize)]
pub(crate) struct Op {
    pub(crate) qnn_op: String,
    pub(crate) qnn_op_type: Option<String>,
    #[serde(deserialize_with = "unsigned")]
    pub(crate) cycles: i64,
    pub(crate) percent_active_cycles: Option<f64>,
    pub(crate) num_dominant_path_cycles_htp_0: Option<i64>,
    pub(crate) percent_dominant_path_cycles_htp_0: Option<f64>,
    pub(crate) dram_read: Option<i64>,
    pub(crate) dram_write: Option<i64>,
    pub(crate) vtcm_read: Option<i64>,
    pub(crate) vtcm_write: Option<i64>,
}

impl Unit {
    /// Some releases leave it unknown, and then its thread tells.
    pub(crate) fn kind(&self) -> &str {
        match (self.kind.as_str(), self.tid) {
            ("UNK", 256) => "HMX",
            ("UNK", 512..=519) => "HVX",
            (stated, _) => stated,
        }
    }
}

pub(crate) fn recognise(head: &Head) -> bool {
    head.has_pair("artifact_type", "QHAS") || head.has_key("htp_overall_summary") || head.has_key("dominant_path_htp_0")
}

pub(crate) fn parse(text: &str) -> Result<Analysis, Damage> {
    let File { data } = serde_json::from_str(text)?;
    let whole = data.htp_overall_summary.data.into_iter().next().filter(|it| (0.0..super::MOST).contains(&it.time_us));
    Ok(Analysis {
        whole: whole.ok_or_else(|| Damage::new("has no overall time"))?,
        ops: data.qnn_op_instances_nodes.data,
    })
}
