//! `vaisql merge`.

use super::ingest::Labels;
use super::{Context, Status, announce};
use crate::error::Result;
use crate::ingest::{self, MergeRequest};
use crate::store::RunId;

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
    let (engine, name) = (context.engine()?, arguments.run.as_deref().map(RunId::new).transpose()?);
    let runs =
        arguments.runs.iter().map(|selector| context.store.snapshot()?.select(selector)).collect::<Result<Vec<_>>>()?;
    let request = MergeRequest {
        runs: &runs,
        name: name.as_ref(),
        tags: &arguments.labels.into_tags(),
        replace: arguments.replace,
    };
    announce::runs(context, &engine, &[ingest::merge(&context.store, &request)?]).map(|()| Status::Done)
}
