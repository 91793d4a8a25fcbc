//! Other processes: how to start this program again, and what a failed one last said.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;
use std::process::Command;
use std::sync::OnceLock;

use crate::error::Error;

const LAST_LINES: usize = 8;

/// In the wheel this program is a module of Python's: the interpreter, and its arguments that lead here.
pub(crate) static IN_PYTHON: OnceLock<(PathBuf, Vec<OsString>)> = OnceLock::new();

/// The `vaisql` command, with no arguments yet.
pub(crate) fn again() -> io::Result<Command> {
    let (program, arguments) = match IN_PYTHON.get() {
        Some(in_python) => in_python.clone(),
        None => (std::env::current_exe()?, Vec::new()),
    };
    let mut command = Command::new(program);
    command.args(arguments);
    Ok(command)
}

pub(crate) fn python() -> PathBuf {
    let on_the_path = if cfg!(windows) { "python" } else { "python3" };
    IN_PYTHON.get().map_or(on_the_path.into(), |(python, _)| python.clone())
}

/// Adds the end of a process's output to the evidence.
pub(crate) fn with_last_lines(error: Error, mut log: &File) -> Error {
    let mut end = Vec::new();
    drop(
        log.seek(SeekFrom::End(-4096))
            .or_else(|_| log.seek(SeekFrom::Start(0)))
            .and_then(|_| log.read_to_end(&mut end)),
    );
    let end = String::from_utf8_lossy(&end);
    let lines = Vec::from_iter(end.lines().filter(|line| !line.trim().is_empty()));
    lines[lines.len().saturating_sub(LAST_LINES)..].iter().fold(error, |error, line| error.found(*line))
}
