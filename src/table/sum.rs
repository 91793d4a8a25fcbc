//! The size and hash of a file, taken as it is written.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use xxhash_rust::xxh3::{Xxh3, xxh3_64};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Sum {
    pub(crate) bytes: i64,
    pub(crate) hash: String,
}

impl Sum {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        Self { bytes: bytes.len() as i64, hash: format!("{:016x}", xxh3_64(bytes)) }
    }

    pub(crate) fn of_reader(reader: impl Read) -> io::Result<Self> {
        let mut summed = Summed::new(io::sink());
        io::copy(&mut io::BufReader::with_capacity(128 << 10, reader), &mut summed).map(|_| summed.sum())
    }

    pub(crate) fn of_file(path: &Path) -> io::Result<Self> {
        Self::of_reader(File::open(path)?)
    }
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
