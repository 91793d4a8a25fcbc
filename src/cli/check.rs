//! `vaisql check`.

use super::{Context, Status, console, report};
use crate::error::{Error, Result};
use crate::ingest;
use crate::store::Checked;
use crate::wording::{count, some_of};

pub(super) fn run(context: &Context) -> Result<Status> {
    let (root, store) = (context.store.root(), context.store.snapshot()?);
    context.check_store_exists()?;
    let mut outdated = Vec::new();
    let Checked { sound, problems } = store.check()?;
    for run in &sound {
        let formats = ingest::outdated_formats(&store, run)?;
        if !formats.is_empty() {
            let paths = store.run(run)?.paths.unwrap_or_default().replace('\n', ", ");
            let warning = Error::new(format!("this release would read run {run} differently"))
                .found(format!("its reader of {} has been mended", some_of(formats)));
            outdated.push(warning.help(format!("ingest {paths} again; the run keeps its name, tags and merges")));
        }
    }
    drop(store);
    outdated.iter().for_each(console::show_warning);
    if !problems.is_empty() || !context.console.format.is_for_people() {
        let rows = problems
            .iter()
            .map(|it| [it.run.as_ref().map(ToString::to_string).unwrap_or_default(), it.file.clone(), it.what.clone()]);
        console::unless_closed(report::list(context.console, ["run_id", "file", "problem"], rows))?;
    }
    if problems.is_empty() {
        console::tell(&format!("Checked {}; every file is as it was written.\n", count(sound.len(), "run")));
        return Ok(Status::Done);
    }
    let mut damaged = Vec::from_iter(problems.iter().filter_map(|problem| problem.run.as_ref()));
    damaged.dedup();
    let help = if damaged.is_empty() {
        "move those files out of the store".to_owned()
    } else {
        format!(
            "ingest the captures again, restore the files from a backup, or run `{}`",
            context.command_to_remove(&damaged)
        )
    };
    let error = Error::new(format!("the store {} has {}", root.display(), count(problems.len(), "problem")));
    Err(error.found(format!("{} with none", count(sound.len(), "run"))).help(help))
}
