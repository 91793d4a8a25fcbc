//! Comparing runs. The judging is all in `sql/functions/`; this chooses the runs and lays out the rows.

mod each_model;
mod gate;
mod pair;
mod ranking;
mod sweep;
mod tools;

pub use gate::GateOutcome;
pub(super) use gate::{Standing, standing};

use super::Store;
use super::report::Report;
use crate::engine::{Engine, Rows, quote};
use crate::error::{Error, Result};
use crate::render::{Document, Page};
use crate::store::RunId;

/// How to compare. The default is that of `vaisql compare`. Thresholds such as `min_change_pct` are settings.
#[derive(Debug, Default, Clone)]
#[non_exhaustive]
pub struct CompareOptions {
    /// What a row stands for.
    pub by: By,
    /// What the gate judges. With none, there is no outcome.
    pub gate: Option<Gate>,
    /// The text shows unchanged layers too.
    pub all: bool,
    /// Apply both selectors to each model, and give a row for each.
    pub each_model: bool,
    /// Leave out the text, and the further queries that it takes.
    pub only_rows: bool,
}

/// What a row of a comparison stands for.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum By {
    /// A layer
    #[default]
    Layer,
    /// An operator type, which survives a recompile that renames everything
    Op,
    /// A module of the model, such as /encoder/layer.3/attention
    Block,
}

/// What must not get slower.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Gate {
    /// The whole inference, each layer, and what moved off the NPU
    Layers,
    /// The same with operator types in place of layers, which is the default with --by op
    Ops,
    /// The whole inference only, for a recompile that fuses layers differently
    Total,
}

/// What a comparison found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// A row per layer or operator type, and the verdict in words.
    pub report: Report,
    /// The gate's worst outcome over the candidates, if a gate was asked for.
    pub outcome: Option<GateOutcome>,
}

/// Two runs, and the means to ask about them.
struct Pair<'a> {
    engine: &'a Engine,
    options: &'a CompareOptions,
    base: RunId,
    candidate: RunId,
}

impl Store {
    /// Says whether each candidate is slower than the base, and where.
    ///
    /// # Errors
    /// If a run is unknown, or a file is damaged.
    pub fn compare(
        &self,
        base: &str,
        candidates: &[impl AsRef<str> + Sync],
        options: &CompareOptions,
    ) -> Result<Comparison> {
        self.reading(|held, engines| match (options.each_model, candidates) {
            (true, [candidate]) => each_model::compare(held, engines, options, [base, candidate.as_ref()]),
            (true, _) => Err(Error::new("--each-model takes one candidate")
                .help("give two selectors, as in `--each-model baseline=yes latest`")),
            (false, []) => Err(Error::new("there is no candidate").help("give a run to compare with the base")),
            (false, _) => {
                let select = |run| if options.gate.is_some() { held.select(run) } else { held.select_loosely(run) };
                let candidates = candidates.iter().map(|it| select(it.as_ref())).collect::<Result<Vec<_>>>()?;
                let base = if base == "previous" { held.select_base(base, &candidates[0]) } else { select(base) }?;
                engines.together(&Vec::from_iter(candidates.iter().chain([&base])), |engine| {
                    compare(
                        &Vec::from_iter(candidates.iter().map(|it| Pair::new(&engine, options, &base, it))),
                        options,
                    )
                })
            }
        })
    }
}

fn compare(pairs: &[Pair], options: &CompareOptions) -> Result<Comparison> {
    let mut document = Document::default();
    let rows = match pairs {
        [only] => pair::describe(only, &mut document),
        several => sweep::describe(several, &mut document),
    }?;
    let mut outcome = None;
    for pair in pairs.iter().filter(|_| options.gate.is_some()) {
        let judged = gate::Judged::of(pair)?;
        let about = if pairs.len() > 1 { format!(" for {}", pair.candidate) } else { String::new() };
        judged.outcome.announce(format!("{about}: {}.", judged.reason), options, &mut document);
        outcome = outcome.max(Some(judged.outcome));
    }
    Ok(Comparison { report: Report { rows, document, is_only_rows: options.only_rows }, outcome })
}

impl By {
    /// The gate that judges these.
    pub fn gate(self) -> Gate {
        match self {
            Self::Layer | Self::Block => Gate::Layers,
            Self::Op => Gate::Ops,
        }
    }
}

impl CompareOptions {
    /// The row of `compare_gate` that applies.
    fn gate_name(&self) -> &'static str {
        match self.gate.unwrap_or(self.by.gate()) {
            Gate::Layers => "layers",
            Gate::Ops => "ops",
            Gate::Total => "total",
        }
    }
}

impl<'a> Pair<'a> {
    fn new(engine: &'a Engine, options: &'a CompareOptions, base: &RunId, candidate: &RunId) -> Self {
        Self { engine, options, base: base.clone(), candidate: candidate.clone() }
    }

    /// A table function applied to the two runs.
    fn call(&self, function: &str) -> String {
        format!("{function}({}, {})", quote(self.base.as_str()), quote(self.candidate.as_str()))
    }

    /// The function that judges what `--by` chose, and the column that names a row.
    fn items(&self) -> (String, &'static str) {
        match self.options.by {
            By::Layer => (self.call("compare"), "layer"),
            By::Op => (self.call("compare_ops"), "op_type"),
            By::Block => (self.call("compare_blocks"), "block"),
        }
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
