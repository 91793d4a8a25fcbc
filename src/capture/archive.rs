//! A zip, read in place.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::Arc;

use chrono::{NaiveDate, NaiveDateTime};
use zip::CompressionMethod::{Deflate64, Deflated, Stored};
use zip::result::ZipError;

use super::file::{CaptureFile, Location};
use super::{MOST_FILES, handle, is_litter, too_many_files};
use crate::error::{Error, ErrorKind, FileContext, Result};
use crate::progress::Progress;

pub(super) fn is_zip(path: &Path) -> io::Result<bool> {
    let mut magic = Vec::new();
    File::open(path)?.take(4).read_to_end(&mut magic)?;
    Ok(magic == b"PK\x03\x04" || magic == b"PK\x05\x06")
}

pub(super) fn list(path: &Path, progress: &Arc<Progress>) -> Result<Vec<CaptureFile>> {
    let broken = |cause: ZipError| {
        Error::new(format!("{} is a broken zip archive", path.display()))
            .of_kind(ErrorKind::BadCapture)
            .found(cause.to_string())
            .help("it was probably cut short; copy it again, or give the folder it was made from")
    };
    if stated_entries(path).or_cannot("read", path)? > MOST_FILES as u64 {
        return Err(too_many_files(path));
    }
    let archive = handle::open(path).map_err(broken)?;
    let mut files = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_data(index).map_err(broken)?;
        // Some Windows tools write backslashes.
        let name = entry.name().map_err(broken)?.replace('\\', "/");
        if name.ends_with('/') || entry.is_symlink() || name.split('/').any(is_litter) {
            continue;
        }
        if entry.encrypted() {
            return Err(Error::new(format!("{} is protected by a password", path.display()))
                .of_kind(ErrorKind::BadCapture)
                .help("unpack it with the password, and give the folder"));
        }
        if ![Stored, Deflated, Deflate64].contains(&entry.compression()) {
            return Err(Error::new(format!("{} is compressed by a method other than deflate", path.display()))
                .of_kind(ErrorKind::BadCapture)
                .help("unpack it, and give the folder"));
        }
        files.push(CaptureFile {
            path: name.trim_start_matches("./").to_owned(),
            size: entry.size(),
            modified: entry.last_modified().and_then(local_time),
            location: Location::Zip(archive.clone(), index),
            progress: Arc::clone(progress),
        });
    }
    Ok(files)
}

/// The zip crate would load a directory of any size. One of over 65,535 entries gives its count in
/// a ZIP64 record near the end of the file.
fn stated_entries(path: &Path) -> io::Result<u64> {
    const TAIL_BYTES: u64 = 66 << 10;
    let (mut file, mut tail) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
    file.read_to_end(&mut tail)?;
    // The record's length field says 44, which a signature that turns up by chance would lack.
    let record = memchr::memmem::rfind(&tail, b"PK\x06\x06\x2c\0\0\0\0\0\0\0");
    Ok(record.and_then(|at| tail.get(at + 32..)?.first_chunk()).map_or(0, |count| u64::from_le_bytes(*count)))
}

fn local_time(time: zip::DateTime) -> Option<NaiveDateTime> {
    NaiveDate::from_ymd_opt(time.year().into(), time.month().into(), time.day().into())?.and_hms_opt(
        time.hour().into(),
        time.minute().into(),
        time.second().into(),
    )
}
