//! Turns captures into runs. The hard parts are done once, here: every row leaves repaired,
//! ordered, and stamped with its inference and layer, so views need only equality joins.

mod claim;
mod collect;
mod fingerprint;
mod job;
mod link;
mod merge;
mod newest;
mod plan;
mod reading;
mod split;
mod survey;
mod write;

use std::path::PathBuf;

pub(crate) use collect::collect;
pub(crate) use job::{Job, folder_name};
pub(crate) use merge::{Request as MergeRequest, are_one_capture, merge};
pub(crate) use plan::plan;
pub(crate) use reading::outdated_formats;
pub(crate) use survey::Readers;
pub(crate) use write::is_generic;

use crate::error::{Error, ErrorKind, Result};
use crate::parallel;
use crate::readers::{Hints, Origin};
use crate::store::tables::NoteRow;
use crate::store::{RunId, Store};
use crate::table::Row;

use claim::Claim;
use fingerprint::Fingerprints;
use reading::Reading;

#[derive(Debug, Default, Clone)]
pub(crate) struct Options {
    /// All paths form one run of this name.
    pub(crate) run: Option<RunId>,
    pub(crate) design: Option<PathBuf>,
    pub(crate) names: Option<PathBuf>,
    /// ONNX files. A fault in one is an error if it comes from `--onnx`, and otherwise a note.
    pub(crate) models: Vec<(PathBuf, Origin)>,
    pub(crate) hints: Hints,
    /// `--model` is the tag `model`.
    pub(crate) tags: Vec<(String, String)>,

    pub(crate) all_files: bool,
    /// Each session is a run.
    pub(crate) split: bool,
    pub(crate) replace: bool,
    pub(crate) strict: bool,
    pub(crate) readers: Readers,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Outcome {
    pub(crate) run: RunId,
    pub(crate) change: Change,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Change {
    Added,
    Replaced,
    /// The store had this capture. It has new labels, or has been read again.
    Updated,
    /// The store has this content with these options already.
    Unchanged,
}

/// Reads several jobs at a time, and publishes them in order. One that fails leaves nothing behind.
pub(crate) fn ingest(store: &Store, jobs: &[Job], options: &Options) -> Vec<Result<Outcome>> {
    let is_new = !store.root().exists();
    let outcomes = parallel::map_tasks(jobs, |job, wait_for_earlier| {
        // The name is in every row, so a job whose name an earlier one may take cannot start yet.
        let mut earlier = jobs.iter().take_while(|other| !std::ptr::eq(*other, job));
        let has_namesake = earlier.any(|other| other.default_name.collides_with(&job.default_name));
        if has_namesake {
            wait_for_earlier();
        }
        ingest_one(store, job, options, wait_for_earlier)
    });
    // This removes only an empty folder.
    if is_new && outcomes.iter().all(Result::is_err) {
        drop(std::fs::remove_dir(store.root()));
    }
    outcomes
}

fn ingest_one(store: &Store, job: &Job, options: &Options, wait_for_earlier: &dyn Fn()) -> Result<Outcome> {
    job.check_readable()?;
    let (name, default_name) = (options.run.as_ref(), &job.default_name);
    let reading = Reading { store, job, options, fingerprints: Fingerprints::of(job, store.root()), wait_for_earlier };
    let outcome =
        Claim { name, default_name, replace: options.replace, tags: &options.tags }.publish(store, &reading)?;
    if matches!(outcome.change, Change::Updated | Change::Replaced) {
        // One at a time, since the members of one merged run may all be at this point.
        wait_for_earlier();
        merge::refresh_holders(store, &outcome.run)?;
    }
    if options.strict && matches!(outcome.change, Change::Unchanged | Change::Updated) {
        let severities = store.snapshot()?.read(NoteRow::TABLE, &outcome.run, |note| note.text("severity"))?;
        if severities.iter().flatten().any(|severity| severity == "error") {
            return Err(Error::new(format!("{} has damaged files, and --strict refuses it", job.label))
                .of_kind(ErrorKind::BadCapture)
                .help(format!(
                    "it was ingested earlier without --strict; see `vaisql report notes --run {}`",
                    outcome.run
                )));
        }
    }
    Ok(outcome)
}
