//! Verifies a store against the sizes and hashes that each run's `stored_files` holds.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io;
use std::sync::PoisonError;

use rayon::prelude::*;

use super::tables::StoredFileRow;
use super::{Problem, RunId, Snapshot, Store, TABLES, placeholder};
use crate::error::{Error, ErrorKind, Result};
use crate::table::{Row, Sum, Table};
use crate::wording::{count, some_of};

/// Work stops at the first damaged run that it meets. After this many, it is quicker to check them all.
const MOST_ATTEMPTS: usize = 3;

pub(crate) struct Checked {
    pub(crate) sound: Vec<RunId>,
    pub(crate) problems: Vec<Problem>,
}

impl Store {
    /// Does work that spans some runs, or all if none is given. If it fails on damaged ones, it is done
    /// again on the others, with a warning.
    pub(crate) fn sparing_sound_runs<T>(
        &self,
        runs: &[RunId],
        work: impl Fn(&[&RunId]) -> Result<T>,
    ) -> (Result<T>, Option<Error>) {
        let (mut outcome, mut damaged) = (work(&Vec::from_iter(runs)), BTreeSet::new());
        for attempt in 0.. {
            let is_damage = outcome.as_ref().is_err_and(|error| error.kind == ErrorKind::Damaged);
            let sort = || self.snapshot()?.sound_among(runs, &mut damaged, attempt >= MOST_ATTEMPTS);
            let Some(sound) = is_damage.then(sort).and_then(Result::ok).flatten() else { break };
            outcome = work(&Vec::from_iter(&sound));
        }
        let warning = Error::new(format!("left out {}: {}", count(damaged.len(), "damaged run"), some_of(&damaged)));
        (outcome, (!damaged.is_empty()).then(|| warning.of_damage()))
    }
}

impl Snapshot {
    /// Adds to `damaged`, and returns the others of the runs. None if it found no more, or none would be left.
    fn sound_among(
        &self,
        runs: &[RunId],
        damaged: &mut BTreeSet<RunId>,
        checks_all: bool,
    ) -> Result<Option<Vec<RunId>>> {
        let all = Vec::from_iter(self.in_full()?.run_ids()?.cloned());
        let suspects = match checks_all {
            true => all.iter().cloned().collect(),
            false => self.known.suspects.lock().unwrap_or_else(PoisonError::into_inner).clone(),
        };
        let found: HashSet<&RunId> = suspects.par_iter().filter(|run| !self.is_whole(run)).collect();
        let is_spoilt = |run: &RunId| {
            let members = self.entry(run).ok().flatten().into_iter().flat_map(|entry| &entry.members);
            members.chain([run]).any(|own| found.contains(own))
        };
        let wanted = if runs.is_empty() { &all } else { runs }.iter().filter(|run| !damaged.contains(run)).cloned();
        let (spoilt, sound): (Vec<RunId>, Vec<RunId>) = wanted.partition(is_spoilt);
        if spoilt.is_empty() || sound.is_empty() {
            return Ok(None);
        }
        damaged.extend(spoilt);
        Ok(Some(sound))
    }

    /// Reads every byte of every run.
    pub(crate) fn check(&self) -> Result<Checked> {
        let runs = self.in_full()?.runs_with_files()?;
        self.prefetch(&Vec::from_iter(runs.iter().cloned()))?;
        let of_run = |run| self.view().map_or_else(|| Ok(self.check_run(run)), |view| view.problems(run));
        let mut problems =
            Vec::from_iter(runs.par_iter().map(of_run).collect::<Result<Vec<_>>>()?.into_iter().flatten());
        let damaged: HashSet<RunId> = problems.iter().filter_map(|problem| problem.run.clone()).collect();
        let mut sound = Vec::new();
        for run in runs.iter().filter(|run| !damaged.contains(run)) {
            match self.members(run)?.iter().find(|member| damaged.contains(member) || !runs.contains(member)) {
                Some(member) => problems.push(Problem {
                    run: Some(run.clone()),
                    file: format!("run_members/{run}.parquet"),
                    what: format!("names the member {member}, which is damaged or missing"),
                }),
                None => sound.push(run.clone()),
            }
        }
        problems.extend(TABLES.iter().flat_map(|table| self.strays(table)));
        Ok(Checked { sound, problems })
    }

    /// Also those that have lost their row in `runs`.
    pub(crate) fn runs_with_files(&self) -> Result<BTreeSet<RunId>> {
        Ok(TABLES.iter().map(|table| self.runs_in(table)).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    /// Whether the run's files are as they were written.
    pub(crate) fn is_whole(&self, run: &RunId) -> bool {
        self.view()
            .map_or_else(|| self.check_run(run).is_empty(), |view| view.problems(run).is_ok_and(|it| it.is_empty()))
    }

    fn check_run(&self, run: &RunId) -> Vec<Problem> {
        let problem = |table: &str, what: String| Problem {
            run: Some(run.clone()),
            file: format!("{table}/{run}.parquet"),
            what,
        };
        let listed = match self.sums(run) {
            Ok(listed) if !listed.is_empty() => listed,
            _ => {
                let state = if self.table_file(StoredFileRow::TABLE, run).exists() { "damaged" } else { "missing" };
                return vec![problem(
                    StoredFileRow::TABLE.name,
                    format!("is {state}, so the run's other files cannot be checked"),
                )];
            }
        };
        // A later release may have written tables that this one does not know.
        let check = |(table, written): &(String, Sum)| {
            let what = match Sum::of_file(&self.table_file(TABLES.iter().find(|known| known.name == table)?, run)) {
                Ok(found) if found == *written => return None,
                Ok(found) if found.bytes != written.bytes => {
                    format!("has {} bytes, and was written with {}", found.bytes, written.bytes)
                }
                Ok(_) => "has changed since it was written".to_owned(),
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => "is missing".to_owned(),
                Err(cause) => format!("cannot be read: {cause}"),
            };
            Some(problem(table, what))
        };
        let is_unlisted = |table: &&&Table| {
            let is_listed =
                table.name == StoredFileRow::TABLE.name || listed.iter().any(|(name, _)| name == table.name);
            !is_listed && self.table_file(table, run).exists()
        };
        let unlisted =
            TABLES.iter().filter(is_unlisted).map(|it| problem(it.name, "is not among the run's files".to_owned()));
        listed.iter().filter_map(check).chain(unlisted).collect()
    }

    /// Outside readers would stumble on them. They pass over hidden files, as this does.
    fn strays(&self, table: &Table) -> Vec<Problem> {
        let names = fs::read_dir(self.table_folder(table)).into_iter().flatten().flatten();
        let names = names.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let is_stray = |name: &String| {
            !name.starts_with('.')
                && name != placeholder::NAME
                && name.strip_suffix(".parquet").is_none_or(|run| RunId::new(run).is_err())
        };
        let problem =
            |name| Problem { run: None, file: format!("{}/{name}", table.name), what: "belongs to no run".to_owned() };
        names.filter(is_stray).map(problem).collect()
    }
}
