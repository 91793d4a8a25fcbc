//! Copying runs between stores.

use super::Store;
use crate::error::{Error, Result};
use crate::store::Copied;

/// What [`Store::push`] did.
#[derive(Debug, Default, Clone)]
#[non_exhaustive]
pub struct Transferred {
    /// The runs that were copied.
    pub added: Vec<String>,
    /// Those that were there, and were given tags that they lacked.
    pub tagged: Vec<String>,
    /// Those that were there as they are.
    pub unchanged: Vec<String>,
    /// Why each of the others was not copied.
    pub refused: Vec<Error>,
}

impl Store {
    /// Copies runs to another store, with their tags and members; or all runs, if none is named. Pairs such as `model=resnet`
    /// choose every run that they match. No run is overwritten, and a second try passes over what the first has copied.
    ///
    /// # Errors
    /// If a run is unknown, or a store cannot be read or written.
    pub fn push(&self, target: &Self, runs: &[impl AsRef<str>]) -> Result<Transferred> {
        let (held, mut done) = (self.store.snapshot()?, Transferred::default());
        let mut chosen = Vec::from_iter(held.in_full()?.run_ids()?.filter(|_| runs.is_empty()).cloned());
        for selector in runs {
            chosen.push(held.select(selector.as_ref())?);
            chosen.extend(held.also_matching(selector.as_ref())?);
        }
        self.progress.restart(chosen.len() as u64);
        drop(held);
        self.store.copy(&chosen, &target.store, &mut |run, outcome| {
            match outcome {
                Ok(Copied::Added) => done.added.push(run.to_string()),
                Ok(Copied::Tagged) => done.tagged.push(run.to_string()),
                Ok(Copied::Unchanged) => done.unchanged.push(run.to_string()),
                Err(error) => done.refused.push(error),
            }
            self.progress.advance(1);
            self.progress.check_wanted()
        })?;
        Ok(done)
    }

    /// Copies the user's own views, reports and devices, in place of any with their names. Returns how many there are.
    pub(crate) fn push_own_files(&self, target: &Self) -> Result<usize> {
        let files = self.store.snapshot()?.own_files()?;
        (!files.is_empty())
            .then(|| target.changing(|update| update.keep_own_files(&files)))
            .transpose()
            .map(|_| files.len())
    }
}
