//! Copies runs, file for file, to another store.

use std::fs::{self, File};
use std::io;
use std::path::Path;

use rayon::prelude::*;

use super::{Entry, RunId, Snapshot, Staging, Store, TABLES, sync_folder, table_named};
use crate::error::{Error, ErrorKind, FileContext, Result};
use crate::model::Property;
use crate::table::{Table, staged_file};

/// What one commit brings, and so what an interrupted copy does again.
const RUNS_AT_ONCE: usize = 64;
const BYTES_AT_ONCE: i64 = 256 << 20;

/// What a copy did with one run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Copied {
    Added,
    /// It was there, and has been given the tags that it lacked.
    Tagged,
    Unchanged,
}

impl Snapshot {
    /// Makes a store of a run and its members, to lie beside reports that are sent elsewhere. The manifest comes
    /// last, so that a copy that was cut short is no store.
    pub(crate) fn copy_out(&self, run: &RunId, folder: &Path) -> Result<()> {
        let (target, mut runs) = (Store::open(folder)?, self.members(run)?);
        runs.extend((!runs.contains(run)).then(|| run.clone()));
        for (table, run) in TABLES.iter().flat_map(|table| runs.iter().map(move |run| (table, run))) {
            if self.size_of(table, run)?.is_some() {
                fs::create_dir_all(target.table_folder(table)).or_cannot("write in", folder)?;
                self.copy_file(table, run, &target.table_file(table, run))?;
            }
        }
        let devices = self.devices_file();
        devices
            .exists()
            .then(|| fs::copy(&devices, target.devices_file()))
            .transpose()
            .or_cannot("write in", folder)?;
        target.write_manifest()
    }

    /// Its sum is checked on the way.
    fn copy_file(&self, table: &Table, run: &RunId, to: &Path) -> Result<File> {
        let (mut from, mut out) = (self.whole_file(table, run)?, File::create(to).or_cannot("write", to)?);
        io::copy(&mut from, &mut out).map(|_| out).or_cannot("write", to)
    }

    fn stage(&self, run: &Entry, target: &Store) -> Result<Staging> {
        if self.entry(&run.id)?.is_none_or(|now| now.fingerprint != run.fingerprint) {
            return Err(
                Error::new(format!("run {} was changed while it was copied", run.id)).help("give the command again")
            );
        }
        if let Some((table, _)) = self.sums(&run.id)?.iter().find(|(table, _)| table_named(table).is_none()) {
            return Err(Error::new(format!("run {} has the table {table}, of a newer vaisql", run.id))
                .help("upgrade vaisql to copy it"));
        }
        let mut staging = Staging::new(target, run.id.clone())?;
        for table in TABLES.iter() {
            if self.size_of(table, &run.id)?.is_some() {
                let path = staged_file(staging.folder(), table);
                let copy = self.copy_file(table, &run.id, &path)?;
                (!target.is_on_s3()).then(|| copy.sync_all()).transpose().or_cannot("write", &path)?;
                staging.tables.push(table.name.to_owned());
            }
        }
        sync_folder(staging.folder()).or_cannot("sync", staging.folder()).map(|()| staging)
    }
}

impl Store {
    /// Copies these runs and their members, and tells of each. A run that fails stops no other, unless a store does.
    pub(crate) fn copy(
        &self,
        runs: &[RunId],
        target: &Self,
        tell: &mut dyn FnMut(&RunId, Result<Copied>) -> Result<()>,
    ) -> Result<()> {
        let held = self.snapshot()?;
        let wanted = foldhash::HashSet::from_iter([runs.to_vec(), held.members_of_all(runs)?].concat());
        let mut unread = wanted.iter().filter(|run| held.entry(run).is_ok_and(|it| it.is_none()));
        unread.try_for_each(|run| tell(run, Err(Error::new(format!("run {run} is damaged")).of_damage())))?;
        let size = |run: &Entry| held.sums(&run.id).unwrap_or_default().iter().map(|(_, sum)| sum.bytes).sum::<i64>();
        let mut entries = Vec::from_iter(
            held.runs()?.iter().filter(|run| wanted.contains(&run.id)).map(|run| (run.clone(), size(run))),
        );
        // Members come first, and in a commit of their own. No store is held while the other is waited for.
        entries.sort_by_key(|(run, _)| !run.members.is_empty());
        let all = foldhash::HashMap::from_iter(entries.iter().map(|(run, _)| (run.id.clone(), run.clone())));
        drop(held);
        let mut rest = entries.as_slice();
        while let Some((first, _)) = rest.first() {
            let sums = rest
                .iter()
                .take(RUNS_AT_ONCE)
                .scan(0, |sum, (run, bytes)| Some((run, std::mem::replace(sum, *sum + bytes))));
            let batch = Vec::from_iter(
                sums.take_while(|(run, before)| {
                    *before < BYTES_AT_ONCE && run.members.is_empty() == first.members.is_empty()
                })
                .map(|it| it.0),
            );
            let outcomes = match self.copy_batch(&batch, &all, target) {
                Err(error) if error.kind == ErrorKind::Overtaken => continue,
                outcomes => outcomes?,
            };
            batch.iter().zip(outcomes).try_for_each(|(run, outcome)| tell(&run.id, outcome))?;
            rest = &rest[batch.len()..];
        }
        Ok(())
    }

