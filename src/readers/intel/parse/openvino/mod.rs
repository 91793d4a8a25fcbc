//! What OpenVINO's benchmark_app writes. Its counters are means over a request's inferences, with
//! no start times.

pub(crate) mod console;
pub(crate) mod counters_csv;
pub(crate) mod counters_json;
pub(crate) mod graph;
pub(crate) mod provider_csv;
pub(crate) mod report;

use crate::note::{COPY_AGAIN, Note};
use crate::parse::time;
use crate::wording::duration;

/// One layer in one infer request.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Counter {
    pub(crate) name: String,
    /// `EXECUTED`, `NOT_RUN` or `OPTIMIZED_OUT`.
    pub(crate) status: String,
    pub(crate) layer_type: String,
    pub(crate) exec_type: String,
    pub(crate) real_ns: i64,
    pub(crate) cpu_ns: Option<i64>,
}

/// The counters of one file.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Counters {
    /// One per infer request.
    pub(crate) blocks: Vec<Vec<Counter>>,
    /// By time, and so a copy of another file if there is one.
    pub(crate) is_sorted: bool,
    /// It is known to lack most layers, so shares would be wrong.
    pub(crate) is_fragment: bool,
    pub(crate) notes: Vec<Note>,
}

impl Counter {
    pub(crate) fn is_executed(&self) -> bool {
        self.status == "EXECUTED"
    }
}

impl Counters {
    /// Takes a whole block. Its stated total is a check, within the rounding of each row.
    fn end_block(&mut self, block: Vec<Counter>, stated_ns: Option<i64>) {
        let sum = time::total(block.iter().map(|counter| counter.real_ns));
        let rounding = 500 * block.len() as i64 + 5000;
        if let Some(stated) = stated_ns.filter(|stated| (stated - sum).abs() > rounding) {
            let [sum, stated] = [sum, stated].map(|ns| duration(ns as f64 / 1e3));
            let message =
                format!("the rows of request {} add up to {sum}, and its total says {stated}", self.blocks.len());
            self.notes.push(Note::warning("total_mismatch", message, "if the file was edited, take the original"));
        }
        self.blocks.extend((!block.is_empty()).then_some(block));
    }

    /// Takes a block that lacks its total. Among whole ones, it would count its missing layers as zero.
    fn end_cut_block(&mut self, block: Vec<Counter>) {
        if block.is_empty() {
            return;
        }
        let is_short = self.blocks.first().is_some_and(|whole| block.len() < whole.len());
        let outcome = if is_short { "it is left out" } else { "layers may be missing" };
        let message = format!("request {} ends before its total, so {outcome}", self.blocks.len());
        self.notes.push(Note::error("file_cut_off", message, COPY_AGAIN));
        self.blocks.extend((!is_short).then_some(block));
    }
}

fn status(text: &str) -> Option<String> {
    let status = text.trim().trim_start_matches("Status.").to_uppercase();
    ["EXECUTED", "NOT_RUN", "OPTIMIZED_OUT", "INVALID_STATUS"].contains(&status.as_str()).then_some(status)
}

/// Python's `H:MM:SS.ffffff`, in seconds.
fn clock_time(text: &str) -> Option<f64> {
    let parts: Vec<f64> = text.trim().split(':').map(|part| part.parse().ok()).collect::<Option<_>>()?;
    let [hours, minutes, seconds] = parts[..] else { return None };
    Some(hours * 3600.0 + minutes * 60.0 + seconds)
}
