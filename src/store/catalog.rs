//! Which runs a store holds, how they are labelled, and which are made of which.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::index::{Entry, Index};
use super::tables::{MemberRow, PropertyRow, RunRow, StoredFileRow};
use super::{RunId, RunWriter, Snapshot, Store, StoredRow, Update, unless_missing};
use crate::error::{Error, ErrorKind, FileContext, Result};
use crate::model::Property;
use crate::model::tables::InferenceRow;
use crate::table::{Row, Table};

/// A run's row of `runs`.
#[derive(Debug, Clone)]
pub(crate) struct Run {
    pub(crate) id: RunId,
    pub(crate) is_merged: bool,
    pub(crate) model: Option<String>,
    pub(crate) device: Option<String>,
    pub(crate) captured_at: Option<DateTime<Utc>>,
    pub(crate) ingested_at: DateTime<Utc>,
    pub(crate) clock_mhz: Option<f64>,
    pub(crate) clock_source: Option<String>,
    pub(crate) paths: Option<String>,
    pub(crate) fingerprint: String,
    pub(crate) content_hash: Option<String>,
    pub(crate) paths_hash: Option<String>,
    pub(crate) trace_options: Option<String>,
}

impl Run {
    fn kind(&self) -> &'static str {
        if self.is_merged { "merged" } else { "capture" }
    }

    /// Writes the rows of `runs` and `run_properties`.
    pub(crate) fn write(&self, properties: &[Property], out: &mut RunWriter) -> Result<()> {
        out.push(&RunRow {
            kind: self.kind(),
            model: self.model.as_deref(),
            device: self.device.as_deref(),
            captured_at: self.captured_at,
            ingested_at: self.ingested_at,
            clock_mhz: self.clock_mhz,
            clock_source: self.clock_source.as_deref(),
            paths: self.paths.as_deref(),
            fingerprint: &self.fingerprint,
            content_hash: self.content_hash.as_deref(),
            paths_hash: self.paths_hash.as_deref(),
            trace_options: self.trace_options.as_deref(),
        })?;
        properties.iter().try_for_each(|Property { key, value, origin }| out.push(&PropertyRow { key, value, origin }))
    }

    /// Sets tags, and removes those given an empty value. The tag `model` is the run's model.
    pub(crate) fn apply_tags(&mut self, properties: &mut Vec<Property>, tags: &[(String, String)]) {
        for (key, value) in tags {
            let value = Some(value.clone()).filter(|value| !value.is_empty());
            if key == "model" {
                self.model = value;
            } else {
                properties.retain(|property| !(property.is_tag() && property.key == *key));
                properties.extend(value.map(|value| Property { key: key.clone(), value, origin: "tag".to_owned() }));
            }
        }
    }
}

impl Property {
    pub(crate) fn is_tag(&self) -> bool {
        self.origin == "tag"
    }

    /// `baseline=yes`, `baseline=v2` and `role=baseline` do, and `baseline=no` does not.
    pub(crate) fn marks_a_baseline(&self) -> bool {
        let [key, value] = [&self.key, &self.value].map(|text| text.to_lowercase());
        self.is_tag()
            && (value == "baseline" || (key == "baseline" && !["no", "false", "0", "off"].contains(&value.as_str())))
    }

    pub(crate) fn of_row(row: &StoredRow) -> Self {
        let [key, value, origin] = ["key", "value", "origin"].map(|column| row.text(column).unwrap_or_default());
        Self { key, value, origin }
    }
}

