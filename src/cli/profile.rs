//! `vaisql profile`, which takes the arguments of AMD's `vaiprofile` and writes where it does.

use std::path::PathBuf;

use super::export::vaiprofile::{self, Listing};
use super::export::{self};
use super::ingest::{self, Reading};
use super::{Context, Status, announce};
use crate::error::{Error, Result};
use crate::ingest::Options;
use crate::outputs::OutputFolder;
use crate::parallel;
use crate::store::RunId;

const PER_CAPTURE: [Listing; 4] = [
    ("layer_stats", "timeline, ordinal"),
    ("run_summary", "timeline"),
    ("layer_boundness", "timeline, ordinal"),
    ("ddr_bandwidth", "timeline, layer, channel"),
];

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
    #[arg(long, value_name = "DIR")]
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
    let Arguments { design, archives, generate_profile_report: is_report, out, force, run, reading } = arguments;
    if !design.is_dir() {
        return Err(Error::new(format!("{} is not a design folder", design.display()))
            .help("give the compiler's output folder first, then the captures"));
    }
    let options =
        Options { run: run.as_deref().map(RunId::new).transpose()?, design: Some(design.clone()), ..reading.options() };
    let captures =
        crate::ingest::plan(&archives, &Options { run: None, ..options.clone() }, &Default::default())?.len();
    if captures > 1 && !is_report {
        return Err(Error::new("several captures need --generate-profile-report")
            .help("add it to merge them, or give one capture"));
    }

    // What is in the way is found before anything is ingested.
    let root = out.unwrap_or(design).join(if is_report { "analyze_multiple_runs" } else { "analyzed_data" });
    let folders: Vec<OutputFolder> = (0..captures)
        .map(|at| OutputFolder::new(if is_report { root.join(at.to_string()) } else { root.clone() }, force))
        .collect();
    let names = PER_CAPTURE.map(|(view, _)| format!("{view}.csv"));
    folders.iter().try_for_each(|folder| folder.check(names.iter().map(String::as_str)))?;
    let merged_results = is_report.then(|| OutputFolder::new(root.join("merged_results"), force));
    merged_results.iter().try_for_each(|folder| folder.check(vaiprofile::names().iter().map(String::as_str)))?;

    let engine = context.engine()?;
    let (outcomes, status) =
        if captures > 1 { ingest::ingest_and_merge } else { ingest::ingest_all }(context, &archives, &options)?;
    if let Some(last) = outcomes.last().filter(|_| status == Status::Done) {
        let merged = merged_results.map(|folder| (folder, &last.run, true));
        let each = folders.into_iter().zip(&outcomes).map(|(folder, outcome)| (folder, &outcome.run, false));
        let (reports, engines) = (Vec::from_iter(merged.into_iter().chain(each)), engine.engines());
        let made = parallel::map_tasks(&reports, |&(_, run, is_merged), _| {
            engines.together(&[run], |engine| {
                if is_merged {
                    vaiprofile::files(&engine, run)
                } else {
                    vaiprofile::view_files(&engine, run, &PER_CAPTURE)
                }
            })
        });
        for ((folder, run, is_merged), files) in reports.into_iter().zip(made) {
            let (path, files) = (folder.path().to_owned(), files?);
            export::write(context, folder, &files)?;
            if is_merged {
                // An earlier report may have been of another model.
                let names = Vec::from_iter(files.iter().map(|(name, _)| name.as_str()));
                OutputFolder::new(path.clone(), false).clear_except(&names)?;
                super::serve::logdir::point_to(&path, &context.store, run)?;
            }
        }
        // It may have had more captures, too.
        for stale in (captures..).map(|at| root.join(at.to_string())).take_while(|folder| is_report && folder.is_dir())
        {
            OutputFolder::new(stale, false).clear_except(&[])?;
        }
    }
    announce::runs(context, &engine, &outcomes).map(|()| status)
}
