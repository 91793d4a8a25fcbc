//! Writes one run's rows into staged Parquet files.

use std::path::PathBuf;

use rayon::prelude::*;

use super::staging::Staging;
use super::tables::StoredFileRow;
use super::{RunId, Store, sync_folder};
use crate::error::{FileContext, Result};
use crate::table::{Row, Sum, Table, TableFile, Tables};

pub(crate) struct RunWriter {
    // Declared first, so that the files are closed before their folder is removed.
    pub(crate) tables: Tables,
    staging: Staging,
    /// The sums of the run's files that stay as they are.
    kept: Vec<(String, Sum)>,
}

impl RunWriter {
    pub(crate) fn new(store: &Store, run: RunId) -> Result<Self> {
        let staging = Staging::new(store, run)?;
        Ok(Self { tables: Tables::new(staging.folder(), staging.run().as_str()), staging, kept: Vec::new() })
    }

    /// Starts new files for some tables of a run that exists.
    pub(crate) fn revising(store: &Store, run: RunId, tables: &[&'static Table]) -> Result<Self> {
        let mut kept = store.sums(&run)?;
        kept.retain(|(name, _)| tables.iter().all(|table| table.name != name));
        Ok(Self { kept, ..Self::new(store, run)? })
    }

    pub(crate) fn run(&self) -> &RunId {
        self.staging.run()
    }

    pub(crate) fn push<R: Row>(&mut self, row: &R) -> Result<()> {
        self.tables.push(row)
    }

    /// A folder on the store's disk, for nameless files that hold what does not fit in memory.
    pub(crate) fn scratch_folder(&self) -> PathBuf {
        self.staging.folder().to_owned()
    }

    /// Closes and syncs the files, ready to publish.
    pub(crate) fn finish(mut self) -> Result<Staging> {
        let close = |file: &mut TableFile| Ok((file.table.name.to_owned(), file.close()?));
        let mut sums: Vec<(String, Sum)> = self.tables.files.par_iter_mut().map(close).collect::<Result<_>>()?;
        sums.extend(self.kept);
        sums.sort_by(|a, b| a.0.cmp(&b.0));
        let list = self.tables.file(StoredFileRow::TABLE)?;
        for (table_name, sum) in &sums {
            list.push(&StoredFileRow { table_name, size_bytes: sum.bytes, xxh3: &sum.hash })?;
        }
        list.close()?;
        self.staging.tables = sums.into_iter().map(|(name, _)| name).collect();
        self.staging.tables.push(StoredFileRow::TABLE.name.to_owned());
        sync_folder(self.staging.folder()).or_cannot("sync", self.staging.folder())?;
        Ok(self.staging)
    }
}
