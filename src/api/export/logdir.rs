//! Finds the store and the run that `serve LOGDIR` is to show.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::api::Store;
use crate::api::ingest::IngestOptions;
use crate::error::{Error, FileContext, Result};
use crate::ingest::{self, MergeRequest};
use crate::outputs::OutputFolder;
use crate::store::{self, RunId};

/// The reports in `merged_results` are too coarse to draw from, so this file says where their run is.
const POINTER: &str = ".vaisql-run.json";

#[derive(Serialize, Deserialize)]
struct Pointer {
    store: PathBuf,
    run: RunId,
    fingerprint: String,
}

pub(super) fn point_to(folder: &Path, store: &store::Store, run: &RunId) -> Result<()> {
    let fingerprint = store.snapshot()?.run(run)?.fingerprint;
    let store = std::path::absolute(store.root()).or_cannot("find", store.root())?;
    let pointer =
        serde_json::to_vec(&Pointer { store, run: run.clone(), fingerprint }).or_cannot("write in", folder)?;
    OutputFolder::new(folder.to_owned(), true).write(&[(POINTER.to_owned(), pointer)])
}

impl Store {
    /// Also returns the run to open with, if one stands for the whole. A capture is only looked at, so its
    /// store lies in `scratch`.
    pub(crate) fn open_logdir(&self, path: &Path, scratch: &Path) -> Result<(Self, Option<RunId>)> {
        if store::Store::is_at(path) {
            Ok((self.at(path)?, None))
        } else if path.join(POINTER).exists() || path.join("model_performance_summary.csv").exists() {
            follow(self, path).map(|(store, run)| (store, Some(run)))
        } else {
            let store = self.at(&scratch.join("store"))?;
            take_in(&store, path).map(|run| (store, run))
        }
    }
}

/// The store may have moved, and is then found if `--store` names it.
fn follow(given: &Store, folder: &Path) -> Result<(Store, RunId)> {
    let help = "serve the design folder or the captures themselves, or run `vaisql profile` on them again";
    let pointer = fs::read(folder.join(POINTER)).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let Some(Pointer { store, run, fingerprint }) = pointer else {
        return Err(Error::new(format!("{} holds reports, but does not say which run they are of", folder.display()))
            .help(help));
    };
    let has_it = |store: &Store| {
        store.store.snapshot().and_then(|store| store.run(&run)).is_ok_and(|now| now.fingerprint == fingerprint)
    };
    let found = given.at(&store).ok().into_iter().chain([given.clone()]).find(has_it);
    found.map(|store| (store, run.clone())).ok_or_else(|| {
        Error::new(format!("the run behind {} is gone", folder.display()))
            .found(format!("it was {run}, in the store {}", store.display()))
            .help(format!("give --store if the store has moved; or {help}"))
    })
}

/// Several captures are merged if they are passes of one build.
fn take_in(store: &Store, path: &Path) -> Result<Option<RunId>> {
    let outcomes = store.ingest_all(&[path.to_owned()], &IngestOptions::default())?;
    let runs =
        Vec::from_iter(outcomes.into_iter().filter_map(|it| Some(it.inspect_err(&*store.warn).ok()?.outcome.run)));
    match runs.as_slice() {
        [] => Err(Error::new("there is nothing to serve").help("leave out the path to serve the store")),
        [only] => Ok(Some(only.clone())),
        several => {
            let name = ingest::folder_name(path).filter(|name| !several.iter().any(|run| run.collides_with(name)));
            let merged = ingest::merge(
                &store.store,
                &MergeRequest { runs: several, name: name.as_ref(), tags: &[], replace: false },
            );
            let apart = |error: &Error| {
                (store.warn)(&Error::new(format!("the captures are shown as separate runs: {}", error.summary)))
            };
            Ok(merged.inspect_err(apart).ok().map(|merged| merged.run))
        }
    }
}