impl Store {
    /// The runs that have a file in the table, in order of name.
    pub(super) fn runs_in(&self, table: &Table) -> Result<Vec<RunId>> {
        if let Some(view) = self.view() {
            return Ok(view.runs_in(table.name));
        }
        let folder = self.table_folder(table);
        let entries = unless_missing(fs::read_dir(&folder)).or_cannot("list", &folder)?;
        let names = entries.into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok());
        let mut runs: Vec<RunId> = names.filter_map(|name| RunId::new(name.strip_suffix(".parquet")?).ok()).collect();
        runs.sort();
        Ok(runs)
    }

    /// Every run that the folders list, in order of name.
    pub(super) fn listed_runs(&self) -> Result<Vec<RunId>> {
        let mut runs = [self.runs_in(RunRow::TABLE)?, self.runs_in(StoredFileRow::TABLE)?].concat();
        runs.sort();
        runs.dedup();
        Ok(runs)
    }

    pub(crate) fn run(&self, id: &RunId) -> Result<Run> {
        let mut rows = self.read(RunRow::TABLE, id, |row| Run {
            id: id.clone(),
            is_merged: row.text("kind").as_deref() == Some("merged"),
            model: row.text("model"),
            device: row.text("device"),
            captured_at: row.time("captured_at"),
            ingested_at: row.time("ingested_at").unwrap_or_default(),
            clock_mhz: row.float("clock_mhz"),
            clock_source: row.text("clock_source"),
            paths: row.text("paths"),
            fingerprint: row.text("fingerprint").unwrap_or_default(),
            content_hash: row.text("content_hash"),
            paths_hash: row.text("paths_hash"),
            trace_options: row.text("trace_options"),
        })?;
        rows.pop()
            .ok_or_else(|| Error::new(format!("run {id} has no row in `runs`")).help("remove it and ingest it again"))
    }

    pub(crate) fn members(&self, run: &RunId) -> Result<Vec<RunId>> {
        let names = self.read(MemberRow::TABLE, run, |row| row.text("member_id").unwrap_or_default())?;
        names.iter().map(|name| RunId::new(name)).collect()
    }

    /// The run itself, or the member that a merged run takes its names from.
    pub(crate) fn first_capture(&self, run: &RunId) -> Result<RunId> {
        Ok(self.members(run)?.into_iter().next().unwrap_or_else(|| run.clone()))
    }
}

impl Snapshot {
    pub(crate) fn has(&self, run: &RunId) -> bool {
        self.pin.as_ref().is_none_or(|pin| pin.ids().any(|own| own == run)) && self.has_files(run)
    }

    pub(super) fn index(&self) -> Result<&Index> {
        let quick = || self.hold.index.get_or_init(|| self.pin.clone().map_or_else(|| Index::of(self), Ok));
        self.hold.checked_index.get().unwrap_or_else(quick).as_deref().map_err(Error::clone)
    }

    pub(super) fn checked_index(&self) -> Result<&Arc<Index>> {
        let checked = || self.pin.clone().map_or_else(|| Index::checked(self), Ok);
        self.hold.checked_index.get_or_init(checked).as_ref().map_err(Error::clone)
    }

    /// The same, if some work has needed it already.
    pub(super) fn index_in_full(&self) -> Option<&Arc<Index>> {
        self.hold.checked_index.get()?.as_ref().ok()
    }

    /// For work on many runs. From here on, even a file that was overwritten by hand is noticed.
    pub(crate) fn in_full(&self) -> Result<&Self> {
        self.checked_index().map(|_| self)
    }

    /// Every run, with the damaged ones. They come in order of ingest, and those last.
    pub(crate) fn run_ids(&self) -> Result<impl Iterator<Item = &RunId> + Clone> {
        self.index().map(Index::ids)
    }

    /// Every run whose row can be read, in order of ingest. A damaged run must not block the
    /// others; a query over all runs still reports its file.
    pub(crate) fn runs(&self) -> Result<&[Entry]> {
        Ok(&self.index()?.entries)
    }

    /// None if its row cannot be read.
    pub(crate) fn entry(&self, run: &RunId) -> Result<Option<&Entry>> {
        Ok(self.index()?.entry(run))
    }

    pub(crate) fn properties(&self, run: &RunId) -> Result<Vec<Property>> {
        self.read(PropertyRow::TABLE, run, Property::of_row)
    }

    /// What the index still knows of the runs whose row can no longer be read.
    pub(crate) fn remnants(&self) -> Result<impl Iterator<Item = &Entry>> {
        Ok(self.index()?.unread.iter().filter_map(|(_, known)| known.as_deref()))
    }

