//! Finds the run that a user means: a name, `latest`, `previous`, or `key=value` pairs.

use std::collections::BTreeSet;

use super::tables::RunRow;
use super::{Entry, RunId, Snapshot};
use crate::error::{DAMAGE_REMEDY, Error, ErrorKind, Result};
use crate::table::Row;
use crate::wording::{nearest, some_of};

impl Snapshot {
    pub(crate) fn select(&self, selector: &str) -> Result<RunId> {
        // A name that is not in the index is worth a second look.
        let is_listed = is_selector(selector) || self.run_ids()?.any(|id| id.as_str() == selector);
        let ids = if is_listed { self } else { self.in_full()? }.run_ids()?;
        if ids.clone().next().is_none() {
            return Err(Error::new(format!("the store {} holds no runs", self.place().display()))
                .help("add one with `vaisql ingest PATH`, or give --store the right folder")
                .of_kind(ErrorKind::UnknownRun));
        }
        if let Some(id) = ids.clone().find(|id| id.as_str() == selector) {
            return if self.remote.is_some() || self.table_file(RunRow::TABLE, id).exists() {
                Ok(id.clone())
            } else {
                self.run(id).map(|run| run.id)
            };
        }
        if !is_selector(selector) {
            let help = match nearest(selector, ids.clone().map(RunId::as_str)) {
                Some(name) => format!("did you mean {name}? `vaisql runs` lists them all"),
                None => format!("the store holds {}", some_of(BTreeSet::from_iter(ids))),
            };
            return Err(Error::new(format!("there is no run named {selector}"))
                .of_kind(ErrorKind::UnknownRun)
                .help(help));
        }
        self.select_among(selector, &self.selectable()?)?.ok_or_else(|| {
            let error = Error::new(format!("no run matches {selector}"))
                .of_kind(ErrorKind::UnknownRun)
                .help("`vaisql runs` lists the runs with their models and tags");
            let alone =
                "the latest run is the only one of its model; if it has none, name it with `vaisql tag RUN model=NAME`";
            if selector == "previous" { error.found(alone) } else { error }
        })
    }

    /// The same for the base of a comparison, where `previous` is the run before the candidate.
    pub(crate) fn select_base(&self, selector: &str, candidate: &RunId) -> Result<RunId> {
        let Some(own) = self.entry(candidate)?.filter(|_| selector == "previous") else { return self.select(selector) };
        self.check_all_are_known(selector)?;
        self.predecessor(own, &self.selectable()?)?.map(|run| run.id.clone()).ok_or_else(|| {
            Error::new("no run matches previous")
                .found(format!(
                    "{candidate} is the first of its model; if it has none, name it with `vaisql tag RUN model=NAME`"
                ))
                .help("`vaisql runs` lists the runs with their models and tags")
                .of_kind(ErrorKind::UnknownRun)
        })
    }

    /// The same as `select`, or else the only run whose name starts so. Changing a run and gating take no such guess, since a run
    /// that is missing would quietly become another.
    pub(crate) fn select_loosely(&self, selector: &str) -> Result<RunId> {
        self.select(selector).or_else(|error| {
            let starts_so =
                |id: &&RunId| !selector.is_empty() && !is_selector(selector) && id.as_str().starts_with(selector);
            let all = Vec::from_iter(self.selectable().into_iter().flatten().map(|run| &run.id).filter(starts_so));
            match all[..] {
                _ if error.kind() != ErrorKind::UnknownRun => Err(error),
                [] => Err(error),
                [only] => Ok(only.clone()),
                _ => Err(error.help(format!("several start so: {}", some_of(BTreeSet::from_iter(all))))),
            }
        })
    }

    /// The runs that selectors choose from, in order of ingest. The members of a merged run are
    /// left out, so that four passes count once.
    pub(crate) fn selectable(&self) -> Result<Vec<&Entry>> {
        let holders = self.holders()?;
        Ok(self.runs()?.iter().filter(|run| !holders.contains_key(&run.id)).collect())
    }

