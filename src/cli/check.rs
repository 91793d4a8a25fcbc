//! `vaisql check`.

use super::{Context, Status, console, report};
use crate::error::{Error, Result};
use crate::store::Checked;
use crate::wording::count;

pub(super) fn run(context: &Context) -> Result<Status> {
    let (root, store) = (context.store.root(), context.store.snapshot()?);
    if !crate::store::Store::is_at(root) {
        return Err(
            Error::new(format!("there is no store at {}", root.display())).help("give --store the right folder")
        );
    }
    let Checked { sound, problems } = store.check()?;
    drop(store);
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
        format!("restore the files from a backup; or run `{}`, and ingest again", context.command_to_remove(&damaged))
    };
    let error = Error::new(format!("the store {} has {}", root.display(), count(problems.len(), "problem")));
    Err(error.found(format!("{} with none", count(sound.len(), "run"))).help(help))
}
