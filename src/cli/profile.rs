//! `vaisql profile`, which takes the arguments of AMD's `vaiprofile` and writes where it does.

use std::path::PathBuf;

use super::ingest::{self, Reading};
use super::{Context, Status, announce, export, progress};
use crate::api::export::ProfileReports;
use crate::error::Result;

#[derive(clap::Args)]
pub(super) struct Arguments {
    /// The compiler's output folder
    design: PathBuf,
    /// Captures, such as vai_profile.zip
    #[arg(required = true, value_name = "ARCHIVE")]
    archives: Vec<PathBuf>,
    /// Merge the captures, and write the boundness reports to analyze_multiple_runs/merged_results
    #[arg(long)]
    generate_profile_report: bool,
    /// Write under this folder, and not under DESIGN
    #[arg(long, value_name = "DIR", value_parser = super::export::local_path())]
    out: Option<PathBuf>,
    /// Replace files that vaisql did not write
    #[arg(long)]
    force: bool,
    /// The run's name in the store; with several captures, the merged run's
    #[arg(long, value_name = "NAME")]
    run: Option<String>,
    #[command(flatten)]
    reading: Reading,
}

pub(super) fn run(context: &Context, arguments: Arguments) -> Result<Status> {
    let Arguments { design, archives, generate_profile_report: is_merged, out, force, run, reading } = arguments;
    let options = reading.options(run, Some(design.clone()));
    let reports = ProfileReports::plan(&design, &archives, &options, out, is_merged, force)?;
    let options = options.merge(reports.captures() > 1);
    let outcomes = progress::while_showing(context, &archives, |store| store.ingest_all(&archives, &options))?;
    let (runs, status) = ingest::show_failures(outcomes);
    if status == Status::Done {
        reports.write(&context.store, &runs, |written| export::announce(context, written))?;
    }
    announce::runs(context, &runs).map(|()| status)
}
