//! `vaisql run`.

use std::path::PathBuf;

use super::ingest::Labels;
use super::{Context, Status, announce, console, parse_pair, progress};
use crate::api::{IngestOptions, ProfileOptions, Provider, ReportOptions};
use crate::error::{Error, Result};

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The ONNX file
    #[arg(value_name = "MODEL")]
    file: PathBuf,
    /// The size of a dynamic dimension, such as batch_size=1. Several sizes each get inferences of their own
    #[arg(long = "dim", value_name = "NAME=SIZE,...", value_parser = parse_dimension)]
    dimensions: Vec<(String, Vec<u64>)>,
    /// Your own inputs, as numpy's `savez` writes them. Repeat it for more shapes [default: seeded random ones]
    #[arg(long, value_name = "FILE.npz")]
    inputs: Vec<PathBuf>,
    /// An execution provider that must run, such as VitisAI or CUDA, and its options. Repeat it for more [default: CPU]
    #[arg(long = "provider", value_name = "NAME,KEY=VALUE,...", value_parser = parse_provider)]
    providers: Vec<Provider>,
    /// The threads that share one node's work [default: ONNX Runtime's]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// How far ONNX Runtime optimises the graph [default: all]
    #[arg(long, value_name = "LEVEL", value_parser = ProfileOptions::OPTIMIZATIONS)]
    optimization: Option<String>,
    /// An entry of the session's configuration
    #[arg(long = "config", value_name = "KEY=VALUE", value_parser = parse_pair)]
    session_config: Vec<(String, String)>,
    /// The processes to profile [default: 5]
    #[arg(long, value_name = "N")]
    processes: Option<usize>,
    /// The inferences per process and shape, after one to warm up [default: half a second's, from 5 to 100]
    #[arg(long, value_name = "N")]
    inferences: Option<usize>,
    /// The seed of the random inputs
    #[arg(long, value_name = "N", default_value_t)]
    seed: u64,
    /// The Python that has ONNX Runtime [default: the one that vaisql is installed in, else the one on the path]
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// The run's name [default: the model's]
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    /// The chip, from `vaisql report devices`, and perhaps the partition's columns, as in strix:4
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    #[command(flatten)]
    labels: Labels,
    /// Overwrite a run of the same name
    #[arg(long)]
    replace: bool,
}

fn parse_dimension(text: &str) -> Result<(String, Vec<u64>), &'static str> {
    let parsed = text.rsplit_once('=').and_then(|(name, sizes)| {
        Some((name.to_owned(), sizes.split(',').map(|size| size.trim().parse().ok()).collect::<Option<_>>()?))
    });
    parsed.ok_or("write NAME=SIZE, such as batch_size=1 or sequence_length=32,128")
}

fn parse_provider(text: &str) -> Result<Provider, &'static str> {
    let mut parts = text.split(',');
    let name = parts.next().unwrap_or_default().trim().to_owned();
    Ok(Provider { name, options: parts.map(parse_pair).collect::<Result<_, _>>()? })
}

pub(super) fn run(context: &Context, arguments: Arguments) -> Result<Status> {
    let Arguments {
        file,
        dimensions,
        inputs,
        providers,
        threads,
        optimization,
        session_config,
        processes,
        inferences,
        seed,
        python,
        run,
        device,
        labels,
        replace,
    } = arguments;
    let mut ingest = IngestOptions { run, device, ..IngestOptions::default() }.replace(replace);
    ingest.options.tags = labels.into_tags();
    let options = ProfileOptions {
        providers,
        dimensions,
        inputs,
        threads,
        optimization,
        session_config,
        processes,
        inferences,
        seed,
        python,
        ingest,
    };

    let listener = progress::cancel_at_interrupt(&context.progress)
        .map_err(|cause| Error::new("cannot listen for Ctrl-C").found(cause.to_string()))?;
    let label = file.display().to_string();
    let run =
        progress::while_counting(context, ["running", "processes"], &label, |store| store.profile(&file, &options))?;
    drop(listener);

    let only_rows = !context.console.format.is_for_people();
    let about = ReportOptions { run: Some(run.run_id.clone()), only_rows, ..ReportOptions::default() };
    console::unless_closed(context.console.print_report(&context.store.report("summary", &about)?))?;
    if !only_rows {
        let slowest = context.store.report("layers", &ReportOptions { limit: Some(5), ..about })?;
        let next = announce::next(context, "model", &run.run_id);
        let print = |text: &str| context.console.print(text);
        console::unless_closed(
            print("\n").and_then(|()| context.console.print_report(&slowest)).and_then(|()| print(&next)),
        )?;
    }
    Ok(Status::Done)
}
