//! Names a new run and publishes it, while other processes may want the same name.

use super::{Change, Outcome};
use crate::error::{Error, Result};
use crate::store::{Run, RunId, RunWriter, Snapshot, Store};

/// What decides a new run's name, and whether there is anything to do.
pub(super) struct Claim<'a> {
    pub(super) name: Option<&'a RunId>,
    pub(super) default_name: &'a RunId,
    pub(super) replace: bool,
    pub(super) fingerprint: &'a str,
    /// What is being ingested, as `runs.paths` has it. A merge has none.
    pub(super) paths: Option<&'a str>,
    /// The members of a merged run, which must still be as they were.
    pub(super) needs: &'a [&'a Run],
}

impl Claim<'_> {
    /// The name is part of every row, so it is chosen before the files are written and checked
    /// again under the lock. If another process took it meanwhile, the run is written anew.
    pub(super) fn publish(&self, store: &Store, write: impl Fn(&mut RunWriter) -> Result<()>) -> Result<Outcome> {
        loop {
            let planned = self.settle(&store.snapshot()?)?;
            if planned.change == Change::Unchanged {
                return Ok(planned);
            }
            let mut out = RunWriter::new(store, planned.run.clone())?;
            write(&mut out)?;
            let staging = out.finish()?;
            let update = store.update()?;
            let settled = self.settle(&update)?;
            if settled.run == planned.run && settled.change != Change::Unchanged {
                return update.publish(staging).map(|()| settled);
            }
        }
    }

    fn settle(&self, store: &Snapshot) -> Result<Outcome> {
        if let Some(gone) =
            self.needs.iter().find(|run| !store.run(&run.id).is_ok_and(|now| now.ingested_at == run.ingested_at))
        {
            return Err(
                Error::new(format!("run {} was removed or replaced during the merge", gone.id)).help("merge again")
            );
        }
        let ids = store.run_ids()?;
        if self.name.is_none() && !self.replace {
            let same = store.runs()?.iter().rfind(|run| run.fingerprint == self.fingerprint);
            return Ok(match same {
                Some(same) => Outcome { run: same.id.clone(), change: Change::Unchanged },
                None => Outcome { run: self.default_name.first_free(&ids), change: Change::Added },
            });
        }
        let run = match self.name.cloned().or_else(|| self.own_earlier_run(store, &ids)) {
            Some(run) => run,
            // Another path made any run that has the default name.
            None if self.paths.is_some() => self.default_name.first_free(&ids),
            None => self.default_name.clone(),
        };
        let change = match ids.iter().find(|id| id.collides_with(&run)) {
            None => Change::Added,
            Some(taken) if *taken != run => {
                return Err(Error::new(format!("the name {run} differs only in case from the run {taken}"))
                    .help("choose another name; on Windows and macOS the two would be one file"));
            }
            Some(_) if self.replace => store.check_unheld(std::slice::from_ref(&run)).map(|()| Change::Replaced)?,
            Some(_) if store.run(&run).is_ok_and(|taken| taken.fingerprint == self.fingerprint) => Change::Unchanged,
            Some(_) => {
                return Err(Error::new(format!("a run named {run} exists already"))
                    .help("choose another name, or add --replace to overwrite it"));
            }
        };
        Ok(Outcome { run, change })
    }

    /// A capture whose default name was taken got a suffix. That is the run to replace, and not its namesake.
    fn own_earlier_run(&self, store: &Snapshot, ids: &[RunId]) -> Option<RunId> {
        let is_namesake = |id: &&RunId| {
            let unsuffixed = id.as_str().rsplit_once('-').filter(|(_, number)| number.parse::<u32>().is_ok());
            *id == self.default_name || unsuffixed.is_some_and(|(stem, _)| stem == self.default_name.as_str())
        };
        let namesakes = ids.iter().filter(is_namesake).filter_map(|id| store.run(id).ok());
        let own = namesakes.filter(|run| {
            run.fingerprint == self.fingerprint || (self.paths.is_some() && run.paths.as_deref() == self.paths)
        });
        own.max_by_key(|run| (run.fingerprint == self.fingerprint, run.ingested_at)).map(|run| run.id)
    }
}
