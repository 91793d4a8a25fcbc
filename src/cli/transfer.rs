//! `vaisql push` and `vaisql pull`.

use std::path::PathBuf;

use super::{Context, Status, console, export, progress};
use crate::error::Result;
use crate::wording::{count, some_of};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The other store: a folder, or s3://BUCKET/PREFIX
    #[arg(value_name = "STORE")]
    other: PathBuf,
    /// Names or selectors. KEY=VALUE chooses every run that it matches [default: all]
    #[arg(value_name = "RUN")]
    runs: Vec<String>,
    /// Copy your own views, reports and devices too, in place of any with their names
    #[arg(long)]
    sql: bool,
}

pub(super) fn run(context: &Context, arguments: &Arguments, pushes: bool) -> Result<Status> {
    let other = Context { store: context.store.at(&arguments.other)?, ..context.clone() };
    let (source, target) = if pushes { (context, &other.store) } else { (&other, &context.store) };
    source.check_store_exists()?;
    let done = progress::while_counting(source, ["copying", "runs"], "", |store| store.push(target, &arguments.runs))?;
    done.refused.iter().for_each(console::show_error);
    let mut text = format!("Copied {} to {}", count(done.added.len(), "run"), target.path().display());
    text.extend((!done.added.is_empty()).then(|| format!(": {}", some_of(&done.added))));
    text.extend((!done.tagged.is_empty()).then(|| format!("; added tags to {}", some_of(&done.tagged))));
    text.extend(
        (!done.unchanged.is_empty()).then(|| format!("; it had {} already", count(done.unchanged.len(), "run"))),
    );
    if arguments.sql {
        text += &format!("; and {} of your own", count(source.store.push_own_files(target)?, "file"));
    }
    export::announce(context, &text).map(|()| if done.refused.is_empty() { Status::Done } else { Status::Failed })
}
