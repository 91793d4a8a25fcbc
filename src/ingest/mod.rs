//! Turns captures into runs. The hard parts are done once, here: every row leaves repaired,
//! ordered, and stamped with its inference and layer, so views need only equality joins.

mod builder;
mod collect;
mod compiler;
mod counter_names;
mod counter_totals;
mod dtrace;
mod fingerprint;
mod graph;
mod host;
mod job;
mod merge;
mod newest;
mod npu_tasks;
mod openvino;
mod ort;
mod popvision;
mod sources;
mod timeline;
mod timers;
mod trace;
mod vtune;

use std::path::PathBuf;

pub(crate) use collect::collect;
pub(crate) use job::{Job, folder_name, plan};
pub(crate) use merge::{Request as MergeRequest, merge};
pub(crate) use trace::TraceOptions;

use crate::error::{Error, Result};
use crate::parallel;
use crate::schema::{NoteRow, Row};
use crate::store::{Run, RunId, RunWriter, Snapshot, Store};
use builder::RunBuilder;

/// The readers, in the order they run. Each takes the sources of its own formats.
const READERS: &[fn(&mut RunBuilder) -> Result<()>] = &[
    compiler::read,
    timers::read,
    trace::read,
    dtrace::read,
    counter_totals::write,
    ort::read,
    host::read,
    graph::write,
    openvino::read,
    npu_tasks::read,
    vtune::read,
    popvision::read,
];

#[derive(Debug, Default, Clone)]
pub(crate) struct Options {
    /// All paths form one run of this name.
    pub(crate) run: Option<RunId>,
    pub(crate) design: Option<PathBuf>,
    pub(crate) names: Option<PathBuf>,
    pub(crate) frequency_mhz: Option<f64>,
    /// `--model` is the tag `model`.
    pub(crate) tags: Vec<(String, String)>,
    pub(crate) trace: TraceOptions,
    pub(crate) all_files: bool,
    pub(crate) replace: bool,
    pub(crate) strict: bool,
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
    /// The store has this content with these options already.
    Unchanged,
}

/// Reads several jobs at a time, and publishes them in order. One that fails leaves nothing behind.
pub(crate) fn ingest(store: &Store, jobs: &[Job], options: &Options) -> Vec<Result<Outcome>> {
    let is_new = !store.root().exists();
    let outcomes = parallel::map_tasks(jobs, |job, wait_for_earlier| {
        // The name is in every row, so a job whose name an earlier one may take cannot start yet.
        let mut earlier = jobs.iter().take_while(|other| !std::ptr::eq(*other, job));
        if earlier.any(|other| other.default_name.collides_with(&job.default_name)) {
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
    job.check_size()?;
    let fingerprint = fingerprint::of(job, options);
    let claim = Claim {
        name: options.run.as_ref(),
        default_name: &job.default_name,
        replace: options.replace,
        fingerprint: &fingerprint,
        needs: &[],
    };
    let outcome = claim.publish(store, |out| {
        let mut run = RunBuilder::new(job, options, out);
        READERS.iter().try_for_each(|read| read(&mut run))?;
        wait_for_earlier();
        run.finish(&fingerprint)
    })?;
    if options.strict && outcome.change == Change::Unchanged {
        let severities = store.snapshot()?.read(NoteRow::TABLE, &outcome.run, |note| note.text("severity"))?;
        if severities.iter().flatten().any(|severity| severity == "error") {
            return Err(Error::new(format!("{} has damaged files, and --strict refuses it", job.label)).help(format!(
                "it was ingested earlier without --strict; see `vaisql report notes --run {}`",
                outcome.run
            )));
        }
    }
    Ok(outcome)
}

/// What decides a new run's name, and whether there is anything to do.
struct Claim<'a> {
    name: Option<&'a RunId>,
    default_name: &'a RunId,
    replace: bool,
    fingerprint: &'a str,
    /// The members of a merged run, which must still be as they were.
    needs: &'a [&'a Run],
}

impl Claim<'_> {
    /// The name is part of every row, so it is chosen before the files are written and checked
    /// again under the lock. If another process took it meanwhile, the run is written anew.
    fn publish(&self, store: &Store, write: impl Fn(&mut RunWriter) -> Result<()>) -> Result<Outcome> {
        loop {
            let planned = self.settle(&store.snapshot()?)?;
            if planned.change == Change::Unchanged {
                return Ok(planned);
            }
            let mut out = RunWriter::new(store, planned.run.clone())?;
            write(&mut out)?;
            let staging = out.finish()?;
            let update = store.update()?;
            let settled = self.settle(&update)?;
            if settled.run == planned.run && settled.change != Change::Unchanged {
                return update.publish(staging).map(|()| settled);
            }
        }
    }

    fn settle(&self, store: &Snapshot) -> Result<Outcome> {
        if let Some(gone) =
            self.needs.iter().find(|run| !store.run(&run.id).is_ok_and(|now| now.ingested_at == run.ingested_at))
        {
            return Err(
                Error::new(format!("run {} was removed or replaced during the merge", gone.id)).help("merge again")
            );
        }
        let ids = store.run_ids()?;
        if self.name.is_none() && !self.replace {
            let same = store.runs()?.iter().rfind(|run| run.fingerprint == self.fingerprint);
            return Ok(match same {
                Some(same) => Outcome { run: same.id.clone(), change: Change::Unchanged },
                None => Outcome { run: self.default_name.first_free(&ids), change: Change::Added },
            });
        }
        let run = self.name.unwrap_or(self.default_name).clone();
        let change = match ids.iter().find(|id| id.collides_with(&run)) {
            None => Change::Added,
            Some(taken) if *taken != run => {
                return Err(Error::new(format!("the name {run} differs only in case from the run {taken}"))
                    .help("choose another name; on Windows and macOS the two would be one file"));
            }
            Some(_) if self.replace => store.check_unheld(std::slice::from_ref(&run)).map(|()| Change::Replaced)?,
            Some(_) if store.run(&run).is_ok_and(|taken| taken.fingerprint == self.fingerprint) => Change::Unchanged,
            Some(_) => {
                return Err(Error::new(format!("a run named {run} exists already"))
                    .help("choose another name, or add --replace to overwrite it"));
            }
        };
        Ok(Outcome { run, change })
    }
}
