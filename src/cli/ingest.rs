//! `vaisql ingest`.

use std::path::PathBuf;
use std::sync::Arc;

use super::trace_options::TraceArguments;
use super::{Context, Status, announce, console, parse_pair, progress};
use crate::capture::Progress;
use crate::error::Result;
use crate::ingest::{self, Job, MergeRequest, Options, Outcome};
use crate::readers::Hints;
use crate::store::RunId;
use crate::wording::some_of;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// Zips, folders or files. Each becomes a run
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Make all paths one run of this name; with --merge, the name of the merged run
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    /// Keep each capture as a run, and merge them too
    #[arg(long)]
    merge: bool,
    /// The compiler's output folder, for layer names and settings
    #[arg(long, value_name = "DIR")]
    design: Option<PathBuf>,
    #[command(flatten)]
    reading: Reading,
}

/// The options that every command which ingests takes.
#[derive(clap::Args)]
pub(super) struct Reading {
    #[command(flatten)]
    labels: Labels,
    /// The NPU's clock, in place of the file's
    #[arg(long, value_name = "MHZ", value_parser = parse_frequency)]
    frequency: Option<f64>,
    /// A CSV file that names timer ids: id, name and optionally op_type
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
    /// Take every file, not only those of the newest execution
    #[arg(long)]
    all_files: bool,
    /// Overwrite a run of the same name, which keeps its model and tags
    #[arg(long)]
    replace: bool,
    /// Refuse a capture that has a damaged file
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    trace: TraceArguments,
}

#[derive(clap::Args)]
pub(super) struct Labels {
    /// The model's name, which ties its runs together over time
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// A label, for selectors such as baseline=yes. Repeat it for more
    #[arg(long = "tag", value_name = "KEY=VALUE", value_parser = parse_pair)]
    tags: Vec<(String, String)>,
}

impl Labels {
    pub(super) fn into_tags(self) -> Vec<(String, String)> {
        self.tags.into_iter().chain(self.model.map(|model| ("model".to_owned(), model))).collect()
    }
}

impl Reading {
    pub(super) fn options(self) -> Options {
        Options {
            tags: self.labels.into_tags(),
            hints: Hints { frequency_mhz: self.frequency, trace: self.trace.into() },
            names: self.names,
            all_files: self.all_files,
            replace: self.replace,
            strict: self.strict,
            ..Options::default()
        }
    }
}

fn parse_frequency(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|mhz| (50.0..=10_000.0).contains(mhz))
        .ok_or("it is in MHz, from 50 to 10000; for 1.25 GHz, give 1250")
}

pub(super) fn run(context: &Context, arguments: Arguments) -> Result<Status> {
    let run = arguments.run.as_deref().map(RunId::new).transpose()?;
    let options = Options { run, design: arguments.design, ..arguments.reading.options() };
    let engine = context.engine()?;
    let (outcomes, status) =
        if arguments.merge { ingest_and_merge } else { ingest_all }(context, &arguments.paths, &options)?;
    announce::runs(context, &engine, &outcomes)?;
    Ok(status)
}

/// One bad capture does not stop the others; its error is shown, and the status says so.
pub(super) fn ingest_all(context: &Context, paths: &[PathBuf], options: &Options) -> Result<(Vec<Outcome>, Status)> {
    let (progress, mut outcomes, mut status) = (Arc::<Progress>::default(), Vec::new(), Status::Done);
    let _listener = context.options.catches_interrupt.then(|| progress::cancel_at_interrupt(&progress));
    let jobs = ingest::plan(paths, options, &progress)?;
    progress.restart(jobs.iter().map(Job::bytes).fold(0, u64::saturating_add));
    let label = some_of(jobs.iter().map(|job| &job.label));
    for outcome in progress::while_showing(&progress, &label, || ingest::ingest(&context.store, &jobs, options)) {
        match outcome {
            Ok(outcome) => outcomes.push(outcome),
            Err(error) => {
                console::show_error(&error);
                status = Status::Failed;
            }
        }
    }
    Ok((outcomes, status))
}

/// The merged run comes last. It takes the name, and it alone is replaced.
pub(super) fn ingest_and_merge(
    context: &Context,
    paths: &[PathBuf],
    options: &Options,
) -> Result<(Vec<Outcome>, Status)> {
    let (mut outcomes, status) = ingest_all(context, paths, &Options { run: None, replace: false, ..options.clone() })?;
    if status != Status::Done {
        console::tell("Nothing was merged, since a capture is missing.\n");
        return Ok((outcomes, status));
    }
    let runs: Vec<RunId> = outcomes.iter().map(|outcome| outcome.run.clone()).collect();
    match ingest::merge(
        &context.store,
        &MergeRequest { runs: &runs, name: options.run.as_ref(), tags: &options.tags, replace: options.replace },
    ) {
        Ok(merged) => outcomes.push(merged),
        Err(error) => {
            console::show_error(&error);
            return Ok((outcomes, Status::Failed));
        }
    }
    Ok((outcomes, status))
}
