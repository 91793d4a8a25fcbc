//! Packs the newest execution in a working directory into one archive.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};

use chrono::{Datelike, NaiveDateTime, Timelike};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::newest;
use super::survey::{Readers, survey};
use crate::capture::Capture;
use crate::error::{Error, FileContext, Result};
use crate::note::Note;
use crate::outputs::{draft_for, hash_of};
use crate::readers::{Origin, Role};

const ARCHIVE: &str = "vai_profile.zip";
/// The archive's comment, by which a later `collect` knows it for an earlier pass.
const SIGNATURE: &str = "Written by vaisql collect";

pub(crate) struct Collected {
    pub(crate) archive: PathBuf,
    /// Where the pass before it has been moved to.
    pub(crate) earlier: Option<PathBuf>,
    pub(crate) files: Vec<String>,
    pub(crate) notes: Vec<Note>,
}

/// Like AMD's collector, this looks only at the top of the folder, and makes a flat archive.
pub(crate) fn collect(folder: &Path, all_files: bool, force: bool) -> Result<Collected> {
    let archive = folder.join(ARCHIVE);
    let capture = Capture::top_of(folder)?;
    if archive.symlink_metadata().is_ok() && !force && !is_ours(&archive) {
        return Err(Error::new(format!("{} exists, and vaisql did not write it", archive.display()))
            .help("move it away, or add --force to replace it"));
    }
    let readers = Readers::default();
    let mut sources = survey(&capture, Origin::Capture, &readers);
    let notes = capture
        .notes
        .iter()
        .cloned()
        .chain((!all_files).then(|| newest::skip_older(&mut sources, &readers)).flatten())
        .collect();
    // An archive is for sending, and the weights are not.
    sources.retain(|source| source.is_taken() && source.role() != Some(Role::Model));
    if !sources.iter().any(|source| source.role() == Some(Role::Measurement)) {
        return Err(Error::new(format!("{} holds no profiling data to collect", folder.display()))
            .found("no timer file, trace, dtrace dump or ONNX Runtime profile at its top level")
            .help("give the directory in which the program ran, after a run with ai_analyzer_profiling set"));
    }

    let draft = draft_for(&archive)?;
    let mut zip = ZipWriter::new(BufWriter::new(draft.as_file()));
    zip.set_comment(SIGNATURE).or_cannot("write", &archive)?;
    for source in &sources {
        let path = folder.join(&source.path);
        let options = SimpleFileOptions::default().large_file(source.file.size >= u64::from(u32::MAX / 2));
        let options = source.file.modified.and_then(zip_time).map_or(options, |time| options.last_modified_time(time));
        zip.start_file(&source.path, options).or_cannot("write", &archive)?;
        io::copy(&mut File::open(&path).or_cannot("read", &path)?, &mut zip).or_cannot("write", &archive)?;
    }
    zip.finish().or_cannot("write", &archive)?.into_inner().or_cannot("write", &archive)?;
    let is_another_pass = is_ours(&archive) && hash_of(&archive)? != hash_of(draft.path())?;
    let mut numbered = (1..).map(|number| folder.join(format!("vai_profile-{number}.zip")));
    let earlier = numbered.find(|path| path.symlink_metadata().is_err()).filter(|_| is_another_pass);
    earlier.iter().try_for_each(|path| crate::in_use::rename(&archive, path).or_cannot("write", path))?;
    crate::outputs::put_in_place(draft, &archive)?;
    Ok(Collected { archive, earlier, files: sources.into_iter().map(|source| source.path).collect(), notes })
}

fn is_ours(archive: &Path) -> bool {
    File::open(archive)
        .ok()
        .and_then(|file| ZipArchive::new(file).ok())
        .is_some_and(|zip| zip.comment() == SIGNATURE.as_bytes())
}

/// A zip cannot hold a date before 1980, which a board with no clock may well have.
fn zip_time(time: NaiveDateTime) -> Option<zip::DateTime> {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(|part| part as u8);
    zip::DateTime::from_date_and_time(u16::try_from(time.year()).ok()?, month, day, hour, minute, second).ok()
}
