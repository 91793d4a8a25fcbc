//! Gathers captures from fresh processes until they settle a verdict.

use std::path::Path;

use super::Store;
use super::compare::{self, CompareOptions, Comparison, Standing};
use super::ingest::{IngestOptions, Ingested};
use super::side::{Side, empty_folder};
use crate::error::{Error, Result};
use crate::ingest::{Change, Options, Outcome};
use crate::store::RunId;

const REPEATS: usize = 5;
const FIRST_LOOK: usize = 3;

pub(crate) struct Plan {
    /// The first is the base.
    pub(crate) commands: Vec<String>,
    /// Their names, unless there is only one.
    pub(crate) roles: Vec<String>,
    /// Otherwise two commands run until the verdict is settled.
    pub(crate) repeats: Option<usize>,
    pub(crate) reading: IngestOptions,
    pub(crate) judging: CompareOptions,
}

/// Whoever runs the commands, and shows how it goes.
pub(crate) trait Runner {
    /// The command must leave its profile in the folder.
    fn run(&self, role: &str, command: &str, folder: &Path) -> Result<Option<Stop>>;
    fn set_status(&self, status: String);
    fn tell(&self, line: &str);
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stop {
    OutOfTime,
    Interrupted,
}

pub(crate) struct Gathered {
    /// One for each command.
    pub(crate) runs: Vec<Ingested>,
    /// Of the side that has fewest.
    pub(crate) captures: usize,
    pub(crate) stop: Option<Stop>,
    pub(crate) comparison: Option<Comparison>,
}

impl Stop {
    pub(crate) fn cause(self) -> &'static str {
        if self == Self::OutOfTime { "at --max-time" } else { "by an interrupt" }
    }
}

impl Store {
    pub(crate) fn bench(&self, plan: &Plan, runner: &dyn Runner) -> Result<Gathered> {
        if plan.commands.len() == 1 && plan.judging.gate.is_some() {
            return Err(Error::new("a gate needs two commands").help("give both --base and --candidate"));
        }
        let (alpha, options) =
            (self.session()?.engine.setting("alpha"), Options { run: None, ..plan.reading.checked_for(self)? });
        let roles = Vec::from_iter(plan.roles.iter().map(String::as_str));
        let sides = Side::plan(&self.store, &roles, plan.reading.run.as_deref(), "bench", &options)?;
        let mut bench = Bench { store: self, runner, sides, commands: &plan.commands };
        let gathered = match plan.repeats.or((plan.commands.len() != 2).then_some(REPEATS)) {
            Some(repeats) => bench.gather(repeats).map(|stop| (stop, alpha)),
            None => bench.gather_until_settled(&plan.judging, alpha),
        };
        // Whatever went wrong, the captures so far are kept together.
        let runs = bench.merge();
        let ((stop, alpha), runs, captures) = (gathered?, runs?, bench.captures());
        if let Some(stop) = stop.filter(|_| captures == 0) {
            let error = Error::new(format!("stopped {}, before each command had ended once", stop.cause()));
            return Err(error.help("allow more time with --max-time, or run fewer inferences"));
        }
        let comparison = match runs.as_slice() {
            [base, candidates @ ..] if !candidates.is_empty() => {
                let candidates = Vec::from_iter(candidates.iter().map(RunId::as_str));
                Some(self.with_setting("alpha", alpha)?.compare(base.as_str(), &candidates, &plan.judging)?)
            }
            _ => None,
        };
        let runs = runs.into_iter().map(|run| Outcome { run, change: Change::Added }.into()).collect();
        Ok(Gathered { runs, captures, stop, comparison })
    }
}

/// The captures a side at each look, and its share of the risk of a false alarm. The shares are
/// 3/(3·4), 3/(4·5) and so on, which add up to 1 however many looks there are.
fn looks() -> impl Iterator<Item = (usize, f64)> {
    let captures = std::iter::successors(Some(FIRST_LOOK), |captures| Some((3 * captures).div_ceil(2)));
    captures.zip((3..).map(|k| 3.0 / f64::from(k * (k + 1))))
}

struct Bench<'a> {
    store: &'a Store,
    runner: &'a dyn Runner,
    /// The base comes first.
    sides: Vec<Side>,
    commands: &'a [String],
}

impl Bench<'_> {
    fn captures(&self) -> usize {
        self.sides.iter().map(Side::captures).min().unwrap_or(0)
    }

    /// Runs rounds until each side has so many captures. Each round is shuffled, so that no side
    /// always follows another.
    fn gather(&mut self, captures: usize) -> Result<Option<Stop>> {
        while let round = self.captures()
            && round < captures
        {
            let mut due =
                Vec::from_iter(self.sides.iter_mut().zip(self.commands).filter(|(side, _)| side.captures() == round));
            fastrand::shuffle(&mut due);
            for (side, command) in due {
                self.runner.set_status(format!("{}: capture {} of {captures}", side.name, round + 1));
                let folder = empty_folder()?;
                if let Some(stop) = self.runner.run(&side.role, command, folder.path())? {
                    return Ok(Some(stop));
                }
                side.add(&self.store.store, folder.path(), &self.store.progress)?;
            }
        }
        Ok(None)
    }

    /// Returns the level of significance of the last look as well.
    fn gather_until_settled(&mut self, judging: &CompareOptions, alpha: f64) -> Result<(Option<Stop>, f64)> {
        for (captures, share) in looks() {
            if let Some(stop) = self.gather(captures)? {
                return Ok((Some(stop), alpha * share));
            }
            self.runner.set_status("comparing".to_owned());
            let (runs, store) = (self.merge()?, self.store.with_setting("alpha", alpha * share)?);
            let Standing { is_settled, summary } = compare::standing(&store, judging, &runs[0], &runs[1])?;
            let state = if is_settled { "settled" } else { "not settled" };
            self.runner.tell(&format!("{captures} captures a side: {summary}; {state}."));
            if is_settled {
                return Ok((None, alpha * share));
            }
        }
        unreachable!("the looks never end")
    }

    /// The run that stands for each side that has a capture.
    fn merge(&mut self) -> Result<Vec<RunId>> {
        let runs = Vec::from_iter(self.sides.iter_mut().map(|side| side.merge(&self.store.store)));
        runs.into_iter().filter_map(Result::transpose).collect()
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn all_looks_together_spend_no_more_than_the_whole_risk() {
        let (captures, shares): (Vec<usize>, Vec<f64>) = super::looks().take(60).unzip();
        assert_eq!(captures[..5], [3, 5, 8, 12, 18]);
        // The sum telescopes to 1 - 3/63.
        assert!((shares.iter().sum::<f64>() - 60.0 / 63.0).abs() < 1e-12);
    }
}
