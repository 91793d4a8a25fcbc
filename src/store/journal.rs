//! The commit point. Once the journal exists the change has happened: whoever holds the store
//! next carries it out, and doing so twice does no harm.

use std::fs;
use std::path::Path;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::index::Index;
use super::staging::{self, Staging};
use super::tables::StoredFileRow;
use super::{JOURNAL, RunId, Store, TABLES, placeholder, summaries, sync_folder, unless_missing};
use crate::error::{Error, FileContext, Result};
use crate::in_use;
use crate::table::{Row, Table, staged_file};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Journal {
    Publish {
        staging: String,
        run: RunId,
        /// The tables in which the run had a file, and has no rows now.
        #[serde(default)]
        emptied: Vec<String>,
    },
    Remove {
        runs: Vec<RunId>,
    },
    /// The first run is the staged copy of the second.
    Rename {
        staging: String,
        runs: [RunId; 2],
    },
}

impl Journal {
    pub(super) fn publishing(store: &Store, staging: &Staging) -> Self {
        let is_emptied = |table: &&&Table| {
            !staging.tables.iter().any(|name| name == table.name) && store.table_file(table, staging.run()).exists()
        };
        let emptied = TABLES.iter().filter(is_emptied).map(|table| table.name.to_owned()).collect();
        Self::Publish { staging: staging.folder_name(), run: staging.run().clone(), emptied }
    }

    pub(super) fn removing(runs: Vec<RunId>) -> Self {
        Self::Remove { runs }
    }

    pub(super) fn renaming(from: &RunId, copy: &Staging) -> Self {
        Self::Rename { staging: copy.folder_name(), runs: [copy.run().clone(), from.clone()] }
    }

    pub(super) fn commit(&self, store: &Store, staging: Option<Staging>) -> Result<()> {
        // Past the commit point, a file that cannot be replaced would keep everyone out of the store.
        let is_staged = |table| staging.as_ref().is_some_and(|it| staged_file(it.folder(), table).exists());
        for table in TABLES.iter().filter(|table| cfg!(windows) && (self.clears(table) || is_staged(table))) {
            for path in self.runs().iter().map(|run| store.table_file(table, run)) {
                unless_missing(in_use::check_free(&path)).or_cannot("change", &path)?;
            }
        }
        store.raise_version()?;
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
            Self::Publish { staging, .. } | Self::Rename { staging, .. } => staging::is_folder_name(staging),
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
            Self::Rename { runs, .. } => runs,
        }
    }

    /// Whether the runs lose their files in the table.
    fn clears(&self, table: &Table) -> bool {
        match self {
            Self::Publish { emptied, .. } => emptied.iter().any(|name| name == table.name),
            Self::Remove { .. } | Self::Rename { .. } => true,
        }
    }

    fn carry_out(&self, store: &Store) -> Result<()> {
        let before = Index::of(store);
        let had_rows = |run: &RunId| store.table_file(StoredFileRow::TABLE, run).exists();
        if self.runs().iter().any(had_rows) {
            summaries::forget(store, self.runs());
        }
        let cleared = Vec::from_iter(TABLES.iter().copied().filter(|table| self.clears(table)));
        let leaving = &self.runs()[usize::from(matches!(self, Self::Rename { .. }))..];
        for path in cleared.iter().flat_map(|table| leaving.iter().map(|run| store.table_file(table, run))) {
            unless_missing(in_use::remove(&path)).or_cannot("remove", &path)?;
        }
        let (filled, staged) = match self {
            Self::Publish { staging, run, .. } | Self::Rename { staging, runs: [run, _] } => {
                let staged = store.root.join(staging);
                (publish(store, &staged, run)?, Some(staged))
            }
            Self::Remove { .. } => (Vec::new(), None),
        };
        let is_filled = |table: &&Table| filled.iter().any(|other| other.name == table.name);
        let bare = placeholder::provide(store, &Vec::from_iter(TABLES.iter().copied().filter(|it| !is_filled(it))));

        let folders = [cleared, filled, bare].concat().into_par_iter().map(|table| store.table_folder(table));
        folders
            .chain([store.root.clone()])
            .try_for_each(|folder| unless_missing(sync_folder(&folder)).map(drop).or_cannot("sync", &folder))?;
        // What is left is an empty folder, which the next command clears if this cannot.
        drop(staged.map(fs::remove_dir_all));
        Index::record_change(store, before.ok(), self.runs());
        // This needs no sync. If a crash brings the journal back, no later change has been committed.
        let path = store.root.join(JOURNAL);
        in_use::remove(&path).or_cannot("remove", &path)
    }
}

/// Returns the tables in which the run has a file. An earlier attempt may have moved some of them.
fn publish(store: &Store, staged: &Path, run: &RunId) -> Result<Vec<&'static Table>> {
    let mut filled = Vec::new();
    for &table in TABLES.iter().rev() {
        let (from, folder, path) =
            (staged_file(staged, table), store.table_folder(table), store.table_file(table, run));
        if from.try_exists().or_cannot("publish", &path)? {
            fs::create_dir_all(&folder).or_cannot("make", &folder)?;
            in_use::rename(&from, &path).or_cannot("publish", &path)?;
        }
        if path.exists() {
            placeholder::remove(store, table);
            filled.push(table);
        }
    }
    Ok(filled)
}
