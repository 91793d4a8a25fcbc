//! What a command says about the runs that it made or chose.

use super::Context;
use super::console::{self, as_argument};
use crate::api::{Ingested, RunId};
use crate::error::Result;
use crate::render::{Format, printable};
use crate::wording::{count, some_of};

/// The runs are in the store by now, so a closed pipe changes nothing.
pub(super) fn runs(context: &Context, runs: &[Ingested]) -> Result<()> {
    with_next(context, runs, None)
}

/// The same for the settings of a sweep, which are there to be compared.
pub(super) fn sweep(context: &Context, runs: &[Ingested]) -> Result<()> {
    let names = Vec::from_iter(context.store.standing_alone(runs)?.iter().map(|run| as_argument(run)));
    let compare = format!("Next: vaisql compare {}{}\n", names.join(" "), context.store_argument());
    with_next(context, runs, Some(compare).filter(|_| names.len() > 1))
}

fn with_next(context: &Context, runs: &[Ingested], command: Option<String>) -> Result<()> {
    let Some(last) = runs.last() else { return Ok(()) };
    let (summary, next) = context.store.summarise(runs, context.console.format != Format::Table)?;
    let next = next.map(|report| command.unwrap_or_else(|| self::next(context, report, &last.run_id)));
    console::unless_closed(
        context.console.print_report(&summary).and_then(|()| context.console.print(&next.unwrap_or_default())),
    )
}

pub(super) fn next(context: &Context, report: &str, run: &str) -> String {
    format!("Next: vaisql report {report} --run {}{}\n", as_argument(run), context.store_argument())
}

/// Runs a command that may replace or remove a merged run. Its members stay, since they may have
/// been ingested for their own sake, and the user is told that they count as runs again.
pub(super) fn freed_by<T>(context: &Context, command: impl FnOnce() -> Result<T>) -> Result<T> {
    let (outcome, freed) = context.store.noting_freed(command)?;
    if !freed.is_empty() {
        console::tell(&format!(
            "note: former members of a merged run now count as runs of their own, in history and for selectors\n  help: to drop them, run `{}`\n",
            context.command_to_remove(&freed)
        ));
    }
    Ok(outcome)
}

/// Pairs select one run, which a user who meant them all must be told.
pub(super) fn other_matches(selector: &str, others: &[RunId]) {
    if !others.is_empty() {
        console::tell(&format!(
            "note: {} means the last run that matches; {} also matched: {}\n  help: --all takes them all\n",
            printable(selector),
            count(others.len(), "other run"),
            some_of(others)
        ));
    }
}
