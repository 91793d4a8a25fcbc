//! The gate's outcome as a sentence and an exit status.

use super::{Comparison, Judging};
use crate::cli::{Context, Status, console};
use crate::engine::Value;
use crate::error::{Error, Result};
use crate::render::{self, BOLD, Format, printable, unpadded};
use crate::store::RunId;

/// How a comparison stands while captures are still being gathered.
pub(in crate::cli) struct Standing {
    /// More captures would not change the outcome, or are not the remedy.
    pub(in crate::cli) is_settled: bool,
    pub(in crate::cli) summary: String,
}

/// A row of `compare_gate`.
pub(super) struct Gate {
    pub(super) outcome: Outcome,
    pub(super) reason: String,
    is_noisy: bool,
    unseen_pct: Option<f64>,
}

impl Gate {
    pub(super) fn of(comparison: &Comparison) -> Result<Self> {
        let page = comparison.page(&format!(
            "SELECT outcome, reason, captures_needed, unseen_pct FROM {} WHERE gate = '{}'",
            comparison.call("compare_gate"),
            comparison.judging.gate_name()
        ))?;
        let row = page.rows.first();
        let row = row.ok_or_else(|| Error::new("the gate gave no outcome").help("this is a bug; please report it"))?;
        Ok(Self {
            outcome: Outcome::of(&row[0]),
            reason: row[1].to_text(),
            is_noisy: row[2] != Value::Null,
            unseen_pct: row[3].as_f64(),
        })
    }
}

/// A pass is settled once it could not have missed twice the threshold. With no gate, the user also
/// wants to know whether a gain is real.
pub(in crate::cli) fn standing(
    context: &Context,
    judging: &Judging,
    base: &RunId,
    candidate: &RunId,
) -> Result<Standing> {
    context.engine()?.together(&[base, candidate], |engine| {
        let comparison = Comparison::new(&engine, judging, base, candidate);
        let gate = Gate::of(&comparison)?;
        let totals =
            comparison.page(&format!("SELECT * FROM {} ORDER BY change_pct DESC", comparison.call("compare_total")))?;
        let is_open =
            !judging.is_gated() && totals.rows.iter().any(|row| totals.get(row, "verdict").to_text() == "too_noisy");
        let is_sharp = gate.unseen_pct.is_none_or(|unseen| unseen <= 2.0 * engine.setting("min_change_pct"));
        let summary = totals.rows.first().map_or("nothing to compare".to_owned(), |row| {
            let [change, low, high] =
                ["change_pct", "change_low_pct", "change_high_pct"].map(|it| unpadded(it, totals.get(row, it)));
            format!("{change} ({low} to {high})")
        });
        Ok(Standing {
            is_settled: if gate.outcome == Outcome::Pass { is_sharp && !is_open } else { !gate.is_noisy },
            summary,
        })
    })
}

/// A failure is certain, so it outranks a doubt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Outcome {
    Pass,
    Undecided,
    Fail,
}

impl Outcome {
    /// A value of `compare_gate.outcome`.
    pub(super) fn of(value: &Value) -> Self {
        match value.to_text().as_str() {
            "pass" => Self::Pass,
            "fail" => Self::Fail,
            _ => Self::Undecided,
        }
    }

    pub(super) fn worst(outcomes: impl Iterator<Item = Self>) -> Self {
        outcomes.max().unwrap_or(Self::Pass)
    }

    pub(super) fn status(self) -> Status {
        match self {
            Self::Pass => Status::Done,
            Self::Undecided => Status::Failed,
            Self::Fail => Status::GateFailed,
        }
    }
}

pub(super) fn announce(context: &Context, outcome: Outcome, rest: &str) -> Result<()> {
    let (words, style) = match outcome {
        Outcome::Pass => ("Gate passed", BOLD),
        Outcome::Undecided => ("Gate undecided", render::severity_style("warning")),
        Outcome::Fail => ("Gate failed", render::severity_style("error")),
    };
    let text = format!(
        "{style}{}{style:#}\n",
        render::wrap("", &format!("{words}{}", printable(rest)), context.console.target().width)
    );
    match context.console.format {
        Format::Markdown => context.console.print(&format!("\n**{words}**{}\n", render::markdown(&printable(rest)))),
        Format::Table => context.console.print(&format!("\n{text}")),
        _ => {
            console::tell(&text);
            Ok(())
        }
    }
}
