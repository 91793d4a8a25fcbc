//! `vaisql bench`: runs commands in fresh processes until their captures settle a verdict.

mod process;
mod side;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::compare::{self, Judging, Standing};
use super::ingest::Reading;
use super::{Context, Status, announce, console};
use crate::error::{Error, Result};
use crate::ingest::{Change, Options, Outcome};
use crate::store::RunId;
use crate::wording::count;
use process::{Limit, Stop};
use side::Side;

const REPEATS: usize = 5;
const FIRST_LOOK: usize = 3;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("commands").required(true).multiple(true))]
pub(super) struct Arguments {
    /// One command, whose repeats are gathered
    #[arg(group = "commands", conflicts_with_all = ["base", "candidate"])]
    command: Option<String>,
    /// The shell command to compare against. It runs in an empty folder, and must leave its profile there
    #[arg(long, value_name = "CMD", group = "commands")]
    base: Option<String>,
    /// The command to judge
    #[arg(long, value_name = "CMD", group = "commands")]
    candidate: Option<String>,
    /// The merged run's name; with two commands, NAME-base and NAME-candidate [default: bench]
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    /// Stop after this long, and judge what there is
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = parse_time)]
    max_time: Duration,
    /// Run each command this often [default: until settled, or 5 for one command]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..))]
    repeats: Option<u16>,
    /// The compiler's output folder, for layer names and settings
    #[arg(long, value_name = "DIR")]
    design: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    judging: Judging,
}

/// A bare number is seconds.
fn parse_time(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.or_else(|| humantime::parse_duration(text).ok()).ok_or("give a time such as 90s or 10m")
}

pub(super) fn run(context: &Context, arguments: Arguments) -> Result<Status> {
    let Arguments { command, base, candidate, run, max_time, repeats, design, reading, judging } = arguments;
    let commands = Vec::from_iter([command, base, candidate].into_iter().flatten());
    if commands.len() == 1 && judging.is_gated() {
        return Err(Error::new("a gate needs two commands").help("give both --base and --candidate"));
    }
    // A mistake in a threshold should show before the first command runs.
    let context = &judging.apply_to(context);
    let alpha = context.engine()?.setting("alpha");
    let options = Options { design, ..reading.options() };
    let mut bench = Bench {
        context,
        sides: Side::plan(&context.store, commands, run.as_deref(), &options)?,
        limit: Limit::new(Instant::now().checked_add(max_time))?,
        bar: ProgressBar::new_spinner(),
    };
    bench
        .bar
        .set_style(ProgressStyle::with_template("{elapsed:>4} {wide_msg}").unwrap_or(ProgressStyle::default_bar()));

    let repeats = repeats.map(usize::from).or((bench.sides.len() == 1).then_some(REPEATS));
    let gathered = match repeats {
        Some(repeats) => bench.gather(repeats).map(|stop| (stop, alpha)),
        None => bench.gather_until_settled(&judging, alpha),
    };
    bench.bar.finish_and_clear();
    // Whatever went wrong, the captures so far are kept together.
    let runs = bench.merge();
    let (stop, alpha) = gathered?;
    let runs = runs?;
    let captures = bench.sides.iter().map(Side::captures).min().unwrap_or(0);
    if let Some(stop) = stop {
        let cause = if stop == Stop::OutOfTime { "at --max-time" } else { "by an interrupt" };
        if captures == 0 {
            let error = Error::new(format!("stopped {cause}, before each command had ended once"));
            return Err(error.help("allow more time with --max-time, or run fewer inferences"));
        }
        console::tell(&format!("Stopped {cause}, with {} of each command.\n", count(captures, "capture")));
    }
    let status = match runs.as_slice() {
        [base, candidate] => {
            console::tell(&format!("The captures are kept as {base} and {candidate}.\n\n"));
            compare::show(&with_alpha(context, alpha), &judging, base, std::slice::from_ref(candidate))?
        }
        _ => {
            let outcomes = Vec::from_iter(runs.into_iter().map(|run| Outcome { run, change: Change::Added }));
            announce::runs(context, &context.engine()?, &outcomes).map(|()| Status::Done)?
        }
    };
    Ok(if stop == Some(Stop::Interrupted) { Status::Failed } else { status })
}

fn with_alpha(context: &Context, alpha: f64) -> Context {
    let mut context = context.clone();
    context.options.settings.push(("alpha".to_owned(), alpha.to_string()));
    context
}

/// The captures a side at each look, and its share of the risk of a false alarm. The shares are
/// 3/(3·4), 3/(4·5) and so on, which add up to 1 however many looks there are.
fn looks() -> impl Iterator<Item = (usize, f64)> {
    let captures = std::iter::successors(Some(FIRST_LOOK), |captures| Some((3 * captures).div_ceil(2)));
    captures.zip((3..).map(|k| 3.0 / f64::from(k * (k + 1))))
}

struct Bench<'a> {
    context: &'a Context,
    /// The base comes first.
    sides: Vec<Side>,
    limit: Limit,
    bar: ProgressBar,
}

impl Bench<'_> {
    /// Runs rounds until each side has so many captures. Each round is shuffled, so that neither side
    /// always follows the other.
    fn gather(&mut self, captures: usize) -> Result<Option<Stop>> {
        loop {
            let round = self.sides.iter().map(Side::captures).min().unwrap_or(0);
            if round >= captures {
                return Ok(None);
            }
            let mut due = Vec::from_iter(self.sides.iter_mut().filter(|side| side.captures() == round));
            fastrand::shuffle(&mut due);
            for side in due {
                self.bar.set_message(format!("{}: capture {} of {captures}", side.name, round + 1));
                if let Some(stop) = side.capture(&self.context.store, &self.limit, &self.bar)? {
                    return Ok(Some(stop));
                }
            }
        }
    }

    /// Returns the level of significance of the last look as well.
    fn gather_until_settled(&mut self, judging: &Judging, alpha: f64) -> Result<(Option<Stop>, f64)> {
        for (captures, share) in looks() {
            if let Some(stop) = self.gather(captures)? {
                return Ok((Some(stop), alpha * share));
            }
            self.bar.set_message("comparing");
            let (runs, context) = (self.merge()?, with_alpha(self.context, alpha * share));
            let Standing { is_settled, summary } = compare::standing(&context, judging, &runs[0], &runs[1])?;
            let state = if is_settled { "settled" } else { "not settled" };
            self.bar.suspend(|| console::tell(&format!("{captures} captures a side: {summary}; {state}.\n")));
            if is_settled {
                return Ok((None, alpha * share));
            }
        }
        unreachable!("the looks never end")
    }

    /// The run that stands for each side that has a capture.
    fn merge(&mut self) -> Result<Vec<RunId>> {
        let runs = Vec::from_iter(self.sides.iter_mut().map(|side| side.merge(&self.context.store)));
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
