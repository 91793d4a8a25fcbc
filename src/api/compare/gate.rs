//! The gate's outcome and its sentence.

use super::{CompareOptions, Pair};
use crate::api::Store;
use crate::engine::Value;
use crate::error::{Error, Result};
use crate::render::{self, BOLD, Block, Document, unpadded};
use crate::store::RunId;

/// How a comparison stands while captures are still being gathered.
pub(crate) struct Standing {
    /// More captures would not change the outcome, or are not the remedy.
    pub(crate) is_settled: bool,
    pub(crate) summary: String,
}

/// A row of `compare_gate`.
pub(super) struct Judged {
    pub(super) outcome: GateOutcome,
    pub(super) reason: String,
    is_noisy: bool,
    unseen_pct: Option<f64>,
}

impl Judged {
    pub(super) fn of(pair: &Pair) -> Result<Self> {
        let page = pair.page(&format!(
            "SELECT outcome, reason, captures_needed, unseen_pct FROM {} WHERE gate = '{}'",
            pair.call("compare_gate"),
            pair.options.gate_name()
        ))?;
        let row = page.rows.first();
        let row = row.ok_or_else(|| Error::new("the gate gave no outcome").help("this is a bug; please report it"))?;
        Ok(Self {
            outcome: GateOutcome::of(&row[0]),
            reason: row[1].to_text(),
            is_noisy: row[2] != Value::Null,
            unseen_pct: row[3].as_f64(),
        })
    }
}

/// A pass is settled once it could not have missed twice the threshold. With no gate, the user also
/// wants to know whether a gain is real.
pub(crate) fn standing(store: &Store, options: &CompareOptions, base: &RunId, candidate: &RunId) -> Result<Standing> {
    store.engines()?.together(&[base, candidate], |engine| {
        let pair = Pair::new(&engine, options, base, candidate);
        let gate = Judged::of(&pair)?;
        let totals = pair.page(&format!("SELECT * FROM {} ORDER BY change_pct DESC", pair.call("compare_total")))?;
        let is_open =
            options.gate.is_none() && totals.rows.iter().any(|row| totals.get(row, "verdict").to_text() == "too_noisy");
        let is_sharp = gate.unseen_pct.is_none_or(|unseen| unseen <= 2.0 * engine.setting("min_change_pct"));
        let summary = totals.rows.first().map_or("nothing to compare".to_owned(), |row| {
            let [change, low, high] =
                ["change_pct", "change_low_pct", "change_high_pct"].map(|it| unpadded(it, totals.get(row, it)));
            format!("{change} ({low} to {high})")
        });
        Ok(Standing {
            is_settled: if gate.outcome == GateOutcome::Pass { is_sharp && !is_open } else { !gate.is_noisy },
            summary,
        })
    })
}

/// What a gate decided. A failure is certain, so it outranks a doubt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum GateOutcome {
    /// Nothing is slower.
    Pass,
    /// The captures cannot tell.
    Undecided,
    /// Something is slower, or work left the NPU.
    Fail,
}

impl GateOutcome {
    /// A value of `compare_gate.outcome`.
    pub(super) fn of(value: &Value) -> Self {
        match value.to_text().as_str() {
            "pass" => Self::Pass,
            "fail" => Self::Fail,
            _ => Self::Undecided,
        }
    }

    pub(super) fn announce(self, rest: String, options: &CompareOptions, document: &mut Document) {
        let block = match self {
            Self::Pass => Block::Outcome("Gate passed", BOLD, rest),
            Self::Undecided => Block::Outcome("Gate undecided", render::severity_style("warning"), rest),
            Self::Fail => Block::Outcome("Gate failed", render::severity_style("error"), rest),
        };
        if options.only_rows {
            document.aside(block);
        } else {
            document.blank_line();
            document.push(block);
        }
    }
}
