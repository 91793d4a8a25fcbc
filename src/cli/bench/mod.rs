//! `vaisql bench`: runs commands in fresh processes until their captures settle a verdict.

mod process;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::compare::{self, Judging};
use super::ingest::Reading;
use super::{Context, Status, announce, console, parse_pair};
use crate::api::bench::{Gathered, Plan, Runner, Stop};
use crate::error::Result;
use crate::wording::count;
use process::Limit;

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
    /// One of several commands to rank, which run in turns. Repeat it for each
    #[arg(long = "configuration", value_name = "NAME=CMD", value_parser = parse_pair, group = "commands", conflicts_with_all = ["command", "base", "candidate"])]
    configurations: Vec<(String, String)>,
    /// The merged run's name; with several commands, NAME-base, NAME-candidate or NAME-CONFIGURATION [default: bench]
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    /// Stop after this long, and judge what there is
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = parse_time)]
    max_time: Duration,
    /// Run each command this often [default: until settled for two commands, and otherwise 5]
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
    let Arguments { command, base, candidate, configurations, run, max_time, repeats, design, reading, judging } =
        arguments;
    let (store, judging) = judging.resolve(context)?;
    let given = [("", command), ("base", base), ("candidate", candidate)].into_iter();
    let (mut roles, commands): (Vec<_>, Vec<_>) =
        given.filter_map(|(role, it)| Some((role.to_owned(), it?))).chain(configurations).unzip();
    roles.retain(|_| commands.len() > 1);
    let plan =
        Plan { commands, roles, repeats: repeats.map(usize::from), reading: reading.options(run, design), judging };
    let bar = ProgressBar::new_spinner();
    bar.set_style(ProgressStyle::with_template("{elapsed:>4} {wide_msg}").unwrap_or(ProgressStyle::default_bar()));
    let terminal = Terminal { limit: Limit::new(Instant::now().checked_add(max_time))?, bar };
    let gathered = store.bench(&plan, &terminal);
    terminal.bar.finish_and_clear();

    let Gathered { runs, captures, stop, comparison } = gathered?;
    if let Some(stop) = stop {
        console::tell(&format!("Stopped {}, with {} of each command.\n", stop.cause(), count(captures, "capture")));
    }
    let status = match comparison {
        Some(comparison) => {
            let names = Vec::from_iter(runs.iter().map(|it| it.run_id.as_str()));
            let (last, others) = names.split_last().unwrap_or((&"", &[]));
            console::tell(&format!("The captures are kept as {} and {last}.\n\n", others.join(", ")));
            compare::show(context, &comparison)?
        }
        None => announce::runs(context, &runs).map(|()| Status::Done)?,
    };
    Ok(if stop == Some(Stop::Interrupted) { Status::Failed } else { status })
}

struct Terminal {
    limit: Limit,
    bar: ProgressBar,
}

impl Runner for Terminal {
    fn run(&self, role: &str, command: &str, folder: &Path) -> Result<Option<Stop>> {
        process::run(role, command, folder, &self.limit, || self.bar.tick())
    }

    fn set_status(&self, status: String) {
        self.bar.set_message(status);
    }

    fn tell(&self, line: &str) {
        self.bar.suspend(|| console::tell(&format!("{line}\n")));
    }
}
