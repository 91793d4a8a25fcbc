//! `vaisql compare`. The judging is all in `sql/functions/`; this chooses the runs and shows the rows.

mod each_model;
mod pair;
mod sweep;

use super::{Context, Status, console};
use crate::engine::{Engine, quote};
use crate::error::{Error, Result};
use crate::render::{self, BOLD, Format, Page, printable};
use crate::store::RunId;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The run to compare against: a name or a selector
    base: String,
    /// One or more runs to judge
    #[arg(required = true, value_name = "CANDIDATE")]
    candidates: Vec<String>,
    /// Compare layers, or operator types, which survive a recompile that renames everything
    #[arg(long, value_enum, default_value_t)]
    by: By,
    /// Apply both selectors to each model, and give one table and one exit status
    #[arg(long)]
    each_model: bool,
    /// Show unchanged layers too
    #[arg(long)]
    all: bool,
    /// Exit 1 if anything is slower or work left the NPU, and 2 if that cannot be told
    #[arg(long, help_heading = "Gate")]
    fail_on_regression: bool,
    /// What the gate judges. Giving this turns the gate on
    #[arg(long, value_enum, help_heading = "Gate")]
    gate: Option<Gate>,
    /// A change is significant when its corrected p-value is under this [default: 0.05]
    #[arg(long, value_name = "P", help_heading = "Gate")]
    alpha: Option<String>,
    /// A median must move by more than this [default: 5]
    #[arg(long, value_name = "PERCENT", help_heading = "Gate")]
    min_change: Option<String>,
    /// A layer must move by this much of all layers' time [default: 0.1]
    #[arg(long, value_name = "PERCENT", help_heading = "Gate")]
    min_share: Option<String>,
}

#[derive(Default, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum By {
    #[default]
    Layer,
    Op,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Gate {
    /// The whole inference, each layer, and what moved off the NPU
    Layers,
    /// The same with operator types in place of layers, which is the default with --by op
    Ops,
    /// The whole inference only, for a recompile that fuses layers differently
    Total,
}

/// Two runs, and the means to ask about them.
struct Comparison<'a> {
    engine: &'a Engine,
    arguments: &'a Arguments,
    base: RunId,
    candidate: RunId,
}

pub(super) fn run(context: &Context, arguments: &Arguments) -> Result<Status> {
    let thresholds = [
        ("alpha", &arguments.alpha),
        ("min_change_pct", &arguments.min_change),
        ("min_share_pct", &arguments.min_share),
    ];
    let thresholds = thresholds.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value.clone()?)));
    let mut with_thresholds = context.clone();
    with_thresholds.options.settings.extend(thresholds);
    let engine = with_thresholds.engine()?;
    if arguments.each_model {
        let [candidate] = arguments.candidates.as_slice() else {
            return Err(Error::new("--each-model takes one candidate")
                .help("give two selectors, as in `--each-model baseline=yes latest`"));
        };
        return each_model::run(context, &engine, arguments, candidate);
    }
    let select = |selector: &String| context.store.snapshot()?.select(selector);
    let comparison = |candidate| {
        Ok(Comparison { engine: &engine, arguments, base: select(&arguments.base)?, candidate: select(candidate)? })
    };
    let comparisons = arguments.candidates.iter().map(comparison).collect::<Result<Vec<_>>>()?;
    let shown = match comparisons.as_slice() {
        [only] => pair::show(context.console, only),
        several => sweep::show(context.console, several),
    };
    // A reader that leaves early must not turn a failed gate into a pass.
    console::unless_closed(shown)?;

    let mut outcomes = Vec::new();
    for comparison in comparisons.iter().filter(|_| arguments.is_gated()) {
        let (outcome, reason) = comparison.gate()?;
        let about = if comparisons.len() > 1 { format!(" for {}", comparison.candidate) } else { String::new() };
        console::unless_closed(announce_gate(context, &outcome, &format!("{about}: {reason}.")))?;
        outcomes.push(outcome);
    }
    Ok(status_of(&outcomes))
}

impl Arguments {
    fn is_gated(&self) -> bool {
        self.fail_on_regression || self.gate.is_some()
    }

    /// The row of `compare_gate` that applies.
    fn gate_name(&self) -> &'static str {
        match (self.gate, self.by) {
            (Some(Gate::Total), _) => "total",
            (Some(Gate::Ops), _) | (None, By::Op) => "ops",
            (Some(Gate::Layers), _) | (None, By::Layer) => "layers",
        }
    }
}

impl Comparison<'_> {
    /// A table function applied to the two runs.
    fn call(&self, function: &str) -> String {
        format!("{function}({}, {})", quote(self.base.as_str()), quote(self.candidate.as_str()))
    }

    /// The function that judges what `--by` chose, and the column that names a row.
    fn items(&self) -> (String, &'static str) {
        if self.arguments.by == By::Op {
            (self.call("compare_ops"), "op_type")
        } else {
            (self.call("compare"), "layer")
        }
    }

    fn page(&self, sql: &str) -> Result<Page> {
        Page::read(self.engine.query(sql, &[&self.base, &self.candidate])?)
    }

    /// The outcome, and its reason.
    fn gate(&self) -> Result<(String, String)> {
        let page = self.page(&format!(
            "SELECT outcome, reason FROM {} WHERE gate = '{}'",
            self.call("compare_gate"),
            self.arguments.gate_name()
        ))?;
        let row = page
            .rows
            .first()
            .ok_or_else(|| Error::new("the gate gave no outcome").help("this is a bug; please report it"))?;
        Ok((row[0].to_text(), row[1].to_text()))
    }
}

/// A failure is certain, so it outranks a doubt.
fn status_of(outcomes: &[String]) -> Status {
    if outcomes.iter().any(|outcome| outcome == "fail") {
        Status::GateFailed
    } else if outcomes.iter().all(|outcome| outcome == "pass") {
        Status::Done
    } else {
        Status::Failed
    }
}

fn announce_gate(context: &Context, outcome: &str, rest: &str) -> Result<()> {
    let (words, style) = match outcome {
        "pass" => ("Gate passed", BOLD),
        "fail" => ("Gate failed", render::severity_style("error")),
        _ => ("Gate undecided", render::severity_style("warning")),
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
