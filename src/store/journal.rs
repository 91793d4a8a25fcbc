//! The commit point. Once the journal exists the change has happened: whoever holds the store
//! next carries it out, and doing so twice does no harm.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::staging::{self, Staging};
use super::{JOURNAL, RunId, Store, TABLES, index, sync_folder, unless_missing};
use crate::error::{Error, FileContext, Result};
use crate::in_use;
use crate::table::Table;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Journal {
    Publish { staging: String, run: RunId },
    Remove { runs: Vec<RunId> },
}

impl Journal {
    pub(super) fn publishing(staging: &Staging) -> Self {
        Self::Publish { staging: staging.folder_name(), run: staging.run().clone() }
    }

    pub(super) fn removing(runs: Vec<RunId>) -> Self {
        Self::Remove { runs }
    }

    pub(super) fn commit(&self, store: &Store, staging: Option<Staging>) -> Result<()> {
        // Past the commit point, a file that cannot be replaced would keep everyone out of the store.
        let is_touched =
            |table: &&&Table| staging.as_ref().is_none_or(|it| staging::table_file(it.folder(), table).exists());
        for path in TABLES
            .iter()
            .filter(is_touched)
            .flat_map(|table| self.runs().iter().map(|run| store.table_file(table, run)))
        {
            unless_missing(in_use::check_free(&path)).or_cannot("change", &path)?;
        }
        let written = store.write_whole(JOURNAL, self);
        if let Some(staging) = staging.filter(|_| store.has_journal()) {
            staging.hand_over();
        }
        let unfinished = |error: Error| match store.has_journal() {
            true => error.found("the change is recorded, and the next command will finish it"),
            false => error,
        };
        written.and_then(|()| self.carry_out(store)).map_err(unfinished)
    }

    pub(super) fn finish_pending(store: &Store) -> Result<()> {
        let path = store.root.join(JOURNAL);
        let Some(bytes) = unless_missing(fs::read(&path)).or_cannot("read", &path)? else {
            return Ok(());
        };
        let journal = serde_json::from_slice::<Self>(&bytes).ok().filter(|journal| match journal {
            Self::Publish { staging, .. } => staging::is_folder_name(staging),
            Self::Remove { .. } => true,
        });
        let damaged = || {
            Error::new(format!("{} is damaged, so an interrupted change cannot be finished", path.display()))
                .help("delete it, then ingest the last run again with --replace")
        };
        journal.ok_or_else(damaged)?.carry_out(store)
    }

    fn runs(&self) -> &[RunId] {
        match self {
            Self::Publish { run, .. } => std::slice::from_ref(run),
            Self::Remove { runs } => runs,
        }
    }

    fn carry_out(&self, store: &Store) -> Result<()> {
        match self {
            Self::Publish { staging, run } => publish(store, &store.root.join(staging), run)?,
            Self::Remove { runs } => remove(store, runs)?,
        }
        index::refresh(store, self.runs());
        // This needs no sync. If a crash brings the journal back, no later change has been committed.
        let path = store.root.join(JOURNAL);
        in_use::remove(&path).or_cannot("remove", &path)
    }
}

fn publish(store: &Store, staged: &Path, run: &RunId) -> Result<()> {
    for table in TABLES.iter().rev() {
        let (folder, path) = (store.table_folder(table), store.table_file(table, run));
        fs::create_dir_all(&folder).or_cannot("make", &folder)?;
        unless_missing(in_use::rename(&staging::table_file(staged, table), &path)).or_cannot("publish", &path)?;
    }
    sync_tables(store)?;
    // What is left is an empty folder, which the next command clears if this cannot.
    drop(fs::remove_dir_all(staged));
    Ok(())
}

fn remove(store: &Store, runs: &[RunId]) -> Result<()> {
    for path in TABLES.iter().flat_map(|table| runs.iter().map(|run| store.table_file(table, run))) {
        unless_missing(in_use::remove(&path)).or_cannot("remove", &path)?;
    }
    sync_tables(store)
}

fn sync_tables(store: &Store) -> Result<()> {
    let folders = TABLES.par_iter().map(|table| store.table_folder(table)).chain([store.root.clone()]);
    folders.try_for_each(|folder| unless_missing(sync_folder(&folder)).map(drop).or_cannot("sync", &folder))
}
