//! The size and hash of a file, taken as it is written.

use std::io::{self, Write};

use xxhash_rust::xxh3::Xxh3;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Sum {
    pub(crate) bytes: i64,
    pub(crate) hash: String,
}

/// Sums what passes through it.
pub(crate) struct Summed<W> {
    pub(crate) inner: W,
    bytes: i64,
    hash: Xxh3,
}

impl<W> Summed<W> {
    pub(crate) fn new(inner: W) -> Self {
        Self { inner, bytes: 0, hash: Xxh3::new() }
    }

    pub(crate) fn sum(&self) -> Sum {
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
