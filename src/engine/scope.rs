//! The runs that one query is about. No other run's files are opened for it.
//!
//! Many runs are taken in parts. A part's hash tables then stay small enough for the processor's caches
//! and for the memory limit, and each part has its own summary. A part ends after a run whose name
//! happens to say so, and not at a count. So a run that comes or goes changes one part, and moves no other.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

use crate::error::Result;
use crate::store::{RunId, Snapshot, TABLES};
use crate::table::Table;

pub(super) const FEW_RUNS: usize = 32;
const RUNS_IN_A_PART: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
pub(super) struct Scope {
    pub(super) runs: Vec<RunId>,
    pub(super) with_members: Vec<RunId>,
    /// It was cut from many runs, for a view that treats each by itself.
    pub(super) is_a_part: bool,
}

/// A run, after what orders the parts.
type Placed<'a> = (Option<&'a str>, Option<std::time::SystemTime>, &'a RunId);

impl Scope {
    pub(super) fn new<'a>(held: &Snapshot, runs: impl IntoIterator<Item = &'a RunId>) -> Result<Self> {
        let mut runs = Vec::from_iter(runs.into_iter().cloned());
        let mut with_members = [runs.clone(), held.members_of_all(&runs)?].concat();
        for list in [&mut runs, &mut with_members] {
            list.sort();
            list.dedup();
        }
        held.prefetch(&with_members).map(|()| Self { runs, with_members, is_a_part: false })
    }

    pub(super) fn is_one_part(&self) -> bool {
        self.is_a_part || self.runs.len() <= FEW_RUNS
    }

    /// For a view that treats each run by itself.
    pub(super) fn in_parts(held: &Snapshot, runs: &[RunId]) -> Result<Vec<Self>> {
        if runs.len() <= FEW_RUNS {
            return Ok(vec![Self::new(held, runs)?]);
        }
        held.prefetch(runs)?;
        let placed = in_order(held, runs)?;
        let parts = placed.split_inclusive(ends_a_part).flat_map(|part| part.chunks(2 * RUNS_IN_A_PART));
        parts.map(|part| Ok(Self { is_a_part: true, ..Self::new(held, part.iter().map(|run| run.2))? })).collect()
    }

    /// For a view that treats each model by itself, and leaves out the members of a merged run. If a
    /// model is named, only its part is given.
    pub(super) fn by_model(held: &Snapshot, runs: &[RunId], model: Option<&str>) -> Result<Vec<Self>> {
        model.map_or_else(|| held.prefetch(runs), |_| Ok(()))?;
        let mut members = HashSet::new();
        for run in runs {
            members.extend(held.in_full()?.entry(run)?.into_iter().flat_map(|entry| &entry.members));
        }
        let mut placed = in_order(held, runs)?;
        placed.retain(|run| !members.contains(run.2));
        let models = Vec::from_iter(placed.chunk_by(|a, b| a.0 == b.0));
        let parts = models.split_inclusive(|model| model.iter().any(ends_a_part));
        // A run that cannot be read has no model, and may be of this one.
        let is_wanted =
            |part: &&[&[Placed]]| part.iter().any(|own| model.is_none() || own[0].0 == model || own[0].1.is_none());
        parts.filter(is_wanted).map(|part| Self::new(held, part.iter().copied().flatten().map(|run| run.2))).collect()
    }

    /// The tables that are sure to have no rows.
    pub(super) fn empty_tables(&self, store: &Snapshot) -> Vec<&'static str> {
        let is_empty = |table: &&&Table| self.with_members.iter().all(|run| store.is_empty(table, run));
        TABLES.iter().filter(is_empty).map(|table| table.name).collect()
    }
}

/// A model's runs lie together, so its history shares their parts with the whole store's.
fn in_order<'a>(held: &'a Snapshot, runs: &'a [RunId]) -> Result<Vec<Placed<'a>>> {
    let place = |run| {
        let entry = held.in_full()?.entry(run)?;
        Ok((entry.and_then(|it| it.model.as_deref()), entry.map(|it| it.ingested_at), run))
    };
    let mut placed = runs.iter().map(place).collect::<Result<Vec<Placed>>>()?;
    placed.sort_unstable();
    Ok(placed)
}

fn ends_a_part(run: &Placed) -> bool {
    xxh3_64(run.2.as_str().as_bytes()).is_multiple_of(RUNS_IN_A_PART as u64)
}
