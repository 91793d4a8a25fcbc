//! `vaisql compare`. The judging is all in `sql/functions/`; this chooses the runs and shows the rows.

mod each_model;
mod gate;
mod pair;
mod sweep;

pub(super) use gate::{Standing, standing};

use super::{Context, Status, console};
use crate::engine::{Engine, Rows, quote};
use crate::error::{Error, Result};
use crate::render::Page;
use crate::store::RunId;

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
    /// Compare layers, or operator types, which survive a recompile that renames everything
    #[arg(long, value_enum, default_value_t)]
    by: By,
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
    judging: &'a Judging,
    base: RunId,
    candidate: RunId,
}

pub(super) fn run(context: &Context, arguments: &Arguments) -> Result<Status> {
    let context = &arguments.judging.apply_to(context);
    if arguments.each_model {
        let [candidate] = arguments.candidates.as_slice() else {
            return Err(Error::new("--each-model takes one candidate")
                .help("give two selectors, as in `--each-model baseline=yes latest`"));
        };
        return each_model::run(context, &context.engine()?, arguments, candidate);
    }
    let select = |selector: &String| context.store.snapshot()?.select(selector);
    let base = select(&arguments.base)?;
    show(context, &arguments.judging, &base, &arguments.candidates.iter().map(select).collect::<Result<Vec<_>>>()?)
}

/// `context` has had the thresholds applied to it.
pub(super) fn show(context: &Context, judging: &Judging, base: &RunId, candidates: &[RunId]) -> Result<Status> {
    // The engine keeps what it computed for the gates, so that a slow reader need not hold the store.
    let (gates, engine) = context.engine()?.together(&Vec::from_iter(candidates.iter().chain([base])), |engine| {
        let gated = candidates.iter().filter(|_| judging.is_gated());
        let gates = gated.map(|candidate| gate::Gate::of(&Comparison::new(&engine, judging, base, candidate)));
        Ok((gates.collect::<Result<Vec<_>>>()?, engine))
    })?;
    let comparisons = Vec::from_iter(candidates.iter().map(|it| Comparison::new(&engine, judging, base, it)));
    let shown = match comparisons.as_slice() {
        [only] => pair::show(context.console, only),
        several => sweep::show(context.console, several),
    };
    // A reader that leaves early must not turn a failed gate into a pass.
    console::unless_closed(shown)?;
    for (gate, candidate) in gates.iter().zip(candidates) {
        let about = if candidates.len() > 1 { format!(" for {candidate}") } else { String::new() };
        console::unless_closed(gate::announce(context, gate.outcome, &format!("{about}: {}.", gate.reason)))?;
    }
    Ok(gate::Outcome::worst(gates.iter().map(|gate| gate.outcome)).status())
}

impl Judging {
    /// The context with the settings that these options stand for.
    pub(super) fn apply_to(&self, context: &Context) -> Context {
        let settings = [
            ("alpha", self.alpha.as_deref()),
            ("min_change_pct", self.min_change.as_deref()),
            ("min_share_pct", self.min_share.as_deref()),
            ("ignore_shapes", self.ignore_shapes.then_some("1")),
        ];
        let mut context = context.clone();
        context
            .options
            .settings
            .extend(settings.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned()))));
        context
    }

    pub(super) fn is_gated(&self) -> bool {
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

impl<'a> Comparison<'a> {
    fn new(engine: &'a Engine, judging: &'a Judging, base: &RunId, candidate: &RunId) -> Self {
        Self { engine, judging, base: base.clone(), candidate: candidate.clone() }
    }

    /// A table function applied to the two runs.
    fn call(&self, function: &str) -> String {
        format!("{function}({}, {})", quote(self.base.as_str()), quote(self.candidate.as_str()))
    }

    /// The function that judges what `--by` chose, and the column that names a row.
    fn items(&self) -> (String, &'static str) {
        if self.judging.by == By::Op { (self.call("compare_ops"), "op_type") } else { (self.call("compare"), "layer") }
    }

    /// The rows that the Compare page shows under that name.
    fn panel(&self, name: &str) -> Result<Page> {
        let runs = [("base", self.base.as_str()), ("candidate", self.candidate.as_str())];
        self.page(&self.engine.library().panel(name)?.with(&runs))
    }

    fn page(&self, sql: &str) -> Result<Page> {
        Page::read(self.rows(sql)?)
    }

    fn rows(&self, sql: &str) -> Result<Rows<'_>> {
        self.engine.query(sql, &[&self.base, &self.candidate])
    }
}
