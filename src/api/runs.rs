//! Labelling, removing and checking runs.

use std::collections::{BTreeSet, HashMap};
use std::time::{Duration, SystemTime};

use super::{Store, check_tags};
use crate::error::{Error, Result};
use crate::ingest;
use crate::model::Property;
pub(crate) use crate::store::Checked;
use crate::store::{RunId, Snapshot, Swept, Update};
use crate::wording::some_of;

pub(crate) enum Removal<'a> {
    /// Names or selectors.
    Of(&'a [String]),
    /// Baselines and each model's latest run stay.
    OlderThan(Duration),
}

impl Store {
    /// Sets a run's tags. An empty value removes one, and the key `model` sets its model. Returns the run's
    /// name and all its labels.
    ///
    /// # Errors
    /// If there is no such run, or the store cannot be written.
    pub fn tag(&self, run: &str, tags: &[(String, String)]) -> Result<(String, Vec<(String, String)>)> {
        check_tags(tags)?;
        // Asked first without the write lock, which would make a store where there is none.
        let mut id = self.store.snapshot()?.select_loosely(run)?;
        if !tags.is_empty() {
            id = self.changing(|update| update.select(run).and_then(|id| update.tag(&id, tags).map(|_| id)))?;
        }
        Ok((id.to_string(), self.store.snapshot()?.labels(&id)?))
    }

    /// Gives a run another name, and returns the one that it had. It keeps its labels and its place in history.
    ///
    /// # Errors
    /// If there is no such run, it is a member of a merged run, or the name is taken.
    pub fn rename(&self, run: &str, name: &str) -> Result<String> {
        let name = RunId::new(name)?;
        self.store.snapshot()?.select(run)?;
        self.changing(|update| {
            let id = update.select(run)?;
            update.rename(&id, name.clone()).map(|()| id.to_string())
        })
    }

    /// The names of all runs that a selector's pairs match.
    pub(crate) fn all_matching(&self, selector: &str) -> Result<Vec<String>> {
        let held = self.store.snapshot()?;
        let last = held.select(selector)?;
        Ok(held.also_matching(selector)?.iter().chain([&last]).map(RunId::to_string).collect())
    }

    /// Removes all of the runs or none, and returns their names. The members of a merged run stay.
    ///
    /// # Errors
    /// If one is unknown, or is a member of a merged run that stays.
    pub fn remove(&self, runs: &[impl AsRef<str>]) -> Result<Vec<String>> {
        let runs = Vec::from_iter(runs.iter().map(|run| run.as_ref().to_owned()));
        let is_any = !self.would_remove(&Removal::Of(&runs))?.is_empty();
        let removed = if is_any { self.carry_out(&Removal::Of(&runs))? } else { Vec::new() };
        Ok(removed.iter().map(RunId::to_string).collect())
    }

    /// The wait for the lock may have outlasted the wish for the change.
    pub(super) fn changing<T>(&self, change: impl Fn(Update) -> Result<T>) -> Result<T> {
        self.store.changing(|update| self.progress.check_wanted().and_then(|()| change(update)))
    }

    pub(crate) fn would_remove(&self, removal: &Removal) -> Result<Vec<RunId>> {
        removal.choose(&self.store.snapshot()?)
    }

    pub(crate) fn carry_out(&self, removal: &Removal) -> Result<Vec<RunId>> {
        self.changing(|update| {
            let runs = removal.choose(&update)?;
            update.remove(runs.clone()).map(|()| runs)
        })
    }

    pub(crate) fn run_ids(&self) -> Result<Vec<RunId>> {
        Ok(BTreeSet::from_iter(self.store.snapshot()?.run_ids()?).into_iter().cloned().collect())
    }

    /// The runs that a selector's pairs match, other than the one that it selects.
    pub(crate) fn also_matching(&self, selector: &str) -> Result<Vec<RunId>> {
        self.store.snapshot()?.also_matching(selector)
    }

    /// Makes a change, and also returns the runs that were members of a merged run before it and are none now.
    pub(crate) fn noting_freed<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<(T, Vec<RunId>)> {
        let members = self.store.snapshot().and_then(|store| store.holders()).unwrap_or_default();
        let outcome = change()?;
        if members.is_empty() {
            return Ok((outcome, Vec::new()));
        }
        let held = self.store.snapshot()?;
        Ok((
            outcome,
            held.selectable()?.iter().map(|run| &run.id).filter(|run| members.contains_key(run)).cloned().collect(),
        ))
    }

    /// Removes the objects on S3 that no run has needed for so long.
    pub(crate) fn sweep(&self, grace: Duration) -> Result<Swept> {
        self.changing(|update| update.sweep(grace))
    }

    /// Reads every byte of every run, and warns of each run that a mended reader would read differently.
    pub(crate) fn check(&self) -> Result<Checked> {
        let (held, mut outdated) = (self.store.snapshot()?, Vec::new());
        let checked = held.check()?;
        for run in &checked.sound {
            let formats = ingest::outdated_formats(&held, run)?;
            if !formats.is_empty() {
                let paths = held.run(run)?.paths.unwrap_or_default().replace('\n', ", ");
                let warning = Error::new(format!("this release would read run {run} differently"))
                    .found(format!("its reader of {} has been mended", some_of(formats)));
                outdated.push(warning.help(format!("ingest {paths} again; the run keeps its name, tags and merges")));
            }
        }
        drop(held);
        outdated.iter().for_each(&*self.warn);
        Ok(checked)
    }
}

impl Removal<'_> {
    fn choose(&self, store: &Snapshot) -> Result<Vec<RunId>> {
        match self {
            Self::Of(selectors) => named(store, selectors),
            Self::OlderThan(age) => older_than(store, *age),
        }
    }
}

fn named(store: &Snapshot, selectors: &[String]) -> Result<Vec<RunId>> {
    // A run that has lost its row in `runs` still has its name on its other files.
    let remnant =
        |name: &str| RunId::new(name).ok().filter(|run| store.runs_with_files().is_ok_and(|all| all.contains(run)));
    let select = |selector: &String| store.select(selector).or_else(|error| remnant(selector).ok_or(error));
    let mut runs = selectors.iter().map(select).collect::<Result<Vec<_>>>()?;
    runs.sort();
    runs.dedup();
    store.check_unheld(&runs).map(|()| runs)
}

fn older_than(store: &Snapshot, age: Duration) -> Result<Vec<RunId>> {
    let all = store.in_full()?.runs()?;
    let is_old = |ingested_at: SystemTime| ingested_at.elapsed().is_ok_and(|own| own >= age);
    let selectable = store.selectable()?;
    let latest = HashMap::<_, _>::from_iter(selectable.iter().filter_map(|run| Some((run.model.as_ref()?, &run.id))));
    let mut old = Vec::new();
    for run in all.iter().filter(|run| is_old(run.ingested_at)) {
        let is_latest = run.model.as_ref().is_some_and(|model| latest.get(model) == Some(&&run.id));
        if !is_latest && !store.properties(&run.id)?.iter().any(Property::marks_a_baseline) {
            old.push(run.id.clone());
        }
    }
    // An old member stays for as long as a merged run that stays needs it.
    let (holders, leaving) = (store.holders()?, BTreeSet::from_iter(&old));
    Ok(old
        .iter()
        .filter(|run| holders.get(run).into_iter().flatten().all(|holder| leaving.contains(holder)))
        .cloned()
        .collect())
}
