//! `vaisql mv`.

use super::{Context, Status};
use crate::error::Result;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The run's name, or a selector
    run: String,
    /// Its new name
    name: String,
}

pub(super) fn run(context: &Context, Arguments { run, name }: &Arguments) -> Result<Status> {
    let former = context.store.rename(run, name)?;
    context.console.print(&format!("Renamed {former} to {name}\n")).map(|()| Status::Done)
}
