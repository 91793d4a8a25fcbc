//! Finds the run that a user means: a name, `latest`, `previous`, or `key=value` pairs.

use super::{Entry, RunId, Snapshot};
use crate::error::{Error, Result};
use crate::wording::{nearest, some_of};

impl Snapshot {
    pub(crate) fn select(&self, selector: &str) -> Result<RunId> {
        let ids = self.run_ids()?;
        if ids.is_empty() {
            return Err(Error::new(format!("the store {} holds no runs", self.root().display()))
                .help("add one with `vaisql ingest PATH`, or give --store the right folder"));
        }
        if let Some(id) = ids.iter().find(|id| id.as_str() == selector) {
            return Ok(id.clone());
        }
        if !is_selector(selector) {
            let help = match nearest(selector, ids.iter().map(RunId::as_str)) {
                Some(name) => format!("did you mean {name}? `vaisql runs` lists them all"),
                None => format!("the store holds {}", some_of(&ids)),
            };
            return Err(Error::new(format!("there is no run named {selector}")).help(help));
        }
        self.select_among(selector, &self.selectable()?)?.ok_or_else(|| {
            let error = Error::new(format!("no run matches {selector}"))
                .help("`vaisql runs` lists the runs with their models and tags");
            if selector == "previous" { error.found("the latest run is the only one of its model") } else { error }
        })
    }

    /// The runs that selectors choose from, in order of ingest. The members of a merged run are
    /// left out, so that four passes count once.
    pub(crate) fn selectable(&self) -> Result<Vec<Entry>> {
        let holders = self.holders()?;
        Ok(self.runs()?.iter().filter(|run| !holders.contains_key(&run.id)).cloned().collect())
    }

    pub(crate) fn select_among(&self, selector: &str, runs: &[Entry]) -> Result<Option<RunId>> {
        let mut newest_first = runs.iter().rev();
        let found = match selector {
            "latest" => newest_first.next(),
            "previous" => newest_first.next().and_then(|latest| newest_first.find(|run| run.model == latest.model)),
            _ if is_selector(selector) => {
                let pairs = parse_pairs(selector)?;
                newest_first.find(|run| self.matches(run, &pairs))
            }
            name => newest_first.find(|run| run.id.as_str() == name),
        };
        Ok(found.map(|run| run.id.clone()))
    }

    /// Whether every pair is one of the run's columns, tags or other properties.
    pub(crate) fn matches(&self, run: &Entry, pairs: &[(String, String)]) -> bool {
        pairs.iter().all(|(key, value)| self.has_pair(run, key, value))
    }

    fn has_pair(&self, run: &Entry, key: &str, value: &str) -> bool {
        let column = match key {
            "run_id" => Some(run.id.as_str()),
            "kind" => Some(run.kind.as_str()),
            "model" => run.model.as_deref(),
            "device" => run.device.as_deref(),
            _ => None,
        };
        let has_property =
            || self.properties(&run.id).is_ok_and(|all| all.iter().any(|p| p.key == key && p.value == value));
        column == Some(value) || has_property()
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
