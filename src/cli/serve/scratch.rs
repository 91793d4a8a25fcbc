//! The server's temporary folder, which only its user can read, and which does not outlive it.
//!
//! The server locks a file in the folder for as long as it lives. A second process waits for that lock,
//! and then removes the folder. If both are killed, the next server removes it.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Stdio;

use tempfile::TempDir;

use crate::cli::Status;
use crate::error::{FileContext, Result};

/// The hidden subcommand that calls `clear_after_owner`.
pub(in crate::cli) const JANITOR_COMMAND: &str = "clear-scratch";
const PREFIX: &str = "vaisql-serve-";
const OWNER: &str = ".vaisql-owner";

pub(super) struct Scratch {
    // Declared first: Windows does not delete an open file.
    _owner: File,
    folder: TempDir,
}

impl Scratch {
    pub(super) fn new() -> Result<Self> {
        let temporary = std::env::temp_dir();
        for entry in fs::read_dir(&temporary).into_iter().flatten().flatten() {
            drop(clear_if(&entry.path(), |owner| Ok(owner.try_lock()?)));
        }
        Self::make().or_cannot("write in", &temporary)
    }

    fn make() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir()?;
        // It gets its name once it is locked, or another server could take the folder for a leftover.
        let owner = tempfile::NamedTempFile::new_in(folder.path())?;
        owner.as_file().lock()?;
        let owner = owner.persist(folder.path().join(OWNER))?;

        let mut janitor = crate::program::again()?;
        janitor.arg(JANITOR_COMMAND).args([folder.path(), Path::new("--store"), &folder.path().join("none")]);
        // Closing the terminal ends the server's whole group.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut janitor, 0);
        janitor.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Self { _owner: owner, folder })
    }

    pub(super) fn path(&self) -> &Path {
        self.folder.path()
    }
}

pub(in crate::cli) fn clear_after_owner(folder: &Path) -> Status {
    clear_if(folder, File::lock).map_or(Status::Failed, |()| Status::Done)
}

/// Removes only a folder that has both our name and our lock file.
fn clear_if(folder: &Path, lock: impl Fn(&File) -> io::Result<()>) -> io::Result<()> {
    if folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX)) {
        lock(&File::open(folder.join(OWNER))?)?;
        fs::remove_dir_all(folder)?;
    }
    Ok(())
}
