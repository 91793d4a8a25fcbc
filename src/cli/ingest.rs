//! `vaisql ingest`.

use std::path::PathBuf;

use super::trace_options::TraceArguments;
use super::{Context, Status, announce, console, parse_pair, progress};
use crate::api::{IngestOptions, Ingested};
use crate::error::Result;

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
    /// Make a run of each ONNX Runtime session, named after its file's prefix, and merge those that share one
    #[arg(long)]
    split: bool,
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
    #[command(flatten)]
    facts: Facts,
    /// The size of one of its dynamic dimensions, where no profile shows it
    #[arg(long = "dim", value_name = "NAME=SIZE", value_parser = parse_dimension)]
    dimensions: Vec<(String, u32)>,
    /// Take every file, not only those of the newest execution
    #[arg(long)]
    all_files: bool,
    /// Overwrite a run of the same name, which keeps its --model name and its tags
    #[arg(long)]
    replace: bool,
    /// Refuse a capture that has a damaged file
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    trace: TraceArguments,
}

/// What a capture's files may not say.
#[derive(Clone, clap::Args)]
pub(super) struct Facts {
    /// The ONNX model that ran, for MACs, blocks and a roofline [default: one found among the files]
    #[arg(long, value_name = "FILE")]
    onnx: Vec<PathBuf>,
    /// The chip, from `vaisql report devices`, and perhaps the partition's columns, as in strix:4
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// The NPU's clock, in place of the file's
    #[arg(long, value_name = "MHZ")]
    frequency: Option<f64>,
    /// A CSV file that names timer ids: id, name and optionally op_type
    #[arg(long, value_name = "FILE")]
    names: Option<PathBuf>,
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

impl Facts {
    pub(super) fn options(self) -> IngestOptions {
        let mut all = IngestOptions { device: self.device, ..IngestOptions::default() };
        (all.options.names, all.options.hints.frequency_mhz) = (self.names, self.frequency);
        self.onnx.into_iter().fold(all, IngestOptions::onnx)
    }
}

impl Reading {
    pub(super) fn options(self, run: Option<String>, design: Option<PathBuf>) -> IngestOptions {
        let mut all = IngestOptions { run, ..self.facts.options() }
            .all_files(self.all_files)
            .replace(self.replace)
            .strict(self.strict);
        (all.options.design, all.options.tags, all.options.hints.trace) =
            (design, self.labels.into_tags(), self.trace.into());
        self.dimensions.into_iter().fold(all, |all, (name, size)| all.dimension(name, size))
    }
}

fn parse_dimension(text: &str) -> Result<(String, u32), &'static str> {
    let parsed = text.rsplit_once('=').and_then(|(name, size)| Some((name.to_owned(), size.trim().parse().ok()?)));
    parsed.ok_or("write NAME=SIZE, such as sequence_length=128")
}

pub(super) fn run(
    context: &Context,
    Arguments { paths, run, merge, split, design, reading }: Arguments,
) -> Result<Status> {
    let options = reading.options(run, design).merge(merge).split(split);
    let outcomes = progress::while_showing(context, &paths, |store| store.ingest_all(&paths, &options))?;
    let (runs, status) = show_failures(outcomes);
    if split { announce::sweep(context, &runs) } else { announce::runs(context, &runs) }.map(|()| status)
}

/// One bad capture does not stop the others; its error is shown, and the status says so.
pub(super) fn show_failures(outcomes: Vec<Result<Ingested>>) -> (Vec<Ingested>, Status) {
    let status = if outcomes.iter().all(Result::is_ok) { Status::Done } else { Status::Failed };
    (outcomes.into_iter().filter_map(|outcome| outcome.inspect_err(console::show_error).ok()).collect(), status)
}
