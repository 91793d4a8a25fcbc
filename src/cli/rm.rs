//! `vaisql rm`.

use std::collections::HashMap;
use std::time::{Duration, SystemTime};

use super::{Context, Status, console};
use crate::error::Result;
use crate::model::Property;
use crate::store::{RunId, Snapshot};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("which").required(true))]
pub(super) struct Arguments {
    /// Names or selectors
    #[arg(value_name = "RUN", group = "which")]
    runs: Vec<String>,
    /// Remove every run that was ingested longer ago than this, such as 30d or 12h. Baselines and each model's latest run stay
    #[arg(long, value_name = "AGE", group = "which", value_parser = humantime::parse_duration)]
    older_than: Option<Duration>,
    /// Only say what would be removed
    #[arg(long)]
    dry_run: bool,
}

pub(super) fn run(context: &Context, arguments: &Arguments) -> Result<Status> {
    let mut runs = choose(&context.store.snapshot()?, arguments)?;
    for selector in &arguments.runs {
        super::announce::other_matches(&context.store.snapshot()?, selector)?;
    }
    if runs.is_empty() {
        console::tell("No run is that old, apart from any baseline or a model's latest; nothing was removed.\n");
    } else if !arguments.dry_run {
        let update = context.store.update()?;
        runs = choose(&update, arguments)?;
        update.remove(runs.clone())?;
    }
    let verb = if arguments.dry_run { "Would remove" } else { "Removed" };
    runs.iter().try_for_each(|run| context.console.print(&format!("{verb} {run}\n"))).map(|()| Status::Done)
}

fn choose(store: &Snapshot, arguments: &Arguments) -> Result<Vec<RunId>> {
    let Some(age) = arguments.older_than else {
        // A run that has lost its row in `runs` still has its name on its other files.
        let remnant =
            |name: &str| RunId::new(name).ok().filter(|run| store.runs_with_files().is_ok_and(|all| all.contains(run)));
        let select = |selector: &String| store.select(selector).or_else(|error| remnant(selector).ok_or(error));
        let mut runs = arguments.runs.iter().map(select).collect::<Result<Vec<_>>>()?;
        runs.sort();
        runs.dedup();
        return store.check_unheld(&runs).map(|()| runs);
    };
    let all = store.runs()?;
    let is_old = |ingested_at: SystemTime| ingested_at.elapsed().is_ok_and(|own| own >= age);
    let selectable = store.selectable()?;
    let latest = HashMap::<_, _>::from_iter(selectable.iter().filter_map(|run| Some((run.model.as_ref()?, &run.id))));
    let mut old = Vec::new();
    for run in all.iter().filter(|run| is_old(run.ingested_at)) {
        let is_latest = run.model.as_ref().is_some_and(|model| latest.get(model) == Some(&&run.id));
        if !is_latest && !store.properties(&run.id)?.iter().any(Property::marks_a_baseline) {
            old.push(run.id.clone());
        }
    }
    // An old member stays for as long as a merged run that stays needs it.
    let holders = store.holders()?;
    Ok(old
        .iter()
        .filter(|run| holders.get(run).into_iter().flatten().all(|holder| old.contains(holder)))
        .cloned()
        .collect())
}
