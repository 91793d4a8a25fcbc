//! Finds the store and the run that `serve LOGDIR` is to show.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::cli::{Context, console, ingest};
use crate::error::{Error, FileContext, Result};
use crate::ingest::{MergeRequest, Options};
use crate::outputs::OutputFolder;
use crate::store::{RunId, Store};

/// The reports in `merged_results` are too coarse to draw from, so this file says where their run is.
const POINTER: &str = ".vaisql-run.json";

#[derive(Serialize, Deserialize)]
struct Pointer {
    store: PathBuf,
    run: RunId,
    fingerprint: String,
}

pub(super) struct Shown {
    pub(super) context: Context,
    /// The run to open with, if there is one that stands for the whole.
    pub(super) run: Option<RunId>,
}

pub(in crate::cli) fn point_to(folder: &Path, store: &Store, run: &RunId) -> Result<()> {
    let fingerprint = store.snapshot()?.run(run)?.fingerprint;
    let store = std::path::absolute(store.root()).or_cannot("find", store.root())?;
    let pointer =
        serde_json::to_vec(&Pointer { store, run: run.clone(), fingerprint }).or_cannot("write in", folder)?;
    OutputFolder::new(folder.to_owned(), true).write(&[(POINTER.to_owned(), pointer)])
}

/// A capture is only looked at, so its store lies in `scratch`.
pub(super) fn open(context: &Context, logdir: Option<&Path>, scratch: &Path) -> Result<Shown> {
    let in_store = |store, run| Shown { context: Context { store, ..context.clone() }, run };
    match logdir {
        None => Ok(in_store(context.store.clone(), None)),
        Some(path) if Store::is_at(path) => Ok(in_store(Store::open(path)?, None)),
        Some(path) if path.join(POINTER).exists() || path.join("model_performance_summary.csv").exists() => {
            follow(context, path).map(|(store, run)| in_store(store, Some(run)))
        }
        Some(path) => {
            let shown = in_store(Store::open(&scratch.join("store"))?, None);
            Ok(Shown { run: take_in(&shown.context, path)?, ..shown })
        }
    }
}

/// The store may have moved, and is then found if `--store` names it.
fn follow(context: &Context, folder: &Path) -> Result<(Store, RunId)> {
    let help = "serve the design folder or the captures themselves, or run `vaisql profile` on them again";
    let pointer = fs::read(folder.join(POINTER)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let Some(Pointer { store, run, fingerprint }) = pointer else {
        return Err(Error::new(format!("{} holds reports, but does not say which run they are of", folder.display()))
            .help(help));
    };
    let has_it = |store: &Store| {
        store.snapshot().and_then(|store| store.run(&run)).is_ok_and(|now| now.fingerprint == fingerprint)
    };
    let found = Store::open(&store).ok().into_iter().chain([context.store.clone()]).find(has_it);
    found.map(|store| (store, run.clone())).ok_or_else(|| {
        Error::new(format!("the run behind {} is gone", folder.display()))
            .found(format!("it was {run}, in the store {}", store.display()))
            .help(format!("give --store if the store has moved; or {help}"))
    })
}

/// Several captures are merged if they are passes of one build.
fn take_in(context: &Context, path: &Path) -> Result<Option<RunId>> {
    let (outcomes, _) = ingest::ingest_all(context, &[path.to_owned()], &Options::default())?;
    let runs: Vec<RunId> = outcomes.into_iter().map(|outcome| outcome.run).collect();
    match runs.as_slice() {
        [] => Err(Error::new("there is nothing to serve").help("leave out the path to serve the store")),
        [only] => Ok(Some(only.clone())),
        several => {
            let name =
                crate::ingest::folder_name(path).filter(|name| !several.iter().any(|run| run.collides_with(name)));
            let merged = crate::ingest::merge(
                &context.store,
                &MergeRequest { runs: several, name: name.as_ref(), tags: &[], replace: false },
            );
            let apart = |error: &Error| {
                console::tell(&format!(
                    "note: the captures are shown as separate runs: {}\n",
                    crate::render::printable(&error.summary)
                ))
            };
            Ok(merged.inspect_err(apart).ok().map(|merged| merged.run))
        }
    }
}
