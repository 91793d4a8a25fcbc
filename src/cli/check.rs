//! `vaisql check`.

use std::time::Duration;

use super::{Context, Status, console, report};
use crate::api::Checked;
use crate::error::{Error, Result};
use crate::wording::count;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// On S3, first remove the objects that no run needs: those of killed writers, and of replaced or removed runs
    #[arg(long)]
    repair: bool,
    /// How long a reader may still need such an object
    #[arg(long, value_name = "TIME", default_value = "1day", value_parser = humantime::parse_duration, requires = "repair")]
    grace: Duration,
}

pub(super) fn run(context: &Context, arguments: &Arguments) -> Result<Status> {
    if arguments.repair {
        context.check_store_exists()?;
        let swept = context.store.sweep(arguments.grace)?;
        let rest = (swept.waiting > 0).then(|| format!("; {} more can go once --grace has passed", swept.waiting));
        console::tell(&format!(
            "Removed {} of {} kB that no run needs{}.\n",
            count(swept.objects, "object"),
            swept.bytes / 1000,
            rest.unwrap_or_default()
        ));
    }
    let Checked { sound, problems } = context.store.check()?;
    context.check_store_exists()?;
    if !problems.is_empty() || !context.console.format.is_for_people() {
        let rows = problems
            .iter()
            .map(|it| [it.run.as_ref().map(ToString::to_string).unwrap_or_default(), it.file.clone(), it.what.clone()]);
        console::unless_closed(report::list(context.console, ["run_id", "file", "problem"], rows))?;
    }
    if problems.is_empty() {
        console::tell(&format!("Checked {}; every table is as it was written.\n", count(sound.len(), "run")));
        return Ok(Status::Done);
    }
    let mut damaged = Vec::from_iter(problems.iter().filter_map(|problem| problem.run.clone()));
    damaged.dedup();
    let help = if damaged.is_empty() {
        "move those files out of the store".to_owned()
    } else {
        format!(
            "ingest the captures again, restore the files from a backup, or run `{}`",
            context.command_to_remove(&damaged)
        )
    };
    let error =
        Error::new(format!("the store {} has {}", context.store.path().display(), count(problems.len(), "problem")));
    Err(error.found(format!("{} with none", count(sound.len(), "run"))).help(help))
}
