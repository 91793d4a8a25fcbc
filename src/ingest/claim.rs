//! Finds the run that an ingest or a merge is to write, and publishes it, while other processes may
//! want the same name.

use std::time::SystemTime;

use super::{Change, Outcome};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Property;
use crate::store::tables::PropertyRow;
use crate::store::{Entry, Run, RunId, RunWriter, Snapshot, Store};
use crate::table::Row;

pub(super) struct Claim<'a> {
    pub(super) name: Option<&'a RunId>,
    pub(super) default_name: &'a RunId,
    pub(super) replace: bool,
    pub(super) tags: &'a [(String, String)],
}

/// A capture, or a merge.
pub(super) trait Subject {
    /// Whether a stored run is of this very subject. `is_namesake` says that it is worth a closer look.
    fn is(&self, store: &Snapshot, run: &Entry, is_namesake: bool) -> bool;

    /// Whether a run that `is` this subject may be written over though the user did not name it.
    fn may_update(&self, _: &Snapshot, _: &Entry) -> bool {
        true
    }

    /// Whether `--replace` with no name may overwrite this namesake.
    fn made(&self, store: &Snapshot, run: &Entry) -> bool;

    /// Whether there is nothing to gain by writing its stored run again.
    fn is_current(&self, store: &Snapshot, former: &Former, is_whole: bool) -> Result<bool>;

    /// What must hold when the run is published.
    fn check(&self, _: &Snapshot) -> Result<()> {
        Ok(())
    }

    fn write(&self, out: &mut RunWriter, former: Option<&Former>) -> Result<()>;
}

/// The run that is written over.
#[derive(PartialEq)]
pub(super) struct Former {
    pub(super) entry: Entry,
    /// None if they cannot be read.
    pub(super) tags: Option<Vec<Property>>,
    pub(super) is_same: bool,
}

impl Former {
    /// The new run keeps its labels. It also keeps its place in history, unless it is a new
    /// measurement; and a baseline never becomes `latest` by being replaced.
    pub(super) fn hand_down(&self, run: &mut Run, properties: &mut Vec<Property>) {
        let tags = self.tags.iter().flatten();
        run.apply_tags(properties, &Vec::from_iter(tags.clone().map(|tag| (tag.key.clone(), tag.value.clone()))));
        run.model = self.entry.model.clone().or(run.model.take());
        if self.is_same || tags.clone().any(Property::marks_a_baseline) {
            run.ingested_at = self.entry.ingested_at.into();
        }
    }
}

impl Claim<'_> {
    /// The name is part of every row, so it is chosen before the files are written and checked
    /// again under the lock. If another process took it meanwhile, the run is written anew.
    pub(super) fn publish(&self, store: &Store, subject: &impl Subject) -> Result<Outcome> {
        loop {
            let held = store.snapshot()?;
            let planned = self.settle(&held, subject)?;
            let (run, former) = (planned.0.clone(), planned.1.as_ref());
            let change = match former {
                None if held.has(&run) => Change::Replaced,
                None => Change::Added,
                Some(former) if self.replace || !former.is_same => Change::Replaced,
                Some(former) if subject.is_current(&held, former, held.is_whole(&run))? => Change::Unchanged,
                Some(_) => Change::Updated,
            };
            drop(held);
            if change == Change::Unchanged {
                let is_relabelled = !self.tags.is_empty() && store.changing(|update| update.tag(&run, self.tags))?;
                return Ok(Outcome { run, change: if is_relabelled { Change::Updated } else { change } });
            }
            let mut out = RunWriter::new(store, run.clone())?;
            subject.write(&mut out, former)?;
            let staging = out.finish()?;
            let update = store.update()?;
            if self.settle(&update, subject)? == planned {
                match update.publish(staging) {
                    Err(error) if error.kind == ErrorKind::Overtaken => {}
                    outcome => return outcome.map(|()| Outcome { run, change }),
                }
            }
        }
    }

    fn settle(&self, store: &Snapshot, subject: &impl Subject) -> Result<(RunId, Option<Former>)> {
        subject.check(store)?;
        let (mut entries, mut ids) = (store.runs()?.iter().chain(store.remnants()?), store.run_ids()?);
        let found = match self.name {
            Some(name) => entries.find(|run| run.id == *name),
            None => entries
                .filter_map(|run| Some((self.kinship(store, subject, run)?, run)))
                .max_by_key(|(kinship, _)| *kinship)
                .map(|(_, run)| run),
        };
        let former = found.map(|entry| Former {
            is_same: subject.is(store, entry, true),
            tags: store.salvage(PropertyRow::TABLE, &entry.id, Property::of_row).map(|mut properties| {
                properties.retain(Property::is_tag);
                properties
            }),
            entry: entry.clone(),
        });
        let run = found
            .map(|run| &run.id)
            .or(self.name)
            .cloned()
            .unwrap_or_else(|| self.default_name.first_free(ids.clone()));
        match ids.find(|id| id.collides_with(&run)) {
            Some(taken) if *taken != run => {
                return Err(Error::new(format!("the name {run} differs only in case from the run {taken}"))
                    .of_kind(ErrorKind::NameTaken)
                    .help("choose another name; on Windows and macOS the two would be one file"));
            }
            Some(_) if former.as_ref().is_some_and(|former| former.is_same) => {}
            Some(_) if self.replace => store.check_unheld(std::slice::from_ref(&run))?,
            Some(_) => {
                return Err(Error::new(format!("a run named {run} exists already"))
                    .of_kind(ErrorKind::NameTaken)
                    .help("choose another name, or add --replace to overwrite it"));
            }
            None => {}
        }
        Ok((run, former))
    }

    /// How well a stored run fits when no name is given, if it fits at all.
    fn kinship(&self, store: &Snapshot, subject: &impl Subject, run: &Entry) -> Option<(bool, bool, SystemTime)> {
        // A capture whose default name was taken got a suffix.
        let unsuffixed = run.id.as_str().rsplit_once('-').filter(|(_, number)| number.parse::<u32>().is_ok());
        let is_namesake =
            run.id == *self.default_name || unsuffixed.is_some_and(|(stem, _)| stem == self.default_name.as_str());
        let is_same = subject.is(store, run, is_namesake) && subject.may_update(store, run);
        let fits = is_same || (self.replace && is_namesake && subject.made(store, run));
        fits.then_some((is_same, is_namesake, run.ingested_at))
    }
}
