//! What vaitrace writes. Its MB are 2^20 bytes, and its GOP count a MAC as two.

pub(crate) mod csv_summary;
pub(crate) mod ddr;
pub(crate) mod json_summary;
pub(crate) mod text_summary;
pub(crate) mod trace;

use crate::parse::delimited::decimal;
use crate::parse::{Properties, time};

const MIB: f64 = 1_048_576.0;

/// Any of the three summaries.
#[derive(Default)]
pub(crate) struct Summary {
    pub(crate) rows: Vec<Timed>,
    pub(crate) properties: Properties,
    /// Its last table has no closing rule.
    pub(crate) is_cut: bool,
    /// Of one core, where the file states it.
    pub(crate) peak_gmacs: Option<f64>,
}

#[derive(Default, Clone, Copy, PartialEq)]
pub(crate) enum Place {
    #[default]
    Dpu,
    /// A part of the model that runs on the CPU.
    Cpu,
    /// A function of the host's. They nest, and one of them is the wait for the DPU.
    Function,
}

/// A subgraph on one core, or a function. Times are means.
#[derive(Default)]
pub(crate) struct Timed {
    pub(crate) place: Place,
    pub(crate) name: String,
    pub(crate) core: Option<String>,
    pub(crate) op_type: Option<String>,
    pub(crate) batch: Option<i64>,
    pub(crate) calls: Option<i64>,
    pub(crate) software_ns: i64,
    pub(crate) hardware_ns: Option<i64>,
    /// For one image.
    pub(crate) macs: Option<i64>,
    /// For one call: weights, inputs and outputs. Where a file has only their sum, it stands in the middle.
    pub(crate) bytes: [Option<i64>; 3],
    pub(crate) efficiency_pct: Option<f64>,
}

impl Timed {
    pub(crate) fn macs_in_a_call(&self) -> Option<i64> {
        self.macs?.checked_mul(self.batch.unwrap_or(1))
    }

    pub(crate) fn best_ns(&self) -> i64 {
        self.hardware_ns.unwrap_or(self.software_ns)
    }
}

/// `~0` stands for anything too small to print.
fn number(cell: &str) -> Option<f64> {
    if cell.trim() == "~0" { Some(0.0) } else { decimal(cell).filter(|it| *it >= 0.0) }
}

fn ns(ms: f64) -> Option<i64> {
    time::nanoseconds(ms, time::MILLISECOND)
}

/// A count that leaves room for sums.
fn whole(amount: f64) -> Option<i64> {
    (0.0..1e15).contains(&amount).then(|| amount.round() as i64)
}

fn macs(gop: f64) -> Option<i64> {
    whole(gop * 5e8)
}

fn short_name(subgraph: &str) -> String {
    subgraph.strip_prefix("subgraph_").unwrap_or(subgraph).to_owned()
}
