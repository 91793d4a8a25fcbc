//! An open zip that several threads can read.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use zip::ZipArchive;
use zip::result::ZipResult;

/// Clones share the directory and read through a handle each, so entries can be read in parallel.
pub(super) type Archive = ZipArchive<Handle>;

pub(super) fn open(path: &Path) -> ZipResult<Archive> {
    ZipArchive::new(Handle { path: path.into(), file: None })
}

/// A file that opens on first use, and anew in each clone.
pub(super) struct Handle {
    path: Arc<Path>,
    file: Option<BufReader<File>>,
}

impl Handle {
    fn file(&mut self) -> io::Result<&mut BufReader<File>> {
        let file = match self.file.take() {
            Some(file) => file,
            None => BufReader::new(File::open(&self.path)?),
        };
        Ok(self.file.insert(file))
    }
}

impl Clone for Handle {
    fn clone(&self) -> Self {
        Self { path: Arc::clone(&self.path), file: None }
    }
}

impl Read for Handle {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file()?.read(buffer)
    }
}

impl Seek for Handle {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.file()?.seek(position)
    }
}
