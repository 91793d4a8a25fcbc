//! A private folder in the store where one run's files are written before they are published.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{RunId, Store, open_for_locking};
use crate::error::{FileContext, Result};
use crate::schema::Table;

const PREFIX: &str = ".staging-";
/// Locked for as long as the writing process lives, and not empty once it has been locked.
const OWNER: &str = "owner";

/// Dropping it unpublished leaves the store as it was.
pub(crate) struct Staging {
    folder: PathBuf,
    run: RunId,
    owner: Option<File>,
    /// The store's folder did not exist before.
    made_root: bool,
    is_handed_over: bool,
}

impl Staging {
    pub(super) fn new(store: &Store, run: RunId) -> Result<Self> {
        let made_root = !store.root.exists();
        let make = || {
            fs::create_dir_all(&store.root)?;
            tempfile::Builder::new().prefix(PREFIX).tempdir_in(&store.root)
        };
        // A first ingest that fails takes the empty store away again, perhaps at this very moment.
        let folder = make().or_else(|_| make()).or_cannot("write to the store", &store.root)?.keep();
        let mut staging = Self { folder, run, owner: None, made_root, is_handed_over: false };
        let path = staging.folder.join(OWNER);
        let mut owner = open_for_locking(&path).or_cannot("write", &path)?;
        owner.lock().and_then(|()| write!(owner, "{}", std::process::id())).or_cannot("lock", &path)?;
        staging.owner = Some(owner);
        Ok(staging)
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
            if let Some(root) = self.folder.parent().filter(|_| self.made_root) {
                drop(fs::remove_dir(root));
            }
        }
    }
}

/// Not `.parquet`, so that a reader's `*/*.parquet` never finds it.
pub(super) fn table_file(folder: &Path, table: &Table) -> PathBuf {
    folder.join(format!("{}.part", table.name))
}

pub(super) fn is_folder_name(name: &str) -> bool {
    name.strip_prefix(PREFIX).is_some_and(|rest| rest.chars().all(|c| c.is_ascii_alphanumeric()))
}

/// Removes what killed processes left. The caller holds the lock and has seen no journal, so none
/// of these files is committed.
pub(super) fn clear_abandoned(store: &Store) {
    let entries = fs::read_dir(&store.root).into_iter().flatten().flatten();
    for folder in entries.filter(|entry| is_folder_name(&entry.file_name().to_string_lossy())).map(|entry| entry.path())
    {
        if is_abandoned(&folder) {
            drop(fs::remove_dir_all(folder));
        }
    }
}

fn is_abandoned(folder: &Path) -> bool {
    match File::open(folder.join(OWNER)) {
        Ok(owner) if owner.metadata().is_ok_and(|metadata| metadata.len() > 0) => owner.try_lock_shared().is_ok(),
        // Its process is about to lock it, or died just before.
        _ => fs::metadata(folder)
            .and_then(|metadata| metadata.modified())
            .is_ok_and(|made| made.elapsed().is_ok_and(|age| age > Duration::from_secs(60))),
    }
}
