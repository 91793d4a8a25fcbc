//! Lists and opens the files of a zip, a folder or a single file. Knows no file format, and
//! never writes or unpacks anything.

mod archive;
mod file;
mod folder;
mod handle;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use file::{CaptureFile, EXPANDED_LIMIT, expand_past};

use crate::error::{Error, FileContext, Result};
use crate::note::Note;
use crate::progress::Progress;
use crate::wording::thousands;

/// A capture with a dump for each of a thousand inferences has a hundredth of this.
const MOST_FILES: usize = 200_000;

/// One path given to `ingest`, and the files in it.
pub(crate) struct Capture {
    pub(crate) path: PathBuf,
    pub(crate) kind: Kind,
    /// Sorted by path, with numbers in numeric order.
    pub(crate) files: Vec<CaptureFile>,
    /// What could not be listed.
    pub(crate) notes: Vec<Note>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Archive,
    Folder,
    File,
}

impl Capture {
    pub(crate) fn open(path: &Path, progress: &Arc<Progress>) -> Result<Self> {
        let metadata = fs::metadata(path).or_cannot("read", path)?;
        let mut notes = Vec::new();
        let (kind, files) = if metadata.is_dir() {
            fs::read_dir(path).or_cannot("read", path)?;
            (Kind::Folder, folder::list(path, true, progress, &mut notes))
        } else if !metadata.is_file() {
            return Err(Error::new(format!("{} is a pipe or a device", path.display()))
                .help("save the data to a file, and give that file"));
        } else if archive::is_zip(path).or_cannot("read", path)? {
            (Kind::Archive, archive::list(path, progress)?)
        } else {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            (Kind::File, vec![CaptureFile::on_disk(name, path.to_owned(), &metadata, progress)])
        };
        Self::new(path, kind, files, notes)
    }

    /// The files of a folder, without those in its subfolders.
    pub(crate) fn top_of(path: &Path) -> Result<Self> {
        fs::read_dir(path).or_cannot("list", path)?;
        let mut notes = Vec::new();
        let files = folder::list(path, false, &Arc::default(), &mut notes);
        Self::new(path, Kind::Folder, files, notes)
    }

    fn new(path: &Path, kind: Kind, mut files: Vec<CaptureFile>, notes: Vec<Note>) -> Result<Self> {
        if files.len() > MOST_FILES {
            return Err(too_many_files(path));
        }
        files.sort_by_cached_key(|file| natural_order(&file.path));
        Ok(Self { path: path.to_owned(), kind, files, notes })
    }
}

fn too_many_files(path: &Path) -> Error {
    Error::new(format!(
        "{} holds more than {} files, which is the limit",
        path.display(),
        thousands(MOST_FILES as i128)
    ))
    .help("give only the folder in which the program ran, or pack its newest capture with `vaisql collect`")
}

/// A sort key under which `x_9` comes before `x_10`, and `x.json` before `x_1.json`.
pub(crate) fn natural_order(path: &str) -> Vec<u8> {
    let mut key = Vec::with_capacity(path.len() + 32);
    for run in path.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        if run[0].is_ascii_digit() {
            key.resize(key.len() + 20_usize.saturating_sub(run.len()), b'0');
        }
        key.extend_from_slice(run);
    }
    key
}

/// Whether a path component is bookkeeping that an operating system or git left behind.
fn is_litter(name: &str) -> bool {
    matches!(name, "__MACOSX" | ".DS_Store" | ".git") || name.starts_with("._")
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_in_names_sort_as_numbers() {
        let mut names = ["t_10.json", "t_9.json", "t.json", "t_1.json"];
        names.sort_by_key(|name| super::natural_order(name));
        assert_eq!(names, ["t.json", "t_1.json", "t_9.json", "t_10.json"]);
    }
}
