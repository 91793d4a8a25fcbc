//! The size and hash of each of a run's files, which are taken as the file is written.

use std::io::{self, Write};

use xxhash_rust::xxh3::Xxh3;

use super::{RunId, Store};
use crate::error::Result;
use crate::schema::{Row, StoredFileRow, Table};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Sum {
    pub(super) bytes: i64,
    pub(super) hash: String,
}

/// Sums what passes through it.
pub(super) struct Summed<W> {
    pub(super) inner: W,
    bytes: i64,
    hash: Xxh3,
}

impl<W> Summed<W> {
    pub(super) fn new(inner: W) -> Self {
        Self { inner, bytes: 0, hash: Xxh3::new() }
    }

    pub(super) fn sum(&self) -> Sum {
        Sum { bytes: self.bytes, hash: format!("{:016x}", self.hash.digest()) }
    }
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let length = self.inner.write(bytes)?;
        self.hash.update(&bytes[..length]);
        self.bytes += length as i64;
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}

impl Store {
    /// By table.
    pub(super) fn sums(&self, run: &RunId) -> Result<Vec<(String, Sum)>> {
        self.read(StoredFileRow::TABLE, run, |row| {
            let sum = Sum {
                bytes: row.integer("size_bytes").unwrap_or_default(),
                hash: row.text("xxh3").unwrap_or_default(),
            };
            (row.text("table_name").unwrap_or_default(), sum)
        })
    }

    /// False for a table that came after the release which wrote the run.
    pub(crate) fn was_written(&self, table: &Table, run: &RunId) -> bool {
        self.sums(run).map_or(true, |sums| sums.iter().any(|(name, _)| name == table.name))
    }
}