    /// The members of the merged runs among these. For many runs, the index is quicker than their files.
    pub(crate) fn members_of_all(&self, runs: &[RunId]) -> Result<Vec<RunId>> {
        let index = if runs.len() > 16 { Some(self.checked_index()?) } else { self.index_in_full() };
        let members =
            |run| index.and_then(|it| it.entry(run)).map_or_else(|| self.members(run), |it| Ok(it.members.clone()));
        Ok(runs.iter().map(members).collect::<Result<Vec<_>>>()?.concat())
    }

    /// The last captures of the base's model and device that were ingested before both runs were there,
    /// and are part of neither. Later ingests then change no verdict.
    pub(crate) fn earlier_captures(&self, pair: &[RunId; 2]) -> Result<Vec<RunId>> {
        const MOST: usize = 20;
        let (runs, own) = (self.runs()?, self.members_of_all(pair)?);
        let Some(base) = runs.iter().find(|run| run.id == pair[0] && run.model.is_some()) else {
            return Ok(Vec::new());
        };
        let is_sound = |run: &RunId| {
            let read =
                |table: &Table| self.size_of(table, run)?.map_or(Ok(()), |_| self.whole_file(table, run).map(drop));
            match [RunRow::TABLE, MemberRow::TABLE, InferenceRow::TABLE].into_iter().try_for_each(read) {
                Err(error) if error.kind == ErrorKind::Damaged => Ok(false),
                outcome => outcome.map(|()| true),
            }
        };
        let earlier = runs.iter().rev().skip_while(|run| !pair.contains(&run.id)).filter(|run| {
            run.members.is_empty() && (&run.model, &run.device) == (&base.model, &base.device) && !own.contains(&run.id)
        });
        let earlier = Vec::from_iter(earlier.take(MOST).map(|run| run.id.clone()));
        self.prefetch(&earlier)?;
        earlier.into_iter().filter_map(|run| is_sound(&run).map(|it| it.then_some(run)).transpose()).collect()
    }

    /// A run and the few before it of its model, or after it if it is an early one. None if it has no model.
    pub(crate) fn recent_of_its_model(&self, run: &RunId) -> Result<Vec<RunId>> {
        const MOST: usize = 12;
        let model = self.run(run)?.model;
        let mut all = self.selectable()?;
        all.retain(|it| model.is_some() && it.model == model);
        let end = all.iter().position(|it| it.id == *run).map_or(all.len(), |at| at + 1);
        Ok(all[end.saturating_sub(MOST)..].iter().take(MOST).map(|it| it.id.clone()).collect())
    }

    /// For each member of a merged run, the merged runs that hold it.
    pub(crate) fn holders(&self) -> Result<HashMap<RunId, Vec<RunId>>> {
        let mut holders = HashMap::<RunId, Vec<RunId>>::new();
        for Entry { id, members, .. } in self.runs()? {
            members.iter().for_each(|member| holders.entry(member.clone()).or_default().push(id.clone()));
        }
        Ok(holders)
    }

    /// Refuses to let a member go, or change, while a merged run that stays still holds it.
    pub(crate) fn check_unheld(&self, leaving: &[RunId]) -> Result<()> {
        let (holders, leaving) = (self.holders()?, BTreeSet::from_iter(leaving));
        for &run in &leaving {
            if let Some(holder) = holders.get(run).into_iter().flatten().find(|holder| !leaving.contains(holder)) {
                return Err(Error::new(format!("run {run} is a member of the merged run {holder}"))
                    .help(format!("remove {holder} first")));
            }
        }
        Ok(())
    }
}

impl Update {
    /// Returns whether that changed anything.
    pub(crate) fn tag(self, id: &RunId, tags: &[(String, String)]) -> Result<bool> {
        let (mut run, mut properties) = (self.run(id)?, self.properties(id)?);
        let labels = |run: &Run, properties: &[Property]| (run.model.clone(), BTreeSet::from_iter(properties.to_vec()));
        let before = labels(&run, &properties);
        run.apply_tags(&mut properties, tags);
        if labels(&run, &properties) == before {
            return Ok(false);
        }
        let mut out = RunWriter::revising(&self, id.clone(), &[RunRow::TABLE, PropertyRow::TABLE])?;
        run.write(&properties, &mut out)?;
        self.publish(out.finish()?).map(|()| true)
    }
}
