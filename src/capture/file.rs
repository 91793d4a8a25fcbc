//! One file of a capture, wherever it lies and however it is packed.

use std::fs::{File, Metadata};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use chrono::{DateTime, Local, NaiveDateTime};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::handle::Archive;
use crate::progress::Progress;

/// The most that is read into memory whole. The largest timer file is about 13 MB.
const WHOLE_FILE_LIMIT: u64 = 256 << 20;

/// The most that one run's files may hold when expanded. The largest real profile is about 0.5 GiB.
pub(crate) const EXPANDED_LIMIT: u64 = 16 << 30;
const GZIP: &[u8] = &[0x1f, 0x8b];
/// Deflate needs two bits for its longest match, of 258 bytes.
const BEST_GZIP_RATIO: u64 = 1032;

#[derive(Clone)]
pub(crate) struct CaptureFile {
    /// The path inside the capture, with forward slashes.
    pub(crate) path: String,
    /// The size as listed: inflated for a zip entry, still compressed for a gzipped file.
    pub(crate) size: u64,
    /// Local time, which is all that a zip records.
    pub(crate) modified: Option<NaiveDateTime>,
    pub(super) location: Location,
    pub(super) progress: Arc<Progress>,
}

#[derive(Clone)]
pub(super) enum Location {
    Disk(PathBuf),
    Zip(Archive, usize),
}

impl CaptureFile {
    pub(super) fn on_disk(path: String, location: PathBuf, metadata: &Metadata, progress: &Arc<Progress>) -> Self {
        let modified = metadata.modified().ok().map(|time| DateTime::<Local>::from(time).naive_local());
        let (location, progress) = (Location::Disk(location), Arc::clone(progress));
        Self { path, size: metadata.len(), modified, location, progress }
    }

    /// The last part of the path, without `.gz`.
    pub(crate) fn name(&self) -> &str {
        let name = self.path.rsplit('/').next().unwrap_or_default();
        name.strip_suffix(".gz").unwrap_or(name)
    }

    /// The folder inside the capture; empty at its top.
    pub(crate) fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// Where the file lies on disk, unless it is inside a zip.
    pub(crate) fn disk_path(&self) -> Option<&Path> {
        match &self.location {
            Location::Disk(path) => Some(path),
            Location::Zip(..) => None,
        }
    }

    /// Where another library can open it, if it lies on disk and is not gzipped.
    pub(crate) fn plain_path(&self) -> io::Result<Option<&Path>> {
        let Some(path) = self.disk_path() else { return Ok(None) };
        Ok((!BufReader::new(File::open(path)?).fill_buf()?.starts_with(GZIP)).then_some(path))
    }

    /// Streams the content, gunzipped if need be. Text that has a byte-order mark arrives as
    /// UTF-8 without one; everything else arrives unchanged.
    pub(crate) fn stream<T>(&self, consume: impl FnOnce(&mut dyn Read) -> io::Result<T>) -> io::Result<T> {
        self.with_raw(|raw| {
            let mut raw = BufReader::new(Counted { inner: raw, progress: &self.progress });
            let is_gzip = raw.fill_buf()?.starts_with(GZIP);
            let bytes: Box<dyn Read + '_> =
                if is_gzip { Box::new(Limited(MultiGzDecoder::new(raw).take(EXPANDED_LIMIT))) } else { Box::new(raw) };
            consume(&mut DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes))
        })
    }

    fn with_raw<T>(&self, consume: impl FnOnce(&mut dyn Read) -> io::Result<T>) -> io::Result<T> {
        match &self.location {
            Location::Disk(path) => consume(&mut File::open(path)?),
            Location::Zip(archive, index) => {
                consume(&mut Limited(archive.clone().by_index(*index)?.take(EXPANDED_LIMIT)))
            }
        }
    }

    /// The size of the content. A gzipped file is inflated to learn it, but no further than `most`.
    fn expanded_size(&self, most: u64) -> u64 {
        let mut size = self.size;
        // The reader of the file will report a fault.
        _ = self.with_raw(|raw| {
            let mut raw = BufReader::new(raw);
            if raw.fill_buf()?.starts_with(GZIP) {
                let mut content = BufReader::with_capacity(1 << 18, MultiGzDecoder::new(raw)).take(most);
                _ = io::copy(&mut content, &mut io::sink());
                size = most - content.limit();
            }
            Ok(())
        });
        size
    }

    /// The first `length` bytes, or as many as come before a fault in the compression.
    pub(crate) fn head(&self, length: u64) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match self.stream(|reader| reader.take(length).read_to_end(&mut bytes)) {
            Err(cause) if bytes.is_empty() => Err(cause),
            _ => Ok(bytes),
        }
    }

    pub(crate) fn bytes(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if self.size <= WHOLE_FILE_LIMIT {
            self.stream(|reader| reader.take(WHOLE_FILE_LIMIT).read_to_end(&mut bytes))?;
        }
        if self.size.max(bytes.len() as u64) >= WHOLE_FILE_LIMIT {
            return Err(too_large(&format!("{} MiB, the limit for a file that is read whole", WHOLE_FILE_LIMIT >> 20)));
        }
        Ok(bytes)
    }

    /// The whole content, with U+FFFD for any byte that is not UTF-8.
    pub(crate) fn text(&self) -> io::Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).into_owned())
    }
}

/// Whether the files together expand past `limit`. Counting is many times faster than parsing that far.
pub(crate) fn expand_past(files: &[&CaptureFile], limit: u64) -> bool {
    let listed = files.iter().map(|file| file.size).fold(0, u64::saturating_add);
    let take_from = |left: u64, file: &&CaptureFile| left.checked_sub(file.expanded_size(left + 1));
    listed > limit || listed > limit / BEST_GZIP_RATIO && files.iter().try_fold(limit, take_from).is_none()
}

fn too_large(limit: &str) -> io::Error {
    io::Error::new(io::ErrorKind::FileTooLarge, format!("expands past {limit}"))
}

/// A gzip file does not say how much it holds, and a zip entry may lie.
struct Limited<R>(io::Take<R>);

impl<R: Read> Read for Limited<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.limit() {
            0 => Err(too_large(&format!("{} GiB, the limit for any file", EXPANDED_LIMIT >> 30))),
            _ => self.0.read(buffer),
        }
    }
}

struct Counted<'a> {
    inner: &'a mut dyn Read,
    progress: &'a Progress,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.progress.is_cancelled() {
            return Err(io::Error::other("the ingest was cancelled"));
        }
        let length = self.inner.read(buffer)?;
        self.progress.advance(length as u64);
        Ok(length)
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn gzipped_files_count_with_what_they_hold() {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str, content: &[u8]| {
            let path = folder.path().join(name);
            std::fs::write(&path, content).unwrap();
            CaptureFile::on_disk(name.to_owned(), path.clone(), &path.metadata().unwrap(), &Arc::default())
        };
        let mut packer = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
        packer.write_all(&[b'\n'; 100_000]).unwrap();
        let (packed, plain) = (file("packed", &packer.finish().unwrap()), file("plain", b"1234567"));

        assert!(!expand_past(&[&packed, &plain, &packed], 200_007));
        assert!(expand_past(&[&packed, &plain, &packed], 200_006));
        assert!(expand_past(&[&packed], 99_999));
    }
}
