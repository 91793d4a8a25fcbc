//! `vaisql merge`.

use super::ingest::Labels;
use super::{Context, Status, announce};
use crate::api::MergeOptions;
use crate::error::Result;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Names or selectors. Passes that watch other counters fill each other's gaps, and repeats add samples
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<String>,
    /// The merged run's name [default: MODEL-merged]
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    #[command(flatten)]
    labels: Labels,
    /// Overwrite a run of the same name
    #[arg(long)]
    replace: bool,
}

pub(super) fn run(context: &Context, arguments: Arguments) -> Result<Status> {
    let options = MergeOptions { name: arguments.run, tags: arguments.labels.into_tags(), replace: arguments.replace };
    announce::runs(context, &[context.store.merge(&arguments.runs, &options)?]).map(|()| Status::Done)
}
