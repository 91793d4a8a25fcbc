//! Windows lets nobody replace or remove a file that another program has open. A virus scanner or an
//! indexer lets go within a moment, so these wait for that. Excel or Power BI does not.

use std::path::Path;
use std::time::Duration;
use std::{fs, io};

const PAUSE: Duration = Duration::from_millis(50);
const ATTEMPTS: usize = 40;

/// Access denied, and a sharing violation. A rename gives the first for either cause.
pub(crate) fn may_be_the_cause(cause: &io::Error) -> bool {
    cfg!(windows) && matches!(cause.raw_os_error(), Some(5 | 32))
}

fn patiently(attempt: impl Fn() -> io::Result<()>) -> io::Result<()> {
    for _ in 1..ATTEMPTS {
        match attempt() {
            Err(cause) if may_be_the_cause(&cause) => std::thread::sleep(PAUSE),
            outcome => return outcome,
        }
    }
    attempt()
}

pub(crate) fn rename(from: &Path, to: &Path) -> io::Result<()> {
    patiently(|| fs::rename(from, to))
}

pub(crate) fn remove(path: &Path) -> io::Result<()> {
    patiently(|| fs::remove_file(path))
}

/// Fails if the file could not be removed now, and does not remove it.
#[cfg(windows)]
pub(crate) fn check_free(path: &Path) -> io::Result<()> {
    use std::os::windows::fs::OpenOptionsExt;
    const DELETE: u32 = 0x1_0000;
    patiently(|| fs::OpenOptions::new().access_mode(DELETE).open(path).map(drop))
}

#[cfg(not(windows))]
pub(crate) fn check_free(_: &Path) -> io::Result<()> {
    Ok(())
}
