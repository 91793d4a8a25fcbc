//! A store of a few runs, to lie beside reports that are sent elsewhere.

use std::fs;
use std::path::Path;

use super::{MANIFEST, RunId, Snapshot, TABLES};
use crate::error::{FileContext, Result};

impl Snapshot {
    /// Copies a run and its members into a folder that does not exist yet. The manifest comes last, so that a copy
    /// that was cut short is no store.
    pub(crate) fn copy_out(&self, run: &RunId, folder: &Path) -> Result<()> {
        let mut runs = self.members(run)?;
        runs.extend((!runs.contains(run)).then(|| run.clone()));
        let copy = |file: &Path| {
            let target = folder.join(file.strip_prefix(&self.root).unwrap_or(file));
            let made = fs::create_dir_all(target.parent().unwrap_or(folder));
            made.and_then(|()| fs::copy(file, &target)).map(drop).or_cannot("write", &target)
        };
        for (table, run) in TABLES.iter().flat_map(|table| runs.iter().map(move |run| (table, run))) {
            self.size_of(table, run)?.map_or(Ok(()), |_| copy(&self.table_file(table, run)))?;
        }
        [self.devices_file(), self.root.join(MANIFEST)]
            .iter()
            .filter(|file| file.exists())
            .try_for_each(|file| copy(file))
    }
}
