//! Verifies a store against the sizes and hashes that each run's `stored_files` holds.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io;

use rayon::prelude::*;

use super::sums::sum_of;
use super::tables::StoredFileRow;
use super::{RunId, Snapshot, Store, TABLES};
use crate::error::{Error, Result};
use crate::table::{Row, Sum, Table};
use crate::wording::{count, some_of};

pub(crate) struct Problem {
    /// None for a file that belongs to no run.
    pub(crate) run: Option<RunId>,
    /// From the store's folder, with forward slashes.
    pub(crate) file: String,
    pub(crate) what: String,
}

pub(crate) struct Checked {
    pub(crate) sound: Vec<RunId>,
    pub(crate) problems: Vec<Problem>,
}

impl Store {
    /// An error that names the damaged files, if there are any.
    pub(crate) fn damage(&self) -> Option<Error> {
        let problems = self.snapshot().ok()?.check().ok()?.problems;
        let mut of_runs = problems.iter().filter(|problem| problem.run.is_some()).take(5).peekable();
        of_runs.peek()?;
        let error = Error::new(format!("a file of the store {} cannot be read", self.root().display()));
        Some(of_runs.fold(error, |error, it| error.found(format!("{} {}", it.file, it.what))).of_damage())
    }

    /// Does work that spans some runs, or all if none is given. If it fails and some of them are
    /// damaged, it is done again on the others, with a warning.
    pub(crate) fn sparing_sound_runs<T>(
        &self,
        runs: &[RunId],
        work: impl Fn(&[&RunId]) -> Result<T>,
    ) -> (Result<T>, Option<Error>) {
        let first = work(&Vec::from_iter(runs));
        let checked = first
            .as_ref()
            .err()
            .filter(|error| !error.is_closed_pipe())
            .and_then(|_| self.snapshot().ok()?.check().ok());
        let Some(Checked { sound, problems }) = checked else { return (first, None) };
        let is_wanted = |run: &&RunId| runs.is_empty() || runs.contains(run);
        let damaged: BTreeSet<&RunId> =
            problems.iter().filter_map(|problem| problem.run.as_ref()).filter(is_wanted).collect();
        let sound: Vec<&RunId> = sound.iter().filter(is_wanted).collect();
        if damaged.is_empty() || sound.is_empty() {
            return (first, None);
        }
        let warning = Error::new(format!("left out {}: {}", count(damaged.len(), "damaged run"), some_of(&damaged)));
        (work(&sound), Some(warning.of_damage()))
    }
}

impl Snapshot {
    /// Reads every byte of every run.
    pub(crate) fn check(&self) -> Result<Checked> {
        let runs = self.runs_with_files()?;
        let mut problems: Vec<Problem> = runs.par_iter().flat_map(|run| self.check_run(run, &TABLES)).collect();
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

    /// Whether the run's files in these tables are as they were written.
    pub(crate) fn is_whole_in(&self, tables: &[&Table], run: &RunId) -> bool {
        self.check_run(run, tables).is_empty()
    }

    fn check_run(&self, run: &RunId, tables: &[&Table]) -> Vec<Problem> {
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
            let what = match sum_of(&self.table_file(tables.iter().find(|known| known.name == table)?, run)) {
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
        listed.iter().filter_map(check).collect()
    }

    /// Outside readers would stumble on them. They pass over hidden files, as this does.
    fn strays(&self, table: &Table) -> Vec<Problem> {
        let names = fs::read_dir(self.table_folder(table)).into_iter().flatten().flatten();
        let names = names.map(|entry| entry.file_name().to_string_lossy().into_owned());
        let is_stray = |name: &String| {
            !name.starts_with('.') && name.strip_suffix(".parquet").is_none_or(|run| RunId::new(run).is_err())
        };
        let problem =
            |name| Problem { run: None, file: format!("{}/{name}", table.name), what: "belongs to no run".to_owned() };
        names.filter(is_stray).map(problem).collect()
    }
}
