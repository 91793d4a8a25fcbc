//! The open files of one run, which take rows of any table.

use super::file::TableFile;
use super::{Row, Table};
use crate::error::Result;

pub(crate) struct Tables {
    pub(crate) files: Vec<TableFile>,
    /// The file that was written last, and most likely will be next.
    last: usize,
}

impl Tables {
    pub(crate) fn new(files: Vec<TableFile>) -> Self {
        Self { files, last: 0 }
    }

    #[inline]
    pub(crate) fn push<R: Row>(&mut self, row: &R) -> Result<()> {
        if self.files[self.last].table.name != R::TABLE.name {
            self.last = self.position(R::TABLE);
        }
        self.files[self.last].push(row)
    }

    /// Takes a file out, so that another thread can write it.
    pub(crate) fn take(&mut self, table: &Table) -> TableFile {
        self.last = 0;
        self.files.remove(self.position(table))
    }

    fn position(&self, table: &Table) -> usize {
        let position = self.files.iter().position(|file| file.table.name == table.name);
        position.unwrap_or_else(|| unreachable!("{} is not among the tables being written", table.name))
    }
}