    fn copy_batch(
        &self,
        batch: &[&Entry],
        all: &foldhash::HashMap<RunId, Entry>,
        target: &Self,
    ) -> Result<Vec<Result<Copied>>> {
        let judge = |held: &Snapshot| Vec::from_iter(batch.iter().map(|run| held.counterpart(run, all)));
        let before = judge(&target.snapshot()?);
        let held = self.snapshot()?;
        let needs_its_files = |(run, found): &(&&Entry, &Result<Option<u64>>)| {
            found.as_ref().is_ok_and(|version| *version != Some(run.version))
        };
        held.prefetch(&Vec::from_iter(
            batch.iter().zip(&before).filter(needs_its_files).map(|(run, _)| run.id.clone()),
        ))?;
        let prepare = |(run, found): (&&Entry, &Result<Option<u64>>)| match found.clone()? {
            None => Ok((Some(held.stage(run, target)?), Vec::new())),
            Some(version) if version == run.version => Ok((None, Vec::new())),
            Some(_) => Ok((None, held.labels(&run.id)?)),
        };
        let mut prepared: Vec<Result<_>> = batch.par_iter().zip(&before).map(prepare).collect();
        drop(held);

        let mut outcomes = Vec::new();
        for (run, own) in batch.iter().zip(&prepared) {
            outcomes.push(match own {
                Err(error) if error.kind == ErrorKind::Io => return Err(error.clone()),
                Err(error) => Err(error.clone()),
                Ok((Some(_), _)) => Ok(Copied::Added),
                Ok((None, labels)) => {
                    Ok(if target.add_labels(&run.id, labels)? { Copied::Tagged } else { Copied::Unchanged })
                }
            });
        }
        let staged = Vec::from_iter(prepared.iter_mut().flatten().filter_map(|(staging, _)| staging.take()));
        if !staged.is_empty() {
            let update = target.update()?;
            if judge(&update)
                .iter()
                .zip(&outcomes)
                .any(|(now, own)| matches!(own, Ok(Copied::Added)) && !matches!(now, Ok(None)))
            {
                return Err(Error::overtaken("another writer took a name"));
            }
            update.publish_all(staged)?;
        }
        Ok(outcomes)
    }

    /// A label that the run has keeps its value.
    fn add_labels(&self, run: &RunId, labels: &[(String, String)]) -> Result<bool> {
        let add = |update: super::Update| {
            let own = update.labels(run)?;
            update.tag(
                run,
                &Vec::from_iter(labels.iter().filter(|(key, _)| own.iter().all(|(other, _)| other != key)).cloned()),
            )
        };
        if labels.is_empty() { Ok(false) } else { self.changing(add) }
    }
}

impl Snapshot {
    /// Its model, and its tags.
    pub(crate) fn labels(&self, run: &RunId) -> Result<Vec<(String, String)>> {
        let model = self.run(run)?.model.map(|model| ("model".to_owned(), model));
        Ok(model
            .into_iter()
            .chain(self.properties(run)?.into_iter().filter(Property::is_tag).map(|tag| (tag.key, tag.value)))
            .collect())
    }

    /// The version of the same run here, if there is one. It is an error if the run cannot come here.
    fn counterpart(&self, run: &Entry, all: &foldhash::HashMap<RunId, Entry>) -> Result<Option<u64>> {
        let same = |run: &Entry| {
            self.entry(&run.id)
                .ok()
                .flatten()
                .filter(|own| (&own.fingerprint, &own.members) == (&run.fingerprint, &run.members))
        };
        let refusal = |found: String, help: &str| {
            Err(Error::new(format!("run {} was not copied", run.id))
                .found(found)
                .help(help)
                .of_kind(ErrorKind::NameTaken))
        };
        if let Some(own) = same(run) {
            return Ok(Some(own.version));
        }
        if let Some(taken) = self.run_ids()?.find(|id| id.collides_with(&run.id)) {
            return refusal(
                format!("{} has another run named {taken}", self.place().display()),
                "rename one of the two with `vaisql mv`",
            );
        }
        match run.members.iter().find(|member| all.get(*member).and_then(same).is_none()) {
            Some(member) => refusal(format!("its member {member} was not"), "mend that first"),
            None => Ok(None),
        }
    }
}
