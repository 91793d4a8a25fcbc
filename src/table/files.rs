//! The open files of one run, which take rows of any table. A table gets a file with its first row.

use std::path::{Path, PathBuf};

use super::file::TableFile;
use super::{Row, Table};
use crate::error::Result;
use crate::parallel;

pub(crate) struct Tables {
    folder: PathBuf,
    run: String,
    /// It holds one thread's share of the rows, in files that have no names.
    is_a_share: bool,
    pub(crate) files: Vec<TableFile>,
    /// The file that was written last, and most likely will be next.
    last: usize,
}

/// Not `.parquet`, so that a reader's `*/*.parquet` never finds it.
pub(crate) fn staged_file(folder: &Path, table: &Table) -> PathBuf {
    folder.join(format!("{}.part", table.name))
}

impl Tables {
    pub(crate) fn new(folder: &Path, run: &str) -> Self {
        Self { folder: folder.to_owned(), run: run.to_owned(), is_a_share: false, files: Vec::new(), last: 0 }
    }

    #[inline]
    pub(crate) fn push<R: Row>(&mut self, row: &R) -> Result<()> {
        self.file(R::TABLE)?.push(row)
    }

    #[inline]
    pub(crate) fn file(&mut self, table: &'static Table) -> Result<&mut TableFile> {
        if self.files.get(self.last).is_none_or(|file| file.table.name != table.name) {
            self.last = self.position(table)?;
        }
        Ok(&mut self.files[self.last])
    }

    fn position(&mut self, table: &'static Table) -> Result<usize> {
        if let Some(at) = self.files.iter().position(|file| file.table.name == table.name) {
            return Ok(at);
        }
        let create = if self.is_a_share { TableFile::nameless } else { TableFile::create };
        self.files.push(create(staged_file(&self.folder, table), table, self.run.clone())?);
        Ok(self.files.len() - 1)
    }

    /// Writes on all cores. The rows, and what `write` returns, arrive in the order of the shares. Each
    /// share starts a row group, so it should have many rows.
    pub(crate) fn share_out<T: Sync, U: Send>(
        &mut self,
        shares: &[T],
        write: impl Fn(&T, &mut Self) -> Result<U> + Sync,
        mut take: impl FnMut(U),
    ) -> Result<()> {
        if let [only] = shares {
            return write(only, self).map(take);
        }
        let (folder, run) = (self.folder.clone(), self.run.clone());
        let write_apart = |share| {
            let mut own = Self { is_a_share: true, ..Self::new(&folder, &run) };
            let outcome = write(share, &mut own)?;
            own.files.iter_mut().try_for_each(TableFile::flush).map(|()| (own.files, outcome))
        };
        parallel::map_in_order(shares.iter(), write_apart, |written| {
            let (files, outcome) = written?;
            take(outcome);
            files.into_iter().try_for_each(|file| self.file(file.table)?.append(file))
        })
    }
}
