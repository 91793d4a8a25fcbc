//! `vaisql rm`.

use std::time::Duration;

use super::{Context, Status, announce, console};
use crate::api::Removal;
use crate::error::Result;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true))]
pub(super) struct Arguments {
    /// Names or selectors
    #[arg(value_name = "RUN", group = "which")]
    runs: Vec<String>,
    /// Remove every run that was ingested longer ago than this, such as 30d or 12h. Baselines and each model's latest run stay
    #[arg(long, value_name = "AGE", group = "which", value_parser = humantime::parse_duration)]
    older_than: Option<Duration>,
    /// Remove every run that a selector matches, and not only the last
    #[arg(long, conflicts_with = "older_than")]
    all: bool,
    /// Only say what would be removed
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(context: &Context, arguments: &Arguments) -> Result<Status> {
    let matching = |run: &String| if arguments.all { context.store.all_matching(run) } else { Ok(vec![run.clone()]) };
    let named = arguments.runs.iter().map(matching).collect::<Result<Vec<_>>>()?.concat();
    let removal = arguments.older_than.map_or(Removal::Of(&named), Removal::OlderThan);
    let mut runs = context.store.would_remove(&removal)?;
    for selector in &named {
        announce::other_matches(selector, &context.store.also_matching(selector)?);
    }
    if runs.is_empty() {
        console::tell("No run is that old, apart from any baseline or a model's latest; nothing was removed.\n");
    } else if !arguments.dry_run {
        runs = context.store.carry_out(&removal)?;
    }
    let verb = if arguments.dry_run { "Would remove" } else { "Removed" };
    runs.iter().try_for_each(|run| context.console.print(&format!("{verb} {run}\n"))).map(|()| Status::Done)
}
