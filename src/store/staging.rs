//! A private folder in the store where one run's files are written before they are published.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::{RunId, Store, open_for_locking, table_named, unless_missing};
use crate::error::{FileContext, Result};

const PREFIX: &str = ".staging-";
/// Locked for as long as the writing process lives. It comes before any other file.
const OWNER: &str = "owner";
const RANDOM_CHARACTERS: usize = 6;
const ATTEMPTS: usize = 20;

/// Dropping it unpublished leaves the store as it was.
pub(crate) struct Staging {
    folder: PathBuf,
    run: RunId,
    /// The tables in which the run will have a file, staged or not.
    pub(super) tables: Vec<String>,
    owner: Option<File>,
    is_handed_over: bool,
}

impl Staging {
    pub(super) fn new(store: &Store, run: RunId) -> Result<Self> {
        // Until the owner is locked, another process may take the folder for a leftover and remove it.
        // A first ingest that fails takes the empty store away too.
        let make = || {
            fs::create_dir_all(&store.root)?;
            let folder =
                tempfile::Builder::new().prefix(PREFIX).rand_bytes(RANDOM_CHARACTERS).tempdir_in(&store.root)?;
            let owner = open_for_locking(&folder.path().join(OWNER))?;
            owner.lock()?;
            folder.path().join(OWNER).metadata()?;
            io::Result::Ok((folder.keep(), Some(owner)))
        };
        let made = (0..ATTEMPTS).find_map(|_| unless_missing(make()).transpose());
        let (folder, owner) = made.unwrap_or_else(make).or_cannot("write to the store", &store.root)?;
        Ok(Self { folder, run, tables: Vec::new(), owner, is_handed_over: false })
    }

    pub(super) fn run(&self) -> &RunId {
        &self.run
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn folder_name(&self) -> String {
        self.folder.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// The journal now answers for the files.
    pub(super) fn hand_over(mut self) {
        self.is_handed_over = true;
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        // Windows does not delete an open file.
        self.owner = None;
        if !self.is_handed_over {
            drop(fs::remove_dir_all(&self.folder));
        }
    }
}

pub(super) fn is_folder_name(name: &str) -> bool {
    name.strip_prefix(PREFIX).is_some_and(|rest| rest.chars().all(|c| c.is_ascii_alphanumeric()))
}

/// Removes the folders of processes that died before their commit point.
pub(super) fn clear_abandoned(store: &Store) {
    let entries = fs::read_dir(&store.root).into_iter().flatten().flatten();
    for entry in entries.filter(|entry| is_folder_name(&entry.file_name().to_string_lossy())) {
        drop(clear_if_abandoned(store, &entry.path()));
    }
}

/// Whether the folder has a name and only files that `Staging` would have given it.
fn is_ours(folder: &Path) -> io::Result<bool> {
    let is_staged =
        |name: &str| name == OWNER || name.strip_suffix(".part").is_some_and(|it| table_named(it).is_some());
    let files = fs::read_dir(folder)?.map(|entry| Ok(entry?.file_name().to_str().is_some_and(is_staged)));
    let has_our_name = folder.file_name().is_some_and(|name| name.len() == PREFIX.len() + RANDOM_CHARACTERS);
    Ok(has_our_name && !files.collect::<io::Result<Vec<_>>>()?.contains(&false))
}

fn clear_if_abandoned(store: &Store, folder: &Path) -> io::Result<()> {
    if !is_ours(folder)? {
        return Ok(());
    }
    match unless_missing(File::open(folder.join(OWNER)))? {
        // The journal is looked for last: once the owner is known to be dead, it can write none.
        Some(owner) if owner.try_lock().is_ok() && !store.has_journal() => fs::remove_dir_all(folder),
        Some(_) => Ok(()),
        // An empty folder may be about to get its owner. One with other files has lost it.
        None => fs::remove_dir(folder)
            .or_else(|_| if folder.join(OWNER).exists() { Ok(()) } else { fs::remove_dir_all(folder) }),
    }
}
