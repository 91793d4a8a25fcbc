//! The captures that one command leaves, process after process, and the run that merges them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use tempfile::TempDir;

use crate::error::{Error, ErrorKind, FileContext, Result};
use crate::ingest::{self, MergeRequest, Options};
use crate::progress::Progress;
use crate::store::{RunId, Store};

/// A command that repeats an earlier capture so often in a row is not measuring anything.
const MOST_COPIES: usize = 10;

pub(super) struct Side {
    /// The merged run's.
    pub(super) name: RunId,
    /// As a message names the command.
    pub(super) role: String,
    options: Options,
    members: Vec<RunId>,
    /// How many of them the merged run holds.
    merged: usize,
    copies: usize,
}

pub(super) fn empty_folder() -> Result<TempDir> {
    tempfile::Builder::new().prefix("vaisql-bench-").tempdir().or_cannot("write to", &std::env::temp_dir())
}

impl Side {
    /// A side for each role, or one if there is none. With no name given, it takes the first of `usual`,
    /// `usual-2` and so on that is free.
    pub(super) fn plan(
        store: &Store,
        roles: &[&str],
        name: Option<&str>,
        usual: &str,
        options: &Options,
    ) -> Result<Vec<Self>> {
        if let Some((_, twice)) =
            roles.iter().enumerate().find(|(at, it)| roles[..*at].iter().any(|other| other.eq_ignore_ascii_case(it)))
        {
            return Err(Error::new(format!("two configurations are named {twice}")).help("give each a name of its own"));
        }
        let roles = &if roles.is_empty() { vec![None] } else { roles.iter().copied().map(Some).collect() };
        let names_for = |stem: &str| -> Result<Vec<RunId>> {
            roles
                .iter()
                .map(|role| RunId::new(&role.map_or(stem.to_owned(), |role| format!("{stem}-{role}"))))
                .collect()
        };
        let (taken, mut names) =
            (Vec::from_iter(store.snapshot()?.run_ids()?.cloned()), names_for(name.unwrap_or(usual))?);
        let mut number = 1;
        // A first capture with no merged run may be that of another process, which is still at work.
        let is_claimed =
            |it: &RunId, run: &RunId| it.collides_with(run) || (name.is_none() && run.as_str() == format!("{it}.1"));
        while let Some(run) = taken.iter().find(|run| !options.replace && names.iter().any(|it| is_claimed(it, run))) {
            if name.is_some() {
                let error = Error::new(format!("a run named {run} exists already"));
                return Err(error
                    .help("choose another name, or add --replace to overwrite it")
                    .of_kind(ErrorKind::NameTaken));
            }
            number += 1;
            names = names_for(&format!("{usual}-{number}"))?;
        }
        let side = |(name, role): (RunId, &Option<&str>)| {
            let mut options = options.clone();
            options.tags.extend(role.map(|role| ("bench".to_owned(), role.to_owned())));
            Self {
                name,
                role: role.unwrap_or("benchmark").to_owned(),
                options,
                members: Vec::new(),
                merged: 0,
                copies: 0,
            }
        };
        Ok(names.into_iter().zip(roles).map(side).collect())
    }

    /// A folder that the user gave comes first.
    pub(super) fn with_design(mut self, folder: Option<PathBuf>) -> Self {
        self.options.design = self.options.design.or(folder);
        self
    }

    pub(super) fn captures(&self) -> usize {
        self.members.len()
    }

    /// Ingests what one process left.
    pub(super) fn add(&mut self, store: &Store, folder: &Path, progress: &Arc<Progress>) -> Result<()> {
        let name =
            RunId::new(&format!("{}.{}", self.name, self.captures() + 1))?.first_free(store.snapshot()?.run_ids()?);
        self.ingest(
            store,
            folder,
            &Options { run: Some(name.clone()), replace: false, ..self.options.clone() },
            progress,
        )?;
        self.keep(store, name)
    }

    /// Makes the run of these captures, or leaves none of them. A single one takes the run's name.
    pub(super) fn add_all(mut self, store: &Store, folders: &[PathBuf], progress: &Arc<Progress>) -> Result<RunId> {
        let made = match folders {
            [only] => {
                self.ingest(store, only, &Options { run: Some(self.name.clone()), ..self.options.clone() }, progress)
            }
            several => several
                .iter()
                .try_for_each(|folder| self.add(store, folder, progress))
                .and_then(|()| progress.check_wanted())
                .and_then(|()| self.merge(store).map(drop)),
        };
        if made.is_err() && !self.members.is_empty() {
            store.changing(|update| update.remove(self.members.clone()))?;
        }
        made.map(|()| self.name)
    }

    fn ingest(&self, store: &Store, folder: &Path, options: &Options, progress: &Arc<Progress>) -> Result<()> {
        let mut jobs = ingest::plan(&[folder.to_owned()], options, progress)?;
        jobs.iter_mut().for_each(|job| job.label = format!("the folder of the {} command", self.role));
        ingest::ingest(store, &jobs, options).into_iter().try_for_each(|outcome| outcome.map(drop))
    }

    /// A copy of an earlier capture is no new evidence.
    fn keep(&mut self, store: &Store, capture: RunId) -> Result<()> {
        let snapshot = store.snapshot()?;
        let matches = self.members.iter().map(|member| ingest::are_one_capture(&snapshot, member, &capture));
        let is_a_copy = matches.collect::<Result<Vec<_>>>()?.contains(&true);
        drop(snapshot);
        if !is_a_copy {
            self.members.push(capture);
            self.copies = 0;
            return Ok(());
        }
        store.changing(|update| update.remove(vec![capture.clone()]))?;
        self.copies += 1;
        if self.copies < MOST_COPIES {
            return Ok(());
        }
        Err(Error::new(format!("the {} command leaves the same times again and again", self.role))
            .help("it must run the model afresh each time, and not copy a profile"))
    }

    /// The run that stands for its captures. A single one stands for itself.
    pub(super) fn merge(&mut self, store: &Store) -> Result<Option<RunId>> {
        if self.captures() < 2 {
            return Ok(self.members.first().cloned());
        }
        if self.merged < self.captures() {
            let replace = self.options.replace || self.merged > 0;
            let request =
                MergeRequest { runs: &self.members, name: Some(&self.name), tags: &self.options.tags, replace };
            ingest::merge(store, &request)?;
            self.merged = self.captures();
        }
        Ok(Some(self.name.clone()))
    }
}
