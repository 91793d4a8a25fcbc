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

/// The reports are too coarse to draw from, so this file says where their run is.
const POINTER: &str = ".vaisql-run.json";
/// That is in this copy, so that the folder opens on any machine.
const OWN_STORE: &str = ".vaisql-store";

#[derive(Serialize, Deserialize)]
struct Pointer {
    /// From the folder of the reports.
    store: PathBuf,
    run: RunId,
    fingerprint: String,
}

pub(super) fn enclose(folder: &Path, store: &store::Store, run: &RunId) -> Result<()> {
    remove_enclosed(folder)?;
    let held = store.snapshot()?;
    held.copy_out(run, &folder.join(OWN_STORE))?;
    let pointer = Pointer { store: OWN_STORE.into(), run: run.clone(), fingerprint: held.run(run)?.fingerprint };
    let pointer = serde_json::to_vec(&pointer).or_cannot("write in", folder)?;
    OutputFolder::new(folder.to_owned(), true).write(&[(POINTER.to_owned(), pointer)])
}

pub(super) fn remove_enclosed(folder: &Path) -> Result<()> {
    let own = folder.join(OWN_STORE);
    if own.exists() { fs::remove_dir_all(&own).or_cannot("remove", &own) } else { Ok(()) }
}

impl Store {
    /// Also returns the run to open with, if one stands for the whole. A capture is only looked at, so its
    /// store lies in `scratch`.
    pub(crate) fn open_logdir(
        &self,
        path: &Path,
        options: &IngestOptions,
        scratch: &Path,
    ) -> Result<(Self, Option<RunId>)> {
        let has_reports =
            |folder: &PathBuf| [POINTER, "model_performance_summary.csv"].iter().any(|it| folder.join(it).exists());
        let reports = [path.to_owned(), path.join("merged_results")].into_iter().find(has_reports);
        if reports.is_none() && !store::Store::is_at(path) {
            let store = self.at(&scratch.join("store"))?;
            return take_in(&store, path, options).map(|run| (store, run));
        }
        if options.says_how_to_read() {
            return Err(Error::new(format!("{} holds runs that have been read already", path.display()))
                .help("serve the capture itself with these options, or leave them out"));
        }
        match reports {
            Some(folder) => follow(self, &folder).map(|(store, run)| (store, Some(run))),
            None => Ok((self.at(path)?, None)),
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
    let store = folder.join(store);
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
fn take_in(store: &Store, path: &Path, options: &IngestOptions) -> Result<Option<RunId>> {
    let outcomes = store.ingest_all(&[path.to_owned()], options)?;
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
