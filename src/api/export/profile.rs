//! The folders of reports that AMD's `vaiprofile` writes under a design folder.

use std::path::{Path, PathBuf};

use super::vaiprofile::{self, Listing};
use super::{logdir, write};
use crate::api::Store;
use crate::api::ingest::{IngestOptions, Ingested};
use crate::error::{Error, Result};
use crate::ingest::{self, Options};
use crate::outputs::OutputFolder;
use crate::parallel;

const PER_CAPTURE: [Listing; 4] = [
    ("layer_stats", "timeline, ordinal"),
    ("run_summary", "timeline"),
    ("layer_boundness", "timeline, ordinal"),
    ("ddr_bandwidth", "timeline, layer, channel"),
];

pub(crate) struct ProfileReports {
    root: PathBuf,
    /// One for each capture.
    folders: Vec<OutputFolder>,
    merged_results: Option<OutputFolder>,
}

impl ProfileReports {
    /// Finds what is in the way, before anything is ingested.
    pub(crate) fn plan(
        design: &Path,
        archives: &[PathBuf],
        options: &IngestOptions,
        out: Option<PathBuf>,
        is_merged: bool,
        force: bool,
    ) -> Result<Self> {
        if !design.is_dir() {
            return Err(Error::new(format!("{} is not a design folder", design.display()))
                .help("give the compiler's output folder first, then the captures"));
        }
        let captures = ingest::plan(archives, &Options { run: None, ..options.checked()? }, &Default::default())?.len();
        if captures > 1 && !is_merged {
            return Err(Error::new("several captures need --generate-profile-report")
                .help("add it to merge them, or give one capture"));
        }
        let root =
            out.as_deref().unwrap_or(design).join(if is_merged { "analyze_multiple_runs" } else { "analyzed_data" });
        let folder =
            |at: usize| OutputFolder::new(if is_merged { root.join(at.to_string()) } else { root.clone() }, force);
        let (folders, names) =
            (Vec::from_iter((0..captures).map(folder)), PER_CAPTURE.map(|(view, _)| format!("{view}.csv")));
        folders.iter().try_for_each(|folder| folder.check(names.iter().map(String::as_str)))?;
        let merged_results = is_merged.then(|| OutputFolder::new(root.join("merged_results"), force));
        merged_results.iter().try_for_each(|folder| folder.check(vaiprofile::names().iter().map(String::as_str)))?;
        Ok(Self { root, folders, merged_results })
    }

    pub(crate) fn captures(&self) -> usize {
        self.folders.len()
    }

    /// `runs` are the captures, and then their merged run if there are several. `tell` hears of each folder.
    pub(crate) fn write(self, store: &Store, runs: &[Ingested], tell: impl Fn(&str) -> Result<()>) -> Result<()> {
        let (captures, has_merged) = (self.captures(), self.merged_results.is_some());
        let merged = self.merged_results.zip(runs.last()).map(|(folder, last)| (folder, &last.outcome.run, true));
        let each = self.folders.into_iter().zip(runs).map(|(folder, own)| (folder, &own.outcome.run, false));
        let reports = Vec::from_iter(merged.into_iter().chain(each));
        let made = store.reading(|_, engines| {
            Ok(parallel::map_tasks(&reports, |&(_, run, is_merged), _| {
                engines.together(&[run], |engine| match is_merged {
                    true => vaiprofile::files(&engine, run),
                    false => vaiprofile::view_files(&engine, run, &PER_CAPTURE),
                })
            }))
        })?;
        for ((folder, run, is_merged), files) in reports.into_iter().zip(made) {
            let (path, files) = (folder.path().to_owned(), files?);
            tell(&write(folder, &files)?)?;
            if is_merged {
                // An earlier report may have been of another model.
                let names = Vec::from_iter(files.iter().map(|(name, _)| name.as_str()));
                OutputFolder::new(path.clone(), false).clear_except(&names)?;
            }
            logdir::enclose(&path, &store.store, run)?;
        }
        // It may have had more captures, too.
        let mut stale =
            (captures..).map(|at| self.root.join(at.to_string())).take_while(|it| has_merged && it.is_dir());
        stale.try_for_each(|folder| {
            logdir::remove_enclosed(&folder).and_then(|()| OutputFolder::new(folder, false).clear_except(&[]))
        })
    }
}
