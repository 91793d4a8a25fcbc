//! A folder, with its subfolders and whatever its links lead to.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::file::CaptureFile;
use super::{MOST_FILES, is_litter};
use crate::note::Note;
use crate::progress::Progress;

/// Lists every file once. Links are followed last, so a file that has a real path in the folder
/// is listed under it, and a link that loops or repeats leads to nothing new.
pub(super) fn list(root: &Path, is_deep: bool, progress: &Arc<Progress>, notes: &mut Vec<Note>) -> Vec<CaptureFile> {
    let mut walk =
        Walk { is_deep, progress, files: Vec::new(), seen: HashSet::new(), paths: Vec::new(), links: Vec::new() };
    walk.paths.push((root.to_owned(), String::new()));
    while let Some((location, path)) = walk.paths.pop().or_else(|| walk.links.pop())
        && walk.files.len() <= MOST_FILES
    {
        if let Err(cause) = walk.visit(location, &path) {
            let remedy = "if it is part of the capture, mend the link or the permissions and ingest again";
            notes.push(Note::warning("path_unreadable", format!("it cannot be read: {cause}"), remedy).about(&path));
        }
    }
    walk.files
}

struct Walk<'a> {
    is_deep: bool,
    progress: &'a Arc<Progress>,
    files: Vec<CaptureFile>,
    seen: HashSet<PathBuf>,
    /// Still to visit: the place on disk, and the path inside the capture.
    paths: Vec<(PathBuf, String)>,
    links: Vec<(PathBuf, String)>,
}

impl Walk<'_> {
    fn visit(&mut self, location: PathBuf, path: &str) -> io::Result<()> {
        let metadata = fs::metadata(&location)?;
        // Some network and virtual drives on Windows cannot resolve a path; they have no links.
        if !self.seen.insert(fs::canonicalize(&location).unwrap_or_else(|_| location.clone())) {
            return Ok(());
        }
        if metadata.is_file() {
            self.files.push(CaptureFile::on_disk(path.to_owned(), location, &metadata, self.progress));
        } else if metadata.is_dir() && (self.is_deep || path.is_empty()) && !is_store(&location) {
            let mut entries = fs::read_dir(&location)?.collect::<io::Result<Vec<_>>>()?;
            entries.sort_by_key(|entry| std::cmp::Reverse(entry.file_name()));
            for entry in entries {
                let name = entry.file_name().to_string_lossy().into_owned();
                if !is_litter(&name) {
                    let queue = if entry.file_type()?.is_symlink() { &mut self.links } else { &mut self.paths };
                    queue.push((entry.path(), if path.is_empty() { name } else { format!("{path}/{name}") }));
                }
            }
        }
        Ok(())
    }
}

/// The default store lies in the working directory, which is often the capture too.
fn is_store(folder: &Path) -> bool {
    folder.join("vaisql.json").is_file()
}