    /// A run whose row cannot be read may be the very one that a selector means.
    fn check_all_are_known(&self, selector: &str) -> Result<()> {
        let Some((run, _)) = self.index()?.unread.first() else { return Ok(()) };
        let cause = self.run(run).and_then(|_| self.members(run)).err().map(|error| error.summary);
        let error = Error::new(format!("run {run} is damaged, so there is no telling which run {selector} means"))
            .of_kind(ErrorKind::Damaged);
        Err(cause
            .into_iter()
            .fold(error, Error::found)
            .help(format!("give runs by name, or mend the store: {DAMAGE_REMEDY}")))
    }

    pub(crate) fn select_among(&self, selector: &str, runs: &[&Entry]) -> Result<Option<RunId>> {
        if is_selector(selector) {
            self.check_all_are_known(selector)?;
        }
        let mut newest_first = runs.iter().copied().rev();
        let found = match selector {
            "latest" => newest_first.next(),
            "previous" => newest_first.next().map_or(Ok(None), |latest| self.predecessor(latest, runs))?,
            _ if is_selector(selector) => {
                let pairs = parse_pairs(selector)?;
                let matching = |run| self.matches(run, &pairs).map(|it| it.then_some(run)).transpose();
                let found = newest_first.find_map(matching).transpose()?;
                // The index alone does not choose a run whose labels can no longer be read.
                found.map(|run| self.properties(&run.id).map(|_| run)).transpose()?
            }
            name => newest_first.find(|run| run.id.as_str() == name),
        };
        Ok(found.map(|run| run.id.clone()))
    }

    /// The runs that pairs match, other than the one that they select.
    pub(crate) fn also_matching(&self, selector: &str) -> Result<Vec<RunId>> {
        let (pairs, mut found) = (if selector.contains('=') { parse_pairs(selector)? } else { Vec::new() }, Vec::new());
        for run in self.selectable()?.into_iter().take_while(|_| !pairs.is_empty()) {
            found.extend(self.matches(run, &pairs)?.then(|| run.id.clone()));
        }
        found.pop();
        Ok(found)
    }

    /// Whether every pair is one of the run's columns, tags or other properties.
    pub(crate) fn matches(&self, run: &Entry, pairs: &[(String, String)]) -> Result<bool> {
        pairs.iter().try_fold(true, |so_far, (key, value)| Ok(so_far && self.has_pair(run, key, value)?))
    }

    fn has_pair(&self, run: &Entry, key: &str, value: &str) -> Result<bool> {
        let column = match key {
            "run_id" => Some(run.id.as_str()),
            "kind" => Some(if run.members.is_empty() { "capture" } else { "merged" }),
            "model" => run.model.as_deref(),
            "device" => run.device.as_deref(),
            _ => None,
        };
        let read = || Ok(self.properties(&run.id)?.iter().any(|it| it.key == key && it.value == value));
        Ok(column == Some(value) || run.has_property(key, value).map_or_else(read, Ok::<_, Error>)?)
    }
}

/// Whether a selector could name it.
pub(crate) fn is_tag_key(key: &str) -> bool {
    !key.is_empty() && key.trim() == key && !key.contains([',', '='])
}

fn is_selector(text: &str) -> bool {
    matches!(text, "latest" | "previous") || text.contains('=')
}

/// A comma starts a new pair only when a `key=` follows, so that a value may hold commas.
fn parse_pairs(selector: &str) -> Result<Vec<(String, String)>> {
    let mut pairs: Vec<(String, String)> = Vec::new();
    for part in selector.split(',') {
        match (part.split_once('='), pairs.last_mut()) {
            (Some((key, value)), _) => pairs.push((key.trim().to_owned(), value.to_owned())),
            (None, Some((_, value))) => value.extend([",", part]),
            (None, None) => {
                return Err(Error::new(format!("`{selector}` is no run selector"))
                    .help("write pairs such as model=resnet,baseline=yes"));
            }
        }
    }
    Ok(pairs)
}
