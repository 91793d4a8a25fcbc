//! `vaisql compare`.

use super::{Context, Status, console};
use crate::api::{By, CompareOptions, Comparison, Gate, GateOutcome, Store};
use crate::error::Result;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The run to compare against: a name or a selector
    base: String,
    /// One or more runs to judge
    #[arg(required = true, value_name = "CANDIDATE")]
    candidates: Vec<String>,
    /// Apply both selectors to each model, and give one table and one exit status
    #[arg(long)]
    each_model: bool,
    #[command(flatten)]
    judging: Judging,
}

/// The options that every command which compares takes.
#[derive(clap::Args)]
pub(super) struct Judging {
    /// Compare layers, operator types, which survive a recompile that renames everything, or the model's blocks
    #[arg(long, value_enum, default_value_t)]
    by: By,
    /// How deep the blocks are: 1 is /encoder, and 2 is /encoder/layer.0 [default: until none has over a tenth of the time]
    #[arg(long, value_name = "N")]
    depth: Option<String>,
    /// Take all inferences as one kind, to compare runs whose inputs differ in shape
    #[arg(long)]
    ignore_shapes: bool,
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

pub(super) fn run(context: &Context, arguments: &Arguments) -> Result<Status> {
    let (store, options) = arguments.judging.resolve(context)?;
    let options = CompareOptions { each_model: arguments.each_model, ..options };
    show(context, &store.compare(&arguments.base, &arguments.candidates, &options)?)
}

/// A reader that leaves early must not turn a failed gate into a pass.
pub(super) fn show(context: &Context, comparison: &Comparison) -> Result<Status> {
    console::unless_closed(context.console.print_report(&comparison.report))?;
    Ok(match comparison.outcome {
        None | Some(GateOutcome::Pass) => Status::Done,
        Some(GateOutcome::Undecided) => Status::Failed,
        Some(GateOutcome::Fail) => Status::GateFailed,
    })
}

impl Judging {
    /// The store with the settings that these options stand for, and the rest of them.
    pub(super) fn resolve(&self, context: &Context) -> Result<(Store, CompareOptions)> {
        let settings = [
            ("block_depth", self.depth.as_deref()),
            ("alpha", self.alpha.as_deref()),
            ("min_change_pct", self.min_change.as_deref()),
            ("min_share_pct", self.min_share.as_deref()),
            ("ignore_shapes", self.ignore_shapes.then_some("1")),
        ];
        let mut given = settings.into_iter().filter_map(|(name, value)| Some((name, value?)));
        let store = given.try_fold(context.store.clone(), |store, (name, value)| store.with_setting(name, value))?;
        let gate = self.gate.or(self.fail_on_regression.then(|| self.by.gate()));
        Ok((
            store,
            CompareOptions {
                by: self.by,
                gate,
                all: self.all,
                each_model: false,
                only_rows: !context.console.format.is_for_people(),
            },
        ))
    }
}
